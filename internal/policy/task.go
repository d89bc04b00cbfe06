package policy

import (
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// Task is a thread with a state. What is stored can lag behind TaskCase.Present.
type Task struct {
	ID        int64
	Board     string
	Author    string
	State     api.TaskState
	Priority  int
	Assignee  string
	Taker     string    // who has it, or did it
	ExpiresAt time.Time // of the take
	// These are the events that hold its branch and its note, and the one that last changed it.
	Branched, Noted, Changed int64
	CreatedAt, ChangedAt     time.Time
	// Withheld says that its post is hidden or erased, or its thread locked.
	Withheld bool
}

// Thread gives the task's thread.
func (t Task) Thread() Thread { return Thread{ID: t.ID, Board: t.Board, Kind: api.PostTask} }

// Finished reports whether the task is done or dropped, which is for good.
func (t Task) Finished() bool { return t.State == api.TaskDone || t.State == api.TaskDropped }

// Place orders tasks in one number, for an index and a cursor: the unfinished by
// falling priority and then by age, and after them the last to be finished first.
func (t Task) Place() int64 {
	const idBits, lastBand = 53, 255
	if t.Finished() {
		return lastBand<<idBits - t.Changed
	}
	return int64(mostPriority-t.Priority)<<idBits + t.ID
}

// TakenBy gives the task as a principal's, for as long as a new claim would last.
func (t Task) TakenBy(name string, now time.Time) Task {
	t.State, t.Taker, t.ExpiresAt = api.TaskTaken, name, now.Add(claimIdle)
	return t
}

// HandedTo is TakenBy for a hand-over, which an assignment follows.
func (t Task) HandedTo(name string, now time.Time) Task {
	if t.Assignee != "" {
		t.Assignee = name
	}
	return t.TakenBy(name, now)
}

// Become gives the task in a state in which nobody has it. One that is done remembers who did it.
func (t Task) Become(state api.TaskState) Task {
	t.State, t.ExpiresAt = state, time.Time{}
	if state != api.TaskDone {
		t.Taker = ""
	}
	return t
}

// KeptAlive gives a take extended for its taker's last call, and whether that is worth storing.
func (t Task) KeptAlive(seen, now time.Time) (Task, bool) {
	before := t.ExpiresAt
	t.ExpiresAt = seen.Add(claimIdle)
	return t, t.State == api.TaskTaken && worthExtending(before, t.ExpiresAt, now)
}

// TaskCase is a task with all that its state follows from.
type TaskCase struct {
	Task
	After   Prerequisites
	TakerIs Actor // the taker's standing, while the task is stored as taken
	Closed  error // why its board takes no posts, if it takes none
	Now     time.Time
}

// Lapse says why a take that is stored no longer holds, or is empty.
func (c TaskCase) Lapse() string {
	switch {
	case c.State != api.TaskTaken:
		return ""
	case c.Closed != nil:
		return "its board was closed"
	case c.TakerIs.Self().Space.Ended(c.Now):
		return c.Taker + " was " + string(api.Retired)
	case c.TakerIs.State() == api.Suspended || c.TakerIs.State() == api.Retired:
		return c.Taker + " was " + string(c.TakerIs.State())
	case !c.TakerIs.Can(Post, c.Board):
		return c.Taker + " can no longer post on " + c.Board
	case !c.Now.Before(c.ExpiresAt):
		return c.Taker + " made no call for " + api.Duration(claimIdle).String()
	}
	return ""
}

// Present gives the task as it is now: ready once its take has lapsed, or all that it comes after is done.
func (c TaskCase) Present() Task {
	if c.Lapse() != "" || c.State == api.TaskWaiting && c.After.State() == api.TaskReady {
		return c.Become(api.TaskReady)
	}
	return c.Task
}

// Has reports whether the task is a's now.
func (c TaskCase) Has(a Actor) bool {
	t := c.Present()
	return t.State == api.TaskTaken && t.Taker == a.Name()
}

// Takeable says whether a, who can post on its board, may take the task now.
func (c TaskCase) Takeable(a Actor) error {
	switch t := c.Present(); {
	case c.Closed != nil:
		return c.Closed
	case t.State != api.TaskReady:
		return next.Hint(c.conflict(), next.TakeNextTask(), "Take another with")
	case t.Withheld:
		return next.Hint(api.Errorf(api.CodeLocked, "task %d is hidden, erased or locked", t.ID), next.TakeNextTask(), "Take another with")
	case t.Assignee != "" && t.Assignee != a.Name():
		e := api.Errorf(api.CodeForbidden, "task %d is assigned to %s, who alone may take it", t.ID, t.Assignee)
		e.By = t.Assignee
		return next.Hint(e, next.TakeNextTask(), "Take another with")
	}
	return nil
}

// NeedTaker refuses anyone who does not have the task now, such as one whose take has lapsed.
func (c TaskCase) NeedTaker(a Actor) error {
	if c.Has(a) {
		return nil
	}
	e := c.conflict()
	switch {
	case c.Takeable(a) == nil:
		e.Detail += ", and you do not have it. A take lapses when its taker is silent or stopped"
		return next.Hint(e, next.TakeTask(c.ID), "Take it first, with")
	case c.Present().Finished():
		return next.Hint(e, next.TakeNextTask(), "Reply in its thread if there is more to say, or take another with")
	}
	e.Detail += ", and you do not have it"
	return next.Hint(e, next.TakeNextTask(), "Stop work on it, say in its thread how far you got, and take another with")
}

// conflict says where the task stands.
func (c TaskCase) conflict() *api.Error {
	t := c.Present()
	e := api.Errorf(api.CodeConflict, "task %d is %s", t.ID, t.State)
	e.By = t.Taker
	switch t.State {
	case api.TaskWaiting:
		e.Detail += " for " + words.Tasks(c.After.Undone())
	case api.TaskTaken:
		e.Detail += " by " + t.Taker
	case api.TaskDone:
		e.Detail += ", by " + t.Taker
	case api.TaskReady, api.TaskDropped:
	}
	return e
}

// Unfinished refuses to change a task that has ended, or whose board has.
func (c TaskCase) Unfinished() error {
	if c.Finished() {
		return c.conflict().WithHint("That is for good. File a new task if there is more to do.")
	}
	return c.Closed
}

// Manages reports whether a, who can post on its board, decides what becomes of the task:
// its author does, and so do the author's ancestors and the board's moderators.
func (c TaskCase) Manages(a Actor, author Lineage) bool {
	return a.Name() == c.Author || a.ancestorOf(author) || a.Can(Moderate, c.Board)
}

// MayDrop says whether a may drop the task now. Its taker may, and whoever manages it.
func (c TaskCase) MayDrop(a Actor, author Lineage) error {
	if err := c.Unfinished(); err != nil || c.Has(a) || c.Manages(a, author) {
		return err
	}
	return c.notYours("only its author, its taker or a moderator may drop task %d")
}

// MayRelease says whether a may end the take now. Its taker may, and whoever manages the task.
func (c TaskCase) MayRelease(a Actor, author Lineage) error {
	switch {
	case c.Present().State != api.TaskTaken:
		return c.conflict().WithHint("Nobody has it, so there is nothing to release.")
	case c.Has(a) || c.Manages(a, author):
		return nil
	}
	return c.notYours("only its author, its taker or a moderator may release task %d")
}

// MayChange says whether a may make a change now. A taker that does not manage the task may only name its branch.
func (c TaskCase) MayChange(a Actor, author Lineage, in api.ChangeTaskRequest) error {
	if err := c.Unfinished(); err != nil {
		return err
	}
	onlyBranch := in.After == nil && in.Assignee == nil && in.Priority == nil
	if !c.Manages(a, author) && (!onlyBranch || !c.Has(a)) {
		return c.notYours("only its author or a moderator may change task %d, and its taker only the branch")
	}
	if c.Present().State == api.TaskTaken && (in.After != nil || in.Assignee != nil) {
		return next.Hint(c.conflict(), next.ReleaseTask(c.ID), "To change its order or assignee, first release it with")
	}
	return nil
}

func (c TaskCase) notYours(format string) error {
	return api.Errorf(api.CodeForbidden, format, c.ID).WithHint("Reply in its thread, which %s follows.", c.Author)
}

// MayWorkOn says whether a principal can be given a board's task. field is the input that names it.
func MayWorkOn(who Actor, board, field string) error {
	if who.Can(Post, board) && !who.Self().Space.Ended(who.Now) {
		return nil
	}
	e := api.Errorf(api.CodeConflict, "%s cannot take tasks on %s: it is stopped, or cannot post there", who.Name(), board)
	e.Field = field
	return e.WithHint("Name another in %s.", field)
}

// Concerns gives who must hear that the task can be taken: its assignee, or else its author.
func (t Task) Concerns() []Recipient {
	return Recipients(api.ItemTask, UnlessBlank(t.Assignee, t.Author))
}

// Told gives an inbox item about a task to each of names that is not empty.
func Told(names ...string) []Recipient {
	return Recipients(api.ItemTask, slices.DeleteFunc(names, func(name string) bool { return name == "" })...)
}
