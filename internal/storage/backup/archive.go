package backup

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/store"
)

// Archive is a backup that is open for reading.
type Archive struct {
	Manifest
	zip  *zip.ReadCloser
	lost map[string]bool
}

// Open opens a backup, which must be closed.
func Open(path string) (*Archive, error) {
	z, err := zip.OpenReader(path)
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a backup of Commons, or is cut short (%w)", path, err)
	}
	a := &Archive{zip: z}
	manifest, err := fs.ReadFile(z, manifestName)
	switch {
	case err != nil || json.Unmarshal(manifest, &a.Manifest) != nil || a.Version < 1 || a.Format < 1:
		err = fmt.Errorf("%s is not a backup of Commons, or its manifest is damaged", path)
	case a.Version > version:
		err = store.ErrNewerFormat
	default:
		err = a.readLost()
	}
	if err != nil {
		return nil, errors.Join(err, z.Close())
	}
	return a, nil
}

func (a *Archive) readLost() error {
	list, err := fs.ReadFile(a.zip, lostName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var objects []string
	if err != nil || json.Unmarshal(list, &objects) != nil {
		return fmt.Errorf("the backup's %s is damaged", lostName)
	}
	a.lost = map[string]bool{}
	for _, object := range objects {
		a.lost[object] = true
	}
	return nil
}

// Lost reports whether an object was damaged or missing when the backup was taken.
func (a *Archive) Lost(object string) bool { return a.lost[object] }

// Holds reports whether the backup saved an object.
func (a *Archive) Holds(object string) bool {
	_, err := fs.Stat(a.zip, fileName(object))
	return err == nil && !a.Lost(object)
}

// Close closes the backup.
func (a *Archive) Close() error { return a.zip.Close() }

func (a *Archive) rows(t store.Table, yield func([]byte) error) error {
	entry, err := a.zip.Open(tableName(t))
	if err != nil {
		return err
	}
	defer func() { _ = entry.Close() }()
	lines := bufio.NewScanner(entry)
	lines.Buffer(nil, math.MaxInt32)
	for lines.Scan() {
		if err := yield(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// Unpack makes a database of the backup's tables, in the backup's format.
func (a *Archive) Unpack(ctx context.Context, into store.Options, progress Progress) error {
	return copyTables(ctx, a.Manifest, a.rows, into, progress)
}

// CheckFiles checks that the backup holds each of the objects, whole.
func (a *Archive) CheckFiles(ctx context.Context, objects []string, progress Progress) error {
	return checkFiles(ctx, objects, a.openFile, progress)
}

// UnpackFiles puts objects in a store.
func (a *Archive) UnpackFiles(ctx context.Context, objects []string, into *files.Store, progress Progress) error {
	return copyFiles(ctx, objects, a.openFile, into, progress)
}

func (a *Archive) openFile(_ context.Context, object string) (io.ReadCloser, error) {
	return a.zip.Open(fileName(object))
}
