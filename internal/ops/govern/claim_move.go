package govern

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// MoveClaims ends the caller's claims on some files or folders, and gives the new leases that another has in their place.
// The files are never free, so nobody who waits for them is woken.
func MoveClaims(w *engine.Writer, to policy.Actor, paths []string) ([]policy.Lease, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	own, err := w.Tx.Leases(store.LeaseFilter{Holder: w.Actor.Name()}, engine.Everything)
	if err != nil {
		return nil, err
	}
	moving, err := policy.LeasesToMove(own, paths, w.Now)
	if err != nil || len(moving) == 0 {
		return nil, err
	}
	moved, err := engine.Each(moving, func(l policy.Lease) (policy.Lease, error) { return moveLease(w, l, to) })
	if err != nil {
		return nil, err
	}
	if err := roomForLeases(w.As(to), len(moved)); err != nil {
		return nil, err
	}
	return moved, w.Tx.PutLease(moved...)
}

// moveLease ends a lease, and logs the one that follows it.
func moveLease(w *engine.Writer, l policy.Lease, to policy.Actor) (policy.Lease, error) {
	state, err := stateOf(w.View, l.Resources[0])
	if err != nil {
		return l, err
	}
	moved, err := l.Moved(w.Actor, to, state)
	if err != nil {
		return l, err
	}
	e := &event.LeaseMoved{Lease: l.ID, Holder: moved.Holder, Paths: moved.Paths, ExpiresAt: moved.ExpiresAt}
	if moved.ID, err = w.Log(engine.Entry{Event: e, Target: event.OnResource.Named(state.Name)}); err != nil {
		return l, err
	}
	w.Wake(leaseTopic(l.ID))
	return moved, w.Tx.PutLease(l.End(api.OutcomeDone, w.Now))
}
