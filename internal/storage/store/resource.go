package store

import (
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

// ResourceState gives a resource with what bears on every decision there, at or after now: the
// work that has started, that work's leases, and the holds on whole resources.
func (tx *Tx) ResourceState(name string, now time.Time) (policy.ResourceState, error) {
	return cached(tx, factName{"state", name}, func() (s policy.ResourceState, err error) {
		if s.Resource, err = tx.Resource(name); err != nil {
			return s, err
		}
		if s.Started, err = loadOn(tx, []string{name}, ofWork, forever, tx.Proposal); err != nil {
			return s, err
		}
		for _, p := range s.Started {
			l, err := tx.Lease(p.Lease)
			if err != nil {
				return s, err
			}
			s.Leases = append(s.Leases, l)
		}
		// The margin serves a later reader of the cache whose clock is behind.
		s.Holds, err = loadOn(tx, []string{name}, ofWholeHold, micros(now.Add(-time.Hour)), tx.Hold)
		return s, err
	})
}

// ResourceNames is BoardNames for resources.
func (tx *Tx) ResourceNames() (map[string]bool, error) {
	return tx.nameSet(resources, "SELECT name FROM resources")
}
