package task

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

// A take lapses by the facts and the clock. Here that is recorded, so that waiters are woken and its thread hears.

// recordLapse ends a take that no longer holds, and gives the task as it is then stored.
func recordLapse(w *engine.Writer, c policy.TaskCase) (policy.Task, error) {
	why := c.Lapse()
	if why == "" {
		return c.Task, nil
	}
	return endTake(w, c, why)
}

func endTake(w *engine.Writer, c policy.TaskCase, why string) (policy.Task, error) {
	t := c.Become(api.TaskReady)
	d := board.Draft{
		Event: &event.TaskLapsed{Taker: c.Taker}, Texts: announceAfter(c.Taker+" no longer has it, as "+why+".", t, nil),
		Kind: api.PostNotice, ByServer: true, To: append(policy.Told(c.Taker), t.Concerns()...),
	}
	if c.Closed != nil {
		d.Texts, d.Quiet = event.Texts{event.Notice("%s no longer has task %d, as %s.", c.Taker, c.ID, why)}, true
	}
	_, err := record(w, t, d, said{})
	return t, err
}

// lapsing looks again, since the task may have moved on.
func lapsing(id int64) engine.Task {
	return engine.Task{Key: id, Do: func(w *engine.Writer) error {
		c, err := load(w.View, id)
		if err != nil {
			return err
		}
		_, err = recordLapse(w, c)
		return err
	}}
}

// lapsed gives the work of recording those of some takes that no longer hold.
func lapsed(v *engine.View, takes []policy.Task) (due []engine.Task, err error) {
	for _, t := range takes {
		c, err := bareCase(v, t)
		if err != nil {
			return nil, err
		}
		if c.Lapse() != "" {
			due = append(due, lapsing(t.ID))
		}
	}
	return due, nil
}

// takesToTend records the takes that have lapsed, and extends those of principals that are still making calls.
func takesToTend(v *engine.View) ([]engine.Task, error) {
	takes, err := v.Tx.Takes()
	if err != nil {
		return nil, err
	}
	due, err := lapsed(v, takes)
	if err != nil {
		return nil, err
	}
	for _, t := range takes {
		seen, err := v.LastSeen(t.Taker)
		if err != nil {
			return nil, err
		}
		if _, worth := t.KeptAlive(seen, v.Now); worth {
			due = append(due, engine.Task{Do: func(w *engine.Writer) error { return keepTake(w, t, seen) }})
		}
	}
	return due, nil
}

func keepTake(w *engine.Writer, found policy.Task, seen time.Time) error {
	t, err := w.Tx.Task(found.ID)
	if err != nil {
		return err
	}
	t, worth := t.KeptAlive(seen, w.Now)
	if !worth || t.Taker != found.Taker {
		return nil
	}
	if _, err := w.Log(engine.Entry{Event: &event.TaskRenewed{Taker: t.Taker, ExpiresAt: t.ExpiresAt}, Target: event.OnThread.ID(t.ID)}); err != nil {
		return err
	}
	return w.Tx.PutTask(t)
}

// EndAllTakes makes every taken task ready, as a restore must.
func EndAllTakes(w *engine.Writer) error {
	takes, err := w.Tx.Takes()
	if err != nil {
		return err
	}
	for _, t := range takes {
		c, err := bareCase(w.View, t)
		if err != nil {
			return err
		}
		if _, err := endTake(w, c, "the data was restored from a backup"); err != nil {
			return err
		}
	}
	return nil
}
