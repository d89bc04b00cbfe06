package policy

import (
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// TwinsBoundFor is how long a veto binds the twins of what it ended.
const TwinsBoundFor = day

// MayVeto says whether a may veto the proposal.
func (c Case) MayVeto(a Actor) error {
	if err := c.NeedReview(a); err != nil {
		return err
	}
	anyone := slices.ContainsFunc(c.On, func(r Resource) bool { return r.Veto == api.VetoAnyone && a.Can(Review, r.Name) })
	if anyone || a.InChargeOf(c.Proposer) || c.ownedBy(a) {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only an owner or an operator may veto proposal %d", c.ID).
		WithHint("Hold it, and give %s your reason.", words.List(c.ActiveOwners(), "or"))
}

func (p Proposal) vetoError() *api.Error {
	e := p.End.refuse(api.CodeVetoed, fmt.Sprintf("proposal %d was vetoed", p.ID))
	e.Proposal = p.ID
	return e.WithHint("Do not carry on with this plan. Reply in thread %d to discuss it.", p.ID)
}

// TwinOf reports whether the proposal is on a resource of other, which was vetoed, with the same
// command, or from the same proposer or an agent above or below it.
func (c Case) TwinOf(other Proposal) bool {
	if other.ID == c.ID || !shareOne(c.Resources, other.Resources) {
		return false
	}
	// Two runs of one task try the same commands. What one decides among itself must not reach the other.
	byOwner := slices.ContainsFunc(c.On, func(r Resource) bool { return slices.Contains(r.Owners, other.End.By) })
	if other.Space != "" && other.Space != c.Space && other.End.Rank < RankOperator && !byOwner {
		return false
	}
	mine, theirs := c.People[c.Proposer], c.People[other.Proposer]
	return sameCommand(c.Command, other.Command) || c.Proposer == other.Proposer ||
		mine.Below(other.Proposer) || !mine.Human() && theirs.Below(c.Proposer)
}

func (c Case) twinVetoes() (twins []Proposal) {
	for _, v := range c.Vetoed {
		if c.TwinOf(v) {
			twins = append(twins, v)
		}
	}
	return twins
}

// answers reports whether an approval is the vetoer's or an operator's, given
// after the veto of v and while that binds. An approval that is not yet logged is after it.
func (c Case) answers(ap Approval, v Proposal) bool {
	if ap.Event != 0 && ap.Event < v.End.Event || !ap.At.Before(v.End.At.Add(TwinsBoundFor)) {
		return false
	}
	return ap.By == v.End.By && c.vetoerStands(v) || c.fromOperator(ap)
}

// vetoerStands reports whether whoever vetoed v is still active, and of the rank that it had.
func (c Case) vetoerStands(v Proposal) bool {
	vetoer := c.person(v.End.By)
	_, stopped := vetoer.Stopped()
	return !stopped && !v.End.outranks(vetoer)
}

func (c Case) twinNeed(v Proposal) need {
	if i := slices.IndexFunc(c.Approvals, func(ap Approval) bool { return c.answers(ap, v) }); i >= 0 {
		return need{metAt: c.Approvals[i].At}
	}
	if lapse := v.End.At.Add(TwinsBoundFor); !c.Now.Before(lapse) {
		return need{metAt: lapse}
	}
	n := need{what: fmt.Sprintf("an approval, as a twin of the vetoed proposal %d,", v.ID), from: []string{v.End.By}}
	if !c.vetoerStands(v) {
		n.from = c.Operators
	}
	return n
}

// NewlyBoundBy reports whether the veto of v asks something new of the proposal. It does
// not where an earlier veto of the same principal's waits for the same approval.
func (c Case) NewlyBoundBy(v Proposal) bool {
	if c.Ended != "" || c.Version > v.End.Event || !c.TwinOf(v) {
		return false
	}
	return !slices.ContainsFunc(c.Vetoed, func(earlier Proposal) bool {
		return earlier.End.Event < v.End.Event && earlier.End.By == v.End.By && c.TwinOf(earlier) &&
			!slices.ContainsFunc(c.Approvals, func(ap Approval) bool { return ap.Event > earlier.End.Event })
	})
}
