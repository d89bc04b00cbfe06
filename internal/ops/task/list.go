package task

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

// noteInLists is how much of a note a list has.
const noteInLists = 300

var unfinished = []api.TaskState{api.TaskWaiting, api.TaskReady, api.TaskTaken}

var listTasks = &engine.Op[api.ListTasksRequest, api.TaskList, api.None]{
	Route: api.ListTasks, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListTasksRequest, _ api.None) (api.TaskList, error) { return List(v, in) },
}

// List lists the tasks that the caller can read.
func List(v *engine.View, in api.ListTasksRequest) (out api.TaskList, err error) {
	if in, err = withFullNames(v, in); err != nil {
		return out, err
	}
	list, err := tasksFor(v, in)
	if err != nil {
		return out, err
	}
	out.Tasks, out.Next, err = list.Page(in.Page)
	return out, err
}

func tasksFor(v *engine.View, in api.ListTasksRequest) (engine.List[policy.Task, api.Task], error) {
	parts, err := partsOf(v, in)
	return engine.List[policy.Task, api.Task]{
		Fetch: func(w store.Window) ([]policy.Task, error) { return merged(v, parts, in.State == api.TaskReady, w) },
		ID:    policy.Task.Place,
		Keep:  func(t policy.Task) (bool, error) { return matches(v, t, in) },
		Show:  func(t policy.Task) (api.Task, error) { return showBriefly(v, t) },
	}, err
}

// CountOwn counts the caller's tasks, as Of would give them if it had no limit.
func CountOwn(v *engine.View) (count int, err error) {
	me := v.Actor.Name()
	for _, in := range []api.ListTasksRequest{{Taker: me, State: api.TaskTaken}, {Assignee: me, State: api.TaskReady}, {Assignee: me, State: api.TaskWaiting}} {
		list, err := tasksFor(v, in)
		if err != nil {
			return 0, err
		}
		n, err := list.Count()
		if err != nil {
			return 0, err
		}
		count += n
	}
	return count, nil
}

// Of gives the tasks that a principal has, and then the others that are assigned to it, as far as the caller can read them.
func Of(v *engine.View, name string) ([]api.Task, error) {
	taken, err := List(v, api.ListTasksRequest{Taker: name, State: api.TaskTaken})
	if err != nil {
		return nil, err
	}
	assigned, err := List(v, api.ListTasksRequest{Assignee: name})
	if err != nil {
		return nil, err
	}
	all := slices.Concat(taken.Tasks, slices.DeleteFunc(assigned.Tasks, func(t api.Task) bool { return t.State == api.TaskTaken }))
	return all[:min(len(all), engine.UsualPage)], nil
}

func withFullNames(v *engine.View, in api.ListTasksRequest) (_ api.ListTasksRequest, err error) {
	if in.Taker, err = v.PrincipalFilter("taker", in.Taker); err != nil {
		return in, err
	}
	if in.Assignee, err = v.PrincipalFilter("assignee", in.Assignee); err != nil {
		return in, err
	}
	if in.Board = strings.TrimSpace(in.Board); in.Board == "" {
		return in, nil
	}
	b, err := board.Named(v, "board", in.Board)
	in.Board = b.Name
	return in, err
}

// partsOf gives stretches of the indexes that together hold all that a request asks for.
func partsOf(v *engine.View, in api.ListTasksRequest) (parts []store.TaskFilter, err error) {
	known, err := v.Tx.TaskBoards()
	if err != nil || len(known) == 0 {
		return nil, err
	}
	boards := []string{in.Board}
	if in.Board == "" && in.Taker == "" && in.Assignee == "" {
		boards = slices.DeleteFunc(slices.Collect(maps.Keys(known)), func(name string) bool { return !v.Actor.Can(policy.Read, name) })
	}
	for _, name := range boards {
		for _, state := range storedAs(in) {
			parts = append(parts, store.TaskFilter{State: state, Board: name, Taker: in.Taker, Assignee: in.Assignee})
		}
	}
	return parts, nil
}

// storedAs gives the states in which the tasks that a request asks for may be stored.
func storedAs(in api.ListTasksRequest) []api.TaskState {
	switch {
	case in.State == api.TaskReady:
		return []api.TaskState{api.TaskReady, api.TaskTaken} // a take may have lapsed
	case in.State != "":
		return []api.TaskState{in.State}
	case in.All:
		return append(slices.Clip(unfinished), api.TaskDone, api.TaskDropped)
	}
	return unfinished
}

// merged reads a window of each part. Where only ready tasks are wanted, it passes by the takes that stand.
func merged(v *engine.View, parts []store.TaskFilter, onlyReady bool, w store.Window) ([]policy.Task, error) {
	var all []policy.Task
	for _, part := range parts {
		fetch := v.Tx.Tasks
		if onlyReady && part.State == api.TaskTaken {
			fetch = func(by store.TaskFilter, w store.Window) ([]policy.Task, error) { return lapsedTakes(v, by, w) }
		}
		some, err := fetch(part, w)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	slices.SortFunc(all, func(a, b policy.Task) int { return cmp.Compare(a.Place(), b.Place()) })
	all = slices.CompactFunc(all, func(a, b policy.Task) bool { return a.Place() == b.Place() }) // it moved on between two parts
	return all[:min(len(all), w.Limit)], nil
}

func lapsedTakes(v *engine.View, by store.TaskFilter, w store.Window) (lapsed []policy.Task, err error) {
	takes, err := v.Tx.TakesOf(by, store.Window{From: w.From, Limit: engine.Everything.Limit})
	if err != nil {
		return nil, err
	}
	for _, take := range takes {
		c, err := bareCase(v, policy.Task{Board: take.Board, State: api.TaskTaken, Taker: take.Taker, ExpiresAt: take.ExpiresAt})
		if err != nil {
			return nil, err
		}
		if c.Lapse() == "" {
			continue
		}
		whole, err := v.Tx.Tasks(by, store.Window{From: take.Place - 1, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(whole) == 1 && whole[0].Place() == take.Place { // or its thread is erased
			lapsed = append(lapsed, whole[0])
		}
		if len(lapsed) == w.Limit {
			break
		}
	}
	return lapsed, nil
}

func matches(v *engine.View, t policy.Task, in api.ListTasksRequest) (bool, error) {
	if !t.Thread().Readable(v.Actor, nil) {
		return false, nil
	}
	if t.State == api.TaskTaken {
		c, err := bareCase(v, t)
		if err != nil {
			return false, err
		}
		t = c.Present()
	}
	return (in.State == "" || t.State == in.State) && (in.Taker == "" || t.Taker == in.Taker), nil
}

func showBriefly(v *engine.View, t policy.Task) (api.Task, error) {
	c, err := caseOf(v, t)
	if err != nil {
		return api.Task{}, err
	}
	out, err := show(v, c)
	out.Body, out.Note = "", words.Excerpt(out.Note, noteInLists)
	return out, err
}
