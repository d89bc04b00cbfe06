package store

import (
	"cmp"
	"math"
	"slices"
)

// itemKind is a kind of thing that stands on resources.
type itemKind struct {
	name string
	rows selection // its part of on_resource
}

var (
	ofProposal = itemKind{"proposal", othersOn} // until it is settled
	ofWork     = itemKind{"work", workOn}       // a proposal, from its first lease until it is settled
	ofVeto     = itemKind{"veto", othersOn}     // a proposal, while its veto binds twins
	ofHold     = itemKind{"hold", holdsOn}
	ofLease    = itemKind{"lease", leasesOn}
	ofWaiter   = itemKind{"waiter", othersOn}
)

const (
	forever = math.MaxInt64
	over    = 0
	// onResource takes a resource, a kind's name and a time, and picks ids that matter at or after that time.
	onResource = "id IN (SELECT id FROM on_resource WHERE resource = ? AND kind = ? AND until >= ?)"
)

func (tx *Tx) putOnResources(names []string, kind itemKind, id, until int64) error {
	for _, name := range names {
		err := tx.exec(writes(kind.rows.on(name)), `INSERT INTO on_resource (resource, kind, id, until) VALUES (?, ?, ?, ?)
			ON CONFLICT (resource, kind, id) DO UPDATE SET until = excluded.until`, name, kind.name, id, until)
		if err != nil {
			return err
		}
	}
	return nil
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

// onEach gathers what load gives for any of the resources, each once, oldest first.
func onEach[T any](names []string, id func(T) int64, load func(resource string) ([]T, error)) ([]T, error) {
	var out []T
	for _, name := range names {
		rows, err := load(name)
		if err != nil {
			return nil, err
		}
		out = append(out, rows...)
	}
	slices.SortFunc(out, func(a, b T) int { return cmp.Compare(id(a), id(b)) })
	return slices.CompactFunc(out, func(a, b T) bool { return id(a) == id(b) }), nil
}
