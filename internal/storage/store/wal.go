package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// SQLite copies its WAL into the database within the commit that makes it walPages long, and a
// stop would wait for that. So most of it is copied beforehand, beside the writer.
const (
	walPages     = 4000
	walPagesLeft = 500 // for the commit to copy
)

// walCopier has a connection of its own.
type walCopier struct {
	db      *sql.DB
	copying sync.Mutex
}

// afterCommit starts a copy if one is due. What fails here is left for the writer.
func (c *walCopier) afterCommit() {
	if !c.copying.TryLock() {
		return
	}
	go func() {
		defer c.copying.Unlock()
		ctx := context.Background()
		var busy, pages, copied int
		if err := c.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(NOOP)").Scan(&busy, &pages, &copied); err != nil {
			return
		}
		if pages >= walPages-walPagesLeft && pages-copied > walPagesLeft {
			_, _ = c.db.ExecContext(ctx, "PRAGMA wal_checkpoint(PASSIVE)")
		}
	}()
}

func (c *walCopier) close() error {
	if c == nil {
		return nil
	}
	c.copying.Lock()
	defer c.copying.Unlock()
	return c.db.Close()
}

// Scrub empties SQLite's WAL, which keeps the pages as they were before an
// erasure. It fails while a long read, such as a backup, still needs them.
// PostgreSQL's own files are for its administrator.
func (db *DB) Scrub(ctx context.Context) error {
	if db.shared {
		return nil
	}
	db.wal.copying.Lock()
	defer db.wal.copying.Unlock()
	if _, err := db.wal.db.ExecContext(ctx, "PRAGMA wal_checkpoint(PASSIVE)"); err != nil { // beside the writer, which then has little to copy
		return err
	}
	s, _, err := db.writer.get(ctx)
	if err != nil {
		return err
	}
	defer db.writer.put(s, true) // the next session has the usual timeout
	// It holds up every write meanwhile, so it does not wait long for readers.
	if _, err := s.conn.ExecContext(ctx, "PRAGMA busy_timeout = 20"); err != nil {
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
