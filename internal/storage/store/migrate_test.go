package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

func openAndClose(t *testing.T, opts store.Options) error {
	db, err := store.Open(t.Context(), opts)
	if err != nil {
		return err
	}
	return db.Close()
}

func TestNewerDataIsRefusedUntouched(t *testing.T) {
	opts := store.Options{Dir: filepath.Join(t.TempDir(), "a folder?#%")}
	file := filepath.Join(opts.Dir, store.FileName)
	if err := errors.Join(os.Mkdir(opts.Dir, 0o700), openAndClose(t, opts)); err != nil {
		t.Fatal(err)
	}
	plain := filepath.Join(t.TempDir(), "plain.db")
	renameErr := os.Rename(file, plain)
	db, openErr := sql.Open("sqlite", plain)
	_, execErr := db.ExecContext(t.Context(), `INSERT INTO format_versions (version_id, is_applied) VALUES (9999, 1)`)
	if err := errors.Join(renameErr, openErr, execErr, db.Close(), os.Rename(plain, file)); err != nil {
		t.Fatal(err)
	}

	before, beforeErr := os.ReadFile(file)
	if err := openAndClose(t, opts); !errors.Is(err, store.ErrNewerFormat) {
		t.Fatalf("got %v", err)
	}
	after, afterErr := os.ReadFile(file)
	if err := errors.Join(beforeErr, afterErr); err != nil || !bytes.Equal(before, after) {
		t.Fatalf("the file changed (%v)", err)
	}
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	opts := store.Options{URL: storetest.PostgresURL(t)}
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			if err := openAndClose(t, opts); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	storetest.Exec(t, opts.URL, `INSERT INTO format_versions (version_id, is_applied) VALUES (9999, true)`)
	if err := openAndClose(t, opts); !errors.Is(err, store.ErrNewerFormat) {
		t.Fatalf("got %v", err)
	}
}
