package store

import (
	"time"

	"example.org/commons/internal/policy"
)

const (
	coverageColumns = "holder, proposal, resources, paths, shared"
	leaseColumns    = "id, ttl, created_at, expires_at, deadline, ended_at, outcome, claimed, " + coverageColumns
	waiterColumns   = "id, until, " + coverageColumns
	selectLease     = "SELECT " + leaseColumns + " FROM leases"
	selectWaiter    = "SELECT " + waiterColumns + " FROM waiters"
)

var (
	putLease  = upsert("leases", leaseColumns)
	putWaiter = upsert("waiters", waiterColumns)
)

func coverageFields(c *policy.Coverage) []any {
	return []any{&c.Holder, &c.Proposal, asJSON(&c.Resources), asJSON(&c.Paths), &c.Shared}
}

func leaseFields(l *policy.Lease) []any {
	return append([]any{&l.ID, (*int64)(&l.TTL), at(&l.CreatedAt), at(&l.ExpiresAt), at(&l.Deadline), at(&l.EndedAt), &l.Outcome, &l.Claimed},
		coverageFields(&l.Coverage)...)
}

func waiterFields(w *policy.Waiter) []any {
	return append([]any{&w.ID, at(&w.Until)}, coverageFields(&w.Coverage)...)
}

// PutLease stores a lease.
func (tx *Tx) PutLease(l policy.Lease) error {
	if err := tx.change(rules, putLease, leaseFields(&l)...); err != nil {
		return err
	}
	return tx.putOnResources(l.Resources, ofLease, l.ID, foreverUnless(!l.EndedAt.IsZero()))
}

// Lease gives a lease.
func (tx *Tx) Lease(id int64) (policy.Lease, error) {
	return cached(tx, rules, idKey("lease", id), func() (policy.Lease, error) {
		return one(tx, leaseFields, selectLease+" WHERE id = ?", id)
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
		and(by.Resource != "", onResource, by.Resource, ofLease, foreverUnless(by.Ended)).
		and(by.Holder != "", "holder = ?", by.Holder).
		and(by.Claimed, "claimed").
		and(!by.Ended, "ended_at = 0")
	return list(tx, leaseFields, selectLease, f, "id", true, w)
}

// LapsedLeases gives leases that have expired, and are not yet recorded as ended.
func (tx *Tx) LapsedLeases(now time.Time, limit int) ([]policy.Lease, error) {
	return all(tx, leaseFields, selectLease+" WHERE ended_at = 0 AND expires_at <= ? ORDER BY expires_at LIMIT ?", micros(now), limit)
}

// Queue gives those who wait for a resource, in order.
func (tx *Tx) Queue(resource string, now time.Time) ([]policy.Waiter, error) {
	return all(tx, waiterFields, selectWaiter+" WHERE "+onResource+" ORDER BY id", resource, ofWaiter, micros(now))
}

// Waiters gives every place in every queue, kept or not.
func (tx *Tx) Waiters() ([]policy.Waiter, error) {
	return all(tx, waiterFields, selectWaiter)
}

// PutWaiter stores a place in the queue.
func (tx *Tx) PutWaiter(w policy.Waiter) error {
	if err := tx.exec(putWaiter, waiterFields(&w)...); err != nil {
		return err
	}
	return tx.putOnResources(w.Resources, ofWaiter, w.ID, micros(w.Until))
}

// DropWaiter gives up a place in the queue.
func (tx *Tx) DropWaiter(w policy.Waiter) error {
	err := tx.exec(`DELETE FROM waiters WHERE id = ?`, w.ID)
	for _, name := range w.Resources {
		if err == nil {
			err = tx.exec(`DELETE FROM on_resource WHERE resource = ? AND kind = ? AND id = ?`, name, ofWaiter, w.ID)
		}
	}
	return err
}
