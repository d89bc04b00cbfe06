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

// urgentTimeout bounds an urgent read there, with its wait for a connection, so that the gate has answered in 2 seconds.
const urgentTimeout = 1500 * time.Millisecond

// ErrOutcomeUnknown wraps a failed commit, which may have been stored all the same.
var ErrOutcomeUnknown = errors.New("the commit's outcome is unknown")

// Tx is one transaction. A reading one takes a connection only when the cache
// cannot answer. A Tx is for one goroutine, and must be closed.
type Tx struct {
	db       *DB
	pool     *pool
	waitCtx  context.Context // bounds the wait for a connection
	ctx      context.Context // bounds statements
	cancel   context.CancelFunc
	session  *session
	open     bool // BEGIN has run, and neither COMMIT nor ROLLBACK
	starting bool // its statements run on their own, which saves a BEGIN and a ROLLBACK
	failed   bool // a statement has, so the session is not trusted again
	readOnly bool // the database takes no writes

	step        step
	pending     [bulks][]any
	ahead       ahead
	lastReceipt int64 // the id of the last that it has added

	stamp   stamp
	version version // as of which it uses the cache
	pinned  bool    // its statements see that version too
	// unsettled are the keys for which the cache cannot answer: those that the
	// writer has written, or for a reader those of a commit that is in doubt.
	unsettled keySet
	lookups   int
	loading   *[]key // of the fact that is being loaded
}

func (tx *Tx) writing() bool { return tx.pool == tx.db.writer }

func (db *DB) newTx(ctx context.Context, p *pool) *Tx {
	// SQLite's statements are short, and a context that can end costs a goroutine for each.
	tx := &Tx{db: db, pool: p, waitCtx: ctx, ctx: context.WithoutCancel(ctx), cancel: func() {}}
	switch {
	case db.shared && p == db.urgent:
		tx.ctx, tx.cancel = context.WithTimeout(tx.ctx, urgentTimeout)
		tx.waitCtx = tx.ctx
	case db.shared:
		tx.ctx, tx.cancel = context.WithTimeout(tx.ctx, sharedTimeout)
	}
	return tx
}

// Read begins a transaction that sees everything committed before the call.
func (db *DB) Read(ctx context.Context) (*Tx, error) { return db.read(ctx, db.readers) }

// ReadUrgently is Read on connections of their own, which are for short reads only.
func (db *DB) ReadUrgently(ctx context.Context) (*Tx, error) { return db.read(ctx, db.urgent) }

func (db *DB) read(ctx context.Context, p *pool) (*Tx, error) {
	tx := db.newTx(ctx, p)
	if !db.shared {
		p := db.published.Load()
		tx.stamp, tx.version, tx.unsettled = p.stamp, p.version, p.inDoubt
		return tx, nil
	}
	if err := tx.readStamp(); err != nil {
		tx.Close()
		return nil, err
	}
	return tx, nil
}

// readStamp learns what other nodes have committed, with one query if that has outdated nothing.
func (tx *Tx) readStamp() error {
	query := `SELECT ` + stampColumns + `, ` + tx.db.clock + `, current_setting('transaction_read_only') = 'on' FROM head`
	err := tx.connect(func() error {
		stmt, err := tx.prepare(query)
		if err != nil {
			return err
		}
		return stmt.QueryRowContext(tx.ctx).Scan(append(tx.stamp.fields(), &tx.readOnly)...)
	})
	if err != nil {
		return err
	}
	tx.observe(reads(logHead), query, 1)
	tx.starting = true
	defer func() { tx.starting = false }()
	return tx.enter(tx.stamp.epoch)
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
	if err := tx.enter(head.epoch); err != nil {
		tx.Close()
		return nil, Head{}, err
	}
	if err := db.receipts.catchUp(tx, head.Origin); err != nil {
		tx.Close()
		return nil, Head{}, err
	}
	tx.stamp, tx.pinned = head.stamp, true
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
		err = first()
		if err == nil {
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
	if err != nil {
		return err
	}
	_, err = stmt.ExecContext(tx.ctx)
	return err
}

// statement prepares query, once the database has every row that it could touch.
func (tx *Tx) statement(d declaration, query string) (*sql.Stmt, error) {
	if err := tx.noteReads(d); err != nil {
		return nil, err
	}
	if tx.writing() {
		tx.noteWrites(d)
		tx.ahead.forget(d)
		if err := tx.flushBefore(d); err != nil {
			return nil, err
		}
	}
	return tx.guarded(d, query)
}

// begin begins the transaction, if it has not begun.
func (tx *Tx) begin() error {
	if tx.open || tx.starting {
		return nil
	}
	statement := tx.db.beginRead
	if tx.writing() {
		statement = tx.db.beginWrite
	}
	begin := func() error {
		if err := tx.control(statement); err != nil {
			return err
		}
		tx.open = true
		return nil
	}
	if tx.session == nil {
		return tx.connect(begin)
	}
	return begin()
}

// check notes a statement's failure, and names the statement.
func (tx *Tx) check(query string, err error) error {
	if err == nil || errors.Is(err, ErrInterrupted) {
		return err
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
	if err := tx.flushAll(); err != nil {
		return err
	}
	head.stamp = stamp{LastAt: head.LastAt, epoch: tx.stamp.epoch}
	var turns []turn
	if len(tx.unsettled.list) > 0 {
		t := tx.nextTurn()
		if err := tx.addTurn(t); err != nil {
			return err
		}
		head.epoch, turns = t.epoch, []turn{t}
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
	tx.db.published.Store(&published{head.stamp, tx.version, tx.unsettled})
	if err := tx.commit(); err != nil {
		return err
	}
	tx.db.published.Store(&published{stamp: head.stamp, version: tx.db.cache.advance(turns, head.epoch)})
	if !tx.db.shared {
		tx.db.wal.afterCommit()
	}
	return nil
}

func (tx *Tx) commit() error {
	commit := func() error { return tx.check("COMMIT", tx.control("COMMIT")) }
	var err error
	if around := tx.db.opts.AroundCommit; around != nil {
		err = around(commit)
	} else {
		err = commit()
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	tx.open = false
	return nil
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
