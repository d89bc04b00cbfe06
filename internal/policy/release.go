package policy

import (
	"cmp"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

// MayRelease says whether a may end the lease: its holder may, and so may a
// human who owns one of its resources, or an operator. A steward may interrupt a member's. Letting go takes no
// scope, but a narrowed token needs one to say how a proposal's work went.
func (l Lease) MayRelease(a Actor, resources []Resource, stated api.Outcome) error {
	if a.Operator() || a.InChargeOf(l.Holder) && (stated == "" || stated == api.OutcomeInterrupted) || a.Human() && slices.ContainsFunc(resources, func(r Resource) bool { return r.OwnedBy(a) }) {
		return nil
	}
	if err := l.NeedHolder(a); err != nil {
		return err
	}
	if l.Proposal == 0 || stated == "" || stated == api.OutcomeInterrupted {
		return nil
	}
	return a.needUseInToken(l.Resources)
}

// ReleaseOutcome gives what a's release of the lease records. Only the holder
// knows that the work is done; anyone else interrupts it unless they say otherwise.
func (l Lease) ReleaseOutcome(a Actor, stated api.Outcome) api.Outcome {
	if a.Name() == l.Holder && (l.Proposal == 0 || a.needUseInToken(l.Resources) == nil) {
		return cmp.Or(stated, api.OutcomeDone)
	}
	return cmp.Or(stated, api.OutcomeInterrupted)
}

// Releasable refuses to release a lease that is no longer live, unless that
// states the outcome of its proposal, which is the zero value if it has none.
// Nobody takes it for granted that work whose lease ran out is done.
func (l Lease) Releasable(p Proposal, outcome api.Outcome, stated bool, now time.Time) error {
	switch {
	case l.Live(now):
		return nil
	case p.Ended != "" || p.Lease != l.ID || outcome == api.OutcomeInterrupted:
		return l.EndedError(now)
	case !stated:
		return next.Hint(l.EndedError(now), next.Release(l.ID),
			"Its work may be half done. Take a new lease to resume, or say whether it is done, failed or not_run with")
	}
	return nil
}
