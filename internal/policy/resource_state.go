package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// ResourceState is a resource with what stands on it. It need hold only what bears on the
// decision: of other principals' leases, those of Started, and one that conflicts if any does.
type ResourceState struct {
	Resource
	Holds   []Hold     // on it or its proposals, and on the other resources of those that have started
	Leases  []Lease    // not ended, though perhaps lapsed
	Started []Proposal // that have run and are not settled
	Queue   []Waiter
	// SharedLeases counts the live shared leases, where Leases has only the first to end.
	SharedLeases int
	// Veil is that of whoever a refusal is for.
	Veil Veil
}

// Live gives the leases that are in force.
func (s ResourceState) Live(now time.Time) []Lease {
	return slices.DeleteFunc(slices.Clone(s.Leases), func(l Lease) bool { return !l.Live(now) })
}

// Waiting gives those who still have their place.
func (s ResourceState) Waiting(now time.Time) []Waiter {
	return slices.DeleteFunc(slices.Clone(s.Queue), func(w Waiter) bool { return !now.Before(w.Until) })
}

// Blockers gives the proposals whose work may be half done.
func (s ResourceState) Blockers(now time.Time) []Proposal {
	running := map[int64]bool{}
	for _, l := range s.Leases {
		if l.Proposal != 0 && l.Live(now) {
			running[l.Proposal] = true
		}
	}
	var blockers []Proposal
	for _, p := range s.Started {
		if !running[p.ID] {
			blockers = append(blockers, p)
		}
	}
	return blockers
}

// ChangesAt is when the clock alone may next change an answer about the resource, or zero.
func (s ResourceState) ChangesAt(now time.Time) time.Time {
	var times []time.Time
	for _, h := range s.Holds {
		times = append(times, h.At, h.End())
	}
	for _, l := range s.Leases {
		times = append(times, l.ExpiresAt)
	}
	for _, w := range s.Queue {
		times = append(times, w.Until)
	}
	return Soonest(now, times...)
}

// held refuses while a hold on the whole resource stands.
func (s ResourceState) held(now time.Time) error {
	for _, h := range s.Holds {
		if h.Proposal == 0 && h.Resources[0] == s.Name && h.Stands(now) {
			return h.refusal(s.Veil, 0, now)
		}
	}
	return nil
}

// blocked refuses while another proposal's work may be half done. Work that
// resumes is kept out only where it overlaps, or two could block each other.
func (s ResourceState) blocked(c Coverage, now time.Time) error {
	resuming := slices.ContainsFunc(s.Started, func(p Proposal) bool { return p.ID == c.Proposal })
	for _, p := range s.Blockers(now) {
		if p.ID != c.Proposal && (!resuming || p.Paths.Overlap(c.Paths)) {
			by := s.Veil.Name(p.Proposer)
			e := api.Errorf(api.CodeBlocked, "%s is blocked: the work of proposal %d, by %s, was cut short and may be half done; %s can close it",
				s.Name, p.ID, by, cmp.Or(words.List(s.Veil.Names(s.Owners), "or"), "an operator"))
			e.By, e.Proposal = by, p.ID
			return next.Hint(e, next.Close(p.ID), "Check how far it got, and close it with")
		}
	}
	return nil
}

func (l Lease) inTheWay(veil Veil, resource, asker string, now time.Time) *api.Error {
	l = veil.Lease(l)
	e := api.Errorf(api.CodeLeased, "%s is leased by %s until %s (lease %d)", l.Paths.In(resource), l.Holder, words.When(l.ExpiresAt, now), l.ID)
	e.By, e.Until, e.Lease, e.Proposal = l.Holder, l.ExpiresAt, l.ID, l.Proposal
	switch l.Holder {
	case asker:
		return e.WithHint("That lease is yours: use it, renew it or release it.")
	case Stranger:
		return e.WithHint("Ask again with wait to queue for it.")
	}
	return next.Hint(e, next.Message(l.Holder), "Ask again with wait to queue for it, or reach its holder with")
}

// room refuses a lease that conflicts with a live lease or an earlier waiter, or exceeds the capacity.
func (s ResourceState) room(c Coverage, now time.Time) error {
	live, waiting := s.Live(now), s.Waiting(now)
	if i := slices.IndexFunc(waiting, func(w Waiter) bool { return w.Same(c) }); i >= 0 {
		waiting = waiting[:i]
	}
	limited := c.Shared && s.Capacity > 0
	ahead := slices.DeleteFunc(waiting, func(w Waiter) bool { return !w.Conflicts(c) && (!limited || !w.Shared) })
	shared := slices.DeleteFunc(slices.Clone(live), func(l Lease) bool { return !l.Shared })
	taken := max(len(shared), s.SharedLeases)

	var e *api.Error
	switch i := slices.IndexFunc(live, func(l Lease) bool { return l.Conflicts(c) }); {
	case i >= 0:
		e = live[i].inTheWay(s.Veil, s.Name, c.Holder, now)
	case limited && taken >= s.Capacity:
		first := slices.MinFunc(shared, func(a, b Lease) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
		e = first.inTheWay(s.Veil, s.Name, "", now)
		e.Detail = fmt.Sprintf("all %d places are taken, and the first to end is this: %s", s.Capacity, e.Detail)
	case slices.ContainsFunc(ahead, func(w Waiter) bool { return w.Conflicts(c) }), limited && taken+len(ahead) >= s.Capacity:
		first := s.Veil.Name(ahead[0].Holder)
		e = api.Errorf(api.CodeLeased, "%s is ahead of you in the queue for %s", first, s.Name).WithHint("Ask again with wait to queue for it.")
		e.By = first
	default:
		return nil
	}
	e.Position = len(ahead) + 1
	return e
}
