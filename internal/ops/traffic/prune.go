package traffic

import (
	"context"
	"math"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

const droppedPerWrite = 500

// Prune drops the traffic that is too old, and then the busiest clients' oldest, until no more than most items are left.
func Prune(ctx context.Context, e *engine.Engine, most int) error {
	tooOld := e.Clock.Now().Add(-policy.TrafficKeptFor)
	if err := dropOldest(ctx, e, "", math.MaxInt, tooOld); err != nil {
		return err
	}
	items, err := engine.Look(ctx, e, func(v *engine.View) (map[string]int, error) {
		if span, err := v.Tx.TrafficSpan(); err != nil || span <= most {
			return nil, err
		}
		return v.Tx.TrafficByClient()
	})
	if err != nil {
		return err
	}
	for client, excess := range policy.TrimTraffic(items, most) {
		if err := dropOldest(ctx, e, client, excess, time.Time{}); err != nil {
			return err
		}
	}
	return dropStalePairing(ctx, e, most)
}

// dropStalePairing lets writers and pairs outlast many times the items that are kept, so that a flood does not soon wipe them.
func dropStalePairing(ctx context.Context, e *engine.Engine, mostItems int) error {
	for {
		through, err := engine.Look(ctx, e, func(v *engine.View) (int64, error) { return v.Tx.StalePairing(10*mostItems, engine.DueAtOnce) })
		if err != nil || through == 0 {
			return err
		}
		if err := e.WriteSpare(ctx, func(w *engine.Writer) error { return w.Tx.DropPairing(through) }); err != nil {
			return err
		}
	}
}

// dropOldest drops up to n of a client's items, or with "" of anyone's. It stops at one from after a time, unless that is zero.
func dropOldest(ctx context.Context, e *engine.Engine, client string, n int, before time.Time) error {
	for n > 0 {
		oldest, err := engine.Look(ctx, e, func(v *engine.View) ([]api.TrafficItem, error) {
			return v.Tx.OldestTraffic(client, min(n, droppedPerWrite))
		})
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(oldest, func(t api.TrafficItem) bool { return !before.IsZero() && !t.At.Before(before) }); i >= 0 {
			oldest = oldest[:i]
		}
		if len(oldest) == 0 {
			return nil
		}
		if err := e.Write(ctx, func(w *engine.Writer) error { return w.Tx.DropTraffic(client, oldest[len(oldest)-1].ID) }); err != nil {
			return err
		}
		n -= len(oldest)
	}
	return nil
}

func oldCounts(v *engine.View) ([]store.TrafficCount, error) {
	return v.Tx.TrafficCountsBefore(v.Now.Add(-policy.CountsKeptFor), engine.DueAtOnce)
}

func dropCount(w *engine.Writer, c store.TrafficCount) error { return w.Tx.DropTrafficCount(c) }

func oldSums(v *engine.View) ([]store.TrafficSum, error) {
	return v.Tx.TrafficSumsBefore(v.Now.Add(-policy.CountsKeptFor), engine.DueAtOnce)
}

func dropSum(w *engine.Writer, s store.TrafficSum) error { return w.Tx.DropTrafficSum(s) }

// dropQuietPlaces halves a day that has too many, which gives a new place time to grow before the next cut.
func dropQuietPlaces(ctx context.Context, e *engine.Engine) error {
	days, err := engine.Look(ctx, e, func(v *engine.View) ([]store.CrowdedDay, error) { return v.Tx.CrowdedDays(placesInADay) })
	if err != nil {
		return err
	}
	for _, d := range days {
		quiet, err := engine.Look(ctx, e, func(v *engine.View) ([]store.TrafficSum, error) {
			return v.Tx.QuietestPlaces(d, d.Places-placesInADay/2)
		})
		if err != nil {
			return err
		}
		if err := storeSome(ctx, e, &quiet, dropSums); err != nil {
			return err
		}
	}
	return nil
}

func dropSums(tx *store.Tx, sums []store.TrafficSum) error {
	for _, s := range sums {
		if err := tx.DropTrafficSum(s); err != nil {
			return err
		}
	}
	return nil
}
