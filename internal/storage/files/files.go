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
	"regexp"
	"strings"
)

// ErrMissing means that the store has no such object.
var ErrMissing = errors.New("the file store lacks a file's content")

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
		return err
	}
	defer func() { _ = r.Close() }()
	return Copy(w, r, name)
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

func damaged(name string) error { return fmt.Errorf("the content %s does not match its digest", name) }
