package words

import (
	"fmt"
	"strings"

	"example.org/commons/api"
)

// Policy says in two sentences what it takes to act on a resource, and what stops that.
// It leaves out what does not apply in the resource's mode.
func Policy(p api.Policy) string {
	if p.Archived {
		return "It is archived, so nobody may act on it."
	}
	holds := "Any hold stops running work"
	if p.OnHold == api.OnHoldFinish {
		holds = "An agent's hold lets running work finish, a person's stops it"
	}
	switch {
	case p.Mode != api.ModeProposal:
	case p.Veto == api.VetoAnyone:
		holds += ", and any reviewer may veto"
	default:
		holds += ", and an owner may veto"
	}
	return entry(p) + ". " + holds + "."
}

func entry(p api.Policy) string {
	if p.Mode == api.ModeOpen {
		return "Act on it with no proposal and no lease"
	}
	act, free := "To read or change it", ""
	if p.Reads == api.ReadsOpen {
		act, free = "To change it", "; reading needs nothing"
	}
	lease := fmt.Sprintf("take a lease, for at most %s", p.MaxLease)
	if p.Capacity > 0 {
		lease += fmt.Sprintf(" (up to %d can share it)", p.Capacity)
	}
	if p.Mode == api.ModeLease {
		return act + ", " + lease + ", with no proposal" + free
	}
	var waits []string
	switch approvals := max(p.Approvals, p.HumanApprovals); {
	case p.HumanApprovals > 0:
		waits = append(waits, fmt.Sprintf("%s by owners (%d by a person)", Count(approvals, "approval"), p.HumanApprovals))
	case approvals > 0:
		waits = append(waits, Count(approvals, "approval")+" by owners")
	}
	if p.ReviewWindow > 0 {
		waits = append(waits, p.ReviewWindow.String()+" of review")
	}
	if waits == nil {
		return act + ", file a proposal, which clears at once, then " + lease + free
	}
	return act + ", file a proposal, wait for " + strings.Join(waits, " and ") + ", then " + lease + free
}
