package policy_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func TestWhoHoldsAWholeResource(t *testing.T) {
	for _, c := range []struct {
		name string
		by   policy.Actor
		want api.Code
	}{
		{"its owner", owner, allowed},
		{"a person with review", person, allowed},
		{"an agent with review", reviewer, api.CodeForbidden},
		{"an operator's narrowed token", narrowed(operator, "read:general"), api.CodeMissingScope},
		{"no review", outsider, api.CodeMissingScope},
	} {
		expect(t, c.name, database(api.ModeProposal).MayHold(c.by), c.want)
	}
}

func TestHowLongAHoldOnAProposalStands(t *testing.T) {
	const untilLifted = 0
	open := caseOf(proposal(10, dev))
	heldBefore := func(by policy.Actor) policy.Case {
		return with(open, func(c *policy.Case) {
			c.Holds = []policy.Hold{with(holdOn(c.Proposal, by), func(h *policy.Hold) { h.LiftedAt = now })}
		})
	}
	for _, c := range []struct {
		name       string
		by         policy.Actor
		on         policy.Case
		ttl, lasts time.Duration
		want       api.Code
	}{
		{"an agent's, unless it says", reviewer, open, 0, 15 * time.Minute, allowed},
		{"a reviewer's longest", reviewer, open, time.Hour, time.Hour, allowed},
		{"longer than that", reviewer, open, time.Hour + 1, 0, api.CodeInvalid},
		{"an owner's longest", owner, open, 24 * time.Hour, 24 * time.Hour, allowed},
		{"longer than a day", owner, open, 24*time.Hour + 1, 0, api.CodeInvalid},
		{"a person's, unless they say", person, open, 0, untilLifted, allowed},
		{"a person's, for a week", person, open, 7 * 24 * time.Hour, 7 * 24 * time.Hour, allowed},
		{"a reviewer's second", reviewer, heldBefore(reviewer), 0, 0, api.CodeConflict},
		{"its family's second", actor("helper", api.Agent, "review:*", reviewer.Lineage), heldBefore(reviewer), 0, 0, api.CodeConflict},
		{"on the next revision", reviewer, with(heldBefore(reviewer), func(c *policy.Case) { c.Revision++ }), 0, 15 * time.Minute, allowed},
		{"an owner's second", owner, heldBefore(owner), 0, 15 * time.Minute, allowed},
		{"on one that has ended", owner, caseOf(open.Finish(api.StateWithdrawn, policy.Stop{})), 0, 0, api.CodeConflict},
	} {
		h, err := c.on.Hold(c.by, c.ttl)
		expect(t, c.name, err, c.want)
		switch end := now.Add(c.lasts); {
		case err != nil:
		case c.lasts == untilLifted && !h.End().IsZero(), c.lasts != untilLifted && (!h.Stands(end.Add(-1)) || h.Stands(end)):
			t.Errorf("%s: it ends at %s, want after %s", c.name, h.End(), c.lasts)
		}
	}
}

func TestWhatAHoldBinds(t *testing.T) {
	onWork, onPlan := holdOn(proposal(10, dev, "up"), reviewer), holdOn(proposal(10, dev), reviewer)
	elsewhere := with(proposal(11, dev, "up"), func(p *policy.Proposal) { p.Resources = []string{"repo"} })
	for _, c := range []struct {
		name string
		hold policy.Hold
		work policy.Proposal
		want bool
	}{
		{"its proposal", onWork, proposal(10, dev, "up"), true},
		{"the proposer's next", onWork, proposal(11, dev, "down"), true},
		{"the same command from another", onWork, proposal(11, rival, "up"), true},
		{"another's other command", onWork, proposal(11, rival, "down"), false},
		{"two with no command", onPlan, proposal(11, rival), false},
		{"the same on another resource", onWork, elsewhere, false},
		{"all work on a held resource", holdBy(owner), proposal(11, rival, "down"), true},
		{"no work on another", holdBy(owner), elsewhere, false},
	} {
		if got := c.hold.Binds(c.work); got != c.want {
			t.Errorf("%s: %t, want %t", c.name, got, c.want)
		}
	}
}

func TestWhoLiftsAHold(t *testing.T) {
	held := caseOf(proposal(10, dev))
	for _, c := range []struct {
		name       string
		author, by policy.Actor
		want       api.Code
	}{
		{"its author", reviewer, reviewer, allowed},
		{"an operator", person, operator, allowed},
		{"an owner, a reviewer's", reviewer, owner, allowed},
		{"an owner, a person's", person, owner, api.CodeForbidden},
		{"a person, an owner's", owner, person, api.CodeForbidden},
		{"the proposer", reviewer, dev, api.CodeForbidden},
		{"its author, narrowed to review", operator, narrowed(operator, "review:db"), allowed},
		{"its author, narrowed from review", operator, narrowed(operator, "read:general"), api.CodeMissingScope},
		{"an operator narrowed to review, a person's", person, narrowed(operator, "review:db"), api.CodeForbidden},
		{"its author, no longer an operator", operator, actor("operator", api.Human, "review:*", nil), api.CodeForbidden},
	} {
		expect(t, c.name, holdOn(held.Proposal, c.author).MayLift(c.by, &held), c.want)
	}
}
