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
)

// stateFile is where a monitor keeps its place between runs. Only one at a time has it open.
type stateFile struct {
	path string
	lock *flock.Flock
}

// openState opens the file at path, or with "" the usual one for a kind of monitor and what it watches.
func openState(path, kind string, watched ...string) (stateFile, error) {
	if path == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return stateFile{}, fmt.Errorf("%w; give --state FILE", err)
		}
		sum := sha256.Sum256([]byte(strings.Join(watched, "\x00")))
		path = filepath.Join(folder, "commons", kind, fmt.Sprintf("%x.json", sum[:8]))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return stateFile{}, err
	}
	f := stateFile{path: path, lock: flock.New(path + ".lock")}
	if locked, err := f.lock.TryLock(); err != nil {
		return f, err
	} else if !locked {
		return f, api.Errorf(api.CodeInvalid, "another monitor is running with its place in %s", path)
	}
	return f, nil
}

// read gives nothing for a file that has not been written yet.
func (f stateFile) read() ([]byte, error) {
	saved, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return saved, err
}

func (f stateFile) write(state any) error {
	file, err := os.OpenFile(f.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := json.NewEncoder(file).Encode(state); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), f.path)
}

func (f stateFile) close() { _ = f.lock.Unlock() } // the end of the process does as much
