package console

import (
	"fmt"

	"example.org/commons/api"
)

// policyInWords says what a resource's settings mean, a sentence each.
func policyInWords(p api.Policy) (sentences []string) {
	say := func(when bool, format string, args ...any) {
		if when {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	proposed, leased := p.Mode == api.ModeProposal, p.Mode != api.ModeOpen
	say(p.Archived, "It is archived, so the gate denies everyone.")
	say(!leased, "Anyone with the use scope may act on it, with no lease.")
	say(p.Mode == api.ModeLease, "Acting on it takes a lease, and no proposal.")
	say(proposed, "Acting on it takes a proposal that has cleared, and then its lease.")
	say(proposed && p.Approvals > 0, "A proposal needs %s from owners or operators, outside the proposer's family.", count(p.Approvals, "approval"))
	say(proposed && p.Approvals == 0 && p.HumanApprovals == 0, "A proposal needs no approval: silence is consent.")
	say(proposed && p.HumanApprovals > 0, "At least %s must come from a person.", count(p.HumanApprovals, "approval"))
	say(proposed && p.ReviewWindow > 0, "It stands in public for at least %s first.", p.ReviewWindow)
	say(proposed && p.AncestorsApprove, "An owner may also approve its own descendants.")
	say(proposed && p.Veto == api.VetoOwners, "Owners and operators may veto.")
	say(proposed && p.Veto == api.VetoAnyone, "Anyone with the review scope may veto.")
	say(p.OnHold == api.OnHoldStop, "Any hold stops work that is running.")
	say(p.OnHold == api.OnHoldFinish, "An agent's hold lets running work finish; a person's stops it.")
	say(leased && p.Reads == api.ReadsOpen, "Reading needs no lease.")
	say(leased && p.Capacity > 0, "At most %s at once.", count(p.Capacity, "shared lease"))
	say(leased, "A lease lasts at most %s, renewals included.", p.MaxLease)
	say(p.WaveCount > 0, "%s within %s make a wave, unless that is its usual rate.", count(p.WaveCount, "reset"), p.WaveWithin)
	say(p.WaveCount > 0 && p.WaveHold, "It holds itself during a wave.")
	return sentences
}
