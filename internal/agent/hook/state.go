package hook

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"example.org/commons/internal/agent/credentials"
)

// state is the folder in which hooks remember things, or "" if there is none.
// A hook must work where it cannot write, so failing to remember is no error.
type state string

func treeState(root string) state {
	return state(filepath.Join(root, filepath.Dir(credentials.TreeFile), credentials.HookState))
}

func stateOf(who credentials.Credential) state {
	if who.Source != credentials.EnvToken {
		return state(filepath.Join(filepath.Dir(who.Source), credentials.HookState))
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return state(filepath.Join(dir, "commons", digest(who.URL, who.Token)))
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

func (s state) path(record string) string {
	if s == "" {
		return ""
	}
	return filepath.Join(string(s), record)
}

func (s state) exists() bool {
	_, err := os.Stat(s.path("rules"))
	return err == nil
}

func load[T any](s state, record string) (v T) {
	if data, err := os.ReadFile(s.path(record)); err == nil {
		_ = json.Unmarshal(data, &v)
	}
	return v
}

func (s state) save(record string, v any) {
	if data, err := json.Marshal(v); err == nil {
		s.write(record, data)
	}
}

// write replaces a record whole, so that another hook never reads half of it.
func (s state) write(record string, data []byte) {
	if old, _ := os.ReadFile(s.path(record)); bytes.Equal(old, data) || os.MkdirAll(string(s), 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(string(s), ".saving-*")
	if err != nil {
		return
	}
	_, err = file.Write(data)
	if file.Close() != nil || err != nil || os.Rename(file.Name(), s.path(record)) != nil {
		_ = os.Remove(file.Name())
	}
}

func (s state) remove(record string) { _ = os.Remove(s.path(record)) }

// take removes a record, and reports whether it was there.
func (s state) take(record string) bool { return os.Remove(s.path(record)) == nil }

func (s state) list(prefix string) (records []string) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			records = append(records, entry.Name())
		}
	}
	return records
}
