package policy_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func TestWhoVetoes(t *testing.T) {
	for _, c := range []struct {
		name string
		rule api.VetoRule
		by   policy.Actor
		want api.Code
	}{
		{"an owner", api.VetoOwners, owner, allowed},
		{"an operator", api.VetoOwners, operator, allowed},
		{"a reviewer", api.VetoOwners, reviewer, api.CodeForbidden},
		{"a person who is no owner", api.VetoOwners, person, api.CodeForbidden},
		{"an operator narrowed to review", api.VetoOwners, narrowed(operator, "review:db"), api.CodeForbidden},
		{"an owner narrowed to review", api.VetoOwners, narrowed(owner, "review:db"), allowed},
		{"an owner narrowed from review", api.VetoOwners, narrowed(owner, "read:general"), api.CodeMissingScope},
		{"a reviewer, where anyone may", api.VetoAnyone, reviewer, allowed},
		{"no review, where anyone may", api.VetoAnyone, rival, api.CodeMissingScope},
	} {
		on := caseOf(proposal(10, dev))
		on.On[0].Veto = c.rule
		expect(t, c.name, on.MayVeto(c.by), c.want)
	}
}

func TestWhatAVetoBinds(t *testing.T) {
	const before, vetoEvent, after = 20, 30, 40
	veto := func(p policy.Proposal, by policy.Actor, ago time.Duration) policy.Proposal {
		return p.Finish(api.StateVetoed, policy.Stop{Decider: by.Decider(), Event: vetoEvent, At: now.Add(-ago)})
	}
	first := proposal(10, dev, "up")
	vetoed, again := veto(first, reviewer, time.Hour), proposal(11, dev, "up")
	elsewhere := with(vetoed, func(p *policy.Proposal) { p.Resources = []string{"repo"} })
	for _, c := range []struct {
		name             string
		vetoed, proposal policy.Proposal
		approval         policy.Approval // besides the owner's
		vetoerStopped    bool
		want             api.State
	}{
		{name: "the proposal itself", vetoed: vetoed, proposal: vetoed, approval: approval(operator, after), want: api.StateVetoed},
		{name: "the proposer's next", vetoed: vetoed, proposal: proposal(11, dev, "down"), want: api.StateOpen},
		{name: "its child's", vetoed: vetoed, proposal: proposal(11, devChild, "down"), want: api.StateOpen},
		{name: "its parent's", vetoed: veto(proposal(10, devChild, "up"), reviewer, time.Hour), proposal: proposal(11, dev, "down"), want: api.StateOpen},
		{name: "the same command from another", vetoed: vetoed, proposal: proposal(11, rival, "up"), want: api.StateOpen},
		{name: "another's other command", vetoed: vetoed, proposal: proposal(11, rival, "down"), want: api.StateCleared},
		{name: "the same on another resource", vetoed: elsewhere, proposal: again, want: api.StateCleared},
		{name: "approved by the vetoer", vetoed: vetoed, proposal: again, approval: approval(reviewer, after), want: api.StateCleared},
		{name: "approved by an operator", vetoed: vetoed, proposal: again, approval: approval(operator, after), want: api.StateCleared},
		{name: "approved before the veto", vetoed: vetoed, proposal: again, approval: approval(operator, before), want: api.StateOpen},
		{name: "approved by another person", vetoed: vetoed, proposal: again, approval: approval(person, after), want: api.StateOpen},
		{name: "approved by a vetoer since suspended", vetoed: vetoed, proposal: again, approval: approval(reviewer, after), vetoerStopped: true, want: api.StateOpen},
		{name: "within the day", vetoed: veto(first, reviewer, policy.TwinsBoundFor-1), proposal: again, want: api.StateOpen},
		{name: "after the day", vetoed: veto(first, reviewer, policy.TwinsBoundFor), proposal: again, want: api.StateCleared},
	} {
		on := caseOf(c.proposal)
		on.Vetoed, on.Approvals = []policy.Proposal{c.vetoed}, []policy.Approval{approval(owner, after)}
		if c.approval.By != "" {
			on.Approvals = append(on.Approvals, c.approval)
		}
		if c.vetoerStopped {
			on.People["reviewer"] = inState(reviewer, 0, api.Suspended).Lineage
		}
		if got := on.Assess(); got.State != c.want {
			t.Errorf("%s: %s, want %s: %s", c.name, got.State, c.want, got.Summary)
		}
	}
}

func TestWhoClosesVetoedWork(t *testing.T) {
	work := with(proposal(10, dev), func(p *policy.Proposal) { p.Lease = 70 })
	vetoed := caseOf(work.Finish(api.StateVetoed, policy.Stop{}))
	expect(t, "an owner", vetoed.MayClose(owner), allowed)
	expect(t, "an operator", vetoed.MayClose(operator), allowed)
	expect(t, "its proposer", vetoed.MayClose(dev), api.CodeForbidden)
	expect(t, "its proposer, with no veto", caseOf(work).MayClose(dev), allowed)
}
