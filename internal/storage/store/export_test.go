package store

import (
	"context"

	"modernc.org/sqlite"

	"example.org/commons/internal/policy"
)

// How far the epochs table reaches.
const (
	KeptEpochs  = keptEpochs
	PruneEvery  = pruneEvery
	MaxTurnKeys = maxTurnKeys
)

// Uncached runs f with every fact loaded from the database.
func (tx *Tx) Uncached(f func()) {
	v := tx.version
	tx.version = noVersion
	f()
	tx.version = v
}

// LimitCache makes the cache small, before its first use.
func (db *DB) LimitCache(facts, outdated int) {
	db.cache.maxFacts, db.cache.maxOutdated = facts, outdated
}

// CachedPostCount is a mistake: a cached fact of a table whose writes outdate nothing.
func (tx *Tx) CachedPostCount() (int64, error) {
	return cached(tx, factName{kind: "posts"}, func() (int64, error) {
		return one(tx, reads(posts), value[int64], `SELECT count(*) FROM posts`)
	})
}

// MakeFormat makes a database of an earlier format, and runs SQL on it.
func MakeFormat(ctx context.Context, opts Options, format int64, sql string) error {
	db, err := connect(opts)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.migrate(ctx, format); err != nil {
		return err
	}
	_, err = db.writer.db.ExecContext(ctx, sql)
	return err
}

// SeenToken gives the principal of the token with this hash, if it was found
// lately. It says nothing of whether the token is still good.
func (db *DB) SeenToken(hash []byte) (principal string, seen bool) {
	f := db.cache.latest(factName{"token", string(hash)})
	if f == nil {
		return "", false
	}
	return f.value.(policy.Token).Principal, true
}

// Exec runs SQL that declares nothing.
func (db *DB) Exec(ctx context.Context, sql string) error {
	_, err := db.writer.db.ExecContext(ctx, sql)
	return err
}

// PagesRead gives the number of pages that f asks for, from the cache or the disk. It shows the rows that a statement passes over.
func PagesRead(tx *Tx, f func()) (int, error) {
	before, err := tx.pagesSoFar()
	if err != nil {
		return 0, err
	}
	f()
	after, err := tx.pagesSoFar()
	return after - before, err
}

func (tx *Tx) pagesSoFar() (pages int, err error) {
	if tx.db.shared {
		return one(tx, reads(), value[int], `SELECT CAST(sum(pg_stat_get_xact_blocks_fetched(oid)) AS BIGINT) FROM pg_class WHERE relnamespace = to_regnamespace(current_schema())`)
	}
	if err := tx.begin(); err != nil {
		return 0, err
	}
	err = tx.session.conn.Raw(func(conn any) error {
		for _, op := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
			n, _, err := conn.(sqlite.DBStatus).Status(op, false)
			if pages += n; err != nil {
				return err
			}
		}
		return nil
	})
	return pages, err
}

// Lose ends the transaction behind the writer's back, as a crash of the database does.
func (tx *Tx) Lose() error { return tx.control("ROLLBACK") }
