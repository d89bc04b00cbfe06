package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

const (
	agentHoldTTL    = 15 * time.Minute
	maxReviewerHold = time.Hour
	maxOwnerHold    = day
	// peerHolds is how many holds on a revision the agents of one invite or rule have between them, unless they are owners.
	peerHolds = 3
)

// Hold pauses a proposal or a whole resource.
type Hold struct {
	Stop        // its Event is the hold's id
	Thread      int64
	Resources   []string // the held resource, or the held proposal's
	Family      string
	Cohort      string
	Space       string // its thread's
	Owner       bool   // its author was an owner
	Maintenance bool   // it starts at At, which may be to come, and stops all work
	Until       time.Time
	LiftedAt    time.Time

	Proposal int64 // 0 for a hold on a resource
	Proposer string
	Revision int
	Version  int64      // the event that holds that revision's texts
	Commands [][]string // the proposal's when it was held, and now
}

// End is when the hold stops standing, or zero if it stands until lifted.
func (h Hold) End() time.Time {
	if !h.LiftedAt.IsZero() {
		return h.LiftedAt
	}
	return h.Until
}

// Stands reports whether the hold is in force.
func (h Hold) Stands(now time.Time) bool {
	return h.Pending(now) && (!h.Maintenance || !now.Before(h.At))
}

// Pending reports whether the hold is in force, or will be.
func (h Hold) Pending(now time.Time) bool {
	return h.LiftedAt.IsZero() && (h.Until.IsZero() || now.Before(h.Until))
}

func standing(holds []Hold, now time.Time) []Hold {
	return slices.DeleteFunc(slices.Clone(holds), func(h Hold) bool { return !h.Stands(now) })
}

// Binds reports whether the hold is on p, on a resource of p, or on a twin
// with the same command or proposer.
func (h Hold) Binds(p Proposal) bool {
	switch {
	case !shareOne(h.Resources, p.Resources):
		return false
	case h.Proposal == 0 || h.Proposal == p.ID:
		return true
	case h.Space != "" && h.Space != p.Space && !h.Owner && h.Rank < RankOperator: // what one space decides stays there
		return false
	case h.byPeer() && h.At.After(p.RevisedAt.Add(peerHolds*maxReviewerHold)): // or copies of a plan would hold it for ever
		return false
	}
	return h.Proposer == p.Proposer || slices.ContainsFunc(h.Commands, func(command []string) bool { return sameCommand(command, p.Command) })
}

// Stops reports whether the hold stops running work on a resource. Where its policy says finish, only a human's
// hold or maintenance does. Of work that has no proposal, only the resources are set.
func (h Hold) Stops(work Proposal, onHold api.OnHold, now time.Time) bool {
	return h.Stands(now) && h.Binds(work) && (h.Human() || h.Maintenance || onHold == api.OnHoldStop)
}

// byPeer reports whether its author is no owner, and one of many families that came through one invite or rule.
func (h Hold) byPeer() bool { return !h.Human() && !h.Owner && h.Cohort != h.Family }

// IsNewsTo reports whether a twin should hear that the hold was placed or, if it has been,
// lifted. Of several holds that bind it, it hears of the first to begin and the last to end.
func (h Hold) IsNewsTo(twin Proposal, others []Hold, now time.Time) bool {
	if twin.ID == h.Proposal || twin.Ended != "" || !h.Binds(twin) {
		return false
	}
	return !slices.ContainsFunc(others, func(other Hold) bool {
		overshadows := other.Event < h.Event && other.Stands(now)
		if !h.LiftedAt.IsZero() {
			overshadows = other.Stands(now) || cmp.Or(other.LiftedAt.Compare(h.LiftedAt), cmp.Compare(other.Event, h.Event)) > 0
		}
		return overshadows && other.Binds(twin)
	})
}

