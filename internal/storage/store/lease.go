package store

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/commons/internal/policy"
)

const (
	coverageColumns = "holder, proposal, resources, paths, shared"
	leaseColumns    = "id, ttl, created_at, expires_at, deadline, ended_at, outcome, claimed, wanted_by, " + coverageColumns
	selectLease     = "SELECT " + leaseColumns + " FROM leases"
)

var putLeases = rowsStatement{
	before: "INSERT INTO leases (" + leaseColumns + ") VALUES ", row: "(?" + strings.Repeat(", ?", strings.Count(leaseColumns, ",")) + ")",
	after: ` ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at, deadline = excluded.deadline, ended_at = excluded.ended_at, outcome = excluded.outcome,
		wanted_by = excluded.wanted_by`,
}

func coverageFields(c *policy.Coverage) []any {
	return []any{&c.Holder, &c.Proposal, asJSON(&c.Resources), asJSON(&c.Paths), &c.Shared}
}

func leaseFields(l *policy.Lease) []any {
	return append([]any{&l.ID, (*int64)(&l.TTL), at(&l.CreatedAt), at(&l.ExpiresAt), at(&l.Deadline), at(&l.EndedAt), &l.Outcome, &l.Claimed, asJSON(&l.WantedBy)},
		coverageFields(&l.Coverage)...)
}

// PutLease stores leases. Only their ends, and who wants them, ever change.
func (tx *Tx) PutLease(ls ...policy.Lease) error {
	var rows, onResources []any
	var ids []string
	for _, l := range ls {
		rows, ids = append(rows, leaseFields(&l)...), append(ids, strconv.FormatInt(l.ID, 10))
		for _, name := range l.Resources {
			onResources = append(onResources, name, ofLease.name, l.ID, foreverUnless(!l.EndedAt.IsZero()))
		}
	}
	if err := tx.execRows(writes(leases.by(byID, ids...)), putLeases, rows); err != nil {
		return err
	}
	if err := tx.execRows(writes(ofLease.rows), putOnResource, onResources); err != nil {
		return err
	}
	return tx.placeLeases(ls)
}

// Lease gives a lease.
func (tx *Tx) Lease(id int64) (policy.Lease, error) {
	return cached(tx, idName("lease", id), func() (policy.Lease, error) {
		return one(tx, reads(leases.id(id)), leaseFields, selectLease+" WHERE id = ?", id)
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
	if by.Resource != "" && by == (LeaseFilter{Resource: by.Resource, Ended: true}) { // a window of its history, not all of it
		return all(tx, reads(leases, othersOn), leaseFields, selectLease+` WHERE id IN (SELECT id FROM on_resource
			WHERE resource = ? AND kind = ? AND id < ? ORDER BY id DESC LIMIT ?) ORDER BY id DESC`, by.Resource, ofLease.name, cmp.Or(w.From, forever), w.Limit)
	}
	f := new(filter).
		and(by.Resource != "", onResource, by.Resource, ofLease.name, foreverUnless(by.Ended)).
		and(by.Holder != "", "holder = ?", by.Holder).
		and(by.Claimed, "claimed").
		and(!by.Ended, "ended_at = 0")
	return list(tx, reads(leases, othersOn), leaseFields, selectLease, f, "id", true, w)
}

// LiveLeases gives the holder, the proposal and the resources of every live lease.
func (tx *Tx) LiveLeases(now time.Time) ([]policy.Coverage, error) {
	return all(tx, reads(leases), func(c *policy.Coverage) []any { return []any{&c.Holder, &c.Proposal, asJSON(&c.Resources)} },
		"SELECT holder, proposal, resources FROM leases WHERE ended_at = 0 AND expires_at > ?", micros(now))
}

// WantedBy gives live leases whose holders have been told that a principal waits for them.
func (tx *Tx) WantedBy(name string, now time.Time, limit int) ([]policy.Lease, error) {
	found, err := all(tx, reads(leases), leaseFields, selectLease+" WHERE ended_at = 0 AND wanted_by <> 'null' AND wanted_by LIKE ? AND expires_at > ? ORDER BY id LIMIT ?",
		`%"`+name+`"%`, micros(now), limit)
	return slices.DeleteFunc(found, func(l policy.Lease) bool { return !slices.Contains(l.WantedBy, name) }), err // LIKE takes _ for any letter
}

// LapsedLeases gives leases that have expired, and are not yet recorded as ended.
func (tx *Tx) LapsedLeases(now time.Time, limit int) ([]policy.Lease, error) {
	return all(tx, reads(leases), leaseFields, selectLease+" WHERE ended_at = 0 AND expires_at <= ? ORDER BY expires_at LIMIT ?", micros(now), limit)
}
