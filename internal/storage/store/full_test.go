package store

import (
	"strings"
	"testing"
)

func TestADatabaseAtItsSizeLimitIsFull(t *testing.T) {
	db, err := Open(t.Context(), Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	write := func(pages string) error {
		tx, head, err := db.Write(t.Context())
		if err != nil {
			return err
		}
		defer tx.Close()
		if _, err := one(tx, reads(), value[int64], "PRAGMA max_page_count = "+pages); err != nil {
			return err
		}
		stepErr, txErr := tx.Step(nil, func() error { return tx.MarkImported(strings.Repeat("k", 1<<20), 1) })
		if txErr != nil {
			return txErr
		}
		if stepErr != nil {
			return stepErr
		}
		return tx.Commit(head, "", nil)
	}
	if err := write("1"); !Full(err) {
		t.Fatalf("got %v, want a full disk", err)
	}
	if err := write("100000"); err != nil {
		t.Fatalf("with room again: %v", err)
	}
}
