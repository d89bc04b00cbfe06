package store

import (
	"time"

	"example.org/commons/internal/policy"
)

const (
	coverageColumns = "holder, proposal, resources, paths, shared"
	leaseColumns    = "id, ttl, created_at, expires_at, deadline, ended_at, outcome, claimed, " + coverageColumns
	selectLease     = "SELECT " + leaseColumns + " FROM leases"
)

var putLease = upsert("leases", leaseColumns)

func coverageFields(c *policy.Coverage) []any {
	return []any{&c.Holder, &c.Proposal, asJSON(&c.Resources), asJSON(&c.Paths), &c.Shared}
}

func leaseFields(l *policy.Lease) []any {
	return append([]any{&l.ID, (*int64)(&l.TTL), at(&l.CreatedAt), at(&l.ExpiresAt), at(&l.Deadline), at(&l.EndedAt), &l.Outcome, &l.Claimed},
		coverageFields(&l.Coverage)...)
}

// PutLease stores a lease. Its resources never change.
func (tx *Tx) PutLease(l policy.Lease) error {
	if err := tx.exec(writes(leases.id(l.ID).on(l.Resources...)), putLease, leaseFields(&l)...); err != nil {
		return err
	}
	return tx.putOnResources(l.Resources, ofLease, l.ID, foreverUnless(!l.EndedAt.IsZero()))
}

// Lease gives a lease.
func (tx *Tx) Lease(id int64) (policy.Lease, error) {
	return cached(tx, idName("lease", id), func() (policy.Lease, error) {
		return one(tx, reads(leases.id(id)), leaseFields, selectLease+" WHERE id = ?", id)
	})
}

// openLeases gives the leases on a resource that have not ended, oldest first.
func (tx *Tx) openLeases(resource string) ([]policy.Lease, error) {
	return cached(tx, factName{"leases on", resource}, func() ([]policy.Lease, error) {
		return all(tx, reads(leases.on(resource), leasesOn.on(resource)), leaseFields,
			selectLease+" WHERE "+onResource+" ORDER BY id", resource, ofLease.name, int64(forever))
	})
}

// LeaseFilter picks leases. An empty field picks all.
type LeaseFilter struct {
	Resource, Holder string
	Ended            bool // include them
	Claimed          bool // only those
}

// Leases lists leases, newest first. One that has not ended may have lapsed.
func (tx *Tx) Leases(by LeaseFilter, w Window) ([]policy.Lease, error) {
	f := new(filter).
		and(by.Resource != "", onResource, by.Resource, ofLease.name, foreverUnless(by.Ended)).
		and(by.Holder != "", "holder = ?", by.Holder).
		and(by.Claimed, "claimed").
		and(!by.Ended, "ended_at = 0")
	return list(tx, reads(leases, leasesOn), leaseFields, selectLease, f, "id", true, w)
}

// LapsedLeases gives leases that have expired, and are not yet recorded as ended.
func (tx *Tx) LapsedLeases(now time.Time, limit int) ([]policy.Lease, error) {
	return all(tx, reads(leases), leaseFields, selectLease+" WHERE ended_at = 0 AND expires_at <= ? ORDER BY expires_at LIMIT ?", micros(now), limit)
}
