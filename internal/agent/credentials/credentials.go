// Package credentials finds the server and token that a command acts with, and
// saves sign-ins. It never talks to a server, and never reads operator.token.
//
// A saved token is only ever paired with the address that it was saved with.
package credentials

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// DefaultURL is where commons serve listens unless told.
const DefaultURL = "http://127.0.0.1:7420"

// The environment variables that come before any file.
const (
	EnvURL   = "COMMONS_URL"
	EnvToken = "COMMONS_TOKEN"
)

// TreeFile is the identity of a working tree that was given to its agent, relative to its root.
const TreeFile = ".commons/identity.json"

// HookState is the folder, beside a tree's identity, where hooks keep what they know.
const HookState = "hook"

// ErrNone means that no token was found.
var ErrNone = errors.New("not signed in")

// Credential is a token with the server that it belongs to.
type Credential struct {
	URL   string `json:"url"`
	Name  string `json:"name"`
	Token string `json:"token"`
	// Source is the variable or file that the token came from.
	Source string `json:"-"`
}

// Maker gives the environment's token or the saved sign-in: the one who sets a repository up.
func Maker() (Credential, error) { return First(Saved) }

// OfTree gives the identity of the working tree at root.
func OfTree(root string) (Credential, error) { return Read(filepath.Join(root, TreeFile)) }

// First gives the environment's token, or else the stored one.
func First(stored func() (Credential, error)) (Credential, error) {
	if token := strings.TrimSpace(os.Getenv(EnvToken)); token != "" {
		return withToken(token)
	}
	found, err := stored()
	if err != nil || os.Getenv(EnvURL) == "" {
		return found, err
	}
	wanted, err := CleanURL(os.Getenv(EnvURL))
	if err != nil {
		return Credential{}, fmt.Errorf("%s: %w", EnvURL, err)
	}
	if wanted != found.URL {
		return Credential{}, fmt.Errorf("%w at %s: the token in %s is for %s", ErrNone, wanted, found.Source, found.URL)
	}
	return found, nil
}

// Server gives the address for a secret that was saved with none. A working tree
// has no say, for a cloned repository could name any address.
func Server() (string, error) {
	address := os.Getenv(EnvURL)
	if address == "" {
		saved, err := Saved()
		if err != nil && !errors.Is(err, ErrNone) {
			return "", err
		}
		address = cmp.Or(saved.URL, DefaultURL)
	}
	address, err := CleanURL(address)
	if err != nil {
		return "", fmt.Errorf("%s: %w", EnvURL, err)
	}
	return address, nil
}

func withToken(token string) (Credential, error) {
	address, err := Server()
	if err != nil {
		return Credential{}, err
	}
	return Credential{URL: address, Token: token, Source: EnvToken}, nil
}

// Around gives the identity of the nearest folder from dir up to the root of its working tree.
func Around(dir string) (Credential, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Credential{}, err
	}
	for {
		found, err := OfTree(dir)
		if !errors.Is(err, ErrNone) {
			return found, err
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return Credential{}, ErrNone
		}
		dir = filepath.Dir(dir)
	}
}

// LoginFile is where commons login saves its sign-in.
func LoginFile() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "commons", "login.json"), err
}

// Saved gives the sign-in that commons login saved.
func Saved() (Credential, error) {
	path, err := LoginFile()
	if err != nil {
		return Credential{}, ErrNone
	}
	return Read(path)
}

// Read gives the identity in a file. It refuses a damaged file rather than pass over it:
// the next identity in line may be a person's, with far more rights.
func Read(path string) (Credential, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Credential{}, ErrNone
	}
	if err != nil {
		return Credential{}, err
	}
	found := Credential{Source: path}
	if json.Unmarshal(data, &found) != nil || found.Token == "" {
		return Credential{}, fmt.Errorf("%s is not a JSON object with url and token; correct or delete it", path)
	}
	if found.URL, err = CleanURL(found.URL); err != nil {
		return Credential{}, fmt.Errorf("%s: %w", path, err)
	}
	return found, nil
}

// Save writes c to path, whole or not at all, for its owner's eyes only.
func Save(path string, c Credential) error { return SaveJSON(path, c) }

// SaveJSON is Save for whatever else holds a secret, or is read while it is written.
func SaveJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".saving-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(append(data, '\n'))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// CleanURL gives a server's address in the one form in which addresses are compared.
func CleanURL(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("the address must look like " + DefaultURL + " or https://commons.example.org")
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}