// describe continues "X is ...", for a reader who asked about a proposal or, with 0, a resource.
func (h Hold) describe(proposal int64, now time.Time) string {
	until, through := "it is lifted", ""
	if !h.Until.IsZero() {
		until = words.When(h.Until, now)
	}
	switch h.Proposal {
	case proposal:
	case 0:
		through = " on " + h.Resources[0]
	default:
		through = fmt.Sprintf(" on its twin, proposal %d", h.Proposal)
	}
	if h.Maintenance {
		through += ", for maintenance"
	}
	return fmt.Sprintf("held by %s until %s: %s (hold %d%s)", h.By, until, words.Quote(h.Reason), h.Event, through)
}

func (h Hold) refusal(veil Veil, proposal int64, now time.Time) *api.Error {
	subject, answer := h.Resources[0], ""
	if veil.mayAnswer(h) {
		answer = fmt.Sprintf("To answer %s, reply in thread %d. ", h.By, h.Thread)
	}
	h = veil.Hold(h)
	if proposal != 0 {
		subject = fmt.Sprintf("proposal %d", proposal)
	}
	e := api.Errorf(api.CodeHeld, "%s is %s", subject, h.describe(proposal, now))
	e.By, e.Reason, e.Until, e.Hold, e.Proposal = h.By, h.Reason, h.Until, h.Event, proposal
	if proposal == 0 {
		return e.WithHint("%s", strings.TrimSpace("Try again once it ends. "+answer))
	}
	return next.Hint(e, next.Wait(proposal), "%sWait with", answer)
}

func newHold(a Actor, owner bool, ttl time.Duration) (Hold, error) {
	h := Hold{Stop: Stop{Decider: a.Decider(), At: a.Now}, Family: a.Self().Family, Cohort: a.Self().Cohort, Owner: owner}
	if !a.Human() {
		ttl = cmp.Or(ttl, agentHoldTTL)
		most, who := maxReviewerHold, "an agent that is not an owner"
		if owner {
			most, who = maxOwnerHold, "an agent"
		}
		if ttl > most {
			return h, api.Invalid("ttl", "may be at most %s for %s", api.Duration(most), who)
		}
	}
	if ttl > 0 {
		h.Until = a.Now.Add(ttl)
	}
	return h, nil
}

// MayHold says whether a may hold the whole resource: it is a human with review, or an owner.
func (r Resource) MayHold(a Actor) error {
	if err := a.Need(Review, r.Name); err != nil || a.Human() || r.OwnedBy(a) {
		return err
	}
	return api.Errorf(api.CodeForbidden, "only an owner or a human may hold all of %s", r.Name).
		WithHint("Hold a proposal on it, or tell %s.", r.ownersFor(a))
}

// Hold gives a's hold on the whole resource.
func (r Resource) Hold(a Actor, ttl time.Duration) (Hold, error) {
	h, err := newHold(a, r.OwnedBy(a), ttl)
	if err != nil {
		return h, err
	}
	h.Resources, h.Space = []string{r.Name}, a.SpaceOf(r.BoardFor(a))
	return h, r.InService()
}

// Hold gives a's hold on the proposal. A family of reviewing agents has one for each revision, and a cohort has a few.
func (c Case) Hold(a Actor, ttl time.Duration) (Hold, error) {
	h, err := newHold(a, c.ownedBy(a), ttl)
	if err != nil {
		return h, err
	}
	if err := c.Unfinished(); err != nil {
		return h, err
	}
	h.Thread, h.Resources, h.Space = c.ID, c.Resources, c.Space
	h.Proposal, h.Proposer, h.Revision, h.Version = c.ID, c.Proposer, c.Revision, c.Version
	h.Commands = [][]string{c.Command}
	if h.Human() || h.Owner {
		return h, nil
	}
	byPeers := map[int64]bool{}
	for _, old := range c.Holds {
		if old.Proposal != c.ID || old.Revision != c.Revision {
			continue
		}
		if old.Family == h.Family {
			return h, c.heldEnough("the family " + h.Family + " has already held")
		}
		if old.byPeer() && old.Cohort == h.Cohort {
			byPeers[old.Event] = true
		}
	}
	if len(byPeers) >= peerHolds {
		return h, c.heldEnough(fmt.Sprintf("the agents of %s have had their %d holds on", h.Cohort, peerHolds))
	}
	return h, nil
}

