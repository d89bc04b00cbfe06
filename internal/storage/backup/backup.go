// Package backup owns the backup's format, and the copying of a whole Commons
// from one place to another. It copies facts as they are: the rule that makes
// restored data safe to serve is for oversight. It never sees the signing key.
//
// A backup is a zip file: manifest.json, tables/NAME.jsonl with a row on each
// line, files/NAME, and lost.json if some contents were damaged or missing. It is
// the same from SQLite and from PostgreSQL.
package backup

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/store"
)

const (
	version      = 1
	manifestName = "manifest.json"
	lostName     = "lost.json" // comes last, as damage shows only once a content has been sent
)

func tableName(t store.Table) string { return "tables/" + t.Name + ".jsonl" }
func fileName(object string) string  { return "files/" + object }

// Manifest says what a backup holds.
type Manifest struct {
	Version    int           `json:"version"` // of the archive's layout
	Format     int64         `json:"format"`  // of the tables
	LastEvent  time.Time     `json:"last_event"`
	Checkpoint string        `json:"checkpoint"`
	Key        string        `json:"key"` // the public half, which checks Checkpoint
	Tables     []store.Table `json:"tables"`
	Rows       int64         `json:"rows"`
	Files      int64         `json:"files"` // different contents
}

// Progress hears how far a stage of long work has come.
type Progress func(stage string, done, total int64)

// Counter gives a function that tells of one more step of a stage.
func (p Progress) Counter(stage string, total int64) func() {
	var done int64
	return func() {
		if done++; p != nil {
			p(stage, done, total)
		}
	}
}

// Source is one moment of a Commons.
type Source struct {
	Manifest
	tx      *store.Tx
	files   *files.Store
	objects []string
}

// Describe prepares to copy what tx sees. verifierKey gives the log's public key for an origin.
func Describe(ctx context.Context, tx *store.Tx, contents *files.Store, verifierKey func(origin string) string) (*Source, error) {
	head, err := tx.Head()
	if err != nil {
		return nil, err
	}
	format, err := tx.Format()
	if err != nil {
		return nil, err
	}
	objects, err := tx.NeededObjects()
	if err != nil {
		return nil, err
	}
	if head.Origin == "" {
		return nil, errors.New("there is no log here")
	}
	tables, err := store.Schema(ctx, format)
	if err != nil {
		return nil, err
	}
	s := &Source{tx: tx, files: contents, objects: objects, Manifest: Manifest{
		Version: version, Format: format, LastEvent: head.LastAt, Checkpoint: head.Checkpoint, Key: verifierKey(head.Origin),
		Tables: tables, Files: int64(len(objects)),
	}}
	for _, t := range tables {
		n, err := tx.Count(t)
		if err != nil {
			return nil, err
		}
		s.Rows += n
	}
	return s, nil
}

// Write streams a backup. One that breaks off lacks the zip's directory, so it cannot pass for whole.
func (s *Source) Write(ctx context.Context, w io.Writer) error {
	z := zip.NewWriter(w)
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	add := func(name string, write func(io.Writer) error) error {
		entry, err := z.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: s.LastEvent})
		if err != nil {
			return err
		}
		return write(entry)
	}
	if err := add(manifestName, func(w io.Writer) error { return json.NewEncoder(w).Encode(s.Manifest) }); err != nil {
		return err
	}
	for _, t := range s.Tables {
		err := add(tableName(t), func(w io.Writer) error {
			return s.tx.Rows(t, func(row []byte) error {
				_, err := w.Write(append(row, '\n'))
				return err
			})
		})
		if err != nil {
			return err
		}
	}
	s.tx.Close() // objects never change, and an open snapshot keeps the database from tidying up
	var lost []string
	for _, object := range s.objects {
		err := add(fileName(object), func(w io.Writer) error { return s.files.CopyTo(ctx, w, object) })
		if errors.Is(err, files.ErrMissing) || errors.Is(err, files.ErrDamaged) {
			lost = append(lost, object)
		} else if err != nil {
			return err
		}
	}
	if len(lost) > 0 {
		if err := add(lostName, func(w io.Writer) error { return json.NewEncoder(w).Encode(lost) }); err != nil {
			return err
		}
	}
	return z.Close()
}

// VerifierKey gives the key that checks the backup's log, on the backup's own word.
func (m Manifest) VerifierKey(string) string { return m.Key }
