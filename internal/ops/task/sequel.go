package task

import (
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// sequels say where a task has moved on since a notice, and leave the notice's step only to a reader who can take it.
var sequels = []engine.Sequel{
	engine.SequelOf(func(v *engine.View, p *api.Post, e *event.TaskFiled) error {
		return offerSince(v, p, e.State, e.Assignee)
	}),
	engine.SequelOf(func(v *engine.View, p *api.Post, e *event.TaskChanged) error {
		return offerSince(v, p, e.State, e.Assignee)
	}),
	engine.SequelOf(readySince[*event.TaskReady]),
	engine.SequelOf(readySince[*event.TaskLapsed]),
	engine.SequelOf(readySince[*event.TaskReleased]),
	engine.SequelOf(handOverSince),
	engine.SequelOf(stuckSince),
}

func readySince[E event.Event](v *engine.View, p *api.Post, _ E) error {
	return offerSince(v, p, api.TaskReady, "")
}

// offerSince is for a notice that a task is in a state, and perhaps for an assignee.
func offerSince(v *engine.View, p *api.Post, state api.TaskState, assignee string) error {
	c, err := load(v, p.Thread)
	if err != nil {
		return err
	}
	if t := c.Present(); t.State != state || assignee != "" && t.Assignee != assignee {
		p.Now = standing(c)
	}
	if c.Takeable(v.Actor) != nil {
		p.Next = nil
	}
	return nil
}

func handOverSince(v *engine.View, p *api.Post, e *event.TaskHandedOver) error {
	c, err := load(v, p.Thread)
	if err != nil {
		return err
	}
	if t := c.Present(); t.State != api.TaskTaken || t.Taker != e.Taker {
		p.Now = standing(c)
	}
	if !c.Has(v.Actor) {
		p.Next = nil
	}
	return nil
}

func stuckSince(v *engine.View, p *api.Post, e *event.TaskStuck) error {
	c, err := load(v, p.Thread)
	if err != nil {
		return err
	}
	if c.Finished() || !c.After.Dropped(e.Dropped) {
		p.Now = standing(c)
	}
	author, err := v.Tx.Lineage(c.Author)
	if err == nil && !c.Manages(v.Actor, author) {
		p.Next = nil
	}
	return err
}

func standing(c policy.TaskCase) string {
	return fmt.Sprintf("Task %d is now %s.", c.ID, words.TaskStands(withoutWords(c)))
}
