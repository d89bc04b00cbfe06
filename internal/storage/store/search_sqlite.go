package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// IndexFileName is the search index within the data folder.
const IndexFileName = "search.db"

// FTS5 keeps the words themselves, since only then can secure-delete take a
// post's words out of the index rather than mark them as gone.
const sqliteIndexTable = `
	CREATE VIRTUAL TABLE IF NOT EXISTS search_posts USING fts5(words, tokenize = "ascii tokenchars '_.:-'", columnsize = 0);
	INSERT INTO search_posts (search_posts, rank) VALUES ('secure-delete', 1), ('automerge', 8), ('hashsize', 16777216);`

// sqliteIndex is a file of its own, so that it never holds the main database's write lock.
type sqliteIndex struct {
	writer, readers *sql.DB
	residue         bool // the write-ahead log may hold words that were removed
}

func openSQLiteIndex(ctx context.Context, dir string) (Index, error) {
	path := filepath.Join(dir, IndexFileName)
	x, err := trySQLiteIndex(ctx, path)
	if e, ok := errors.AsType[*sqlite.Error](err); ok && (e.Code()&0xff == sqlite3.SQLITE_CORRUPT || e.Code()&0xff == sqlite3.SQLITE_NOTADB) {
		x, err = replaceSQLiteIndex(ctx, path)
	}
	if err != nil {
		return nil, fmt.Errorf("the search index %s, which is rebuilt if you delete it: %w", path, err)
	}
	return x, nil
}

func replaceSQLiteIndex(ctx context.Context, path string) (*sqliteIndex, error) {
	if err := os.Remove(path); err != nil {
		return nil, err
	}
	return trySQLiteIndex(ctx, path)
}

func trySQLiteIndex(ctx context.Context, path string) (*sqliteIndex, error) {
	// SQLite would make a file that all can read. It drops the old log of an empty file.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	open := func(size int, pragmas ...string) (*sql.DB, error) {
		dsn, err := sqliteDSN(path, pragmas...)
		if err != nil {
			return nil, err
		}
		db, err := sql.Open("sqlite", dsn)
		if err != nil {
			return nil, err
		}
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		return db, nil
	}
	// NORMAL may lose the last batches with the power, and their mark with them.
	writer, err := open(1, "journal_mode(WAL)", "synchronous(NORMAL)", "secure_delete(1)", "temp_store(MEMORY)",
		"cache_size(-8192)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)")
	if err != nil {
		return nil, err
	}
	readers, err := open(max(4, runtime.GOMAXPROCS(0)), "query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	x := &sqliteIndex{writer: writer, readers: readers, residue: true}
	if err := letShrink(ctx, writer); err != nil {
		return nil, errors.Join(err, x.Close())
	}
	if _, err := writer.ExecContext(ctx, "BEGIN;"+indexTables+sqliteIndexTable+"COMMIT"); err != nil {
		return nil, errors.Join(err, x.Close())
	}
	return x, nil
}

func (x *sqliteIndex) Close() error { return errors.Join(x.readers.Close(), x.writer.Close()) }

func (x *sqliteIndex) Update(ctx context.Context, next func(Mark) (IndexBatch, error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // one that can end costs a goroutine for each statement
	err := updateIndex(ctx, x.writer, "", next, func(tx *sql.Tx, b IndexBatch) error { return x.put(ctx, tx, b) })
	if err != nil {
		return err
	}
	if x.residue {
		x.residue, err = x.scrub(ctx)
	}
	return err
}

// scrub gives free pages back and empties the write-ahead log, unless a search is in the way.
func (x *sqliteIndex) scrub(ctx context.Context) (busy bool, err error) {
	if _, err := x.writer.ExecContext(ctx, `PRAGMA incremental_vacuum`); err != nil {
		return true, err
	}
	var pages, moved int
	err = x.writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &pages, &moved)
	return busy || err != nil, err
}

// Compact is needed since FTS5 keeps the start of each page's first word, even once that is deleted.
// It merges only if there is more than one segment, which the blank row sees to.
func (x *sqliteIndex) Compact(ctx context.Context) error {
	_, err := x.writer.ExecContext(ctx, `INSERT OR REPLACE INTO search_posts (rowid, words) VALUES (0, '_');
		INSERT INTO search_posts (search_posts) VALUES ('optimize'); DELETE FROM search_posts WHERE rowid = 0`)
	if err != nil {
		return err
	}
	if _, err := x.scrub(ctx); err != nil {
		return err
	}
	if err := zeroGaps(ctx, x.writer); err != nil {
		return err
	}
	busy, err := x.scrub(ctx)
	if busy && err == nil {
		return errors.New("a search still needs the index's log")
	}
	return err
}

func (x *sqliteIndex) put(ctx context.Context, tx *sql.Tx, b IndexBatch) error {
	if b.Clear {
		x.residue = true
		if _, err := tx.ExecContext(ctx, `DROP TABLE search_posts;`+sqliteIndexTable); err != nil {
			return err
		}
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO search_posts (rowid, words) VALUES (?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, d := range b.Documents {
		if !d.Again {
			if _, err := insert.ExecContext(ctx, d.ID, d.Words); err != nil {
				return err
			}
		}
	}
	if err := secureDelete(ctx, tx, !b.ThenCompacted); err != nil {
		return err
	}
	// Afterwards, since FTS5 writes a segment whenever the ids stop rising.
	for _, d := range b.Documents {
		if d.Again {
			x.residue = true
			if _, err := tx.ExecContext(ctx, `UPDATE search_posts SET words = $2 WHERE rowid = $1 AND words != $2`, d.ID, d.Words); err != nil {
				return err
			}
		}
	}
	return nil
}

// secureDelete says whether a word that is removed leaves the index at once.
func secureDelete(ctx context.Context, tx *sql.Tx, on bool) error {
	var was bool
	if err := tx.QueryRowContext(ctx, `SELECT v FROM search_posts_config WHERE k = 'secure-delete'`).Scan(&was); err != nil || was == on {
		return err
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO search_posts (search_posts, rank) VALUES ('secure-delete', ?)`, on)
	return err
}

func (x *sqliteIndex) Find(ctx context.Context, l Lookup, w Window) ([]int64, error) {
	low, high, err := idRange(ctx, x.readers, l, w)
	if err != nil {
		return nil, err
	}
	quote := func(words string) string { return `"` + strings.ReplaceAll(words, `"`, `""`) + `"` }
	var terms, choices []string
	for _, word := range l.All {
		// A phrase asks for its own words, whose lists would otherwise be read twice.
		if !slices.ContainsFunc(l.Phrases, func(phrase []string) bool { return slices.Contains(phrase, word) }) {
			terms = append(terms, quote(word))
		}
	}
	for _, phrase := range l.Phrases {
		terms = append(terms, quote(strings.Join(phrase, " ")))
	}
	for _, word := range l.Any {
		choices = append(choices, quote(word))
	}
	if len(choices) > 0 {
		terms = append(terms, "("+strings.Join(choices, " OR ")+")")
	}
	const rest = `rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?`
	if len(terms) == 0 {
		return queryIDs(ctx, x.readers, `SELECT rowid FROM search_posts WHERE `+rest, low, high, w.Limit)
	}
	return queryIDs(ctx, x.readers, `SELECT rowid FROM search_posts WHERE search_posts MATCH ? AND `+rest, strings.Join(terms, " AND "), low, high, w.Limit)
}
