package store

import (
	"time"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const holdColumns = "id, author, rank, at, thread, resources, family, owner, until, lifted_at, proposal, proposer, revision, version, maintenance"

var (
	selectHold = "SELECT " + holdColumns + ", " + shown("holds.id", event.TextBody) + ", " + text("holds.version", event.TextCommand) + ", " +
		text("(SELECT version FROM proposals WHERE proposals.id = holds.proposal)", event.TextCommand) + " FROM holds"
	readsHolds = reads(holds, proposals, texts, hiddenReasons)
	putHold    = upsert("holds", holdColumns)
)

func holdValues(h *policy.Hold) []any {
	return append(stopFields(&h.Stop), &h.Thread, asJSON(&h.Resources), &h.Family, &h.Owner, at(&h.Until), at(&h.LiftedAt),
		&h.Proposal, &h.Proposer, &h.Revision, &h.Version, &h.Maintenance)
}

func holdFields(h *policy.Hold) []any {
	h.Commands = make([][]string, 2)
	return append(holdValues(h), &h.Reason, asJSON(&h.Commands[0]), asJSON(&h.Commands[1]))
}

// PutHold stores a hold. Its resources never change, and are its proposal's if it has one.
func (tx *Tx) PutHold(h policy.Hold) error {
	if err := tx.exec(writes(holds.on(h.Resources...)), putHold, holdValues(&h)...); err != nil {
		return err
	}
	until := micros(h.End())
	if until == 0 {
		until = forever
	}
	return tx.putOnResources(h.Resources, ofHold, h.Event, until)
}

// Hold gives a hold.
func (tx *Tx) Hold(id int64) (policy.Hold, error) {
	return one(tx, readsHolds, holdFields, selectHold+" WHERE id = ?", id)
}

// HoldsOn gives the holds on the resources, or on proposals there, that have stood since a time.
func (tx *Tx) HoldsOn(names []string, since time.Time) ([]policy.Hold, error) {
	return onEach(names, holdID, func(name string) ([]policy.Hold, error) { return tx.holdsSince(name, since) })
}

func holdID(h policy.Hold) int64 { return h.Event }

func (tx *Tx) holdsSince(resource string, since time.Time) ([]policy.Hold, error) {
	return all(tx, reads(holds.on(resource), holdsOn.on(resource), proposals.on(resource), texts, hiddenReasons), holdFields,
		selectHold+" WHERE "+onResource, resource, ofHold.name, micros(since))
}

// recentHolds gives the holds on a resource that stand at or after now, and perhaps some that have ended.
func (tx *Tx) recentHolds(resource string, now time.Time) ([]policy.Hold, error) {
	return cached(tx, factName{"holds on", resource}, func() ([]policy.Hold, error) {
		// The margin serves a later reader of the cache whose clock is behind.
		return tx.holdsSince(resource, now.Add(-time.Hour))
	})
}

// HoldFilter picks holds. An empty field picks all.
type HoldFilter struct {
	Resource string
	StandAt  time.Time
}

// Holds lists holds, newest first.
func (tx *Tx) Holds(by HoldFilter, w Window) ([]policy.Hold, error) {
	now := micros(by.StandAt)
	f := new(filter).
		and(by.Resource != "", onResource, by.Resource, ofHold.name, now).
		and(now != 0, `id IN (SELECT id FROM holds WHERE lifted_at = 0 AND until = 0
			UNION ALL SELECT id FROM holds WHERE lifted_at = 0 AND until > ?)`, now)
	return list(tx, readsHolds.andReads(holdsOn), holdFields, selectHold, f, "id", true, w)
}

// Upcoming is a window of maintenance, and the last event at which its lease holders were warned.
type Upcoming struct{ Hold, Warned int64 }

// UpcomingMaintenance gives the windows that start after now and by a time.
func (tx *Tx) UpcomingMaintenance(now, by time.Time) ([]Upcoming, error) {
	return all(tx, reads(holds, holdWarnings), func(u *Upcoming) []any { return []any{&u.Hold, &u.Warned} },
		`SELECT id, warned FROM holds WHERE lifted_at = 0 AND until > ? AND maintenance AND at > ? AND at <= ?`, micros(now), micros(now), micros(by))
}

// MarkHoldWarned records that the holders of leases up to an event have been warned of a window.
func (tx *Tx) MarkHoldWarned(hold, event int64) error {
	return tx.exec(writes(holdWarnings), `UPDATE holds SET warned = ? WHERE id = ?`, event, hold)
}
