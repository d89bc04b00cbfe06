package core

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

func (v *view) showLease(l policy.Lease) (api.Lease, error) {
	out := api.Lease{
		ID: l.ID, Holder: l.Holder, Resources: l.Resources, Proposal: l.Proposal, Paths: l.Paths, Shared: l.Shared, Claimed: l.Claimed,
		Live: l.Live(v.now), Outcome: l.Outcome, CreatedAt: l.CreatedAt, ExpiresAt: l.ExpiresAt, Deadline: l.Deadline, EndedAt: l.EndedAt,
	}
	if out.Live {
		out.Remaining = api.Duration(l.ExpiresAt.Sub(v.now).Truncate(time.Millisecond))
	}
	return out, nil
}

func (v *view) showLeaseByID(id int64) (api.Lease, error) {
	l, err := v.tx.Lease(id)
	if err != nil {
		return api.Lease{}, err
	}
	return v.showLease(l)
}

// lease loads a lease that the caller can see, with its resources.
func (v *view) lease(id int64) (policy.Lease, []policy.Resource, error) {
	v.target = target("lease", id)
	l, err := v.tx.Lease(id)
	if l, err = found(l, err, "lease", id); err != nil {
		return l, nil, err
	}
	resources, err := v.resources(l.Resources)
	if err == nil && !l.Visible(v.actor, resources) {
		err = policy.NotFound("lease", id)
	}
	return l, resources, err
}

// GetLease shows a lease.
func (c *Core) GetLease(ctx context.Context, call Call, in api.ByID) (api.Lease, error) {
	return read(ctx, c, call, api.GetLease.Name, func(v *view) (api.Lease, error) {
		l, _, err := v.lease(in.ID)
		if err != nil {
			return api.Lease{}, err
		}
		return v.showLease(l)
	})
}

// ListLeases lists the leases that the caller can see.
func (c *Core) ListLeases(ctx context.Context, call Call, in api.ListLeasesRequest) (api.LeaseList, error) {
	return read(ctx, c, call, api.ListLeases.Name, func(v *view) (api.LeaseList, error) { return v.listLeases(in) })
}

func (v *view) listLeases(in api.ListLeasesRequest) (out api.LeaseList, err error) {
	resource, resourceErr := v.resourceFilter(in.Resource)
	holder, holderErr := policy.ParseFilter("holder", in.Holder)
	if err := cmp.Or(resourceErr, holderErr); err != nil {
		return out, err
	}
	filter := store.LeaseFilter{Resource: resource, Holder: holder, Ended: in.All}
	out.Leases, out.Next, err = pageOf(source[policy.Lease]{
		fetch: func(w store.Window) ([]policy.Lease, error) { return v.tx.Leases(filter, w) },
		id:    func(l policy.Lease) int64 { return l.ID },
		keep: func(l policy.Lease) (bool, error) {
			resources, err := v.resources(l.Resources)
			return (in.All || l.Live(v.now)) && l.Visible(v.actor, resources), err
		},
	}, in.Page, v.showLease)
	return out, err
}

// RenewLease extends a lease.
func (c *Core) RenewLease(ctx context.Context, call Call, in api.RenewRequest) (api.Lease, error) {
	return write(ctx, c, call, api.RenewLease, in, urgent|stopping, func(w *writer) (api.Lease, error) {
		l, resources, err := w.lease(in.ID)
		if err := cmp.Or(err, l.MayRenew(w.actor)); err != nil {
			return api.Lease{}, err
		}
		if _, err := w.once(func() (int64, error) { return w.renew(l, resources, in.TTL.Std()) }); err != nil {
			return api.Lease{}, err
		}
		return w.showLeaseByID(l.ID)
	})
}

func (w *writer) renew(l policy.Lease, resources []policy.Resource, ttl time.Duration) (int64, error) {
	next, err := l.Renew(resources, ttl, w.now)
	if err != nil || next.ExpiresAt.Equal(l.ExpiresAt) && next.Deadline.Equal(l.Deadline) {
		return 0, err
	}
	id, err := w.log(entry{action: "lease.renew", target: target("lease", l.ID), details: details{ExpiresAt: next.ExpiresAt}})
	if err != nil {
		return 0, err
	}
	return id, w.tx.PutLease(next)
}

