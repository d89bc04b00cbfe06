package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// OnDisk gives the store in a folder, which is made when it is first needed.
func OnDisk(dir string) *Store {
	return &Store{backend: disk{dir}, incoming: filepath.Join(dir, "incoming")}
}

type disk struct{ dir string }

func (d disk) path(name string) string { return filepath.Join(d.dir, name[:2], name) }

// put replaces an object that is there, which mends it if it was damaged.
func (d disk) put(_ context.Context, name string, from *Spool) error {
	path := d.path(name)
	if err := from.file.Sync(); err != nil {
		return err
	}
	if err := from.file.Close(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.Rename(from.file.Name(), path); err != nil {
		return err
	}
	// Each folder on the way may be new.
	for _, dir := range []string{filepath.Dir(path), d.dir, filepath.Dir(d.dir)} {
		if err := SyncFolder(dir); err != nil {
			return err
		}
	}
	return nil
}

func (d disk) open(_ context.Context, name string) (io.ReadSeekCloser, error) {
	f, err := os.Open(d.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s", ErrMissing, d.path(name))
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (d disk) remove(_ context.Context, name string) error {
	return unlessGone(os.Remove(d.path(name)))
}

// SyncFolder makes a folder's entries durable.
func SyncFolder(dir string) error {
	if runtime.GOOS == "windows" { // it cannot sync a folder
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
