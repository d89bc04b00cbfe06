package store

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"time"
)

// A domain is a set of tables with one epoch. Any change that could outdate a
// cached fact gives its domain a new epoch, in the same transaction. A
// transaction uses only what was cached under the epoch that it read, so the
// cache is never staler than the database. Absence is never cached.
type domain int

const (
	access domain = iota // principals, tokens, boards, the freeze
	rules                // resources and what stands on them
	domains
)

const maxCached = 200_000

// stamp is the part of the head that every transaction needs.
type stamp struct {
	LastAt time.Time
	epochs [domains]int64 // 0 where the cache must not be used
	clock  time.Time      // the database's
}

const stampColumns = "last_at, access_epoch, rules_epoch"

func (s *stamp) fields() []any {
	return []any{at(&s.LastAt), &s.epochs[access], &s.epochs[rules], at(&s.clock)}
}

func (s stamp) uncached(changed [domains]bool) *stamp {
	for d := range domains {
		if changed[d] {
			s.epochs[d] = 0
		}
	}
	return &s
}

// nextStamp uses random epochs, as a counter would repeat after a restore or a lossy failover.
func (tx *Tx) nextStamp(lastAt time.Time) stamp {
	s := stamp{LastAt: lastAt, epochs: tx.stamp.epochs}
	for d := range domains {
		if tx.changed[d] {
			s.epochs[d] = rand.Int64() | 1 //nolint:gosec // It need only differ.
		}
	}
	return s
}

// change runs a statement that may outdate what is cached of d.
func (tx *Tx) change(d domain, query string, args ...any) error {
	tx.changed[d] = true
	return tx.exec(query, args...)
}

// add runs a statement that makes a row which no cached fact depends on.
func (tx *Tx) add(query string, args ...any) error {
	tx.added = true
	return tx.exec(query, args...)
}

type cacheKey struct{ kind, name string }

type cache struct {
	mu    sync.RWMutex
	epoch int64
	facts map[cacheKey]any
}

// cached gives a fact of domain d. It is shared, and must not be changed.
func cached[T any](tx *Tx, d domain, key cacheKey, load func() (T, error)) (T, error) {
	c, epoch := &tx.db.caches[d], tx.stamp.epochs[d]
	if epoch == 0 || tx.changed[d] {
		return load()
	}
	c.mu.RLock()
	fact, ok := c.facts[key].(T)
	ok = ok && c.epoch == epoch
	c.mu.RUnlock()
	if ok {
		return fact, nil
	}
	fact, err := load()
	if err != nil || tx.added {
		return fact, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.epoch != epoch || len(c.facts) >= maxCached {
		c.epoch, c.facts = epoch, map[cacheKey]any{}
	}
	c.facts[key] = fact
	return fact, nil
}

func idKey(kind string, id int64) cacheKey { return cacheKey{kind, strconv.FormatInt(id, 10)} }
