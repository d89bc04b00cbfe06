package traffic

import (
	"context"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// logged is the lines of an access log that their sender may record.
type logged struct {
	items   []api.TrafficItem
	outcome api.RecordedTraffic
}

// recordTraffic passes the recorder by. A log can wait, so nothing is dropped, and a batch is stored with its receipt.
func recordTraffic(m *meter) engine.Operation {
	return &engine.Op[api.TrafficBatch, api.RecordedTraffic, logged]{
		Route: api.RecordTraffic, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForFleets, WhileFrozen: true,
		Authorize: mayRecord,
		Apply: func(w *engine.Writer, _ api.TrafficBatch, l logged) (int64, error) {
			if len(l.items) == 0 {
				return 0, nil
			}
			counts := countsOf(l.items)
			if err := w.Tx.CountTraffic(counts); err != nil {
				return 0, err
			}
			if err := w.Tx.SumTraffic(placesOf(l.items).sums()); err != nil {
				return 0, err
			}
			w.AfterStep(func() { m.add(counts) })
			return int64(len(l.items)), w.Tx.AddTraffic(l.items)
		},
		Show: func(v *engine.View, _ api.TrafficBatch, l logged) (api.RecordedTraffic, error) {
			l.outcome.Recorded = int(v.Result)
			return l.outcome, nil
		},
		// Masking takes too long for the writer, and is not done for a caller who will be refused.
		Around: func(ctx context.Context, run engine.Run[api.TrafficBatch, api.RecordedTraffic, logged], in api.TrafficBatch) (api.RecordedTraffic, error) {
			if _, err := run.Check(ctx, in, nil); err != nil {
				return api.RecordedTraffic{}, err
			}
			in.Requests = slices.Clone(in.Requests)
			for i, r := range in.Requests {
				in.Requests[i].Client, in.Requests[i].URL = storable(r.Client), storable(clip(r.URL))
			}
			return run.Do(ctx, in)
		},
	}
}

func mayRecord(v *engine.View, in api.TrafficBatch) (l logged, err error) {
	r, err := govern.Resource(v, "resource", in.Resource)
	if err != nil {
		return l, err
	}
	freeze, err := v.Tx.Freeze()
	if err != nil {
		return l, err
	}
	if err := r.MaySignal(v.Actor, freeze); err != nil {
		return l, err
	}
	l.items, l.outcome, err = policy.LoggedTraffic(r.Name, in.Requests, v.Now)
	return l, err
}

// countsOf gives a count for each item. The store sums them.
func countsOf(items []api.TrafficItem) []store.TrafficCount {
	counts := make([]store.TrafficCount, len(items))
	for i, item := range items {
		counts[i] = store.TrafficCount{
			Hour: item.At.Truncate(policy.TrafficCountedBy), Resource: item.Resource, Client: item.Client, Logged: true, TrafficTotals: totalsOf(item),
		}
	}
	return counts
}
