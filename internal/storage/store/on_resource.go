package store

import (
	"math"
	"slices"
	"time"
)

// itemKind is a kind of thing that stands on resources.
type itemKind string

const (
	ofProposal itemKind = "proposal" // until it is settled
	ofWork     itemKind = "work"     // a proposal, from its first lease until it is settled
	ofVeto     itemKind = "veto"     // a proposal, while its veto binds twins
	ofHold     itemKind = "hold"
	ofLease    itemKind = "lease"
	ofWaiter   itemKind = "waiter"
)

const (
	forever = math.MaxInt64
	over    = 0
	// onResource takes a resource, a kind and a time, and picks ids that matter at or after that time.
	onResource = "id IN (SELECT id FROM on_resource WHERE resource = ? AND kind = ? AND until >= ?)"
)

func (tx *Tx) putOnResources(resources []string, kind itemKind, id, until int64) error {
	for _, name := range resources {
		err := tx.exec(`INSERT INTO on_resource (resource, kind, id, until) VALUES (?, ?, ?, ?)
			ON CONFLICT (resource, kind, id) DO UPDATE SET until = excluded.until`, name, kind, id, until)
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

// onEach gathers what stands on any of the resources since a time, each once, oldest first.
func onEach[T any](tx *Tx, fields func(*T) []any, selectFrom string, id func(T) int64, resources []string, kind itemKind, since time.Time) ([]T, error) {
	var out []T
	for _, name := range resources {
		rows, err := all(tx, fields, selectFrom+" WHERE "+onResource, name, kind, micros(since))
		if err != nil {
			return nil, err
		}
		out = append(out, rows...)
	}
	slices.SortFunc(out, func(a, b T) int { return int(id(a) - id(b)) })
	return slices.CompactFunc(out, func(a, b T) bool { return id(a) == id(b) }), nil
}
