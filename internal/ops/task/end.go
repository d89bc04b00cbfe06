package task

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/storage/store"
)

var finish = &engine.Op[api.TaskStepRequest, api.Task, policy.TaskCase]{
	Route: api.FinishTask, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForOnceOnly,
	Authorize: authorizeStep,
	Apply: func(w *engine.Writer, in api.TaskStepRequest, c policy.TaskCase) (int64, error) {
		if err := c.NeedTaker(w.Actor); err != nil {
			return 0, err
		}
		d := board.Draft{Event: &event.TaskDone{}, Kind: api.PostDone, Texts: event.Texts{event.Notice("%s has done task %d.", c.Taker, c.ID)}}
		return end(w, c.Become(api.TaskDone), d, in)
	},
	Show: showStored[api.TaskStepRequest],
}

var drop = &engine.Op[api.TaskStepRequest, api.Task, policy.TaskCase]{
	Route: api.DropTask, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForOnceOnly,
	Authorize: authorizeStep,
	MayApply: func(v *engine.View, _ api.TaskStepRequest, c policy.TaskCase) error {
		author, err := v.Tx.Lineage(c.Author)
		if err != nil {
			return err
		}
		return c.MayDrop(v.Actor, author)
	},
	Apply: func(w *engine.Writer, in api.TaskStepRequest, c policy.TaskCase) (int64, error) {
		return end(w, c.Become(api.TaskDropped), board.Draft{
			Event: &event.TaskDropped{}, Kind: api.PostDrop, To: policy.Told(c.Taker, c.Assignee),
			Texts: event.Texts{event.Notice("%s dropped task %d. Nobody is to work on it.", w.Actor.Name(), c.ID)},
		}, in)
	},
	Show: showStored[api.TaskStepRequest],
}

// end stores a finished task. It tells a few tasks that come after it at once, and leaves any more for later.
func end(w *engine.Writer, t policy.Task, d board.Draft, in api.TaskStepRequest) (int64, error) {
	id, err := record(w, t, d, said{in.Body, in.Branch})
	if err != nil {
		return 0, err
	}
	later, err := laterTasks(w.View, id, t.ID, 0)
	if err != nil {
		return 0, err
	}
	return id, w.NowOrLater(later, tellLaterTasks, id, t.ID)
}

var tellLaterTasks = engine.FollowUp{Name: "tasks after a finished one", Tasks: laterTasks}

func laterTasks(v *engine.View, _, finished, from int64) ([]engine.Task, error) {
	ids, err := v.Tx.TasksAfter(finished, store.Window{From: from, Limit: engine.SliceSize + 1})
	if err != nil {
		return nil, err
	}
	return engine.Each(ids, engine.Always(func(id int64) engine.Task {
		return engine.Task{Key: id, Do: func(w *engine.Writer) error { return tellLater(w, id, finished) }}
	}))
}

// tellLater records that a waiting task is ready, or tells its author that it comes after one that was dropped.
func tellLater(w *engine.Writer, id, finished int64) error {
	c, err := load(w.View, id)
	if err != nil || c.State != api.TaskWaiting {
		return err
	}
	d := board.Draft{Kind: api.PostNotice, ByServer: true}
	switch t := c.Present(); {
	case t.State == api.TaskReady:
		d.Event, d.Texts, d.To = &event.TaskReady{}, announce(t, nil), t.Concerns()
	case c.After.Dropped(finished):
		d.Event, d.To = &event.TaskStuck{Dropped: finished}, policy.Told(c.Author)
		d.Texts = event.Texts{
			event.Notice("Task %d comes after task %d, which was dropped, so it will wait for good.", id, finished),
			event.Next(next.ReorderTask(id), "Drop it too, or say what it now comes after with"),
		}
	default:
		return nil
	}
	_, err = record(w, c.Present(), d, said{})
	return err
}