func (c Case) heldEnough(who string) error {
	return api.Errorf(api.CodeConflict, "%s revision %d of proposal %d", who, c.Revision, c.ID).
		WithHint("Reply in its thread, and ask %s to hold or veto it.", words.List(c.ActiveOwners(), "or"))
}

// MayLift says whether a may lift the hold. held is its proposal, if it has one.
func (h Hold) MayLift(a Actor, held *Case) error {
	if a.Operator() {
		return nil
	}
	// On what spaces share, a steward does not overrule an owner who is none of its members.
	shared := slices.ContainsFunc(h.Resources, func(name string) bool { return !Owns(h.Space, name) })
	steward := a.Stewards(h.Space) && (!h.Owner || !shared || a.InChargeOf(h.By))
	if a.Name() == h.By && !steward {
		if err := a.needOnAny(Review, h.Resources); err != nil {
			return err
		}
	}
	if a.Name() == h.By || steward {
		return h.mayUndo(a, fmt.Sprintf("hold %d was placed", h.Event))
	}
	if held != nil && !h.Human() && !h.Owner && held.countsAnywhere(held.approvalBy(a)) {
		return nil
	}
	e := api.Errorf(api.CodeForbidden, "%s may not lift hold %d", a.Name(), h.Event)
	if !a.VeilOn().mayAnswer(h) {
		return next.Hint(e, next.Ask(), "Ask for it to be lifted with")
	}
	return e.WithHint("Reply in thread %d, and ask %s or an operator to lift it.", h.Thread, h.By)
}

// Liftable refuses to lift a hold that has ended.
func (h Hold) Liftable(now time.Time) error {
	if h.Pending(now) {
		return nil
	}
	return api.Errorf(api.CodeConflict, "hold %d ended at %s", h.Event, words.When(h.End(), now)).WithHint("There is nothing to lift.")
}

// Visible reports whether a may know of the hold: it made it, or can see the
// held resource, or can read the held proposal's thread.
func (h Hold) Visible(a Actor, resources []Resource, proposal Thread) bool {
	if a.Name() == h.By && slices.ContainsFunc(h.Resources, a.Token.concerns) {
		return true
	}
	if h.Proposal == 0 {
		return resources[0].Visible(a)
	}
	return proposal.Readable(a, resources)
}

// EndsWithAuthor reports whether the hold ends when its author is stopped. A person's does not.
func (h Hold) EndsWithAuthor() bool { return !h.Human() }

// Concerned gives who hears of a hold on a resource: its owners, and those who hold, await or propose a lease on it.
func (s ResourceState) Concerned(unsettled []Proposal, now time.Time) []string {
	names := slices.Clone(s.Owners)
	for _, l := range s.Live(now) {
		names = append(names, l.Holder)
	}
	for _, w := range s.Waiting(now) {
		names = append(names, w.Holder)
	}
	for _, p := range unsettled {
		names = append(names, p.Proposer)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ThreadOn gives the thread of a's hold on r.
func (h Hold) ThreadOn(a Actor, r Resource) Thread {
	return Thread{Board: r.BoardFor(a), Members: []string{h.By}, Resources: h.Resources}
}

// Admitting gives the thread of a hold on r as one that those whom it concerns may read and reply in.
// A thread in a space admits nobody from outside it.
func (t Thread) Admitting(r Resource, concerned []Actor) Thread {
	t.Members = slices.Clip(t.Members)
	for _, a := range concerned {
		if !t.Readable(a, []Resource{r}) && !a.VeilOn(r).HidesName(t.Board) {
			t.Members = append(t.Members, a.Name())
		}
	}
	return t
}
