package task

import (
	"cmp"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
)

// readable loads a task that the caller can read.
func readable(v *engine.View, id int64) (policy.Task, error) {
	t, err := v.Tx.Task(id)
	if err != nil {
		return t, engine.Missing(err, "task", id)
	}
	return t, t.Thread().MayRead(v.Actor, nil, "task", id)
}

// toActOn loads a task of a board that the caller can post on.
func toActOn(v *engine.View, id int64) (policy.TaskCase, error) {
	t, err := readable(v, id)
	if err != nil {
		return policy.TaskCase{}, err
	}
	v.Target = event.OnThread.ID(id)
	if err := v.Actor.Need(policy.Post, t.Board); err != nil {
		return policy.TaskCase{}, err
	}
	return caseOf(v, t)
}

// load loads a task, whoever asks.
func load(v *engine.View, id int64) (policy.TaskCase, error) {
	t, err := v.Tx.Task(id)
	if err != nil {
		return policy.TaskCase{}, err
	}
	return caseOf(v, t)
}

func caseOf(v *engine.View, t policy.Task) (policy.TaskCase, error) {
	c, err := bareCase(v, t)
	if err != nil {
		return c, err
	}
	c.After, err = v.Tx.Prerequisites(t.ID)
	return c, err
}

// bareCase leaves out what the task comes after, which bears only on one that is stored as waiting.
func bareCase(v *engine.View, t policy.Task) (policy.TaskCase, error) {
	c := policy.TaskCase{Task: t, Now: v.Now}
	b, err := v.Tx.Board(t.Board)
	if err != nil {
		return c, err
	}
	space, err := v.Tx.SpaceOf(t.Board)
	if err != nil {
		return c, err
	}
	c.Closed = cmp.Or(space.Open(v.Now), b.Open())
	if t.State != api.TaskTaken {
		return c, nil
	}
	taker, err := v.Tx.Lineage(t.Taker)
	c.TakerIs = taker.At(v.Now)
	return c, err
}

// worker loads a principal that is to be given a board's task. field is the input that names it.
func worker(v *engine.View, field, name, board string) (policy.Actor, error) {
	l, err := identity.Named(v, field, name)
	if err != nil {
		return policy.Actor{}, err
	}
	return l.At(v.Now), policy.MayWorkOn(l.At(v.Now), board, field)
}

// assigneeOf is worker for a name that may be left out.
func assigneeOf(v *engine.View, name, board string) (string, error) {
	if strings.TrimSpace(name) == "" {
		return "", nil
	}
	a, err := worker(v, "assignee", name, board)
	if err != nil {
		return "", err
	}
	return a.Name(), nil
}

// said is what a caller adds to a step of a task.
type said struct{ note, branch string }

// record publishes a step in a task's thread, and stores the task as it is after it.
// A note is screened as a reason is, so that a silence or a filter loses no close.
func record(w *engine.Writer, t policy.Task, d board.Draft, s said) (int64, error) {
	t.Changed, t.ChangedAt = w.NextID(), w.Now
	if strings.TrimSpace(s.note) != "" {
		t.Noted = t.Changed
		d.Texts = append(d.Texts, event.Text{Name: event.TextBody, Body: s.note, Speech: event.Explanation, Field: "body"})
	}
	if branch := strings.TrimSpace(s.branch); branch != "" {
		// It is shown apart from its post, so a filter that would hide the post must refuse it.
		if _, err := w.Screen(event.Texts{event.Said(event.TextBranch, "branch", branch)}, policy.Place{Board: t.Board}); err != nil {
			return 0, err
		}
		t.Branched = t.Changed
		d.Texts = append(d.Texts, event.Plain(event.TextBranch, branch))
	}
	d.Thread = t.Thread()
	if d.Kind == api.PostTask {
		d.Thread.ID = 0
	}
	if _, err := board.Publish(w, d); err != nil {
		return 0, err
	}
	if t.State == api.TaskReady {
		w.Wake(readyTopic(t.Board, t.Assignee))
	}
	return t.Changed, w.Tx.PutTask(t)
}

// mayTalk says whether the caller may add its words to a task's thread now.
func mayTalk(v *engine.View, t policy.Task) error {
	thread, err := v.Tx.ThreadOf(t.ID)
	if err != nil {
		return err
	}
	return board.MayTalk(v, thread.Thread, thread.Pace)
}
