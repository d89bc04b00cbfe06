package govern

import (
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/storage/store"
)

// claimsToKeep extends the claims of principals that are still making calls.
func claimsToKeep(v *engine.View) (tasks []engine.Task, err error) {
	leases, err := v.Tx.Leases(store.LeaseFilter{Claimed: true}, engine.Everything)
	if err != nil {
		return nil, err
	}
	seen := map[string]time.Time{}
	for _, l := range leases {
		if _, known := seen[l.Holder]; !known {
			if seen[l.Holder], err = v.LastSeen(l.Holder); err != nil {
				return nil, err
			}
		}
		if _, worth := l.KeptAlive(seen[l.Holder], v.Now); worth {
			tasks = append(tasks, engine.Task{Do: func(w *engine.Writer) error { return keepClaim(w, l.ID, seen[l.Holder]) }})
		}
	}
	return tasks, nil
}

func keepClaim(w *engine.Writer, id int64, seen time.Time) error {
	l, err := w.Tx.Lease(id)
	if err != nil {
		return err
	}
	l, worth := l.KeptAlive(seen, w.Now)
	if !worth {
		return nil
	}
	if _, err := w.Log(engine.Entry{Event: &event.LeaseRenewed{Holder: l.Holder, ExpiresAt: l.ExpiresAt}, Target: event.OnLease.ID(l.ID)}); err != nil {
		return err
	}
	return w.Tx.PutLease(l)
}
