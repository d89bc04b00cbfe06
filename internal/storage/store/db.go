// Package store owns all SQL, written once for SQLite and PostgreSQL.
//
// It stores and loads facts, and decides nothing. A dialect covers only
// connection, DDL, locking and notification. Each statement declares what it
// reads and writes, in the names of tables.go.
package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"github.com/pressly/goose/v3"
)

// ErrNotFound is the error for a row that does not exist.
var ErrNotFound = errors.New("not found")

// Options says which database to open.
type Options struct {
	Dir string // holds the SQLite file
	URL string // PostgreSQL, if set
	// AroundCommit lets a test delay a batch's commit, or fail it before or after it is stored.
	AroundCommit func(commit func() error) error
	// Observe lets a test hear of each statement that succeeds, but for those that
	// begin and end transactions and steps. It is called from many goroutines.
	Observe func(Statement)
}

// dialect is all that differs between the databases.
type dialect struct {
	name       goose.Dialect
	shared     bool // other processes write too, so nothing in memory is known to be current
	beginRead  string
	beginWrite string
	lockHead   string // follows the SELECT of the head row
	clock      string // the database's time, or 0 to use this process's
	ddl        func(string) string
	bind       func(string) string
}

// DB is an open database.
type DB struct {
	dialect
	opts     Options
	readers  *pool
	urgent   *pool // readers for the gate, and for finding who makes a stop
	writer   *pool
	wal      *walCopier // nil on PostgreSQL
	cache    cache
	receipts receiptIndex
	// published is where readers start, if this process is the only writer.
	published atomic.Pointer[published]
}

// published is the last state that is known to be committed.
type published struct {
	stamp   stamp
	version version
	inDoubt keySet // written by a later commit, whose outcome is not known
}

// Open connects to a database and brings its format up to date. It refuses
// data from a newer version without touching it.
func Open(ctx context.Context, opts Options) (*DB, error) {
	db, err := connect(opts)
	if err != nil {
		return nil, err
	}
	if err := db.start(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func connect(opts Options) (*DB, error) {
	open := openSQLite
	if opts.URL != "" {
		open = openPostgres
	}
	db, err := open(opts)
	if err != nil {
		return nil, err
	}
	db.opts = opts
	db.cache.maxFacts, db.cache.maxOutdated = maxFacts, maxOutdated
	return db, nil
}

func (db *DB) start(ctx context.Context) error {
	if !db.shared {
		if err := letShrink(ctx, db.writer.db); err != nil {
			return fmt.Errorf("open the database: %w", err)
		}
	}
	if err := db.migrate(ctx, 0); err != nil {
		return err
	}
	if !db.shared {
		// A killed server may leave a commit that is readable and not yet synced, which a
		// retry would then acknowledge. This syncs the WAL first; the rest may fail on a full disk.
		if _, err := db.writer.db.ExecContext(ctx, "PRAGMA wal_checkpoint(PASSIVE)"); err != nil && !Full(err) {
			return fmt.Errorf("sync the database: %w", err)
		}
	}
	tx := db.newTx(ctx, db.readers)
	defer tx.Close()
	head, err := tx.Head()
	if err != nil {
		return fmt.Errorf("read the log's head: %w", err)
	}
	db.published.Store(&published{stamp: head.stamp, version: db.cache.advance(nil, head.epoch)})
	return db.receipts.catchUp(tx, head.Origin)
}

// FilesDir is where the data folder keeps the contents of files.
func (o Options) FilesDir() string { return filepath.Join(o.Dir, "files") }

// Options gives what the database was opened with.
func (db *DB) Options() Options { return db.opts }

// Shared reports whether other nodes may write to the database.
func (db *DB) Shared() bool { return db.shared }

// Close closes the database. Every Tx must have been closed.
func (db *DB) Close() error {
	// The writer goes last, since SQLite's last connection folds the WAL into the file.
	return errors.Join(db.readers.close(), db.urgent.close(), db.wal.close(), db.writer.close())
}

// Full reports whether err means that the disk has no room.
func Full(err error) bool {
	return sqliteFull(err) || postgresFull(err) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
