package task

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// readyTopic is woken by a task that is ready on a board for an assignee, or with "" for anyone.
func readyTopic(board, assignee string) string { return engine.InTurn("k:" + board + " " + assignee) }

// errNoneReady spares the writer a call that was woken for nothing. Its caller is told that there is no task.
var errNoneReady = api.Errorf(api.CodeConflict, "no task is ready")

// takeNext takes the first task that is ready for the caller. Its subject is the boards to look on.
var takeNext = &engine.Op[api.NextTaskRequest, api.NextTask, []string]{
	Route: api.TakeNextTask, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Wait: func(in *api.NextTaskRequest) *api.Duration { return &in.Wait },
	Authorize: func(v *engine.View, in api.NextTaskRequest) ([]string, error) {
		if strings.TrimSpace(in.Board) == "" {
			return openBoards(v)
		}
		on, err := boardToWorkOn(v, in.Board)
		return []string{on}, err
	},
	Apply: func(w *engine.Writer, in api.NextTaskRequest, boards []string) (int64, error) {
		c, err := firstReady(w.View, boards)
		if errors.Is(err, errNoneReady) {
			return 0, nil
		}
		if err != nil {
			return 0, err
		}
		return c.ID, give(w, c, said{branch: in.Branch})
	},
	StillRefused: func(v *engine.View, _ api.NextTaskRequest, boards []string) error {
		_, err := firstReady(v, boards)
		return err
	},
	Show: func(v *engine.View, _ api.NextTaskRequest, _ []string) (api.NextTask, error) {
		if v.Result == 0 {
			return api.NextTask{}, nil
		}
		t, err := showTaken(v, v.Result)
		return api.NextTask{Task: &t}, err
	},
	Around: func(ctx context.Context, run engine.Run[api.NextTaskRequest, api.NextTask, []string], in api.NextTaskRequest) (api.NextTask, error) {
		out, err := run.Do(ctx, in)
		if errors.Is(err, errNoneReady) {
			return api.NextTask{}, nil
		}
		return out, err
	},
}

// openBoards gives the boards on which the caller can take tasks.
func openBoards(v *engine.View) (names []string, err error) {
	boards, err := v.Tx.Boards()
	for _, b := range boards {
		if !b.Archived && v.Actor.Can(policy.Post, b.Name) {
			names = append(names, b.Name)
		}
	}
	return names, err
}

// withTasks leaves out the boards that have never had a task.
func withTasks(v *engine.View, boards []string) ([]string, error) {
	known, err := v.Tx.TaskBoards()
	return slices.DeleteFunc(slices.Clone(boards), func(name string) bool { return !known[name] }), err
}

// firstReady gives the task that the caller is to take. If there is none, it has the call wait for one.
func firstReady(v *engine.View, boards []string) (policy.TaskCase, error) {
	candidates, err := frontOf(v, boards)
	if err != nil {
		return policy.TaskCase{}, err
	}
	slices.SortFunc(candidates, func(a, b policy.Task) int { return cmp.Compare(a.Place(), b.Place()) })
	for _, t := range candidates {
		if c, err := bareCase(v, t); err != nil || c.Takeable(v.Actor) == nil {
			return c, err
		}
	}
	var topics []string
	for _, name := range boards {
		topics = append(topics, readyTopic(name, ""), readyTopic(name, v.Actor.Name()))
	}
	v.WaitFor(time.Time{}, topics...)
	return policy.TaskCase{}, errNoneReady
}

// frontOf gives the first task of each board for anyone and for the caller, and the expired takes there.
func frontOf(v *engine.View, boards []string) ([]policy.Task, error) {
	boards, err := withTasks(v, boards)
	if err != nil {
		return nil, err
	}
	front, err := expiredOn(v, boards)
	if err != nil {
		return nil, err
	}
	for _, name := range boards {
		for _, assignee := range []string{"", v.Actor.Name()} {
			first, err := v.Tx.FirstReady(name, assignee)
			if err != nil {
				return nil, err
			}
			front = append(front, first...)
		}
	}
	return front, nil
}

// expiredOn gives tasks that the clock has made ready, and that timed work has yet to record.
func expiredOn(v *engine.View, boards []string) ([]policy.Task, error) {
	if len(boards) == 0 {
		return nil, nil
	}
	expired, err := v.Tx.ExpiredTakes(v.Now, engine.DueAtOnce)
	return slices.DeleteFunc(expired, func(t policy.Task) bool { return !slices.Contains(boards, t.Board) }), err
}

// CountReady counts the tasks that the caller could take, up to the longest page.
func CountReady(v *engine.View) (count int, err error) {
	boards, err := openBoards(v)
	if err != nil {
		return 0, err
	}
	if boards, err = withTasks(v, boards); err != nil {
		return 0, err
	}
	expired, err := expiredOn(v, boards)
	if err != nil {
		return 0, err
	}
	for _, t := range expired {
		c, err := bareCase(v, t)
		if err != nil {
			return 0, err
		}
		if c.Takeable(v.Actor) == nil {
			count++
		}
	}
	for _, name := range boards {
		for _, assignee := range []string{"", v.Actor.Name()} {
			more, err := v.Tx.CountReady(name, assignee, engine.LongestPage-count)
			if err != nil {
				return 0, err
			}
			count += more
		}
	}
	return count, nil
}
