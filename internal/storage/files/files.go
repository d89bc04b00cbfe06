// Package files keeps the contents of files, on disk or in S3.
//
// An object is written once, under a name that starts with its SHA-256. The
// package knows nothing of who may read one, and must not touch the database.
package files

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"syscall"
)

// ErrMissing means that the store has no such object.
var ErrMissing = errors.New("the file store lacks a file's content")

// ErrDamaged means that an object is not what was stored, or cannot be read from the disk.
var ErrDamaged = errors.New("a file's content is damaged")

// backend is where objects are kept. put is durable when it returns, and never leaves a part of one.
type backend interface {
	put(ctx context.Context, name string, from *Spool) error
	open(ctx context.Context, name string) (io.ReadSeekCloser, error)
	remove(ctx context.Context, name string) error
}

// Store is a place for objects.
type Store struct {
	backend  backend
	incoming string
}

// NewName names an object. The random part tells it from one of the same content that is being removed.
func NewName(sha256 string) string { return sha256 + "-" + strings.ToLower(rand.Text()[:10]) }

// checkName keeps a name from a backup or a changed database from leading out of the store.
func checkName(name string) error {
	if ok, _ := regexp.MatchString(`^[0-9a-f]{64}-[a-z0-9]{10}$`, name); !ok {
		return fmt.Errorf("%q is not the name of a file's content", name)
	}
	return nil
}

// Put stores what was received under a name, which must be for its digest.
func (s *Store) Put(ctx context.Context, name string, from *Spool) error {
	if err := checkName(name); err != nil {
		return err
	}
	if !strings.HasPrefix(name, from.SHA256) {
		return damaged(name)
	}
	return s.backend.put(ctx, name, from)
}

// Open opens an object, or fails with ErrMissing.
func (s *Store) Open(ctx context.Context, name string) (io.ReadSeekCloser, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return s.backend.open(ctx, name)
}

// OpenChecked is Open for an object that it has first read through, or fails with ErrDamaged.
func (s *Store) OpenChecked(ctx context.Context, name string) (io.ReadSeekCloser, error) {
	r, err := s.Open(ctx, name)
	if err != nil {
		return nil, unreadable(err)
	}
	if err = Copy(io.Discard, stored{r}, name); err == nil {
		_, err = r.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Remove removes an object, if it is there.
func (s *Store) Remove(ctx context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	return s.backend.remove(ctx, name)
}

// CopyTo writes an object to w, and fails at the end if it does not match its digest.
func (s *Store) CopyTo(ctx context.Context, w io.Writer, name string) error {
	r, err := s.Open(ctx, name)
	if err != nil {
		return unreadable(err)
	}
	defer func() { _ = r.Close() }()
	return Copy(w, stored{r}, name)
}

// stored tells an object's faults from those of the place that it is copied to.
type stored struct{ io.Reader }

func (r stored) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, unreadable(err)
}

// unreadable marks the faults that are one object's, unlike a bucket that is out of reach.
func unreadable(err error) error {
	if errors.Is(err, syscall.EIO) || errors.Is(err, syscall.EISDIR) || errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// Copy copies the content of the named object, and fails at the end if it does not match its digest.
func Copy(w io.Writer, r io.Reader, name string) error {
	h := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, h), r); err != nil {
		return err
	}
	if !strings.HasPrefix(name, hex.EncodeToString(h.Sum(nil))) {
		return damaged(name)
	}
	return nil
}

func damaged(name string) error {
	return fmt.Errorf("%w: %s does not match its digest", ErrDamaged, name)
}
