package server

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.org/commons/internal/config"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/ledger"
)

// The files in a data folder.
const (
	databaseName = "commons.db"
	movedName    = databaseName + ".moved"
	keyName      = "signing.key"
	lockName     = "server.lock"
	tokenName    = "operator.token"
)

func tokenFile(cfg config.Config) string { return filepath.Join(cfg.Data, tokenName) }

func keyFile(cfg config.Config) string {
	return cmp.Or(cfg.SigningKey, filepath.Join(cfg.Data, keyName))
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// makeFolder makes a data folder if there is none. It is often inside a working
// tree, where its secrets must not be committed.
func makeFolder(dir string) error {
	if !missing(dir) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("the data folder: %w", err)
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}

// Keygen writes a new signing key. It replaces no file.
func Keygen(path string) error {
	if !missing(path) {
		return fmt.Errorf("%s exists, and a log may depend on it. Name a new file", path)
	}
	return writeSecret(path, ledger.NewKey().PEM())
}

func readKey(cfg config.Config) (ledger.Key, error) {
	path := keyFile(cfg)
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && cfg.Database != "":
		return ledger.Key{}, fmt.Errorf("there is no signing key at %s. All nodes on a database share one: make it once with `commons server keygen FILE`, and name it with --signing-key", path)
	case errors.Is(err, fs.ErrNotExist):
		return ledger.Key{}, fmt.Errorf("the signing key %s is missing, and no other can sign this log. Put it back, or name it with --signing-key", path)
	case err != nil:
		return ledger.Key{}, fmt.Errorf("the signing key: %w", err)
	}
	key, err := ledger.ParseKey(data)
	if err != nil {
		return key, fmt.Errorf("the signing key %s: %w", path, err)
	}
	return key, nil
}

func saveToken(cfg config.Config, token string) error {
	if err := makeFolder(cfg.Data); err != nil {
		return err
	}
	return writeSecret(tokenFile(cfg), []byte(token+"\n"))
}

// writeSecret puts a file in place whole and synced, for its owner alone. It
// replaces a link at path rather than following it.
func writeSecret(path string, data []byte) error {
	dir := filepath.Dir(path)
	f, err := os.CreateTemp(dir, "."+filepath.Base(path)+"-*") // mode 0600
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return files.SyncFolder(dir)
}
