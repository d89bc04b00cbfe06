package traffic

import (
	"context"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Forget drops a wiped space's traffic. Its part in each place's sum goes with it, and so does a place that only it has used.
func Forget(ctx context.Context, e *engine.Engine, space string) error {
	const itemsPerWrite = 100
	for more := true; more; {
		err := e.WriteLast(ctx, func(w *engine.Writer) error {
			items, err := w.Tx.Traffic(store.TrafficFilter{Space: space}, store.Window{Limit: itemsPerWrite})
			if more = len(items) == itemsPerWrite; err != nil || len(items) == 0 {
				return err
			}
			counted := places{}
			for _, item := range items {
				if item.Dropped == 0 && !item.InFlight {
					counted.add(item, totalsOf(item))
				}
			}
			if err := w.Tx.TakeFromSums(counted.sums()); err != nil {
				return err
			}
			return w.Tx.DropTrafficOf(space, items[len(items)-1].ID)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// OfSpace picks what the members of a space do, or with "" everything.
func OfSpace(space string) store.TrafficFilter {
	if space == "" {
		return store.TrafficFilter{}
	}
	return store.TrafficFilter{Space: space, Client: policy.Within(space, "*")}
}
