package gatewayenv

import (
	"bytes"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.org/commons/api"
)

// trustVariables name a file of certificates. Most programs then trust no others.
var trustVariables = []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"}

// systemRoots are where Debian, Fedora, openSUSE, and macOS or Alpine keep theirs.
var systemRoots = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// bundle gives the system's roots, those that the variables name already, and the authority, each once.
func bundle(authority api.Certificate) []byte {
	paths := append([]string{}, systemRoots...)
	for _, name := range trustVariables {
		paths = append(paths, os.Getenv(name))
	}
	var all bytes.Buffer
	seen := map[string]bool{}
	add := func(text []byte) {
		for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" && !seen[string(block.Bytes)] {
				seen[string(block.Bytes)] = true
				all.Write(pem.EncodeToMemory(block))
			}
		}
	}
	for _, path := range paths {
		text, _ := os.ReadFile(path) //nolint:gosec // The user names these, and most are not there.
		add(text)
	}
	add([]byte(authority))
	return all.Bytes()
}

// saveBundle gives the bundle's path. In a sandbox with no cache folder to write to, it is a temporary file.
func saveBundle(authority api.Certificate) (string, error) {
	text := bundle(authority)
	if path, err := cacheBundle(text); err == nil {
		return path, nil
	}
	return writeNew("", text)
}

// cacheBundle names the file by its content, so that no other shell's changes under it.
func cacheBundle(text []byte) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(text)
	path := filepath.Join(cache, "commons", "trust", fmt.Sprintf("%x.pem", sum[:12]))
	if saved, err := os.ReadFile(path); err == nil && bytes.Equal(saved, text) {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	written, err := writeNew(filepath.Dir(path), text)
	if err != nil {
		return "", err
	}
	return path, os.Rename(written, path)
}

func writeNew(dir string, text []byte) (string, error) {
	file, err := os.CreateTemp(dir, "commons-trust-*.pem")
	if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	return file.Name(), errors.Join(err, file.Close())
}
