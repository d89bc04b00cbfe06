package policy

import (
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// Approval is a principal's consent to one revision.
type Approval struct {
	Event int64     `json:"event"`
	By    string    `json:"by"`
	At    time.Time `json:"at"`
	// Operator and Owns record what the token allowed, which may be less than
	// its principal's standing. Both must hold for the approval to count.
	Operator bool     `json:"operator,omitempty"`
	Owns     []string `json:"owns,omitempty"`
	Waives   bool     `json:"waives,omitempty"`
}

// independent reports whether a is far enough from the proposer to judge it on r.
func (c Case) independent(a Actor, r Resource) bool {
	proposer := c.People[c.Proposer]
	switch {
	case a.Name() == c.Proposer, proposer.Human() && a.Below(c.Proposer):
		return false
	case a.Self().Family == proposer.Self().Family:
		return r.AncestorsApprove && proposer.Below(a.Name())
	}
	return true
}

// eligible gives those of names whose approval would count on r, leaving the proposer aside.
func (c Case) eligible(r Resource, names []string) []Actor {
	var out []Actor
	for _, name := range names {
		if a := c.person(name); (a.Operator() || r.OwnedBy(a)) && c.independent(a, r) {
			out = append(out, a)
		}
	}
	return out
}

// nobodyElse reports whether only the proposer could give r the approval that it needs.
func (c Case) nobodyElse(r Resource) bool {
	others := c.eligible(r, slices.Concat(r.Owners, c.Stewards, c.Operators))
	return len(others) == 0 || r.HumanApprovals > 0 && !slices.ContainsFunc(others, func(a Actor) bool { return a.Human() })
}

// counts reports whether an approval counts on r now: it is from an owner or
// an operator who is independent of the proposer, or it is an operator's own
// where nobody else could approve.
func (c Case) counts(ap Approval, r Resource) bool {
	a := c.person(ap.By)
	operator := ap.Operator && a.InChargeOf(r.Name)
	if ap.By == c.Proposer {
		return operator && c.nobodyElse(r)
	}
	return (operator || slices.Contains(ap.Owns, r.Name) && r.OwnedBy(a)) && c.independent(a, r)
}

func (c Case) countsAnywhere(ap Approval) bool {
	return slices.ContainsFunc(c.On, func(r Resource) bool { return c.counts(ap, r) })
}

func (c Case) fromOperator(ap Approval) bool {
	return ap.Operator && c.inCharge(c.person(ap.By)) && c.countsAnywhere(ap)
}

// Counts reports whether an approval brings the proposal any closer to clearing.
func (c Case) Counts(ap Approval) bool {
	return c.countsAnywhere(ap) || slices.ContainsFunc(c.twinVetoes(), func(v Proposal) bool { return c.answers(ap, v) })
}

// need is consent that a proposal must have.
type need struct {
	metAt time.Time // zero while it is not met
	what  string
	from  []string
	short bool // those in from are too few to meet it
}

// approvalNeed counts r's approvals, once per family.
func (c Case) approvalNeed(r Resource) need {
	var families []string
	humans, metAt := 0, c.RevisedAt
	met := func() bool { return len(families) >= r.Approvals && humans >= r.HumanApprovals }
	for _, ap := range c.Approvals {
		a := c.person(ap.By)
		if met() || !c.counts(ap, r) || slices.Contains(families, a.Self().Family) {
			continue
		}
		families, metAt = append(families, a.Self().Family), ap.At
		if a.Human() {
			humans++
		}
	}
	if met() {
		return need{metAt: metAt}
	}

	missingHumans := max(0, r.HumanApprovals-humans)
	missing := max(r.Approvals-len(families), missingHumans)
	n := need{what: words.Count(missing, "approval") + " for " + r.Name}
	if missingHumans > 0 && missingHumans < missing {
		n.what += fmt.Sprintf(" (%d by a human)", missingHumans)
	}
	// The owners are asked first, and the stewards and then the operators when they cannot be enough.
	for _, names := range [][]string{r.Owners, c.Stewards, c.Operators} {
		for _, a := range c.eligible(r, names) {
			if !slices.Contains(families, a.Self().Family) && !slices.Contains(n.from, a.Name()) && (a.Human() || missing > missingHumans) {
				n.from = append(n.from, a.Name())
			}
		}
		if voices, people := c.voices(n.from); voices >= missing && people >= missingHumans {
			return n
		}
	}
	if c.person(c.Proposer).Operator() && c.nobodyElse(r) && !slices.Contains(families, c.Proposer) {
		n.from = append(n.from, c.Proposer)
	}
	voices, people := c.voices(n.from)
	n.short = voices < missing || people < missingHumans
	return n
}

func (c Case) voices(names []string) (families, humans int) {
	seen := map[string]bool{}
	for _, name := range names {
		a := c.person(name)
		seen[a.Self().Family] = true
		if a.Human() {
			humans++
		}
	}
	return len(seen), humans
}

// needs gives all the consent that the proposal must have, met or not.
func (c Case) needs() []need {
	var out []need
	for _, r := range c.On {
		out = append(out, c.approvalNeed(r))
	}
	for _, v := range c.twinVetoes() {
		out = append(out, c.twinNeed(v))
	}
	if c.NeedsOperator {
		n := need{what: "an approval, since the data was restored from a backup,", from: c.Operators}
		if i := slices.IndexFunc(c.Approvals, c.fromOperator); i >= 0 {
			n.metAt = c.Approvals[i].At
		}
		out = append(out, n)
	}
	return out
}

// windowEnds is when the proposal has stood in public for long enough.
func (c Case) windowEnds() time.Time {
	end := c.RevisedAt
	for _, r := range c.On {
		end = later(end, c.RevisedAt.Add(r.ReviewWindow.Std()))
	}
	for _, ap := range c.Approvals {
		if ap.Waives && c.fromOperator(ap) {
			end = earlier(end, ap.At)
		}
	}
	return end
}

func (c Case) approvalBy(a Actor) Approval {
	ap := Approval{By: a.Name(), At: c.Now, Operator: c.inCharge(a)}
	for _, r := range c.On {
		if r.OwnedBy(a) {
			ap.Owns = append(ap.Owns, r.Name)
		}
	}
	return ap
}

// NeedReview denies an actor that may review none of the proposal's resources.
// A steward may stop a member's work anywhere.
func (c Case) NeedReview(a Actor) error {
	if a.InChargeOf(c.Proposer) {
		return nil
	}
	return a.needOnAny(Review, c.Resources)
}

// MayApprove refuses an approval that would not count, so that nobody believes it did.
func (c Case) MayApprove(a Actor, waive bool) error {
	if err := c.NeedReview(a); err != nil {
		return err
	}
	if waive && !c.inCharge(a) {
		return api.Errorf(api.CodeForbidden, "only an operator, or a steward within its space, may waive the review window").WithHint("Approve without waive_window.")
	}
	if c.Counts(c.approvalBy(a)) {
		return nil
	}
	why := "it is neither an owner nor an operator"
	switch {
	case a.Name() == c.Proposer:
		why = "it is the proposer, and someone else can approve"
	case c.ownedBy(a):
		why = "it is of the proposer's family, or one of the proposer's agents"
	}
	return api.Errorf(api.CodeForbidden, "an approval by %s would not count: %s", a.Name(), why).
		WithHint("Give your view in a reply. Proposal %d %s.", c.ID, c.Assess().Summary)
}

// Approve gives a's approval of the revision that it read. It is zero where a
// has approved already and a second time would add nothing.
func (c Case) Approve(a Actor, revision int, waive bool) (Approval, error) {
	if err := c.Unfinished(); err != nil {
		return Approval{}, err
	}
	if revision != c.Revision {
		return Approval{}, api.Errorf(api.CodeStaleRevision, "proposal %d is at revision %d, not the one that you read", c.ID, c.Revision).
			WithHint("Read it again, and approve revision %d if you still agree.", c.Revision)
	}
	ap := c.approvalBy(a)
	ap.Waives = waive
	repeats := func(old Approval) bool {
		return old.By == ap.By && old.Operator == ap.Operator && slices.Equal(old.Owns, ap.Owns) && (old.Waives || !waive) &&
			!slices.ContainsFunc(c.twinVetoes(), func(v Proposal) bool { return c.answers(ap, v) && !c.answers(old, v) })
	}
	if slices.ContainsFunc(c.Approvals, repeats) {
		return Approval{}, nil
	}
	return ap, nil
}

// Approved gives the events of a principal's approvals of the present revision.
func (p Proposal) Approved(by string) (events []int64) {
	for _, ap := range p.Approvals {
		if ap.By == by {
			events = append(events, ap.Event)
		}
	}
	return events
}

// Untouched reports whether nothing of the proposal's own, but for its proposer and its resources, decides whom it waits for.
func (p Proposal) Untouched() bool { return len(p.Approvals) == 0 && !p.Tried() && !p.NeedsOperator }

// SpeaksForItsLike reports whether, as this proposal does not wait for name, no untouched one
// does that has the same proposer and resources and was not revised before it.
func (c Case) SpeaksForItsLike(s Assessment, name string) bool {
	return c.Untouched() && !s.State.Ended() && !c.Awaits(s, name) &&
		!slices.ContainsFunc(c.Vetoed, func(v Proposal) bool { return v.End.By == name || !c.vetoerStands(v) })
}
