package store

import (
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
