package store

import (
	"context"
	"errors"
)

// Scrub empties SQLite's WAL, which keeps the pages as they were before an
// erasure. It fails while a long read, such as a backup, still needs them.
// PostgreSQL's own files are for its administrator.
func (db *DB) Scrub(ctx context.Context) error {
	if db.shared {
		return nil
	}
	s, _, err := db.writer.get(ctx)
	if err != nil {
		return err
	}
	defer db.writer.put(s, true) // the next session has the usual timeout
	// It holds up every write meanwhile, so it does not wait long for readers.
	if _, err := s.conn.ExecContext(ctx, "PRAGMA busy_timeout = 100"); err != nil {
		return err
	}
	var busy, frames, moved int
	if err := s.conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil {
		return err
	}
	if busy != 0 {
		return errors.New("a reader still needs the WAL")
	}
	return nil
}
