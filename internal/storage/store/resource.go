package store

import (
	"math"
	"slices"
	"time"

	"example.org/commons/internal/policy"
)

const resourceColumns = "id, name, described, policy, archived_by"

var selectResource = "SELECT " + resourceColumns + ", " + text("described", TextDescription) + " FROM resources"

func resourceFields(r *policy.Resource) []any {
	return []any{&r.ID, &r.Name, &r.Described, asJSON(&r.Policy), asJSON(&r.ArchivedBy), &r.Description}
}

// PutResource stores a resource.
func (tx *Tx) PutResource(r policy.Resource) error {
	tx.changed[rules] = true
	return tx.change(access, upsert("resources", resourceColumns), r.ID, r.Name, r.Described, asJSON(&r.Policy), asJSON(&r.ArchivedBy))
}

// Resource gives a resource. It is cached with access, which changes far less often than leases do.
func (tx *Tx) Resource(name string) (policy.Resource, error) {
	return cached(tx, access, cacheKey{"resource", name}, func() (policy.Resource, error) {
		return one(tx, resourceFields, selectResource+" WHERE name = ?", name)
	})
}

// Resources gives every resource, oldest first.
func (tx *Tx) Resources() ([]policy.Resource, error) {
	return cached(tx, access, cacheKey{kind: "resources"}, func() ([]policy.Resource, error) {
		return all(tx, resourceFields, selectResource+" ORDER BY id")
	})
}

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

// ResourceState gives a resource with what stands on it at or after now, but for its queue.
func (tx *Tx) ResourceState(name string, now time.Time) (policy.ResourceState, error) {
	return cached(tx, rules, cacheKey{"state", name}, func() (s policy.ResourceState, err error) {
		if s.Resource, err = one(tx, resourceFields, selectResource+" WHERE name = ?", name); err != nil {
			return s, err
		}
		if s.Leases, err = all(tx, leaseFields, selectLease+" WHERE "+onResource+" ORDER BY id", name, ofLease, int64(forever)); err != nil {
			return s, err
		}
		if s.Started, err = all(tx, proposalFields, selectProposal+" WHERE "+onResource+" ORDER BY id", name, ofWork, int64(forever)); err != nil {
			return s, err
		}
		names := []string{name}
		for _, p := range s.Started {
			names = append(names, p.Resources...)
		}
		slices.Sort(names)
		// The margin serves a later reader of the cache whose clock is behind.
		s.Holds, err = tx.HoldsOn(slices.Compact(names), now.Add(-time.Hour))
		return s, err
	})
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
