package task

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Whoever is stopped loses its takes. Whoever is retired loses what was assigned to it too, which nobody could ever take.

var aFew = store.Window{Limit: engine.SliceSize + 1}

// freeTasks does that at once for a few tasks of a few principals, and leaves any more for later.
func freeTasks[E event.Stop](w *engine.Writer, id int64, e E) error {
	if boards, err := w.Tx.TaskBoards(); err != nil || len(boards) == 0 {
		return err
	}
	reached := e.AsStop().Reached
	if len(reached) > engine.SliceSize {
		return w.Later(freeRest, id, 0)
	}
	var takes []policy.Task
	for _, name := range reached {
		some, err := w.Tx.Tasks(store.TaskFilter{State: api.TaskTaken, Taker: name}, aFew)
		if err != nil {
			return err
		}
		takes = append(takes, some...)
	}
	due, err := toFree(w.View, takes, reached)
	if err != nil {
		return err
	}
	return w.NowOrLater(due, freeRest, id, 0)
}

// freeRest needs no place to go on from: what it has done is no longer due.
var freeRest = engine.FollowUp{Name: "tasks of the stopped", Tasks: func(v *engine.View, _, _, _ int64) ([]engine.Task, error) {
	takes, err := v.Tx.Takes()
	if err != nil {
		return nil, err
	}
	assignees, err := v.Tx.Assignees()
	if err != nil {
		return nil, err
	}
	return toFree(v, takes, assignees)
}}

// toFree gives the work for those takes that have lapsed and those assignees that are retired. It stops once it has more than a slice.
func toFree(v *engine.View, takes []policy.Task, assignees []string) ([]engine.Task, error) {
	due, err := lapsed(v, takes)
	if err != nil {
		return nil, err
	}
	for _, name := range assignees {
		if len(due) > engine.SliceSize {
			break
		}
		more, err := toUnassign(v, name)
		if err != nil {
			return nil, err
		}
		due = append(due, more...)
	}
	return due, nil
}

func toUnassign(v *engine.View, name string) (due []engine.Task, err error) {
	l, err := v.Tx.Lineage(name)
	if err != nil || l.State() != api.Retired {
		return nil, err
	}
	for _, state := range unfinished {
		some, err := v.Tx.Tasks(store.TaskFilter{State: state, Assignee: name}, aFew)
		if err != nil {
			return nil, err
		}
		for _, t := range some {
			due = append(due, engine.Task{Key: t.ID, Do: func(w *engine.Writer) error { return unassign(w, t.ID, name) }})
		}
	}
	return due, nil
}

func unassign(w *engine.Writer, id int64, retired string) error {
	c, err := load(w.View, id)
	if err != nil || c.Assignee != retired || c.Finished() {
		return err
	}
	t := c.Present()
	t.Assignee = ""
	d := board.Draft{
		Event: changed(t, c.After), Texts: announceAfter("Its assignee, "+retired+", was retired.", t, c.After),
		Kind: api.PostNotice, ByServer: true, To: t.Concerns(),
	}
	if c.Closed != nil {
		d.Texts, d.Quiet = event.Texts{event.Notice("The assignee of task %d, %s, was retired.", id, retired)}, true
	}
	_, err = record(w, t, d, said{})
	return err
}
