package monitor

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"example.org/commons/api"
	"example.org/commons/internal/agent/logtail"
)

// bookmark is what the monitor of an access log keeps between runs.
type bookmark struct {
	Resource   string              `json:"resource"`
	Place      logtail.Place       `json:"place"`      // after Unsent
	Understood bool                `json:"understood"` // some line was in a known format
	Unsent     []api.LoggedRequest `json:"unsent,omitempty"`
	Key        string              `json:"key,omitempty"`

	path string
	lock *flock.Flock
}

func openBookmark(path, server, resource, log string) (b *bookmark, err error) {
	resource = strings.ToLower(strings.TrimSpace(resource))
	if path == "" {
		if path, err = usualBookmark(server, resource, log); err != nil {
			return nil, fmt.Errorf("%w; give --state FILE", err)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	b = &bookmark{path: path, lock: flock.New(path + ".lock")}
	if locked, err := b.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, api.Errorf(api.CodeInvalid, "another monitor is running with its place in %s", path)
	}
	if err := b.load(resource); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func usualBookmark(server, resource, log string) (string, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	log, err = filepath.Abs(log)
	sum := sha256.Sum256([]byte(server + "\x00" + resource + "\x00" + log))
	return filepath.Join(folder, "commons", "access-logs", fmt.Sprintf("%x.json", sum[:8])), err
}

func (b *bookmark) load(resource string) error {
	saved, err := os.ReadFile(b.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(saved) == 0 {
		b.Resource = resource
		return nil
	} else if err != nil {
		return err
	}
	if json.Unmarshal(saved, b) != nil || b.Resource != resource {
		return api.Errorf(api.CodeInvalid, "%s is not the saved place of a monitor of %s", b.path, resource).
			WithHint("Give another --state FILE. The log is then sent from its start.")
	}
	return nil
}

func (b *bookmark) close() { _ = b.lock.Unlock() } // the end of the process does as much

func (b *bookmark) save() error {
	file, err := os.OpenFile(b.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := json.NewEncoder(file).Encode(b); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), b.path)
}
