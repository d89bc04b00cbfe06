package ops_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// hierarchy has one caller of each rank above the agent child. Each oversees it, moderates the board team and owns db.
type hierarchy struct {
	*world
	byRank [3]engine.Call
	child  engine.Call
	author engine.Call // of the post
	posted int64
	invite api.Invite
}

func newHierarchy(t *testing.T) *hierarchy {
	t.Parallel()
	w := newWorld(t)
	powers := []string{"spawn", "use:*", "moderate:*", "own:db"}
	person := w.human("person", powers...)
	parent := w.spawn(person, "parent", powers...)
	h := &hierarchy{world: w, byRank: [3]engine.Call{parent, person, w.op}, child: w.spawn(parent, "child", "use:db")}
	must(do(w, api.CreateBoard, w.op, api.BoardRequest{Name: "team"}))
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeOpen, Owners: []string{"person", "parent"}}))
	h.author = w.agent("author", "post:team")
	h.posted = w.post(h.author, "team", "hello")
	h.invite = must(do(w, api.CreateInvite, parent, api.InviteRequest{Prefix: "batch"}))
	must(w.join(h.invite.Code, "one"))
	return h
}

func (h *hierarchy) gate() error {
	return errOf(do(h, api.Gate, h.child, api.GateRequest{Resource: "db"}))
}

// decision makes a stop or a removal, or with false undoes it.
type decision func(h *hierarchy, by engine.Call, stop bool) error

func either[T any](stop bool, does, undoes T) T {
	if stop {
		return does
	}
	return undoes
}

func moderation(does, undoes api.ActionKind) decision {
	return func(h *hierarchy, by engine.Call, stop bool) error {
		in := api.ActionRequest{Action: either(stop, does, undoes), Reason: "r", Post: h.posted}
		return errOf(do(h, api.Moderate, by, in))
	}
}

var decisions = map[string]struct {
	lowest policy.Rank // that can make it and undo it
	decide decision
}{
	"suspension": {policy.RankAgent, func(h *hierarchy, by engine.Call, stop bool) error {
		return h.standing(either(stop, api.Suspend, api.Reinstate), by, "child")
	}},
	"family's suspension": {policy.RankAgent, func(h *hierarchy, by engine.Call, stop bool) error {
		return errOf(do(h, either(stop, api.SuspendFamily, api.ReinstateFamily), by, api.FamilyRequest{Family: h.invite.Family, Reason: "r"}))
	}},
	"removal": {policy.RankAgent, func(h *hierarchy, by engine.Call, stop bool) error {
		if stop {
			return h.ungrant(by, "child", "use:db")
		}
		return h.grant(by, "child", "use:db", 0)
	}},
	"hiding":  {policy.RankAgent, moderation(api.ActHide, api.ActRestore)},
	"lock":    {policy.RankAgent, moderation(api.ActLock, api.ActUnlock)},
	"silence": {policy.RankAgent, moderation(api.ActSilence, api.ActUnsilence)},
	"slow mode": {policy.RankAgent, func(h *hierarchy, by engine.Call, stop bool) error {
		in := api.ActionRequest{Action: api.ActSlow, Board: "team", Reason: "r", Duration: either(stop, api.Duration(time.Minute), 0)}
		return errOf(do(h, api.Moderate, by, in))
	}},
	"board's archiving": {policy.RankPerson, func(h *hierarchy, by engine.Call, stop bool) error {
		return errOf(do(h, api.UpdateBoard, by, api.UpdateBoardRequest{Name: "team", Archived: &stop}))
	}},
	"resource's archiving": {policy.RankPerson, func(h *hierarchy, by engine.Call, stop bool) error {
		return errOf(do(h, api.UpdateResource, by, api.ResourceRequest{Name: "db", Archived: &stop}))
	}},
	"board's archiving by apply": {policy.RankPerson, func(h *hierarchy, by engine.Call, stop bool) error {
		return errOf(do(h, api.Apply, by, api.ApplyRequest{Boards: []api.UpdateBoardRequest{{Name: "team", Archived: &stop}}}))
	}},
	"resource's archiving by apply": {policy.RankPerson, func(h *hierarchy, by engine.Call, stop bool) error {
		return errOf(do(h, api.Apply, by, api.ApplyRequest{Resources: []api.ResourceRequest{{Name: "db", Archived: &stop}}}))
	}},
}

func TestAStopIsUndoneOnlyAtItsRankOrAbove(t *testing.T) {
	for name, d := range decisions {
		t.Run(name, func(t *testing.T) {
			h := newHierarchy(t)
			for rank := d.lowest; rank <= policy.RankOperator; rank++ {
				for _, undoer := range h.byRank[rank:] {
					h.posted = h.post(h.author, "team", "another") // no agent hides what a person has restored
					check(d.decide(h, h.byRank[rank], true))
					for _, lower := range h.byRank[:rank] {
						h.refused(d.decide(h, lower, false), api.CodeForbidden)
						// Whether or not a repeat is taken, it must not bring the stop down to the repeater's rank.
						_ = d.decide(h, lower, true)
						h.refused(d.decide(h, lower, false), api.CodeForbidden)
					}
					check(d.decide(h, undoer, false))
				}
			}
		})
	}
}

func TestAStopThatIsRepeatedFromAboveTakesThatRank(t *testing.T) {
	for _, name := range []string{"suspension", "family's suspension", "removal", "hiding", "lock", "silence", "slow mode", "board's archiving", "resource's archiving"} {
		t.Run(name, func(t *testing.T) {
			h, decide := newHierarchy(t), decisions[name].decide
			person := h.byRank[policy.RankPerson]
			check(decide(h, person, true))
			check(decide(h, h.op, true))
			h.refused(decide(h, person, false), api.CodeForbidden, "an operator")
		})
	}
}

func TestAStopsAuthorUndoesItWithANarrowedTokenThatHasTheScope(t *testing.T) {
	h := newHierarchy(t)
	check(decisions["lock"].decide(h, h.op, true))
	other := h.narrowed(h.human("other", "admin"), "moderate:team")
	h.refused(decisions["lock"].decide(h, other, false), api.CodeForbidden, "an operator")
	check(decisions["lock"].decide(h, h.narrowed(h.op, "moderate:team"), false))
}

func TestNoPatternGivesBackWhatAnOperatorTook(t *testing.T) {
	for _, taken := range []string{"use:db", "use:d*", "use:*", "admin"} {
		t.Run(taken, func(t *testing.T) {
			h := newHierarchy(t)
			check(h.ungrant(h.op, "child", taken))
			for _, lower := range h.byRank[:policy.RankOperator] {
				for _, pattern := range []string{"use:db", "use:db*", "use:d*", "use:*"} {
					h.refused(h.grant(lower, "child", pattern, 0), api.CodeForbidden, "an operator")
					h.refused(h.grant(lower, "child", pattern, time.Minute), api.CodeForbidden, "an operator")
				}
			}
			ask := must(do(h, api.CreateAsk, h.child, api.AskRequest{Reason: "r", Scopes: []string{"use:db"}}))
			h.refused(errOf(do(h, api.AnswerAsk, h.byRank[policy.RankPerson], api.AnswerRequest{ID: ask.ID, Grant: true})), api.CodeForbidden)
			h.refused(h.gate(), api.CodeMissingScope)

			// A loan from the operator leaves the removal standing.
			check(h.grant(h.op, "child", "use:db", time.Minute))
			check(h.gate())
			h.refused(h.grant(h.byRank[policy.RankAgent], "child", "use:db", 0), api.CodeForbidden)
		})
	}
}
