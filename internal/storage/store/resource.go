package store

import (
	"math"
	"slices"
	"time"

	"example.org/commons/internal/policy"
)

const resourceColumns = "id, name, described, policy"

var selectResource = "SELECT " + resourceColumns + ", " + text("described", TextDescription) + " FROM resources"

func resourceFields(r *policy.Resource) []any {
	return []any{&r.ID, &r.Name, &r.Described, asJSON(&r.Policy), &r.Description}
}

// PutResource stores a resource.
func (tx *Tx) PutResource(r policy.Resource) error {
	tx.changed[rules] = true
	return tx.change(access, upsert("resources", resourceColumns), r.ID, r.Name, r.Described, asJSON(&r.Policy))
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

// bearing is a kind of thing that stands on resources.
type bearing string

const (
	bearsProposal bearing = "proposal" // until it is settled
	bearsWork     bearing = "work"     // a proposal, from its first lease until it is settled
	bearsVeto     bearing = "veto"     // a proposal, while its veto binds twins
	bearsHold     bearing = "hold"
	bearsLease    bearing = "lease"
	bearsWaiter   bearing = "waiter"
)

const (
	forever = math.MaxInt64
	over    = 0
	// bearsOn takes a resource, a bearing and a time, and picks ids that matter at or after that time.
	bearsOn = "id IN (SELECT id FROM bearings WHERE resource = ? AND kind = ? AND until >= ?)"
)

func (tx *Tx) bear(resources []string, kind bearing, id, until int64) error {
	for _, name := range resources {
		err := tx.exec(`INSERT INTO bearings (resource, kind, id, until) VALUES (?, ?, ?, ?)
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

// Site gives a resource with what stands on it at or after now, but for its queue.
func (tx *Tx) Site(name string, now time.Time) (policy.Site, error) {
	return cached(tx, rules, cacheKey{"site", name}, func() (s policy.Site, err error) {
		if s.Resource, err = one(tx, resourceFields, selectResource+" WHERE name = ?", name); err != nil {
			return s, err
		}
		if s.Leases, err = all(tx, leaseFields, selectLease+" WHERE "+bearsOn+" ORDER BY id", name, bearsLease, int64(forever)); err != nil {
			return s, err
		}
		if s.Started, err = all(tx, proposalFields, selectProposal+" WHERE "+bearsOn+" ORDER BY id", name, bearsWork, int64(forever)); err != nil {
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

// onEach gathers what bears on any of the resources since a time, each once, oldest first.
func onEach[T any](tx *Tx, fields func(*T) []any, selectFrom string, id func(T) int64, resources []string, kind bearing, since time.Time) ([]T, error) {
	var out []T
	for _, name := range resources {
		rows, err := all(tx, fields, selectFrom+" WHERE "+bearsOn, name, kind, micros(since))
		if err != nil {
			return nil, err
		}
		out = append(out, rows...)
	}
	slices.SortFunc(out, func(a, b T) int { return int(id(a) - id(b)) })
	return slices.CompactFunc(out, func(a, b T) bool { return id(a) == id(b) }), nil
}
