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
}

// ownWork is the engine's own chores.
func (e *Engine) ownWork() Feature {
	return Feature{Chores: []Chore{
		{time.Second, func(ctx context.Context, e *Engine) error { return e.logDenials(ctx, false) }},
		{PresenceEvery, func(ctx context.Context, e *Engine) error { return e.SavePresence(ctx) }},
		{10 * time.Minute, func(ctx context.Context, e *Engine) error { return e.dropReceipts(ctx) }},
		{time.Minute, func(context.Context, *Engine) error {
			e.meter.forget(e.Clock.Now())
			return nil
		}},
	}}
}

// Tick does all timed work that is due.
func (e *Engine) Tick(ctx context.Context) error {
	var errs []error
	for _, chore := range e.registry.chores {
		errs = append(errs, chore.Run(ctx, e))
	}
	return errors.Join(errs...)
}

func (e *Engine) runTimedWork(ctx context.Context) {
	ticker := e.Clock.NewTicker(time.Second)
	defer ticker.Stop()
	last := make([]time.Time, len(e.registry.chores))
	for {
		var errs []error
		select {
		case <-ctx.Done():
			return
		case <-e.denials.fresh:
			errs = append(errs, e.logDenials(ctx, false))
		case <-ticker.Chan():
			for i, chore := range e.registry.chores {
				if now := e.Clock.Now(); chore.Every <= time.Second || now.Sub(last[i]) >= chore.Every {
					last[i] = now
					errs = append(errs, chore.Run(ctx, e))
				}
			}
		}
		if err := errors.Join(errs...); err != nil && ctx.Err() == nil {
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
			if err := e.Write(ctx, doAll); err != nil || len(items) < DueAtOnce {
				return err
			}
		}
	}
}
