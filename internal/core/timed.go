package core

import (
	"context"
	"errors"
	"time"

	"example.org/commons/internal/policy"
)

const (
	dueAtOnce       = 100
	receiptsKeptFor = 24 * time.Hour
)

// chore is timed work. It records and announces what the clock has already
// decided, so no answer depends on its having run.
type chore struct {
	every time.Duration
	run   func(*Core, context.Context) error
}

func chores() []chore {
	return []chore{
		{time.Second, func(c *Core, ctx context.Context) error { return c.logDenials(ctx, false) }},
		{time.Second, (*Core).recordLapses},
		{presenceEvery, (*Core).savePresence},
		{15 * time.Second, (*Core).keepClaims},
		{time.Minute, (*Core).recordExpiries},
		{time.Minute, (*Core).warnOfTokens},
		{time.Minute, (*Core).dropLostPlaces},
		{time.Minute, (*Core).sweepFiles},
		{5 * time.Second, (*Core).scrub},
		{15 * time.Second, (*Core).escalateAsks},
		{time.Minute, (*Core).forgetFloods},
		{time.Hour, (*Core).retireIdle},
		{2 * time.Second, (*Core).countMisses},
		{2 * time.Second, (*Core).clearSignalAlerts},
		{5 * time.Second, (*Core).warnOfMaintenance},
		{15 * time.Second, (*Core).watchCommons},
		{time.Minute, (*Core).publishCheckpoint},
		{10 * time.Minute, (*Core).dropSignals},
		{10 * time.Minute, (*Core).dropReceipts},
	}
}

// Tick does all timed work that is due.
func (c *Core) Tick(ctx context.Context) error {
	var errs []error
	for _, ch := range chores() {
		errs = append(errs, ch.run(c, ctx))
	}
	return errors.Join(errs...)
}

func (c *Core) runTimedWork(ctx context.Context) {
	ticker := c.clock.NewTicker(time.Second)
	defer ticker.Stop()
	all := chores()
	last := make([]time.Time, len(all))
	for {
		var errs []error
		select {
		case <-ctx.Done():
			return
		case <-c.denials.fresh:
			errs = append(errs, c.logDenials(ctx, false))
		case <-ticker.Chan():
			for i, ch := range all {
				if now := c.clock.Now(); ch.every <= time.Second || now.Sub(last[i]) >= ch.every {
					last[i] = now
					errs = append(errs, ch.run(c, ctx))
				}
			}
		}
		if err := errors.Join(errs...); err != nil && ctx.Err() == nil {
			c.logger.WarnContext(ctx, "timed work failed, and will be tried again", "error", err)
		}
	}
}

// sweep does something for everything that is due. It looks before it takes
// the writer, and again once it has it, so that of several nodes only one acts.
// do must make its item no longer due.
func sweep[T any](ctx context.Context, c *Core, due func(*view) ([]T, error), do func(*writer, T) error) error {
	for {
		items, err := look(ctx, c, due)
		if err != nil || len(items) == 0 {
			return err
		}
		err = c.serverWrite(ctx, func(w *writer) error {
			items, err := due(w.view)
			for _, item := range items {
				if err == nil {
					err = do(w, item)
				}
			}
			return err
		})
		if err != nil || len(items) < dueAtOnce {
			return err
		}
	}
}

func (c *Core) recordLapses(ctx context.Context) error {
	return sweep(ctx, c,
		func(v *view) ([]policy.Lease, error) { return v.tx.LapsedLeases(v.now, dueAtOnce) },
		(*writer).recordLapse)
}

func (c *Core) dropLostPlaces(ctx context.Context) error {
	return sweep(ctx, c,
		func(v *view) ([]policy.Waiter, error) {
			return v.waiters(func(w policy.Waiter) bool { return !v.now.Before(w.Until) })
		},
		func(w *writer, waiter policy.Waiter) error { return w.tx.DropWaiter(waiter) })
}

// dropReceipts takes a sixteenth of the old receipts at a time, a different one every ten minutes.
func (c *Core) dropReceipts(ctx context.Context) error {
	return c.serverWrite(ctx, func(w *writer) error {
		return w.tx.DropReceipts(byte(w.now.Unix()/600&15), w.now.Add(-receiptsKeptFor))
	})
}
