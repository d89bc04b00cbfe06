package policy

import (
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// SilenceFor is how long a silence lasts, unless it says.
const SilenceFor = time.Hour

// Silence keeps a principal, and all below it, from posting for a time.
type Silence struct {
	Action int64     `json:"action"`
	By     string    `json:"by"`
	Board  string    `json:"board,omitempty"` // everywhere if empty
	Until  time.Time `json:"until"`
}

// Silenced gives the silence that binds a on a board, or with "" everywhere.
func (a Actor) Silenced(board string) (Silence, bool) {
	for _, p := range a.Lineage {
		for _, s := range p.Silences {
			if a.Now.Before(s.Until) && (s.Board == "" || s.Board == board) {
				return s, true
			}
		}
	}
	return Silence{}, false
}

// Standing is the actor's state, a silence included.
func (a Actor) Standing() api.PrincipalState {
	if _, silenced := a.Silenced(""); silenced && a.State() == api.Active {
		return api.Silenced
	}
	return a.State()
}

// MaySpeak denies an actor that is silenced on a board, or with "" everywhere.
func (a Actor) MaySpeak(board string) error {
	s, silenced := a.Silenced(board)
	if !silenced {
		return nil
	}
	e := api.Errorf(api.CodeSilenced, "%s is silenced by %s until %s", a.Name(), s.By, words.When(s.Until, a.Now))
	e.By, e.Until = s.By, s.Until
	return next.Hint(e, next.Appeal(s.Action), "You can still read, hold, report and ask. Appeal with")
}

// WithSilence gives the principal with s in place of any other on its board. One that has ended only removes.
func (p Principal) WithSilence(s Silence, now time.Time) Principal {
	others := slices.DeleteFunc(slices.Clone(p.Silences), func(old Silence) bool { return old.Board == s.Board })
	p.Silences = slices.DeleteFunc(append(others, s), func(s Silence) bool { return !now.Before(s.Until) })
	return p
}

// Moderates reports whether a moderates a thread. Only operators and stewards moderate direct ones.
func (a Actor) Moderates(t Thread) bool {
	if t.Direct() {
		return a.Stewards(t.Space)
	}
	return a.Can(Moderate, t.Board)
}

// Concealed reports whether the text and files of a post in a thread are kept from a.
func (a Actor) Concealed(hidden bool, t Thread) bool { return hidden && !a.Moderates(t) }

// NeedModerate denies an actor that does not moderate a thread.
func (a Actor) NeedModerate(t Thread) error {
	if t.Direct() {
		return a.NeedSteward(t.Space)
	}
	return a.Need(Moderate, t.Board)
}

// Action is a moderator's act.
type Action struct {
	api.Action
	Rank Rank
}

// Visible reports whether a may know of the action.
func (x Action) Visible(a Actor, subject Lineage) bool {
	return a.Name() == x.By && !a.Narrowed() || a.Moderates(Thread{Board: x.Board, Space: a.SpaceOf(x.Subject)}) || x.MayAppeal(a, subject) == nil
}

// MayAppeal says whether a may appeal the action: its subject may, or an ancestor on its behalf.
func (x Action) MayAppeal(a Actor, subject Lineage) error {
	if subject != nil && (a.Name() == subject.Name() || a.ancestorOf(subject)) {
		return nil
	}
	return api.Errorf(api.CodeNotFound, "there is no action %d against you", x.ID).WithHint("Its id is in the notice that you were sent.")
}

// MayFollow says whether a may act on a target on which x was the latest action of its kind.
// A restriction is undone or replaced only at its rank, and no agent hides what a human has passed.
func (x Action) MayFollow(a Actor) error {
	by := Decider{By: x.By, Rank: x.Rank}
	if x.Action.Action == api.ActRestore {
		by.Rank = min(by.Rank, RankPerson)
	} else if !x.restricts(a.Now) {
		return nil
	}
	return by.mayUndo(a, fmt.Sprintf("this was decided in action %d", x.ID))
}

// restricts reports whether the action is still in force. A suspension is the principal's own state.
func (x Action) restricts(now time.Time) bool {
	switch x.Action.Action {
	case api.ActHide, api.ActLock:
		return true
	case api.ActSlow:
		return x.Duration > 0
	case api.ActSilence:
		return now.Before(x.CreatedAt.Add(x.Duration.Std()))
	default:
		return false
	}
}

// Opposites gives the actions that decide the same thing as kind.
func Opposites(kind api.ActionKind) [2]api.ActionKind {
	for _, pair := range [][2]api.ActionKind{{api.ActHide, api.ActRestore}, {api.ActLock, api.ActUnlock}, {api.ActSilence, api.ActUnsilence}} {
		if pair[0] == kind || pair[1] == kind {
			return pair
		}
	}
	return [2]api.ActionKind{kind, kind}
}

// MaySilence says whether a may silence target on a board, or with "" everywhere.
func MaySilence(a Actor, target Lineage, board string) error {
	if target.Human() && !a.Operator() || target.Name() == a.Name() || a.Below(target.Name()) {
		return api.Errorf(api.CodeForbidden, "%s may not silence or unsilence %s", a.Name(), target.Name()).WithHint("Report a post, or ask an operator.")
	}
	if board != "" {
		return a.Need(Moderate, board)
	}
	if (target.Below(a.Name()) || a.Stewards(target.Space())) && !a.Can(Moderate, "*") {
		return MayOversee(a, target)
	}
	return a.Need(Moderate, "*")
}

// MayHide says whether a, who moderates its board, may hide the post.
func (p Authored) MayHide(a Actor) error {
	if a.Human() || p.byAnAgent() {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only a human may hide a verdict or a human's post").WithHint("Report it instead.")
}

// HiddenByReports reports whether this many cohorts' reports hide the post until
// a moderator decides. One that the last decision restored stays, unless it was edited since.
func (p Authored) HiddenByReports(cohorts, enough int, last Action, editedAt time.Time) bool {
	return enough > 0 && cohorts >= enough && !last.passes(editedAt) && p.byAnAgent()
}

// passes reports whether the action let a post stand as it now is.
func (x Action) passes(editedAt time.Time) bool {
	return x.Action.Action == api.ActRestore && !editedAt.After(x.CreatedAt)
}

// byAnAgent reports whether the post is talk, and no human's.
func (p Authored) byAnAgent() bool { return IsTalk(p.Kind) && (p.Author == nil || !p.Author.Human()) }

// KeepsItsTerms refuses to hide or erase the plan of a proposal that can still run.
func (c Case) KeepsItsTerms() error {
	if c.Assess().State.Ended() {
		return nil
	}
	return api.Errorf(api.CodeConflict, "proposal %d can still run, so its plan and command must stay readable", c.ID).WithHint("Veto it first.")
}

// Pace is how a moderator has restricted a thread or its board.
type Pace struct {
	Locked bool
	Slow   time.Duration
}

// Admits says whether a may post now, where it last did so at last. Moderators may always, and people unless it is locked.
func (p Pace) Admits(a Actor, t Thread, last time.Time) error {
	if p == (Pace{}) {
		return nil
	}
	switch wait := last.Add(p.Slow).Sub(a.Now); {
	case a.Moderates(t):
	case p.Locked:
		return next.Hint(api.Errorf(api.CodeLocked, "a moderator has locked this thread"), next.Ask(), "Leave it be, or raise it with")
	case p.Slow > 0 && wait > 0 && !a.Human():
		return TooFast(api.CodeTooFast, wait, "slow mode allows one post in %s here", api.Duration(p.Slow))
	}
	return nil
}

// TooFast is a refusal that time ends.
func TooFast(code api.Code, wait time.Duration, format string, args ...any) *api.Error {
	e := api.Errorf(code, format, args...)
	e.RetryAfter = api.Duration((wait + time.Second - 1).Truncate(time.Second))
	return e.WithHint("Wait %s. Fewer, fuller posts serve your readers better.", e.RetryAfter)
}

// MayRestore keeps a moderator from clearing the reports on its own family's post.
func (p Authored) MayRestore(a Actor) error {
	if a.Human() || p.Author == nil || p.Author.Self().Family != a.Self().Family {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "post %d is from your own family", p.ID).WithHint("Leave it to another moderator, or appeal.")
}

// Told gives who hears of an action: its subject, and a sponsor whose agent is stopped.
func (x Action) Told(subject Lineage) []string {
	if x.Action.Action == api.ActSilence || x.Action.Action == api.ActSuspend {
		return slices.Compact([]string{subject.Name(), subject.Sponsor()})
	}
	return []string{subject.Name()}
}

// HiddenError refuses the text, history or files of a hidden post.
func HiddenError(post int64) error {
	e := api.Errorf(api.CodeForbidden, "post %d has been hidden or erased", post)
	return next.Hint(e, next.Ask(), "Its author has been told how to appeal. Raise it with")
}

// SameVersion refuses a call that is about another version of a post than its present one. With no version, a call is about any.
func SameVersion(post, latestChange, read int64) error {
	if read == 0 || read == max(post, latestChange) {
		return nil
	}
	return api.Errorf(api.CodeStaleRevision, "post %d has been edited or moderated since you read it", post).
		WithHint("Read it again, and decide about what it says now.")
}
