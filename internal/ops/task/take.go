package task

import (
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
)

func authorizeStep(v *engine.View, in api.TaskStepRequest) (policy.TaskCase, error) {
	return toActOn(v, in.ID)
}

// take gives a ready task to the caller. Its taker may take it again, to add a note or a branch.
var take = &engine.Op[api.TaskStepRequest, api.Task, policy.TaskCase]{
	Route: api.TakeTask, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Authorize: authorizeStep,
	Apply: func(w *engine.Writer, in api.TaskStepRequest, c policy.TaskCase) (_ int64, err error) {
		switch {
		case !c.Has(w.Actor):
			err = c.Takeable(w.Actor)
		case strings.TrimSpace(in.Body+in.Branch) == "":
			return c.ID, nil
		default:
			err = mayTalk(w.View, c.Task)
		}
		if err != nil {
			return 0, err
		}
		return c.ID, give(w, c, said{in.Body, in.Branch})
	},
	Show: func(v *engine.View, in api.TaskStepRequest, _ policy.TaskCase) (api.Task, error) {
		return showTaken(v, in.ID)
	},
}

// give has the caller take a task, and follow its thread.
func give(w *engine.Writer, c policy.TaskCase, s said) error {
	t, err := recordLapse(w, c)
	if err != nil {
		return err
	}
	t = t.TakenBy(w.Actor.Name(), w.Now)
	_, err = record(w, t, board.Draft{
		Event: &event.TaskTaken{ExpiresAt: t.ExpiresAt}, Texts: event.Texts{event.Notice("%s took task %d.", t.Taker, t.ID)},
		Kind: api.PostTake, Aside: true,
	}, s)
	return err
}

// showTaken refuses the replay of a take that has since ended, which its caller would take for its own.
func showTaken(v *engine.View, id int64) (api.Task, error) {
	c, err := toActOn(v, id)
	if err != nil {
		return api.Task{}, err
	}
	if err := c.NeedTaker(v.Actor); err != nil {
		return api.Task{}, err
	}
	return show(v, c)
}

// release makes a task ready again.
var release = &engine.Op[api.TaskStepRequest, api.Task, policy.TaskCase]{
	Route: api.ReleaseTask, Access: policy.ByScope, Lane: engine.Urgent, Budget: policy.ForOnceOnly, WhileFrozen: true,
	Authorize: authorizeStep,
	MayApply: func(v *engine.View, _ api.TaskStepRequest, c policy.TaskCase) error {
		author, err := v.Tx.Lineage(c.Author)
		if err != nil {
			return err
		}
		return c.MayRelease(v.Actor, author)
	},
	Apply: func(w *engine.Writer, in api.TaskStepRequest, c policy.TaskCase) (int64, error) {
		news := c.Taker + " released it."
		if !c.Has(w.Actor) {
			news = w.Actor.Name() + " took it from " + c.Taker + ", who must stop work on it."
		}
		t := c.Become(api.TaskReady)
		return record(w, t, board.Draft{
			Event: &event.TaskReleased{Taker: c.Taker}, Texts: announceAfter(news, t, nil),
			Kind: api.PostRelease, To: append(policy.Told(c.Taker), t.Concerns()...),
		}, said{in.Body, in.Branch})
	},
	Show: showStored[api.TaskStepRequest],
}

// handOver moves a task, a note and file claims to another in one step.
var handOver = &engine.Op[api.HandOverRequest, api.Task, policy.TaskCase]{
	Route: api.HandOverTask, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Authorize: func(v *engine.View, in api.HandOverRequest) (policy.TaskCase, error) { return toActOn(v, in.ID) },
	Apply: func(w *engine.Writer, in api.HandOverRequest, c policy.TaskCase) (int64, error) {
		if err := c.NeedTaker(w.Actor); err != nil {
			return 0, err
		}
		if err := mayTalk(w.View, c.Task); err != nil {
			return 0, err
		}
		to, err := worker(w.View, "to", in.To, c.Board)
		if err != nil {
			return 0, err
		}
		if to.Name() == c.Taker {
			return 0, api.Invalid("to", "must be another than you")
		}
		moved, err := govern.MoveClaims(w, to, in.Paths)
		if err != nil {
			return 0, err
		}
		t := c.HandedTo(to.Name(), w.Now)
		return record(w, t, handedOver(t, c.Taker, moved), said{in.Body, in.Branch})
	},
	Show: showStored[api.HandOverRequest],
}

// handedOver names no file, since not all who read the board can see its resource.
func handedOver(t policy.Task, from string, moved []policy.Lease) board.Draft {
	e, with := &event.TaskHandedOver{Taker: t.Taker, ExpiresAt: t.ExpiresAt}, ""
	for _, l := range moved {
		e.Leases, with = append(e.Leases, l.ID), " Its file claims came with it, and status lists them."
	}
	return board.Draft{Event: e, Kind: api.PostHandOver, To: policy.Told(t.Taker), Texts: event.Texts{
		event.Notice("%s handed task %d over to %s, who now has it.%s", from, t.ID, t.Taker, with),
		event.Next(next.FinishTask(t.ID), "Once the work is done, say so with"),
	}}
}
