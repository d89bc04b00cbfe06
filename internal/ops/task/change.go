package task

import (
	"slices"
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

var changeTask = &engine.Op[api.ChangeTaskRequest, api.Task, policy.TaskCase]{
	Route: api.ChangeTask, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Authorize: func(v *engine.View, in api.ChangeTaskRequest) (policy.TaskCase, error) { return toActOn(v, in.ID) },
	MayApply: func(v *engine.View, in api.ChangeTaskRequest, c policy.TaskCase) error {
		author, err := v.Tx.Lineage(c.Author)
		if err != nil {
			return err
		}
		return c.MayChange(v.Actor, author, in)
	},
	Apply: func(w *engine.Writer, in api.ChangeTaskRequest, c policy.TaskCase) (int64, error) {
		if in.After == nil && in.Assignee == nil && in.Priority == nil && strings.TrimSpace(in.Branch) == "" {
			return 0, api.Invalid("after", "or assignee, priority or branch must say what to change")
		}
		if err := mayTalk(w.View, c.Task); err != nil {
			return 0, err
		}
		lapsed, err := recordLapse(w, c)
		if err != nil {
			return 0, err
		}
		c.Task = lapsed
		return change(w, c, in)
	},
	Show: showStored[api.ChangeTaskRequest],
}

func change(w *engine.Writer, c policy.TaskCase, in api.ChangeTaskRequest) (_ int64, err error) {
	t, after := c.Task, c.After
	if in.Priority != nil {
		if err := policy.CheckPriority(*in.Priority); err != nil {
			return 0, err
		}
		t.Priority = *in.Priority
	}
	if in.Assignee != nil {
		if t.Assignee, err = assigneeOf(w.View, *in.Assignee, t.Board); err != nil {
			return 0, err
		}
	}
	if in.After != nil {
		if after, err = reorder(w, c, in.After); err != nil {
			return 0, err
		}
	}
	d := board.Draft{Kind: api.PostNotice, Aside: true, Texts: event.Texts{event.Notice("%s changed task %d.", w.Actor.Name(), t.ID)}}
	if t.State != api.TaskTaken {
		t.State = after.State()
		d.Texts = announceAfter(w.Actor.Name()+" changed it.", t, after)
	}
	if t.Assignee != c.Assignee || t.State != c.State {
		d.To = policy.Told(t.Assignee, c.Assignee)
	}
	d.Event = changed(t, after)
	return record(w, t, d, said{branch: in.Branch})
}

func changed(t policy.Task, after policy.Prerequisites) *event.TaskChanged {
	return &event.TaskChanged{State: t.State, After: after.IDs(), Assignee: t.Assignee, Priority: t.Priority}
}

// reorder has a task come after others, in place of those that it did.
func reorder(w *engine.Writer, c policy.TaskCase, ids []int64) (policy.Prerequisites, error) {
	after, err := prerequisites(w.View, c.Board, ids, c.After)
	if err != nil {
		return nil, err
	}
	if err := w.Tx.DropPrerequisites(c.ID); err != nil {
		return nil, err
	}
	if err := w.Tx.AddPrerequisites(c.ID, after.IDs()); err != nil {
		return nil, err
	}
	return after, refuseCycle(w.View, c.ID)
}

// refuseCycle follows only tasks that wait, since all that any other comes after is done or no longer matters.
func refuseCycle(v *engine.View, id int64) error {
	cycle, err := policy.Cycle([]int64{id}, func(task int64) ([]int64, error) {
		after, err := v.Tx.Prerequisites(task)
		return slices.DeleteFunc(after, func(p policy.Prerequisite) bool { return p.ID != id && p.State != api.TaskWaiting }).IDs(), err
	})
	if err != nil || cycle == nil {
		return err
	}
	return policy.CycleError(cycle, func(id int64) string { return "task " + strconv.FormatInt(id, 10) })
}
