package store

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"
)

// itemKind is a kind of thing that stands on resources.
type itemKind struct {
	name string
	rows selection // its part of on_resource
}

var (
	ofProposal  = itemKind{"proposal", proposalsOn} // until it is settled
	ofWork      = itemKind{"work", workOn}          // a proposal, from the first lease of an attempt until that is settled
	ofVeto      = itemKind{"veto", vetoesOn}        // a proposal, while its veto binds twins
	ofHold      = itemKind{"hold", holdsOn}
	ofWholeHold = itemKind{"whole hold", wholeHoldsOn} // a hold that is on the resource itself
	ofLease     = itemKind{"lease", othersOn}
	ofWaiter    = itemKind{"waiter", othersOn}
)

const (
	forever = math.MaxInt64
	over    = 0
	// onResource takes a resource, a kind's name and a time, and picks ids that matter at or after that time.
	onResource = "id IN (SELECT id FROM on_resource WHERE resource = ? AND kind = ? AND until >= ?)"
)

var putOnResource = rowsStatement{
	before: "INSERT INTO on_resource (resource, kind, id, until) VALUES ", row: "(?, ?, ?, ?)",
	after: " ON CONFLICT (resource, kind, id) DO UPDATE SET until = excluded.until",
}

func (tx *Tx) putOnResources(names []string, kind itemKind, id, until int64) error {
	var rows []any
	for _, name := range names {
		rows = append(rows, name, kind.name, id, until)
	}
	return tx.execRows(writes(kind.rows.on(names...)), putOnResource, rows)
}

func (tx *Tx) dropOnResources(names []string, kind itemKind, id int64) error {
	for _, name := range names {
		err := tx.exec(writes(kind.rows.on(name)), `DELETE FROM on_resource WHERE resource = ? AND kind = ? AND id = ?`, name, kind.name, id)
		if err != nil {
			return err
		}
	}
	return nil
}

func foreverUnless(ended bool) int64 {
	if ended {
		return over
	}
	return forever
}

// standing is something on a resource, and until when it matters there.
type standing struct{ id, until int64 }

// idsOn gives what has mattered on any of the resources since a time, each once, oldest first.
// Only ids are kept for a resource, so that a change to one item has no other loaded again.
func (tx *Tx) idsOn(names []string, kind itemKind, since int64) (ids []int64, err error) {
	day := since - since%(24*time.Hour).Microseconds() // so that few lists are cached
	for _, name := range names {
		rows, err := cached(tx, factName{kind.name + " on " + name, strconv.FormatInt(day, 10)}, func() ([]standing, error) {
			return all(tx, reads(kind.rows.on(name)), func(s *standing) []any { return []any{&s.id, &s.until} },
				`SELECT id, until FROM on_resource WHERE resource = ? AND kind = ? AND until >= ?`, name, kind.name, day)
		})
		if err != nil {
			return nil, err
		}
		for _, s := range rows {
			if s.until >= since {
				ids = append(ids, s.id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// loadOn loads each of idsOn.
func loadOn[T any](tx *Tx, names []string, kind itemKind, since int64, load func(int64) (T, error)) ([]T, error) {
	ids, err := tx.idsOn(names, kind, since)
	if err != nil {
		return nil, err
	}
	return loadEach(ids, load)
}

func loadEach[T any](ids []int64, load func(int64) (T, error)) ([]T, error) {
	out := slices.Grow([]T(nil), len(ids))
	for _, id := range ids {
		item, err := load(id)
		if err != nil {
			return nil, err
		}
		out = append(out, item)
	}
	return out, nil
}

// eachOnce sorts items by id, and drops repeats.
func eachOnce[T any](items []T, id func(T) int64) []T {
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(id(a), id(b)) })
	return slices.CompactFunc(items, func(a, b T) bool { return id(a) == id(b) })
}

// Busy reports whether a resource has more than some number of open leases, of waiters, or of unsettled proposals.
func (tx *Tx) Busy(resource string, most int, now time.Time) (bool, error) {
	for _, kind := range []itemKind{ofProposal, ofLease, ofWaiter} {
		beyond, err := all(tx, reads(kind.rows), value[int64],
			`SELECT id FROM on_resource WHERE resource = ? AND kind = ? AND until >= ? LIMIT 1 OFFSET ?`, resource, kind.name, micros(now), most)
		if err != nil || len(beyond) > 0 {
			return true, err
		}
	}
	return false, nil
}
