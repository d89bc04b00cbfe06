package files

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// Spool is a content that has been received onto this machine's disk, and is not yet stored.
type Spool struct {
	Size      int64
	SHA256    string
	MediaType string // one of a fixed few, so it holds nothing of the sender's choosing

	file *os.File
}

// Receive reads r to its end. After an error nothing is left.
func (s *Store) Receive(r io.Reader) (*Spool, error) {
	if err := os.MkdirAll(s.incoming, 0o700); err != nil {
		return nil, err
	}
	f, err := os.CreateTemp(s.incoming, "upload-*")
	if err != nil {
		return nil, err
	}
	spool := &Spool{file: f}
	if err := spool.fill(r); err != nil {
		spool.Discard()
		return nil, err
	}
	return spool, nil
}

func (s *Spool) fill(r io.Reader) (err error) {
	h := sha256.New()
	if s.Size, err = io.Copy(io.MultiWriter(s.file, h), r); err != nil {
		return err
	}
	start, err := io.ReadAll(io.LimitReader(s.Reader(), 512))
	if err != nil {
		return err
	}
	s.SHA256, s.MediaType = hex.EncodeToString(h.Sum(nil)), http.DetectContentType(start)
	return nil
}

// Reader reads the content from its start.
func (s *Spool) Reader() *io.SectionReader { return io.NewSectionReader(s.file, 0, s.Size) }

// Discard ends the spool, stored or not. What it cannot remove, DropSpools will.
func (s *Spool) Discard() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

// DropSpools removes what a killed process left: the spools that have not grown for idle.
func (s *Store) DropSpools(idle time.Duration) error {
	entries, err := os.ReadDir(s.incoming)
	errs := []error{unlessGone(err)}
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) >= idle {
			errs = append(errs, unlessGone(os.Remove(filepath.Join(s.incoming, e.Name()))))
		}
	}
	return errors.Join(errs...)
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
