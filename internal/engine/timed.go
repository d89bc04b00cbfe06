package engine

import (
	"context"
	"errors"
	"time"
)

// DueAtOnce is the most items that one write of timed work takes.
const DueAtOnce = 100

// Chore is timed work. It records and announces what the clock has already
// decided, so no answer depends on its having run.
type Chore struct {
	Every time.Duration
	Run   func(context.Context, *Engine) error

	early <-chan struct{} // has it run before its time
}

// ownWork is the engine's own chores.
func (e *Engine) ownWork() Feature {
	return Feature{Chores: []Chore{
		{Every: time.Second, early: e.denials.fresh, Run: func(ctx context.Context, e *Engine) error { return e.logDenials(ctx, false) }},
		{Every: time.Second, early: e.followUpsDue, Run: func(ctx context.Context, e *Engine) error { return e.FollowUp(ctx) }},
		{Every: time.Second, Run: func(ctx context.Context, e *Engine) error { return e.recordLostStops(ctx) }},
		{Every: time.Second, Run: func(ctx context.Context, e *Engine) error { return e.fillReserve(ctx) }},
		{Every: PresenceEvery, Run: func(ctx context.Context, e *Engine) error { return e.SavePresence(ctx) }},
		{Every: time.Minute, Run: func(ctx context.Context, e *Engine) error { return e.FileReceipts(ctx, mostNewReceipts) }},
		{Every: receiptPartEvery, Run: func(ctx context.Context, e *Engine) error { return e.DropOldReceipts(ctx) }},
		{Every: time.Minute, Run: func(context.Context, *Engine) error {
			e.meter.forget(e.Clock.Now())
			return nil
		}},
	}}
}

// Tick does all timed work that is due.
func (e *Engine) Tick(ctx context.Context) error {
	var errs []error
	for _, chore := range e.registry.chores {
		errs = append(errs, Safely(func() error { return chore.Run(ctx, e) }))
	}
	return errors.Join(errs...)
}

// runTimedWork runs each chore on its own, so that one that is slow or panics holds up no other.
func (e *Engine) runTimedWork(ctx context.Context) {
	ticks := make([]chan struct{}, len(e.registry.chores))
	for i, chore := range e.registry.chores {
		ticks[i] = make(chan struct{}, 1)
		e.background.Go(func() { e.runChore(ctx, chore, ticks[i]) })
	}
	ticker := e.Clock.NewTicker(time.Second)
	e.background.Go(func() {
		defer ticker.Stop()
		last := make([]time.Time, len(ticks))
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.Chan():
			}
			for i, chore := range e.registry.chores {
				if now := e.Clock.Now(); chore.Every <= time.Second || now.Sub(last[i]) >= chore.Every {
					last[i] = now
					signal(ticks[i])
				}
			}
		}
	})
}

func (e *Engine) runChore(ctx context.Context, chore Chore, tick <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		case <-chore.early:
		}
		if err := Safely(func() error { return chore.Run(ctx, e) }); err != nil && ctx.Err() == nil {
			e.Logger.WarnContext(ctx, "timed work failed, and will be tried again", "error", err)
		}
	}
}

// Sweep is timed work that does something for everything that is due. It looks
// before it takes the writer, and again once it has it, so that of several nodes
// only one acts. do must make its item no longer due.
func Sweep[T any](due func(*View) ([]T, error), do func(*Writer, T) error) func(context.Context, *Engine) error {
	doAll := func(w *Writer) error {
		items, err := due(w.View)
		if err != nil {
			return err
		}
		for _, item := range items {
			if err := do(w, item); err != nil {
				return err
			}
		}
		return nil
	}
	return func(ctx context.Context, e *Engine) error {
		for {
			items, err := Look(ctx, e, due)
			if err != nil || len(items) == 0 {
				return err
			}
			if err := e.writeYielding(ctx, doAll); err != nil || len(items) < DueAtOnce {
				return err
			}
		}
	}
}
