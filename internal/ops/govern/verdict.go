package govern

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// approve gives the caller's consent to the revision that it read.
var approve = &engine.Op[api.ApproveRequest, api.Proposal, policy.Case]{
	Route: api.Approve, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.ApproveRequest) (policy.Case, error) {
		return caseFor(v, in.ID, func(c policy.Case, a policy.Actor) error { return c.MayApprove(a, in.WaiveWindow) })
	},
	Apply: func(w *engine.Writer, in api.ApproveRequest, c policy.Case) (int64, error) {
		ap, err := c.Approve(w.Actor, in.Revision, in.WaiveWindow)
		if err != nil {
			return 0, err
		}
		if ap.By == "" {
			return 0, approveAgain(w.View, c, in.Reason)
		}
		ap.Event = w.NextID()
		c.Approvals = append(slices.Clone(c.Approvals), ap)
		what := fmt.Sprintf("%s approved revision %d", ap.By, c.Revision)
		if ap.By == c.Proposer && ap.Operator {
			what += " of their own proposal, as nobody else could"
		}
		if ap.Waives {
			what += ", and waived the review window"
		}
		approved := &event.ProposalApproved{Revision: c.Revision, Waives: ap.Waives}
		return record(w, c.Proposal, verdict(c.Proposal, api.PostApprove, approved, event.Reason(in.Reason), event.Notice("%s. %s", what, progress(c))))
	},
	Show: showChanged[api.ApproveRequest],
}

// approveAgain lets a plain repeat pass, and refuses one whose comment would be lost.
func approveAgain(v *engine.View, c policy.Case, comment string) error {
	me := v.Actor.Name()
	said, err := engine.Each(c.Approved(me), func(id int64) (string, error) { return v.Tx.Text(id, event.TextBody) })
	if err != nil {
		return err
	}
	if e := policy.NothingNew(fmt.Sprintf("%s has approved revision %d", me, c.Revision), comment, said...); e != nil {
		return e.WithHint("Say them in a reply to the proposal.")
	}
	return nil
}

// veto ends a proposal for good, with its lease, and binds its twins.
var veto = &engine.Op[api.EndRequest, api.Proposal, policy.Case]{
	Route: api.Veto, Access: policy.ByScope, Lane: engine.Urgent, Budget: policy.ForStops,
	Authorize: func(v *engine.View, in api.EndRequest) (policy.Case, error) {
		return caseToStop(v, in.ID, policy.Case.MayVeto)
	},
	Apply: func(w *engine.Writer, in api.EndRequest, c policy.Case) (int64, error) {
		by := w.Stop()
		id, err := end(w, c, api.StateVetoed, in.Reason)
		if err != nil {
			return 0, err
		}
		c.End = by
		if err := stopRunningTwins(w, c); err != nil {
			return 0, err
		}
		return id, w.Later(tellTwinsOfVeto, id, c.ID)
	},
	Show: showChanged[api.EndRequest],
}

// withdraw ends the caller's own proposal.
var withdraw = &engine.Op[api.EndRequest, api.Proposal, policy.Case]{
	Route: api.Withdraw, Access: policy.ByScope, Lane: engine.Urgent, Budget: policy.ForOnceOnly,
	Authorize: func(v *engine.View, in api.EndRequest) (policy.Case, error) {
		return caseToStop(v, in.ID, policy.Case.MayWithdraw)
	},
	Apply: func(w *engine.Writer, in api.EndRequest, c policy.Case) (int64, error) {
		return end(w, c, api.StateWithdrawn, in.Reason)
	},
	Show: showChanged[api.EndRequest],
}

// closeProposal settles work that was cut short, and unblocks its resources.
var closeProposal = &engine.Op[api.CloseRequest, api.Proposal, policy.Case]{
	Route: api.CloseProposal, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.CloseRequest) (policy.Case, error) {
		return caseFor(v, in.ID, policy.Case.MayClose)
	},
	Apply: func(w *engine.Writer, in api.CloseRequest, c policy.Case) (int64, error) {
		outcome := cmp.Or(in.Outcome, api.OutcomeFailed)
		p, err := c.Close(outcome, w.Stop())
		if err != nil {
			return 0, err
		}
		if err := credible(w.View, p, outcome); err != nil {
			return 0, err
		}
		if err := endLease(w, c.Latest, api.OutcomeInterrupted); err != nil {
			return 0, err
		}
		how := string(p.Ended)
		if p.NotRun {
			how = "never run"
		}
		return record(w, p, verdict(p, api.PostOutcome, &event.ProposalClosed{Revision: p.Revision, Outcome: outcome}, event.Reason(in.Reason),
			event.Notice("%s closed proposal %d as %s. It no longer blocks %s.", w.Actor.Name(), p.ID, how, words.List(p.Resources, "and"))))
	},
	Show: showChanged[api.CloseRequest],
}

// end vetoes or withdraws a proposal.
func end(w *engine.Writer, c policy.Case, state api.State, why string) (int64, error) {
	if err := policy.Required("reason", why); err != nil {
		return 0, err
	}
	if err := c.Unfinished(); err != nil {
		return 0, err
	}
	p := c.Finish(state, w.Stop())
	vetoed := &event.ProposalVetoed{Revision: p.Revision, Lease: p.Lease}
	d := verdict(p, api.PostVeto, vetoed, event.Reason(why))
	if state == api.StateWithdrawn {
		d.Event, d.Kind = (*event.ProposalWithdrawn)(vetoed), api.PostWithdraw
	}
	what := fmt.Sprintf("Proposal %d was %s by %s.", p.ID, state, p.End.By)
	if !p.Settled {
		what += fmt.Sprintf(" Its lease has already ended. Its work may be half done, and blocks %s until it is closed.", words.List(p.Resources, "and"))
		d.Texts = append(d.Texts, closeStep(p))
		d.To = policy.Recipients(api.ItemVerdict, c.ActiveOwners()...)
	}
	d.Texts = append(d.Texts, event.Notice("%s", what))
	id, err := record(w, p, d)
	if err != nil {
		return 0, err
	}
	if p.Started() {
		if err := endLease(w, c.Latest, api.OutcomeInterrupted); err != nil {
			return 0, err
		}
	}
	return id, dropPlacesFor(w, p)
}

func closeStep(p policy.Proposal) event.Text {
	return event.Next(next.Close(p.ID), "Check how far it got, and close it with")
}
