package policy

import (
	"errors"
	"slices"
	"time"

	"example.org/commons/api"
)

// Waiter is a place in the queue for a lease. Lower ids came first.
type Waiter struct {
	ID int64
	Coverage
	Until time.Time
}

// PlaceOf gives a bidder's place in the queue, with no id if it has none.
func (s ResourceState) PlaceOf(c Coverage, now time.Time) Waiter {
	for _, w := range s.Waiting(now) {
		if w.Same(c) {
			return w
		}
	}
	return Waiter{Coverage: c}
}

// Keeps reports whether a bidder that NewLease has refused gets this place, or keeps it.
func (w Waiter) Keeps(refusal error, waits bool) bool {
	return earnsPlace(refusal) && (waits || w.ID != 0)
}

// OutOfQueue gives the refusal of a bidder that has no place.
func OutOfQueue(refusal error) error {
	if e, ok := errors.AsType[*api.Error](refusal); ok {
		e.Position = 0
	}
	return refusal
}

// earnsPlace reports whether only other work stands behind a refusal of NewLease.
// A bidder that could not start anyway would only keep others waiting.
func earnsPlace(refusal error) bool {
	code := api.CodeOf(refusal)
	return code == api.CodeLeased || code == api.CodeBlocked
}

// WorthWaiting reports whether a refusal of NewLease can end by others' doing or by the clock.
func WorthWaiting(refusal error) bool {
	code := api.CodeOf(refusal)
	return earnsPlace(refusal) || code == api.CodeHeld || code == api.CodeNotCleared
}

// BidChangesAt is when the clock alone may next change what NewLease answers, or zero.
func BidChangesAt(states []ResourceState, proposal *Case, now time.Time) time.Time {
	var times []time.Time
	for _, s := range states {
		times = append(times, s.ChangesAt(now))
	}
	if proposal != nil {
		times = append(times, proposal.Assess().ChangesAt)
	}
	return Soonest(now, times...)
}

// NextInLine gives the waiters for whom the end of a lease or a place may make room. It may
// give too many, and never too few. Unless whole, more of the queue must be looked at.
func (s ResourceState) NextInLine(freed Coverage, now time.Time) (next []Waiter, whole bool) {
	limited, shared := freed.Shared && s.Capacity > 0, 0
	for _, w := range s.Waiting(now) {
		if w.Shared {
			shared++
		}
		hasPlace := s.Capacity == 0 || !w.Shared || shared <= s.Capacity
		behind := slices.ContainsFunc(next, func(ahead Waiter) bool { return ahead.Conflicts(w.Coverage) })
		if hasPlace && !behind && (w.Conflicts(freed) || limited && w.Shared) {
			next = append(next, w)
		}
		// All who come later and could gain are behind this one.
		takesAll := len(w.Paths) == 0 && (!w.Shared || s.Capacity > 0 && shared >= s.Capacity)
		if takesAll || !limited && !w.Shared && w.Paths.Cover(freed.Paths) {
			return next, true
		}
	}
	return next, false
}
