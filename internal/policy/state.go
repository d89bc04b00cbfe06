package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// Assessment is where a proposal stands.
type Assessment struct {
	State      api.State
	Summary    string // continues "Proposal N ..."
	WaitingFor []string
	Holds      []Hold // that stand and bind it
	Consented  bool   // its approvals suffice and its window has passed
	Blocking   bool   // its work may be half done
	ClearsAt   time.Time
	ExpiresAt  time.Time
	// ChangesAt is when the clock alone will next change the state, or zero.
	ChangesAt time.Time
}

// Assess derives the state from the facts and the clock. A proposal is cleared
// when, for every resource, the window has passed and approvals suffice, and
// no hold stands.
func (c Case) Assess() Assessment {
	running := c.Latest.Live(c.Now)
	s := Assessment{State: c.Ended, Blocking: c.Started() && !c.Settled && !running}
	if c.Ended != "" {
		s.Summary = c.endSummary(s)
		return s
	}

	if c.Abandoned() {
		return Assessment{State: api.StateWithdrawn, Summary: "was withdrawn, as " + c.Proposer + " is retired"}
	}

	binding := slices.DeleteFunc(slices.Clone(c.Holds), func(h Hold) bool { return !h.Binds(c.Proposal) })
	s.Holds = standing(binding, c.Now)

	var waits []string
	consentAt := c.windowEnds()
	for _, n := range c.needs() {
		consentAt = later(consentAt, n.metAt)
		if n.metAt.IsZero() {
			s.WaitingFor = append(s.WaitingFor, n.from...)
			n.from = c.Veil.Names(n.from)
			waits = append(waits, n.String())
		}
	}
	slices.Sort(s.WaitingFor)
	s.WaitingFor = slices.Compact(s.WaitingFor)
	approved := len(waits) == 0
	s.Consented = approved && !c.Now.Before(consentAt)

	if !c.Started() {
		s.ExpiresAt = afterUnheld(later(c.RevisedAt, c.FailedAt), openFor, binding)
		if s.Consented && (s.ExpiresAt.IsZero() || consentAt.Before(s.ExpiresAt)) {
			s.ExpiresAt = afterUnheld(later(consentAt, c.FailedAt), ClearedFor, binding)
		}
		if !s.ExpiresAt.IsZero() && !c.Now.Before(s.ExpiresAt) {
			return Assessment{State: api.StateExpired, Summary: c.Expiry(), ExpiresAt: s.ExpiresAt}
		}
	}
	if approved && (!s.Consented || len(s.Holds) > 0) && !running {
		s.ClearsAt = afterHolds(consentAt, s.Holds)
	}

	switch {
	case len(s.Holds) > 0:
		s.State = api.StateHeld
	case running:
		s.State = api.StateRunning
	case c.Started():
		s.State = api.StateInterrupted
	case s.Consented:
		s.State = api.StateCleared
	default:
		s.State = api.StateOpen
	}
	s.Summary = c.summary(s, waits)

	changes := []time.Time{consentAt, s.ExpiresAt, c.Latest.ExpiresAt}
	for _, h := range binding {
		changes = append(changes, h.At, h.End())
	}
	for _, v := range c.Vetoed {
		changes = append(changes, v.End.At.Add(TwinsBoundFor))
	}
	s.ChangesAt = Soonest(c.Now, changes...)
	return s
}

// afterUnheld gives the time at which span has passed since start, not
// counting time held. It is zero while that depends on a hold being lifted.
func afterUnheld(start time.Time, span time.Duration, holds []Hold) time.Time {
	byStart := slices.SortedFunc(slices.Values(holds), func(a, b Hold) int { return a.At.Compare(b.At) })
	for _, h := range byStart {
		free := max(0, h.At.Sub(start))
		if free >= span {
			break
		}
		if h.End().IsZero() {
			return time.Time{}
		}
		span, start = span-free, later(start, later(h.At, h.End()))
	}
	return start.Add(span)
}

