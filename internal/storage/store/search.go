package store

import (
	"context"
	"database/sql"
	"math"
	"time"
)

// Index is the search index. All of it can be made again from the posts, so it
// is outside the migrations and the backups.
type Index interface {
	// Update stores the batch that next gives for the index's mark, whole or
	// not at all. Across all nodes, one Update runs at a time.
	Update(ctx context.Context, next func(Mark) (IndexBatch, error)) error
	// Find lists documents, newest first. It may give some from just outside the range of time.
	Find(ctx context.Context, l Lookup, w Window) ([]int64, error)
	// Compact rewrites the index, so that not even a part of a word that was removed is left in it.
	Compact(ctx context.Context) error
	Close() error
}

// Mark says how far an index has come, in which log.
type Mark struct {
	Source string
	Event  int64
}

// Document is a post as it is indexed.
type Document struct {
	ID int64
	At time.Time
	// Words are parted by single spaces. Of ASCII, they hold only a-z 0-9 _ . : and -.
	Words string
	Again bool // it may be in the index already
}

// IndexBatch takes an index to a new mark.
type IndexBatch struct {
	Clear     bool // first drop all that is there
	Documents []Document
	// ThenCompacted says that Compact will follow, so that words need only be marked as removed, which is far quicker.
	ThenCompacted bool
	To            Mark
}

// Lookup asks for the documents with all of All and Phrases, and one of Any if there are any.
type Lookup struct {
	All, Any     []string
	Phrases      [][]string
	Since, Until time.Time
}

// OpenIndex opens the search index, and makes an empty one if there is none.
func (db *DB) OpenIndex(ctx context.Context) (Index, error) {
	if db.shared {
		return openPostgresIndex(ctx, db.opts.URL)
	}
	return openSQLiteIndex(ctx, db.opts.Dir)
}

// PostsBetween gives the posts with ids from first to last, oldest first.
func (tx *Tx) PostsBetween(first, last int64) ([]Post, error) {
	return all(tx, readsPosts, postFields, selectPost+" WHERE p.id BETWEEN ? AND ? ORDER BY p.id", first, last)
}

// PostsWithFiles gives the ids from first to last whose posts have files.
func (tx *Tx) PostsWithFiles(first, last int64) ([]int64, error) {
	return all(tx, reads(files), value[int64], `SELECT DISTINCT post FROM files WHERE post BETWEEN ? AND ?`, first, last)
}

// indexTables are the same in both databases. Imported posts are not in the
// order of their times, so search_minutes turns a range of time into one of ids.
const indexTables = `
	CREATE TABLE IF NOT EXISTS search_mark (id INTEGER PRIMARY KEY, source TEXT NOT NULL, event BIGINT NOT NULL);
	INSERT INTO search_mark VALUES (1, '', 0) ON CONFLICT DO NOTHING;
	CREATE TABLE IF NOT EXISTS search_minutes (minute INTEGER PRIMARY KEY, low BIGINT NOT NULL, high BIGINT NOT NULL);`

func minute(t time.Time) int64 { return min(max(t.Unix()/60, math.MinInt32), math.MaxInt32) }

// updateIndex is the part of Update that both databases share.
func updateIndex(ctx context.Context, db *sql.DB, lock string, next func(Mark) (IndexBatch, error), put func(*sql.Tx, IndexBatch) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if lock != "" {
		if _, err := tx.ExecContext(ctx, lock); err != nil {
			return err
		}
	}
	var from Mark
	if err := tx.QueryRowContext(ctx, `SELECT source, event FROM search_mark`).Scan(&from.Source, &from.Event); err != nil {
		return err
	}
	b, err := next(from)
	if err != nil {
		return err
	}
	if b.To == from && !b.Clear {
		return nil
	}
	if b.Clear {
		if _, err := tx.ExecContext(ctx, `DELETE FROM search_minutes`); err != nil {
			return err
		}
	}
	if err := put(tx, b); err != nil {
		return err
	}
	if err := putMinutes(ctx, tx, b.Documents); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE search_mark SET source = $1, event = $2`, b.To.Source, b.To.Event); err != nil {
		return err
	}
	return tx.Commit()
}

func putMinutes(ctx context.Context, tx *sql.Tx, documents []Document) error {
	type span struct{ low, high int64 }
	spans := map[int64]span{}
	for _, d := range documents {
		if s, seen := spans[minute(d.At)]; !d.Again {
			if !seen {
				s.low = d.ID
			}
			spans[minute(d.At)] = span{s.low, d.ID}
		}
	}
	for m, s := range spans { // new posts come in the order of their ids
		_, err := tx.ExecContext(ctx, `INSERT INTO search_minutes VALUES ($1, $2, $3) ON CONFLICT (minute) DO UPDATE SET high = excluded.high`, m, s.low, s.high)
		if err != nil {
			return err
		}
	}
	return nil
}

// idRange gives the first and last id that a lookup could find in a window.
func idRange(ctx context.Context, db *sql.DB, l Lookup, w Window) (low, high int64, err error) {
	high = math.MaxInt64
	if !l.Since.IsZero() || !l.Until.IsZero() {
		last := int64(math.MaxInt32)
		if !l.Until.IsZero() {
			last = minute(l.Until)
		}
		err = db.QueryRowContext(ctx, `SELECT COALESCE(MIN(low), 1), COALESCE(MAX(high), 0) FROM search_minutes WHERE minute BETWEEN $1 AND $2`,
			minute(l.Since), last).Scan(&low, &high)
	}
	if w.From != 0 {
		high = min(high, w.From-1)
	}
	return low, high, err
}

func queryIDs(ctx context.Context, db *sql.DB, query string, args ...any) ([]int64, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var ids []int64
	for rows.Next() {
		var id int64
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}
