package backup

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/store"
)

// CopyTables fills an empty database, all or nothing.
func (s *Source) CopyTables(ctx context.Context, into store.Options, progress Progress) error {
	return copyTables(ctx, s.Manifest, s.tx.Rows, into, progress)
}

// GatherFiles fetches the contents that the source's store lacks from another, and checks them all.
func (s *Source) GatherFiles(ctx context.Context, from *files.Store, progress Progress) error {
	var lacking []string
	checked := progress.Counter("Looking for files", s.Files)
	for _, object := range s.objects {
		if err := s.files.CopyTo(ctx, io.Discard, object); errors.Is(err, files.ErrMissing) {
			lacking = append(lacking, object)
		} else if err != nil {
			return err
		}
		checked()
	}
	return copyFiles(ctx, lacking, openerOf(from), s.files, progress)
}

// CheckFiles checks that the source's store holds every file's content, whole.
func (s *Source) CheckFiles(ctx context.Context, progress Progress) error {
	return checkFiles(ctx, s.objects, openerOf(s.files), progress)
}

// digest sums up rows in whatever order they come.
type digest struct{ rows, sum uint64 }

func (d *digest) add(row []byte) {
	h := sha256.Sum256(row)
	d.rows++
	d.sum += binary.BigEndian.Uint64(h[:])
}

// copyTables reads each table back before the commit, and compares it with what went in.
func copyTables(ctx context.Context, m Manifest, from store.Rows, into store.Options, progress Progress) error {
	var tables []store.Table
	var rows int64
	sent := map[string]*digest{}
	copied, compared := progress.Counter("Copying rows", m.Rows), progress.Counter("Comparing rows", m.Rows)
	return store.Fill(ctx, into, m.Format, func(t store.Table, yield func([]byte) error) error {
		tables, sent[t.Name] = append(tables, t), &digest{}
		return from(t, func(row []byte) error {
			sent[t.Name].add(row)
			rows++
			copied()
			return yield(row)
		})
	}, func(tx *store.Tx) error {
		if rows != m.Rows {
			return fmt.Errorf("there are %d rows where there should be %d", rows, m.Rows)
		}
		for _, t := range tables {
			var got digest
			err := tx.Rows(t, func(row []byte) error {
				got.add(row)
				compared()
				return nil
			})
			if err != nil {
				return err
			}
			if got != *sent[t.Name] {
				return fmt.Errorf("the copy of table %s differs from its source", t.Name)
			}
		}
		return nil
	})
}

type opener func(ctx context.Context, object string) (io.ReadCloser, error)

func openerOf(s *files.Store) opener {
	return func(ctx context.Context, object string) (io.ReadCloser, error) { return s.Open(ctx, object) }
}

func eachFile(ctx context.Context, objects []string, open opener, step func(), do func(string, io.Reader) error) error {
	for _, object := range objects {
		r, err := open(ctx, object)
		if err != nil {
			return err
		}
		if err := do(object, r); err != nil {
			_ = r.Close()
			return err
		}
		if err := r.Close(); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		step()
	}
	return nil
}

func checkFiles(ctx context.Context, objects []string, open opener, progress Progress) error {
	return eachFile(ctx, objects, open, progress.Counter("Checking files", int64(len(objects))),
		func(object string, r io.Reader) error { return files.Copy(io.Discard, r, object) })
}

func copyFiles(ctx context.Context, objects []string, open opener, into *files.Store, progress Progress) error {
	err := eachFile(ctx, objects, open, progress.Counter("Copying files", int64(len(objects))), func(object string, r io.Reader) error {
		spool, err := into.Receive(r)
		if err != nil {
			return err
		}
		defer spool.Discard()
		return into.Put(ctx, object, spool)
	})
	if err != nil {
		return err
	}
	return checkFiles(ctx, objects, openerOf(into), progress)
}