// afterHolds gives t or the end of the last hold, and zero if one has no end.
func afterHolds(t time.Time, holds []Hold) time.Time {
	for _, h := range holds {
		if h.End().IsZero() {
			return time.Time{}
		}
		t = later(t, h.End())
	}
	return t
}

func (n need) String() string {
	if len(n.from) == 0 {
		return n.what + " that nobody is in a position to give (an operator can add an owner)"
	}
	if n.short {
		return n.what + ", more than " + words.List(n.from, "and") + " can give (an operator can add an owner)"
	}
	return n.what + " from " + words.List(n.from, "or")
}

func (c Case) summary(s Assessment, waits []string) string {
	var parts []string
	for _, h := range s.Holds {
		parts = append(parts, "is "+c.Veil.Hold(h).describe(c.ID, c.Now))
	}
	switch {
	case c.Latest.Live(c.Now):
		return strings.Join(append(parts, fmt.Sprintf("has lease %d until %s", c.Latest.ID, words.When(c.Latest.ExpiresAt, c.Now))), "; it ")
	case s.Blocking && c.proposerRetired():
		return fmt.Sprintf("was interrupted, and blocks %s until an owner closes it, as %s is retired", words.List(c.Resources, "and"), c.Proposer)
	case s.Blocking:
		parts = append(parts, fmt.Sprintf("was interrupted, and blocks %s until %s resumes it or reports its outcome, or an owner closes it",
			words.List(c.Resources, "and"), c.Proposer))
	case s.State == api.StateCleared && c.Failures > 0:
		return fmt.Sprintf("has failed %d of its %d attempts, and is still cleared; %s may take its lease again until %s",
			c.Failures, c.Attempts(), c.Proposer, words.When(s.ExpiresAt, c.Now))
	case s.State == api.StateCleared:
		return fmt.Sprintf("is cleared; %s may take its lease until %s", c.Proposer, words.When(s.ExpiresAt, c.Now))
	}
	if len(waits) > 0 {
		parts = append(parts, "waits for "+strings.Join(waits, ", and "))
	}
	switch window := c.windowEnds(); {
	case !s.ClearsAt.IsZero():
		parts = append(parts, "clears at "+words.When(s.ClearsAt, c.Now))
	case c.Now.Before(window):
		parts = append(parts, "cannot clear before "+words.When(window, c.Now))
	}
	return strings.Join(parts, "; it ")
}

func (c Case) endSummary(s Assessment) string {
	var text string
	switch c.Ended {
	case api.StateVetoed, api.StateWithdrawn:
		text = fmt.Sprintf("was %s by %s", c.Ended, c.End.By)
		if c.End.Reason != "" {
			text += ": " + words.Quote(c.End.Reason)
		}
	case api.StateExpired:
		text = c.Expiry()
	default:
		text = fmt.Sprintf("ended as %s, reported by %s", c.Ended, c.End.By)
	}
	if c.NotRun {
		text += "; it was never run"
	}
	if s.Blocking {
		text += fmt.Sprintf("; its work may be half done, and blocks %s until an owner closes it", words.List(c.Resources, "and"))
	}
	return text
}

// Awaits reports whether the proposal waits for name to approve or close it.
func (c Case) Awaits(s Assessment, name string) bool {
	return slices.Contains(s.WaitingFor, name) || s.Blocking && slices.Contains(c.ActiveOwners(), name)
}

// Selected reports whether the proposal is among those that a reader, who has this name, has asked for.
func (c Case) Selected(s Assessment, only api.Selection, name string) bool {
	switch only {
	case api.OnlyReview:
		return c.Awaits(s, name)
	case api.OnlyUnapproved:
		return len(s.WaitingFor) > 0
	case api.OnlyRefiled:
		_, refiles := c.Refiles()
		return refiles && !s.State.Ended()
	case api.OnlyRunning:
		return c.Latest.Live(c.Now)
	case api.OnlyBlocking:
		return s.Blocking
	}
	return true
}
