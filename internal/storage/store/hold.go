package store

import (
	"time"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const holdColumns = "id, author, rank, at, thread, resources, family, owner, until, lifted_at, proposal, proposer, revision, version, maintenance, cohort, space"

var (
	selectHold = "SELECT " + holdColumns + ", " + shown("holds.id", event.TextBody) + ", " + text("holds.version", event.TextCommand) + " FROM holds"
	putHold    = upsert("holds", holdColumns)
)

func holdValues(h *policy.Hold) []any {
	return append(stopFields(&h.Stop), &h.Thread, asJSON(&h.Resources), &h.Family, &h.Owner, at(&h.Until), at(&h.LiftedAt),
		&h.Proposal, &h.Proposer, &h.Revision, &h.Version, &h.Maintenance, &h.Cohort, &h.Space)
}

func holdFields(h *policy.Hold) []any {
	h.Commands = make([][]string, 2)
	return append(holdValues(h), &h.Reason, asJSON(&h.Commands[0]))
}

// PutHold stores a hold. Its resources never change, and are its proposal's if it has one.
func (tx *Tx) PutHold(h policy.Hold) error {
	if err := tx.exec(writes(holds.id(h.Event)), putHold, holdValues(&h)...); err != nil {
		return err
	}
	until := micros(h.End())
	if until == 0 {
		until = forever
	}
	if h.Proposal == 0 {
		if err := tx.putOnResources(h.Resources, ofWholeHold, h.Event, until); err != nil {
			return err
		}
	}
	return tx.putOnResources(h.Resources, ofHold, h.Event, until)
}

// Hold gives a hold.
func (tx *Tx) Hold(id int64) (policy.Hold, error) {
	return cached(tx, idName("hold", id), func() (policy.Hold, error) {
		h, err := one(tx, reads(holds.id(id), texts, hiddenReasons), holdFields, selectHold+" WHERE id = ?", id)
		if err != nil || h.Proposal == 0 {
			return h, err
		}
		held, err := tx.Proposal(h.Proposal)
		h.Commands[1] = held.Command
		return h, err
	})
}

// HoldsOn gives the holds on the resources, or on proposals there, that have stood since a time.
func (tx *Tx) HoldsOn(names []string, since time.Time) ([]policy.Hold, error) {
	return loadOn(tx, names, ofHold, micros(since), tx.Hold)
}

// WholeHoldsOn gives those of HoldsOn that are on the resources themselves.
func (tx *Tx) WholeHoldsOn(names []string, since time.Time) ([]policy.Hold, error) {
	return loadOn(tx, names, ofWholeHold, micros(since), tx.Hold)
}

// HoldFilter picks holds. An empty field picks all. Author needs StandAt.
type HoldFilter struct {
	Resource, Author string
	Proposal         int64
	StandAt          time.Time
}

// Holds lists holds, newest first.
func (tx *Tx) Holds(by HoldFilter, w Window) ([]policy.Hold, error) {
	now := micros(by.StandAt)
	f := new(filter).
		and(by.Resource != "", onResource, by.Resource, ofHold.name, now).
		and(by.Proposal != 0, "proposal = ?", by.Proposal).
		and(by.Author != "", `id IN (SELECT id FROM holds WHERE lifted_at = 0 AND author = ? AND until = 0
			UNION ALL SELECT id FROM holds WHERE lifted_at = 0 AND author = ? AND until > ?)`, by.Author, by.Author, now).
		and(by.Author == "" && now != 0, `id IN (SELECT id FROM holds WHERE lifted_at = 0 AND until = 0
			UNION ALL SELECT id FROM holds WHERE lifted_at = 0 AND until > ?)`, now)
	ids, err := list(tx, reads(holds, holdsOn), value[int64], "SELECT id FROM holds", f, "id", true, w)
	if err != nil {
		return nil, err
	}
	return loadEach(ids, tx.Hold)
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
