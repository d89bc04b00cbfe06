package store

import (
	"errors"
	"slices"
	"strconv"

	"example.org/commons/internal/event"
)

// AddConcern records that an event concerns a principal or a resource that is neither its actor nor its target.
func (tx *Tx) AddConcern(subject event.Target, id int64) error {
	return tx.later(newConcerns, string(subject), id)
}

// Whose gives the principal that a thing belongs to, and the resources that it is on.
// It gives nothing for a thing that is nobody's, or that is only now being made.
func (tx *Tx) Whose(thing event.Target) (principal string, resources []string, err error) {
	kind, number := thing.Split()
	id, _ := strconv.ParseInt(number, 10, 64) // no thing has the id 0
	switch kind {
	case event.OnProposal:
		p, err := tx.Proposal(id)
		return p.Proposer, p.Resources, unlessMissing(err)
	case event.OnLease:
		l, err := tx.Lease(id)
		return l.Holder, l.Resources, unlessMissing(err)
	case event.OnHold:
		h, err := tx.Hold(id)
		return h.By, nil, unlessMissing(err) // its events name what it is on
	case event.OnToken:
		principal, err = one(tx, reads(tokens), value[string], `SELECT principal FROM tokens WHERE id = ?`, id)
	case event.OnInvite:
		principal, err = one(tx, reads(invites), value[string], `SELECT maker FROM invites WHERE id = ?`, id)
	case event.OnAsk:
		principal, err = one(tx, reads(asks), value[string], `SELECT asker FROM asks WHERE id = ?`, id)
	case event.OnPost:
		principal, err = one(tx, reads(events), value[string], `SELECT actor FROM events WHERE id = ? AND action <> 'post.import'`, id)
	default:
	}
	return principal, nil, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// eventsAbout lists the events that concern any of some subjects and pass a filter, without their texts.
// It merges a window from each index, so its cost does not grow with the log.
func (tx *Tx) eventsAbout(subjects []event.Target, f *filter, newestFirst bool, w Window) (found []Event, err error) {
	const selectConcerning = "SELECT " + eventColumns + " FROM concerns JOIN events USING (id)"
	for _, subject := range subjects {
		onIt, err := list(tx, reads(events), eventFields, selectEvent, f.clone().and(true, "target < 't' AND target = ?", subject), "id", newestFirst, w)
		if err != nil {
			return nil, err
		}
		onItsOwn, err := list(tx, reads(events, concerns), eventFields, selectConcerning, f.clone().and(true, "subject = ?", subject), "concerns.id", newestFirst, w)
		if err != nil {
			return nil, err
		}
		found = slices.Concat(found, onIt, onItsOwn)
		if kind, name := subject.Split(); kind == event.OnPrincipal {
			byIt, err := tx.eventsOf(ofActor, name, f.clone(), newestFirst, w)
			if err != nil {
				return nil, err
			}
			found = append(found, byIt...)
		}
	}
	found = eachOnce(found, func(e Event) int64 { return e.ID })
	if newestFirst {
		slices.Reverse(found)
	}
	return found[:min(len(found), w.Limit)], nil
}
