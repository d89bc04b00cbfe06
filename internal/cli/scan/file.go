package scan

import (
	"io/fs"
	"os"

	"example.org/commons/api"
)

// mostOpen is how many files stay open between reads. The others are opened for each, so any number can be merged.
const mostOpen = 8

type openFiles int

// file reads a regular file.
type file struct {
	path   string
	info   fs.FileInfo
	offset int64
	held   *os.File
	open   *openFiles
}

func (f *file) Read(p []byte) (int, error) {
	if f.held == nil {
		if err := f.reopen(); err != nil {
			return 0, err
		}
		if *f.open > mostOpen {
			defer f.Close()
		}
	}
	n, err := f.held.ReadAt(p, f.offset)
	f.offset += int64(n)
	return n, err
}

func (f *file) reopen() error {
	held, err := os.Open(f.path)
	if err != nil {
		return err
	}
	f.held = held
	*f.open++
	info, err := held.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(info, f.info) || info.Size() < f.info.Size() {
		return api.Errorf(api.CodeInvalid, "%s was rotated during the scan", f.path).WithHint("Scan again.")
	}
	return nil
}

// Close lets go of the file until it is read again.
func (f *file) Close() error {
	if f.held == nil {
		return nil
	}
	held := f.held
	f.held = nil
	*f.open--
	return held.Close()
}
