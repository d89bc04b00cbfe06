package policy

import (
	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// Attempts is how often the proposal may be run before a failure ends it.
func (p Proposal) Attempts() int { return p.Retries + 1 }

// StatedAttempts is Attempts as it is sent and logged, where once goes without saying.
func (p Proposal) StatedAttempts() int {
	if p.Retries == 0 {
		return 0
	}
	return p.Attempts()
}

// Tried reports whether the proposal has ever had a lease.
func (p Proposal) Tried() bool { return p.Started() || !p.FailedAt.IsZero() }

// Report gives the proposal once the outcome of its present attempt is known. The proposer's
// report of a failure leaves it as it was before the lease, if it has another attempt.
// The same report from anybody else is meant to end it.
func (p Proposal) Report(outcome api.Outcome, by Stop) Proposal {
	if outcome != api.OutcomeFailed || by.By != p.Proposer || p.Failures >= p.Retries {
		return p.Settle(outcome, by)
	}
	p.Lease, p.Failures, p.FailedAt = 0, p.Failures+1, by.At
	return p
}

// Settle gives the proposal as ended for good, with none of its work half done. One that has been vetoed
// or withdrawn stays so. One that was never run counts as withdrawn, a state that every client knows to stop at.
func (p Proposal) Settle(outcome api.Outcome, by Stop) Proposal {
	p.NotRun = outcome == api.OutcomeNotRun && p.FailedAt.IsZero()
	switch {
	case p.Ended != "":
	case p.NotRun:
		p = p.Finish(api.StateWithdrawn, by)
	case outcome == api.OutcomeDone:
		p = p.Finish(api.StateDone, by)
	default:
		p = p.Finish(api.StateFailed, by)
	}
	p.Settled = true
	return p
}

// MayBeNotRun refuses the report that the proposal was never run, where writes have passed under it.
func (p Proposal) MayBeNotRun(done api.TrafficTotals) error {
	if done.Writes == 0 || !p.FailedAt.IsZero() {
		return nil
	}
	return api.Errorf(api.CodeConflict, "proposal %d has run: %s passed under its lease", p.ID, words.Count(int(done.Writes), "write")).
		WithHint("Report it as done or failed.")
}

// Expiry continues "Proposal N ..." for one that was not taken up in time.
func (p Proposal) Expiry() string {
	if p.Failures > 0 {
		return "expired after " + words.Count(p.Failures, "failed attempt")
	}
	return "expired unused"
}
