// Package reserve owns two files of the data folder that serve when the disk is
// full: one that holds room for stops, and one that marks a stop as lost.
//
// It decides nothing, and must not touch the database.
package reserve

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"example.org/commons/internal/storage/files"
)

const (
	// FileName holds the room.
	FileName = "reserve"
	// MarkName is empty, so that making it takes no room.
	MarkName = "stop.lost"
	// Part is how much is given up at once. Whatever filled the disk would take the whole.
	Part = 256 << 10
)

// File is the reserve of a data folder.
type File struct {
	dir string
	mu  sync.Mutex
}

// In gives a folder's reserve, which is empty until it is filled.
func In(dir string) *File { return &File{dir: dir} }

func (f *File) path() string { return filepath.Join(f.dir, FileName) }
func (f *File) mark() string { return filepath.Join(f.dir, MarkName) }

// Size gives the room that is held.
func (f *File) Size() uint64 {
	info, err := os.Stat(f.path())
	if err != nil {
		return 0
	}
	return uint64(info.Size())
}

// Fill holds up to size bytes. It adds a part at a time, so that GiveUp does not wait.
func (f *File) Fill(ctx context.Context, size uint64) error {
	file, err := os.OpenFile(f.path(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	for err == nil && ctx.Err() == nil && f.Size() < size {
		f.mu.Lock()
		// Zeros would take no room where the file system compresses.
		_, err = io.CopyN(file, rand.Reader, int64(min(Part, size-f.Size())))
		f.mu.Unlock()
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// GiveUp frees a part, and reports whether there was any.
func (f *File) GiveUp() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	size := f.Size()
	if size == 0 {
		return false
	}
	file, err := os.OpenFile(f.path(), os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	if file.Truncate(int64(size-min(size, Part))) != nil {
		return os.Remove(f.path()) == nil // one that copies on write may need room to shorten a file
	}
	_ = file.Sync() // a journal frees the blocks only at its commit
	return true
}

// Mark notes that a stop was lost, for the next process.
func (f *File) Mark() error {
	err := os.WriteFile(f.mark(), nil, 0o600)
	if err != nil && os.Rename(f.path(), f.mark()) != nil { // which needs no free inode
		return err
	}
	return files.SyncFolder(f.dir)
}

// Marked reports whether a stop was lost.
func (f *File) Marked() bool {
	_, err := os.Stat(f.mark())
	return err == nil
}

// Unmark forgets the lost stop.
func (f *File) Unmark() error {
	if err := os.Remove(f.mark()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
