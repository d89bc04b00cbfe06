package core

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// bid is a request for a lease, with the facts that decide it.
type bid struct {
	claim    policy.Coverage
	sites    []policy.ResourceState
	proposal *policy.Case
}

// bid authorizes a request for a lease.
func (v *view) bid(in api.LeaseRequest) (b bid, err error) {
	paths, err := policy.ParsePaths("paths", in.Paths)
	switch {
	case err != nil:
		return b, err
	case in.Proposal != 0:
		c, err := v.proposal(in.Proposal)
		resource, resourceErr := policy.ParseFilter("resource", in.Resource)
		if err := cmp.Or(err, resourceErr, c.NeedProposer(v.actor, "lease")); err != nil {
			return b, err
		}
		if resource != "" && !slices.Contains(c.Resources, resource) {
			return b, api.Invalid("resource", "is not one of the proposal's; give only one of them")
		}
		b.proposal = &c
		if b.claim, err = c.CoverageFor(paths, in.Shared); err != nil {
			return b, err
		}
	case strings.TrimSpace(in.Resource) != "":
		r, err := v.resource("resource", in.Resource)
		if err != nil {
			return b, err
		}
		b.claim = policy.Coverage{Holder: v.actor.Name(), Resources: []string{r.Name}, Paths: paths, Shared: in.Shared}
	default:
		return b, api.Invalid("proposal", "or resource must be given")
	}
	b.sites, err = each(b.claim.Resources, v.site)
	return b, cmp.Or(err, policy.MayLease(v.actor, b.claim))
}

func (b bid) changesAt(now time.Time) time.Time {
	var times []time.Time
	for _, s := range b.sites {
		times = append(times, s.ChangesAt(now))
	}
	if b.proposal != nil {
		times = append(times, b.proposal.Assess().ChangesAt)
	}
	return policy.Soonest(now, times...)
}

// place gives the bidder's place in the queue, with no id if it has none.
func (b bid) place(now time.Time) policy.Waiter {
	for _, w := range b.sites[0].Waiting(now) {
		if w.Same(b.claim) {
			return w
		}
	}
	return policy.Waiter{Coverage: b.claim}
}

// TakeLease takes a lease. With a wait it queues behind other leases, and
// outlasts holds and the review of its proposal.
func (c *Core) TakeLease(ctx context.Context, call Call, in api.LeaseRequest) (api.Lease, error) {
	request := in
	request.Wait = 0 // a retry may wait for less
	deadline := c.clock.Now().Add(min(in.Wait.Std(), c.limits.Wait))
	return await(ctx, c, in.Wait, func() (api.Lease, *watch, error) {
		// A refusal is not the write's error, since a place in the queue must be committed.
		var refusal error
		var more *watch
		lease, err := write(ctx, c, call, api.TakeLease, request, ordinary, func(w *writer) (api.Lease, error) {
			b, err := w.bid(in)
			if err != nil {
				return api.Lease{}, err
			}
			id, err := w.once(func() (int64, error) {
				var l policy.Lease
				if l, refusal = policy.NewLease(b.claim, b.sites, b.proposal, in.TTL.Std(), w.now); refusal == nil {
					return w.grant(b, l)
				}
				refusal = w.recallProposal(b.sites[0].Resource, refusal)
				if policy.WorthWaiting(refusal) {
					more = w.watch(b.changesAt(w.now), append(resourceTopics(b.claim.Resources), topicFreeze)...)
				}
				return 0, w.keepPlace(b, refusal, in.Wait > 0, max(0, c.clock.Until(deadline)))
			})
			if err != nil || id == 0 {
				return api.Lease{}, err
			}
			return w.showLeaseByID(id)
		})
		if err != nil && !errors.Is(err, refusal) {
			return lease, nil, err
		}
		return lease, more, refusal
	})
}

// keepPlace queues a refused bidder that waits, or keeps the place that it has.
// Where there is nothing to store it gives the refusal back.
func (w *writer) keepPlace(b bid, refusal error, waits bool, left time.Duration) (err error) {
	place := b.place(w.now)
	if !policy.EarnsPlace(refusal) || place.ID == 0 && !waits {
		if e, ok := errors.AsType[*api.Error](refusal); ok {
			e.Position = 0
		}
		return refusal
	}
	if place.ID == 0 {
		place.ID, err = w.log(entry{action: "lease.queue", target: w.target, details: claimDetails(b.claim)})
		if err != nil {
			return err
		}
	}
	place.Until = w.now.Add(left + policy.PlaceKeptFor)
	return w.tx.PutWaiter(place)
}

func claimDetails(c policy.Coverage) details {
	return details{Resources: c.Resources, Paths: c.Paths, Shared: c.Shared}
}

// grant logs and stores a lease, and sets its proposal running.
func (w *writer) grant(b bid, l policy.Lease) (_ int64, err error) {
	if place := b.place(w.now); place.ID != 0 {
		if err := w.dropWaiter(place); err != nil {
			return 0, err
		}
	}
	if b.proposal == nil {
		l, err = w.addLease(l)
		return l.ID, err
	}
	if l.ID, err = w.start(*b.proposal, leaseDetails(l)); err != nil {
		return 0, err
	}
	return l.ID, w.tx.PutLease(l)
}

func leaseDetails(l policy.Lease) details {
	facts := claimDetails(l.Coverage)
	facts.ExpiresAt = l.ExpiresAt
	return facts
}

// addLease logs and stores a lease that has no proposal.
func (w *writer) addLease(l policy.Lease) (_ policy.Lease, err error) {
	if l.ID, err = w.log(entry{action: "lease.take", target: target("resource", l.Resources[0]), details: leaseDetails(l)}); err != nil {
		return l, err
	}
	return l, w.tx.PutLease(l)
}

func (w *writer) start(c policy.Case, facts details) (int64, error) {
	p, verb := c.Proposal, "started"
	if p.Started() {
		verb = "resumed"
		if c.Latest.EndedAt.IsZero() {
			if err := w.recordLapse(c.Latest); err != nil {
				return 0, err
			}
		}
	}
	p.Lease = w.nextID()
	d := verdict(p, api.PostLease, "lease.take", notice("%s %s the work, under lease %d.", p.Proposer, verb, p.Lease))
	facts.Revision = p.Revision
	d.details, d.quiet = facts, true
	return w.record(p, d)
}

func (v *view) waiters(pick func(policy.Waiter) bool) ([]policy.Waiter, error) {
	all, err := v.tx.Waiters()
	return slices.DeleteFunc(all, func(w policy.Waiter) bool { return !pick(w) }), err
}

func (w *writer) dropWaiter(waiter policy.Waiter) error {
	w.wake(resourceTopics(waiter.Resources)...)
	return w.tx.DropWaiter(waiter)
}

func (w *writer) dropWaiters(pick func(policy.Waiter) bool) error {
	waiters, err := w.waiters(pick)
	for _, waiter := range waiters {
		if err == nil {
			err = w.dropWaiter(waiter)
		}
	}
	return err
}
