package govern

import (
	"slices"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// keepPlace queues a bidder, or keeps the place that it has.
func keepPlace(w *engine.Writer, place policy.Waiter) (err error) {
	if place.ID == 0 {
		place.ID, err = w.Log(engine.Entry{
			Event:  &event.LeaseQueued{Resources: place.Resources, Paths: place.Paths, Shared: place.Shared},
			Target: w.Target, Texts: event.Texts{event.Names("paths", place.Paths...)},
		})
		if err != nil {
			return err
		}
	}
	place.Until = w.Now.Add(w.Patience() + policy.PlaceKeptFor)
	return w.Tx.PutWaiter(place)
}

func waiters(v *engine.View, pick func(policy.Waiter) bool) ([]policy.Waiter, error) {
	all, err := v.Tx.Waiters()
	return slices.DeleteFunc(all, func(w policy.Waiter) bool { return !pick(w) }), err
}

func lostPlaces(v *engine.View) ([]policy.Waiter, error) {
	return waiters(v, func(w policy.Waiter) bool { return !v.Now.Before(w.Until) })
}

func dropWaiter(w *engine.Writer, waiter policy.Waiter) error {
	w.Wake(resourceTopics(waiter.Resources...)...)
	return w.Tx.DropWaiter(waiter)
}

func dropWaiters(w *engine.Writer, pick func(policy.Waiter) bool) error {
	picked, err := waiters(w.View, pick)
	if err != nil {
		return err
	}
	for _, waiter := range picked {
		if err := dropWaiter(w, waiter); err != nil {
			return err
		}
	}
	return nil
}
