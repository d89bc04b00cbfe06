package govern

import (
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// releaseLease ends a lease, and records its proposal's outcome.
var releaseLease = &engine.Op[api.ReleaseRequest, api.Lease, visibleLease]{
	Route: api.ReleaseLease, Access: policy.ByScope, Lane: engine.Urgent, Budget: policy.ForOnceOnly, WhileFrozen: true,
	Authorize: func(v *engine.View, in api.ReleaseRequest) (visibleLease, error) {
		l, err := loadLease(v, in.ID)
		if err != nil {
			return l, err
		}
		return l, l.MayRelease(v.Actor, l.on, in.Outcome)
	},
	Apply: func(w *engine.Writer, in api.ReleaseRequest, l visibleLease) (int64, error) {
		return release(w, l.Lease, in)
	},
	Show: showStoredLease[api.ReleaseRequest],
}

func release(w *engine.Writer, l policy.Lease, in api.ReleaseRequest) (id int64, err error) {
	var c policy.Case
	if l.Proposal != 0 {
		if c, err = caseOfWork(w.View, l); err != nil {
			return 0, err
		}
	}
	outcome := l.ReleaseOutcome(w.Actor, in.Outcome)
	if err := l.Releasable(c.Proposal, outcome, in.Outcome != "", w.Now); err != nil {
		return 0, err
	}
	released, why := &event.LeaseReleased{Lease: l.ID, Outcome: outcome, ExitCode: in.ExitCode}, event.Reason(in.Reason)
	switch {
	case l.Proposal == 0:
		id, err = w.Log(engine.Entry{Event: released, Target: event.OnResource.Named(l.Resources[0]), Texts: event.Texts{why}, Space: w.Actor.SpaceOf(l.Holder)})
	case outcome == api.OutcomeInterrupted:
		d := interruption(c, released, w.Actor.Name()+" released its lease with the work unfinished")
		d.Texts = append(d.Texts, why)
		id, err = record(w, c.Proposal, d)
	default:
		id, err = finish(w, c, released, why)
	}
	if err != nil {
		return 0, err
	}
	return id, endLease(w, l, outcome)
}

func caseOfWork(v *engine.View, l policy.Lease) (policy.Case, error) {
	p, err := v.Tx.Proposal(l.Proposal)
	if err != nil {
		return policy.Case{}, err
	}
	return bareCase(v, p)
}

// finish records how an attempt at a proposal's work has ended.
func finish(w *engine.Writer, c policy.Case, released *event.LeaseReleased, why event.Text) (int64, error) {
	if err := credible(w.View, c.Proposal, released.Outcome); err != nil {
		return 0, err
	}
	status := ""
	if released.ExitCode != nil {
		status = fmt.Sprintf(", with exit status %d", *released.ExitCode)
	}
	p := c.Report(released.Outcome, w.Stop())
	notice := event.Notice("Proposal %d ended as %s%s.", p.ID, p.Ended, status)
	switch {
	case p.NotRun:
		notice = event.Notice("Proposal %d has ended, and was never run.", p.ID)
	case p.Ended == "":
		released.Retry = true
		notice = event.Notice("Attempt %d of %d at proposal %d failed%s. %s may run it again.", p.Failures, p.Attempts(), p.ID, status, p.Proposer)
	}
	return record(w, p, verdict(p, api.PostOutcome, released, why, notice))
}

// credible refuses an outcome that the gateway's record belies.
func credible(v *engine.View, p policy.Proposal, outcome api.Outcome) error {
	if outcome != api.OutcomeNotRun {
		return nil
	}
	done, err := v.Tx.ProposalTraffic(p.ID)
	if err != nil {
		return err
	}
	return p.MayBeNotRun(done)
}

// interruption tells the proposer and the owners that work may be half done.
func interruption(c policy.Case, e event.Post, why string) board.Draft {
	d := verdict(c.Proposal, api.PostInterrupted, e, closeStep(c.Proposal), event.Notice(
		"Proposal %d was interrupted: %s. Its work may be half done, and blocks %s until %s resumes it or it is closed.",
		c.ID, why, words.List(c.Resources, "and"), c.Proposer))
	d.To = policy.Recipients(api.ItemReview, c.ActiveOwners()...)
	return d
}

// endLease stores that a lease has ended, unless that is known already.
func endLease(w *engine.Writer, l policy.Lease, outcome api.Outcome) error {
	if !l.EndedAt.IsZero() {
		return nil
	}
	w.Wake(leaseTopic(l.ID))
	if l.Proposal != 0 {
		w.Wake(proposalTopic(l.Proposal))
	}
	if err := w.Tx.PutLease(l.End(outcome, w.Now)); err != nil {
		return err
	}
	return wakeNextInLine(w, l.Coverage)
}

// cutLease ends a lease after a stop, which interrupts its proposal.
func cutLease(w *engine.Writer, l policy.Lease, why string) error {
	return endLeaseByServer(w, l, &event.LeaseCut{Lease: l.ID, Holder: l.Holder}, why)
}

func lapsedLeases(v *engine.View) ([]policy.Lease, error) {
	return v.Tx.LapsedLeases(v.Now, engine.DueAtOnce)
}

func recordLapse(w *engine.Writer, l policy.Lease) error {
	return endLeaseByServer(w, l, &event.LeaseLapsed{Lease: l.ID, Holder: l.Holder}, "its lease lapsed at "+words.When(l.ExpiresAt, w.Now))
}

func endLeaseByServer(w *engine.Writer, l policy.Lease, e event.Post, why string) error {
	if l.Proposal == 0 {
		space, err := w.Tx.SpaceOf(l.Holder)
		if err != nil {
			return err
		}
		if _, err := w.Log(engine.Entry{Event: e, Target: event.OnResource.Named(l.Resources[0]), ByServer: true, Space: space.Name}); err != nil {
			return err
		}
		return endLease(w, l, "")
	}
	c, err := caseOfWork(w.View, l)
	if err != nil {
		return err
	}
	d := interruption(c, e, why)
	d.ByServer = true
	if _, err := board.Publish(w, d); err != nil {
		return err
	}
	return endLease(w, l, api.OutcomeInterrupted)
}
