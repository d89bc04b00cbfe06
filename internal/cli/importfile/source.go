package importfile

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Source is a file that is read twice: to check it, and then to import it. What
// is read is copied to a temporary file, still packed, so that the second
// reading gives just what was checked, even from a pipe or a file that changes.
type Source struct {
	file   io.Reader
	copied *os.File
	size   int64
}

// NewSource leaves file the caller's to close.
func NewSource(file io.Reader) (*Source, error) {
	copied, err := os.CreateTemp("", "commons-import-")
	if err != nil {
		return nil, fmt.Errorf("%w. Set TMPDIR to a folder with room for a copy of the file", err)
	}
	_ = os.Remove(copied.Name()) // where an open file can be removed, not even a kill leaves it behind
	return &Source{file: file, copied: copied}, nil
}

// Read is the first reading.
func (s *Source) Read(p []byte) (int, error) {
	n, err := s.file.Read(p)
	if _, err := s.copied.Write(p[:n]); err != nil {
		return 0, fmt.Errorf("%w. Set TMPDIR to a folder with room for a copy of the file", err)
	}
	s.size += int64(n)
	return n, err
}

// Again gives what has been read.
func (s *Source) Again() io.Reader { return io.NewSectionReader(s.copied, 0, s.size) }

// Close removes the copy.
func (s *Source) Close() error {
	closeErr := s.copied.Close()
	if err := os.Remove(s.copied.Name()); !errors.Is(err, os.ErrNotExist) {
		return errors.Join(closeErr, err)
	}
	return closeErr
}
