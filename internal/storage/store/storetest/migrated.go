package storetest

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"example.org/commons/internal/storage/store"
)

// Migrated is Options with the tables already made, on SQLite. Making them is half the time of a short test.
func Migrated(t testing.TB) store.Options {
	t.Helper()
	opts := Options(t)
	if opts.URL != "" {
		return opts
	}
	file, err := emptyFile()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(opts.Dir, store.FileName), file, 0o600); err != nil {
		t.Fatal(err)
	}
	return opts
}

var emptyFile = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "commons-empty-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	db, err := store.Open(context.Background(), store.Options{Dir: dir})
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, store.FileName))
})
