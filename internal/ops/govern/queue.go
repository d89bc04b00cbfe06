package govern

import (
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// keepPlace queues a bidder, or keeps the place that it has, and gives its id.
func keepPlace(w *engine.Writer, place policy.Waiter) (_ int64, err error) {
	if place.ID == 0 {
		place.ID, err = w.Log(engine.Entry{
			Event:  &event.LeaseQueued{Resources: place.Resources, Paths: place.Paths, Shared: place.Shared},
			Target: w.Target, Texts: event.Texts{event.Names("paths", place.Paths...)},
		})
		if err != nil {
			return 0, err
		}
	}
	place.Until = w.Now.Add(w.Patience() + policy.PlaceKeptFor)
	return place.ID, w.Tx.PutWaiter(place)
}

func lostPlaces(v *engine.View) ([]policy.Waiter, error) {
	return v.Tx.LostPlaces(v.Now, engine.DueAtOnce)
}

func dropWaiter(w *engine.Writer, waiter policy.Waiter) error {
	w.Wake(placeTopic(waiter.ID))
	if err := w.Tx.DropWaiter(waiter); err != nil {
		return err
	}
	return wakeNextInLine(w, waiter.Coverage)
}

// dropPlacesFor gives up the places that were taken for a proposal.
func dropPlacesFor(w *engine.Writer, p policy.Proposal) error {
	places, err := w.Tx.PlacesOf(p.Proposer)
	if err != nil {
		return err
	}
	for _, place := range places {
		if place.Proposal != p.ID {
			continue
		}
		if err := dropWaiter(w, place); err != nil {
			return err
		}
	}
	return nil
}

// wakeNextInLine wakes the waiters that may gain from what was freed. The front of the queue usually tells who they are.
func wakeNextInLine(w *engine.Writer, freed policy.Coverage) error {
	for _, name := range freed.Resources {
		r, err := w.Tx.Resource(name)
		if err != nil {
			return err
		}
		s, next := policy.ResourceState{Resource: r}, []policy.Waiter(nil)
		for size, whole := 4, false; !whole; size *= 8 {
			if s.Queue, err = w.Tx.Queue(name, 0, store.Window{Limit: size}); err != nil {
				return err
			}
			next, whole = s.NextInLine(freed, w.Now)
			whole = whole || len(s.Queue) < size
		}
		for _, waiter := range next {
			w.Wake(placeTopic(waiter.ID))
		}
	}
	return nil
}
