package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// Approve gives the caller's consent to the revision that it read.
func (c *Core) Approve(ctx context.Context, call Call, in api.ApproveRequest) (api.Proposal, error) {
	may := func(c policy.Case, a policy.Actor) error { return c.MayApprove(a, in.WaiveWindow) }
	return write(ctx, c, call, api.Approve, in, ordinary, func(w *writer) (api.Proposal, error) {
		return w.onProposal(in.ID, may, func(c policy.Case) (int64, error) {
			ap, err := c.Approve(w.actor, in.Revision, in.WaiveWindow)
			if err != nil || ap.By == "" {
				return 0, err
			}
			ap.Event = w.nextID()
			c.Approvals = append(slices.Clone(c.Approvals), ap)
			what := fmt.Sprintf("%s approved revision %d", ap.By, c.Revision)
			if ap.By == c.Proposer && ap.Operator {
				what += " of their own proposal, as nobody else could"
			}
			if ap.Waives {
				what += ", and waived the review window"
			}
			d := verdict(c.Proposal, api.PostApprove, "proposal.approve", reason(in.Reason), notice("%s. %s", what, progress(c)))
			d.details.Waives = ap.Waives
			return w.record(c.Proposal, d)
		})
	})
}

// Veto ends a proposal for good, with its lease, and binds its twins.
func (c *Core) Veto(ctx context.Context, call Call, in api.EndRequest) (api.Proposal, error) {
	return write(ctx, c, call, api.Veto, in, urgent|stopping, func(w *writer) (api.Proposal, error) {
		return w.onProposal(in.ID, policy.Case.MayVeto, func(c policy.Case) (int64, error) {
			id, err := w.end(c, api.StateVetoed, api.PostVeto, in.Reason)
			if err != nil {
				return 0, err
			}
			return id, w.bindTwins(c.Proposal)
		})
	})
}

// Withdraw ends the caller's own proposal.
func (c *Core) Withdraw(ctx context.Context, call Call, in api.EndRequest) (api.Proposal, error) {
	may := func(c policy.Case, a policy.Actor) error { return c.NeedProposer(a, "withdraw") }
	return write(ctx, c, call, api.Withdraw, in, urgent, func(w *writer) (api.Proposal, error) {
		return w.onProposal(in.ID, may, func(c policy.Case) (int64, error) {
			return w.end(c, api.StateWithdrawn, api.PostWithdraw, in.Reason)
		})
	})
}

// end vetoes or withdraws a proposal.
func (w *writer) end(c policy.Case, state api.State, kind api.PostKind, why string) (int64, error) {
	if err := cmp.Or(required("reason", why), c.Unfinished()); err != nil {
		return 0, err
	}
	p := c.Finish(state, w.stop(why))
	what, to := fmt.Sprintf("Proposal %d was %s by %s.", p.ID, state, p.End.By), []recipient(nil)
	if !p.Settled {
		what += fmt.Sprintf(" Its work may be half done, and blocks %s until it is closed: commons close %d", words.List(p.Resources, "and"), p.ID)
		to = recipients(api.ItemVerdict, c.ActiveOwners()...)
	}
	d := verdict(p, kind, "proposal."+string(kind), reason(why), notice("%s", what))
	d.to, d.details.Lease = to, p.Lease
	id, err := w.record(p, d)
	if err == nil && p.Started() {
		err = w.endLease(c.Latest, api.OutcomeInterrupted)
	}
	return id, cmp.Or(err, w.dropWaiters(func(waiter policy.Waiter) bool { return waiter.Proposal == p.ID }))
}

// othersOn calls f for every other unfinished proposal on the resources.
func (w *writer) othersOn(resources []string, except int64, f func(policy.Case) error) error {
	others, err := w.tx.UnsettledOn(resources, w.now)
	if err != nil {
		return err
	}
	for _, p := range others {
		if p.ID == except || p.Ended != "" {
			continue
		}
		c, err := w.caseOf(p)
		if err == nil {
			err = f(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bindTwins tells the twins of a vetoed proposal what they now need, and stops any that is running.
func (w *writer) bindTwins(vetoed policy.Proposal) error {
	return w.othersOn(vetoed.Resources, vetoed.ID, func(c policy.Case) error {
		if !c.TwinOf(vetoed) {
			return nil
		}
		if c.Latest.Live(w.now) {
			if err := w.cutLease(c.Latest, "lease.end", fmt.Sprintf("its twin, proposal %d, was vetoed", vetoed.ID)); err != nil {
				return err
			}
		}
		d := verdict(c.Proposal, api.PostNotice, "proposal.twin",
			notice("Its twin, proposal %d, was vetoed. For %s, proposal %d also needs the approval of %s or an operator.",
				vetoed.ID, api.Duration(policy.TwinsBoundFor), c.ID, w.actor.Name()))
		d.system, d.to = true, recipients(api.ItemReview, w.actor.Name())
		_, err := w.record(c.Proposal, d)
		return err
	})
}

// CloseProposal settles work that was cut short, and unblocks its resources.
func (c *Core) CloseProposal(ctx context.Context, call Call, in api.CloseRequest) (api.Proposal, error) {
	return write(ctx, c, call, api.CloseProposal, in, ordinary, func(w *writer) (api.Proposal, error) {
		return w.onProposal(in.ID, policy.Case.MayClose, func(c policy.Case) (int64, error) {
			outcome := cmp.Or(in.Outcome, api.OutcomeFailed)
			p, err := c.Close(outcome, w.stop(in.Reason))
			if err == nil {
				err = w.endLease(c.Latest, api.OutcomeInterrupted)
			}
			if err != nil {
				return 0, err
			}
			d := verdict(p, api.PostOutcome, "proposal.close", reason(in.Reason),
				notice("%s closed proposal %d as %s. It no longer blocks %s.", w.actor.Name(), p.ID, p.Ended, words.List(p.Resources, "and")))
			d.details.Outcome = outcome
			return w.record(p, d)
		})
	})
}