// ReleaseLease ends a lease, and records its proposal's outcome.
func (c *Core) ReleaseLease(ctx context.Context, call Call, in api.ReleaseRequest) (api.Lease, error) {
	return write(ctx, c, call, api.ReleaseLease, in, urgent|whileFrozen, func(w *writer) (api.Lease, error) {
		l, resources, err := w.lease(in.ID)
		if err := cmp.Or(err, l.MayRelease(w.actor, resources)); err != nil {
			return api.Lease{}, err
		}
		if _, err := w.once(func() (int64, error) { return w.release(l, in) }); err != nil {
			return api.Lease{}, err
		}
		return w.showLeaseByID(l.ID)
	})
}

func (w *writer) release(l policy.Lease, in api.ReleaseRequest) (id int64, err error) {
	outcome := l.ReleaseOutcome(w.actor, in.Outcome)
	e := entry{
		action: "lease.release", target: target("resource", l.Resources[0]),
		details: details{Lease: l.ID, Outcome: outcome, ExitCode: in.ExitCode}, texts: []text{reason(in.Reason)},
	}
	var c policy.Case
	if l.Proposal != 0 {
		if c, err = w.caseByID(l.Proposal); err != nil {
			return 0, err
		}
	}
	switch {
	case !l.Live(w.now) && (l.Proposal == 0 || !c.Reportable(l, outcome)):
		return 0, l.EndedError(w.now)
	case !l.Live(w.now) && in.Outcome == "":
		return 0, l.OutcomeWanted(w.now)
	case l.Proposal == 0:
		id, err = w.log(e)
	case outcome == api.OutcomeInterrupted:
		id, err = w.interrupt(c, e, w.actor.Name()+" released its lease with the work unfinished")
	default:
		status := ""
		if in.ExitCode != nil {
			status = fmt.Sprintf(", with exit status %d", *in.ExitCode)
		}
		p := c.Finish(api.State(outcome), w.stop(in.Reason))
		d := verdict(p, api.PostOutcome, e.action, reason(in.Reason), notice("Proposal %d ended as %s%s.", p.ID, outcome, status))
		d.details = e.details
		id, err = w.record(p, d)
	}
	if err != nil {
		return 0, err
	}
	return id, w.endLease(l, outcome)
}

// interrupt tells the proposer and the owners that work may be half done.
func (w *writer) interrupt(c policy.Case, e entry, why string) (int64, error) {
	d := verdict(c.Proposal, api.PostInterrupted, e.action, append(e.texts, notice(
		"Proposal %d was interrupted: %s. Its work may be half done, and blocks %s until %s resumes it or it is closed: commons close %d",
		c.ID, why, words.List(c.Resources, "and"), c.Proposer, c.ID))...)
	d.system, d.details, d.to = e.system, e.details, recipients(api.ItemReview, c.ActiveOwners()...)
	post, err := w.publish(d)
	return post.ID, err
}

// endLease stores that a lease has ended, unless that is known already.
func (w *writer) endLease(l policy.Lease, outcome api.Outcome) error {
	if !l.EndedAt.IsZero() {
		return nil
	}
	w.wake(resourceTopics(l.Resources)...)
	return w.tx.PutLease(l.End(outcome, w.now))
}

// cutLease ends a lease on the server's authority, which interrupts its proposal.
func (w *writer) cutLease(l policy.Lease, action, why string) error {
	e := entry{system: true, action: action, target: target("resource", l.Resources[0]), details: details{Lease: l.ID, Principal: l.Holder}}
	if l.Proposal == 0 {
		if _, err := w.log(e); err != nil {
			return err
		}
		return w.endLease(l, "")
	}
	c, err := w.caseByID(l.Proposal)
	if err == nil {
		_, err = w.interrupt(c, e, why)
	}
	if err != nil {
		return err
	}
	return w.endLease(l, api.OutcomeInterrupted)
}

func (w *writer) recordLapse(l policy.Lease) error {
	return w.cutLease(l, "lease.lapse", "its lease lapsed at "+words.When(l.ExpiresAt, w.now))
}
