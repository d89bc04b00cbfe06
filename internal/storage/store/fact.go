package store

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
)

type factName struct{ kind, of string }

func idName(kind string, id int64) factName { return factName{kind, strconv.FormatInt(id, 10)} }

// A fact is a value that was loaded from the database, with the keys that it was loaded from.
type fact struct {
	value any
	keys  []key
	// It is known to be true at every version from the first through the second.
	from    version
	through atomic.Int64
}

// cached gives a fact, which is shared and must not be changed. It depends on
// what load's statements declare, and on the facts that load uses. Errors, and
// so absence, are never cached.
func cached[T any](tx *Tx, name factName, load func() (T, error)) (T, error) {
	if err := tx.step.goOn(); err != nil {
		var none T
		return none, err
	}
	tx.makeWay()
	if tx.version == noVersion {
		return load()
	}
	f := tx.recall(name)
	if f == nil && !tx.pinned {
		if err := tx.pin(); err != nil {
			var none T
			return none, err
		}
		f = tx.recall(name)
	}
	if f != nil {
		tx.dependOn(f.keys)
		return f.value.(T), nil
	}

	value, keys, err := trace(tx, load)
	tx.dependOn(keys)
	if err == nil && !tx.unsettled.hasAny(keys) {
		tx.db.cache.put(name, &fact{value: value, keys: keys, from: tx.version})
	}
	return value, err
}

// makeWay lets other goroutines run during a long read. Go would give it 10 ms
// at a time, and a stop would wait that long at each hand-over between goroutines.
func (tx *Tx) makeWay() {
	if tx.lookups++; tx.pool == tx.db.readers && tx.lookups%256 == 0 {
		runtime.Gosched()
	}
}

// recall gives a cached fact that is true for this transaction, or nil.
func (tx *Tx) recall(name factName) *fact {
	f := tx.db.cache.get(name, tx.version)
	if f == nil || tx.unsettled.hasAny(f.keys) {
		return nil
	}
	return f
}

// trace runs load, and gives the keys that it read.
func trace[T any](tx *Tx, load func() (T, error)) (T, []key, error) {
	var keys []key
	outer := tx.loading
	tx.loading = &keys
	defer func() { tx.loading = outer }() // a step outlives a panic
	value, err := load()
	slices.Sort(keys)
	return value, slices.Compact(keys), err
}

func (tx *Tx) dependOn(keys []key) {
	if tx.loading != nil {
		*tx.loading = append(*tx.loading, keys...)
	}
}

// noteReads adds what a statement reads to the fact that is being loaded, if any.
func (tx *Tx) noteReads(d declaration) error {
	if tx.loading == nil {
		return nil
	}
	for _, s := range d.reads {
		if !s.cacheable {
			return fmt.Errorf("a cached fact reads %s, whose writes outdate nothing", s.name)
		}
		tx.dependOn(s.keysRead())
	}
	return nil
}

// noteWrites records what a statement of the writer changes.
func (tx *Tx) noteWrites(d declaration) {
	for _, s := range d.writes {
		tx.step.wrote = true
		tx.unsettled.add(s.keysWritten())
	}
}

// Remember gives what load gave for a name, for as long as every fact that load used stays true.
func Remember[T any](tx *Tx, kind, of string, load func() (T, error)) (T, error) {
	return cached(tx, factName{kind, of}, load)
}

// Moment tells one state of the cached facts from another.
type Moment struct{ version version }

// Moment gives the state that this transaction sees.
func (tx *Tx) Moment() Moment { return Moment{tx.version} }

// Unchanged reports whether every cached fact is surely as it was at an earlier moment.
func (tx *Tx) Unchanged(since Moment) bool {
	return tx.version != noVersion && tx.version == since.version && len(tx.unsettled.list) == 0
}
