// Package traffic owns the record of what passed or was refused, which is kept
// outside the log, and its counts. It decides nothing about what may pass.
package traffic

import (
	"context"
	"time"

	"example.org/commons/internal/engine"
)

// Feature gives the operations on traffic, and the timed work that stores and prunes it.
func Feature(r *Recorder) engine.Feature {
	return engine.Feature{
		Operations: []engine.Operation{listTraffic(r), recordTraffic(&r.meter), getUsage},
		Chores: []engine.Chore{
			{Every: time.Second, Run: func(ctx context.Context, _ *engine.Engine) error { return r.Flush(ctx) }},
			{Every: time.Second, Run: new(pairer).run},
			{Every: time.Second, Run: engine.Sweep(totalsDue, logTotals)},
			{Every: time.Minute, Run: func(ctx context.Context, e *engine.Engine) error { return Prune(ctx, e, r.MostItems) }},
			{Every: 10 * time.Minute, Run: engine.Sweep(oldCounts, dropCount)},
			{Every: 10 * time.Minute, Run: engine.Sweep(oldSums, dropSum)},
			{Every: time.Minute, Run: dropQuietPlaces},
		},
	}
}
