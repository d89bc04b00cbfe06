package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// sharedTimeout bounds a transaction on a database that is reached over a network.
const sharedTimeout = 30 * time.Second

// ErrOutcomeUnknown wraps a failed commit, which may have been stored all the same.
var ErrOutcomeUnknown = errors.New("the commit's outcome is unknown")

// Tx is one transaction. A reading one takes a connection only when the cache
// cannot answer. A Tx is for one goroutine, and must be closed.
type Tx struct {
	db      *DB
	pool    *pool
	waitCtx context.Context // bounds the wait for a connection
	ctx     context.Context // bounds statements
	cancel  context.CancelFunc
	session *session
	open    bool // BEGIN has run, and neither COMMIT nor ROLLBACK
	failed  bool // a statement has, so the session is not trusted again

	step    step
	pending [bulks][]any
	ahead   ahead

	stamp   stamp
	changed [domains]bool
	added   bool // rows that the cache must not learn of before they are committed
}

func (db *DB) newTx(ctx context.Context, p *pool) *Tx {
	// SQLite's statements are short, and a context that can end costs a goroutine for each.
	tx := &Tx{db: db, pool: p, waitCtx: ctx, ctx: context.WithoutCancel(ctx), cancel: func() {}}
	if db.shared {
		tx.ctx, tx.cancel = context.WithTimeout(tx.ctx, sharedTimeout)
	}
	return tx
}

// Read begins a transaction that sees everything committed before the call.
func (db *DB) Read(ctx context.Context) (*Tx, error) {
	tx := db.newTx(ctx, db.readers)
	if !db.shared {
		tx.stamp = *db.published.Load()
		return tx, nil
	}
	err := tx.connect(func() error {
		stmt, err := tx.prepare(`SELECT ` + stampColumns + `, ` + db.clock + ` FROM head`)
		if err != nil {
			return err
		}
		return stmt.QueryRowContext(tx.ctx).Scan(tx.stamp.fields()...)
	})
	if err != nil {
		tx.Close()
		return nil, err
	}
	return tx, nil
}

// Snapshot begins a transaction that may be long, and sees one moment throughout.
func (db *DB) Snapshot(ctx context.Context) *Tx { return db.longTx(ctx, db.readers) }

func (db *DB) longTx(ctx context.Context, p *pool) *Tx {
	return &Tx{db: db, pool: p, waitCtx: ctx, ctx: context.WithoutCancel(ctx), cancel: func() {}}
}

// Write begins the one writing transaction, across all nodes, and gives the log's head.
func (db *DB) Write(ctx context.Context) (*Tx, Head, error) {
	tx := db.newTx(ctx, db.writer)
	head, err := tx.head(db.lockHead)
	if err != nil {
		tx.Close()
		return nil, Head{}, err
	}
	tx.stamp = head.stamp
	return tx, head, nil
}

// connect takes a session and runs its first statement. An idle connection may
// have died meanwhile, so a failure there moves on to the next.
func (tx *Tx) connect(first func() error) error {
	for {
		s, reused, err := tx.pool.get(tx.waitCtx)
		if err != nil {
			return err
		}
		tx.session = s
		if err = first(); err == nil {
			return nil
		}
		tx.pool.put(s, true)
		tx.session = nil
		if !reused || !tx.db.shared || tx.ctx.Err() != nil {
			return err
		}
	}
}

func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := tx.session.stmts[query]; ok {
		return stmt, nil
	}
	stmt, err := tx.session.conn.PrepareContext(tx.ctx, tx.db.bind(query)) //nolint:sqlclosecheck // The session closes it.
	if err != nil {
		return nil, err
	}
	tx.session.stmts[query] = stmt
	return stmt, nil
}

func (tx *Tx) control(statement string) error {
	stmt, err := tx.prepare(statement)
	if err == nil {
		_, err = stmt.ExecContext(tx.ctx)
	}
	return err
}

// statement prepares query, once the database has every row that it could touch.
func (tx *Tx) statement(query string) (*sql.Stmt, error) {
	var r reach
	if tx.pool == tx.db.writer {
		if r = reachOf(query); r.writes {
			tx.step.wrote = true
			tx.ahead.forget(r)
		}
		if err := tx.flush(r.bulks); err != nil {
			return nil, err
		}
	}
	return tx.guarded(query, r.writes)
}

// begin begins the transaction, if it has not begun.
func (tx *Tx) begin() (err error) {
	if tx.open {
		return nil
	}
	begin := func() error {
		if tx.pool == tx.db.writer {
			return tx.control(tx.db.beginWrite)
		}
		return tx.control(tx.db.beginRead)
	}
	if tx.session == nil {
		err = tx.connect(begin)
	} else {
		err = begin()
	}
	tx.open = err == nil
	return err
}

// check notes a statement's failure, and names the statement.
func (tx *Tx) check(query string, err error) error {
	if err == nil || errors.Is(err, sql.ErrNoRows) {
		return notFound(err)
	}
	tx.failed = true
	err = fmt.Errorf("%.60q: %w", query, err)
	if tx.step.running && tx.step.err == nil {
		tx.step.err = err
	}
	return err
}

// Commit stores the head, tells other nodes of the topics, and returns once
// everything is synced to disk.
func (tx *Tx) Commit(head Head, node string, topics []string) error {
	head.stamp = tx.nextStamp(head.LastAt)
	if err := tx.flushAll(); err != nil {
		return err
	}
	if err := tx.putHead(head); err != nil {
		return err
	}
	if tx.db.shared {
		if err := tx.notify(node, topics); err != nil {
			return err
		}
	}
	// Until the outcome is known, readers go to the database for what has changed.
	tx.db.published.Store(head.uncached(tx.changed))
	if err := tx.commit(); err != nil {
		return fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	tx.open = false
	tx.db.published.Store(&head.stamp)
	return nil
}

func (tx *Tx) commit() error {
	if around := tx.db.opts.AroundCommit; around != nil {
		return around(func() error { return tx.exec("COMMIT") })
	}
	return tx.exec("COMMIT")
}

// Close rolls back whatever was not committed.
func (tx *Tx) Close() {
	if tx.session != nil {
		if tx.open && tx.control("ROLLBACK") != nil {
			tx.failed = true
		}
		tx.pool.put(tx.session, tx.failed)
		tx.session, tx.open = nil, false
	}
	tx.cancel()
}

// Now gives the time by which to decide: the later of the last event's and the
// clock's. The clock is the database's where nodes share one, and otherwise local.
func (tx *Tx) Now(local time.Time, forceLocal bool) time.Time {
	now := local.UTC().Truncate(time.Microsecond)
	if tx.db.shared && !forceLocal {
		now = tx.stamp.clock
	}
	if now.Before(tx.stamp.LastAt) {
		return tx.stamp.LastAt
	}
	return now
}
