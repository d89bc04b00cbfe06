package task

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

var getTask = &engine.Op[api.ByID, api.Task, policy.Task]{
	Route: api.GetTask, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByID) (policy.Task, error) { return readable(v, in.ID) },
	Show: func(v *engine.View, _ api.ByID, t policy.Task) (api.Task, error) {
		c, err := caseOf(v, t)
		if err != nil {
			return api.Task{}, err
		}
		return show(v, c)
	},
}

// showStored shows the task that a call has changed.
func showStored[In any](v *engine.View, _ In, c policy.TaskCase) (api.Task, error) {
	return showByID(v, c.ID)
}

func showByID(v *engine.View, id int64) (api.Task, error) {
	c, err := load(v, id)
	if err != nil {
		return api.Task{}, err
	}
	return show(v, c)
}

func show(v *engine.View, c policy.TaskCase) (api.Task, error) {
	out := withoutWords(c)
	post, err := board.ShowPost(v, c.ID, c.Thread())
	if err != nil {
		return out, err
	}
	out.Title, out.Body = post.Title, post.Body
	if c.Branched == 0 && c.Noted == 0 {
		return out, nil
	}
	words, err := v.Tx.TaskWords(c.ID)
	out.Branch, out.Note, out.NoteBy = words.Branch, words.Note, words.NoteBy
	return out, err
}

func withoutWords(c policy.TaskCase) api.Task {
	t := c.Present()
	return api.Task{
		ID: t.ID, Board: t.Board, State: t.State, Author: t.Author,
		Priority: t.Priority, Assignee: t.Assignee, Taker: t.Taker, After: c.After.IDs(), WaitingFor: c.After.Undone(),
		Withheld: t.Withheld, CreatedAt: t.CreatedAt, ChangedAt: t.ChangedAt, ExpiresAt: t.ExpiresAt,
	}
}
