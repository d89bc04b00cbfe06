package store

import (
	"slices"
	"time"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const resourceColumns = "id, name, described, policy, archived_by"

var selectResource = "SELECT " + resourceColumns + ", " + text("described", event.TextDescription) + " FROM resources"

func resourceFields(r *policy.Resource) []any {
	return []any{&r.ID, &r.Name, &r.Described, asJSON(&r.Policy), asJSON(&r.ArchivedBy), &r.Description}
}

// PutResource stores a resource.
func (tx *Tx) PutResource(r policy.Resource) error {
	return tx.exec(writes(resources.named(r.Name)), upsert("resources", resourceColumns), r.ID, r.Name, r.Described, asJSON(&r.Policy), asJSON(&r.ArchivedBy))
}

// Resource gives a resource.
func (tx *Tx) Resource(name string) (policy.Resource, error) {
	return cached(tx, factName{"resource", name}, func() (policy.Resource, error) {
		return one(tx, reads(resources.named(name), texts), resourceFields, selectResource+" WHERE name = ?", name)
	})
}

// Resources gives every resource, oldest first.
func (tx *Tx) Resources() ([]policy.Resource, error) {
	return cached(tx, factName{kind: "resources"}, func() ([]policy.Resource, error) {
		return all(tx, reads(resources, texts), resourceFields, selectResource+" ORDER BY id")
	})
}

// ResourceState gives a resource with what stands on it at or after now, but for its queue.
func (tx *Tx) ResourceState(name string, now time.Time) (policy.ResourceState, error) {
	return cached(tx, factName{"state", name}, func() (s policy.ResourceState, err error) {
		if s.Resource, err = tx.Resource(name); err != nil {
			return s, err
		}
		if s.Leases, err = tx.openLeases(name); err != nil {
			return s, err
		}
		if s.Started, err = tx.startedOn(name); err != nil {
			return s, err
		}
		names := []string{name}
		for _, p := range s.Started {
			names = append(names, p.Resources...)
		}
		slices.Sort(names)
		s.Holds, err = onEach(slices.Compact(names), holdID, func(name string) ([]policy.Hold, error) { return tx.recentHolds(name, now) })
		return s, err
	})
}
