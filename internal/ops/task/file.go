package task

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

var createTask = &engine.Op[api.TaskRequest, api.Task, string]{
	Route: api.CreateTask, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Authorize: func(v *engine.View, in api.TaskRequest) (string, error) { return boardToWorkOn(v, in.Board) },
	Apply: func(w *engine.Writer, in api.TaskRequest, on string) (int64, error) {
		if err := board.MayTalk(w.View, policy.Thread{Board: on}, policy.Pace{}); err != nil {
			return 0, err
		}
		return file(w, on, in.TaskTerms, nil)
	},
	Show: func(v *engine.View, _ api.TaskRequest, _ string) (api.Task, error) { return showByID(v, v.Result) },
}

// createTasks files all or none. Each task is one event, so their ids follow each other, and an item can name a later one.
var createTasks = &engine.Op[api.TasksRequest, api.FiledTasks, string]{
	Route: api.CreateTasks, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Weight:    func(in api.TasksRequest) int { return len(in.Tasks) },
	Authorize: func(v *engine.View, in api.TasksRequest) (string, error) { return boardToWorkOn(v, in.Board) },
	Apply: func(w *engine.Writer, in api.TasksRequest, on string) (int64, error) {
		if err := board.MayTalk(w.View, policy.Thread{Board: on}, policy.Pace{}); err != nil {
			return 0, err
		}
		if err := checkItems(in.Tasks); err != nil {
			return 0, err
		}
		first := w.NextID()
		for i, item := range in.Tasks {
			if _, err := file(w, on, item.TaskTerms, idsOfItems(item.AfterItems, first)); err != nil {
				return 0, inItem(err, i)
			}
		}
		return first, nil
	},
	Show: func(v *engine.View, in api.TasksRequest, _ string) (out api.FiledTasks, _ error) {
		for i := range in.Tasks {
			out.IDs = append(out.IDs, v.Result+int64(i))
		}
		return out, nil
	},
}

func boardToWorkOn(v *engine.View, name string) (string, error) {
	b, err := board.Named(v, "board", name)
	if err != nil {
		return "", err
	}
	return b.Name, v.Actor.Need(policy.Post, b.Name)
}

// file makes a task. alsoAfter are tasks that are filed along with it.
func file(w *engine.Writer, on string, in api.TaskTerms, alsoAfter []int64) (int64, error) {
	if err := policy.Required("title", in.Title); err != nil {
		return 0, err
	}
	if err := policy.CheckPriority(in.Priority); err != nil {
		return 0, err
	}
	assignee, err := assigneeOf(w.View, in.Assignee, on)
	if err != nil {
		return 0, err
	}
	after, err := prerequisites(w.View, on, in.After, nil)
	if err != nil {
		return 0, err
	}
	for _, id := range alsoAfter {
		after = append(after, policy.Prerequisite{ID: id, State: api.TaskWaiting})
	}
	t := policy.Task{ID: w.NextID(), Board: on, Author: w.Actor.Name(), State: after.State(), Priority: in.Priority, Assignee: assignee, CreatedAt: w.Now}
	d := board.Draft{
		Event: &event.TaskFiled{Posted: event.Posted{Board: on}, State: t.State, After: after.IDs(), Assignee: assignee, Priority: t.Priority},
		Texts: append(announce(t, after), event.Said(event.TextTitle, "title", strings.TrimSpace(in.Title)), event.Said(event.TextBody, "body", in.Body)),
		Kind:  api.PostTask, To: policy.Told(assignee),
	}
	if _, err := record(w, t, d, said{branch: in.Branch}); err != nil {
		return 0, err
	}
	return t.ID, w.Tx.AddPrerequisites(t.ID, after.IDs())
}

// prerequisites loads what a task on a board is to come after. Those that it has already are not checked again.
func prerequisites(v *engine.View, on string, ids []int64, had policy.Prerequisites) (policy.Prerequisites, error) {
	if len(ids) > policy.MostAfter {
		return nil, api.Invalid("after", "has more than %d items", policy.MostAfter)
	}
	return engine.Each(slices.Compact(slices.Sorted(slices.Values(ids))), func(id int64) (policy.Prerequisite, error) {
		if i := slices.IndexFunc(had, func(p policy.Prerequisite) bool { return p.ID == id }); i >= 0 {
			return had[i], nil
		}
		t, err := readable(v, id)
		if api.CodeOf(err) == api.CodeNotFound {
			return policy.Prerequisite{}, api.Invalid("after", "has %d, which is no task that you can read", id)
		}
		if err != nil {
			return policy.Prerequisite{}, err
		}
		return policy.Prerequisite{ID: id, State: t.State}, t.MayPrecede(v.Actor, on)
	})
}

// checkItems refuses items that come after one that is not there, or after themselves.
func checkItems(items []api.TaskItem) error {
	if len(items) == 0 || len(items) > policy.MostTasksAtOnce {
		return api.Invalid("tasks", "must have from 1 to %d items", policy.MostTasksAtOnce)
	}
	var all []int64
	links := 0
	for i, item := range items {
		for _, n := range item.AfterItems {
			if n < 1 || n > len(items) {
				return inItem(api.Invalid("after_items", "has %d, and the items go from 1 to %d", n, len(items)), i)
			}
		}
		all, links = append(all, int64(i)), links+len(item.After)+len(item.AfterItems)
	}
	if links > policy.MostLinksAtOnce {
		return api.Invalid("tasks", "come after others %d times in all, and the limit is %d", links, policy.MostLinksAtOnce)
	}
	cycle, err := policy.Cycle(all, func(i int64) ([]int64, error) { return idsOfItems(items[i].AfterItems, 0), nil })
	if err != nil || cycle == nil {
		return err
	}
	return inItem(policy.CycleError(cycle, func(i int64) string { return words.Quote(items[i].Title) }), int(cycle[0]))
}

// idsOfItems gives the ids that some items get, each once, if the first item's is first.
func idsOfItems(items []int, first int64) (ids []int64) {
	for _, n := range slices.Compact(slices.Sorted(slices.Values(items))) {
		ids = append(ids, first+int64(n-1))
	}
	return ids
}

// inItem has a refusal say which item it is about.
func inItem(err error, i int) error {
	if e, ok := errors.AsType[*api.Error](err); ok {
		e.Field = strings.TrimSuffix(fmt.Sprintf("tasks[%d].%s", i, e.Field), ".")
		e.Detail = fmt.Sprintf("%s (in item %d, so no task was filed)", e.Detail, i+1)
	}
	return err
}
