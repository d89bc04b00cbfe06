package govern

import (
	"cmp"
	"errors"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// The gate denies a stopped principal by its state. Here its leases and places
// end, with its holds if it is an agent, and its unused proposals if it is retired.

var endRestOfWork = engine.FollowUp{Name: "work of the stopped", Tasks: workOfAllStopped}

// endWork does that at once for a little work of a few principals, and leaves any more for later.
func endWork[E event.Stop](w *engine.Writer, id int64, e E) error {
	reached := e.AsStop().Reached
	if len(reached) > engine.SliceSize {
		return w.Later(endRestOfWork, id, 0)
	}
	var tasks []engine.Task
	for _, name := range reached {
		some, err := workOf(w.View, name, store.Window{Limit: engine.SliceSize + 1})
		if err != nil {
			return err
		}
		if tasks = append(tasks, some...); len(tasks) > engine.SliceSize {
			return w.Later(endRestOfWork, id, 0)
		}
	}
	for _, t := range tasks {
		if err := t.Do(w); err != nil {
			return err
		}
	}
	return nil
}

func workOfAllStopped(v *engine.View, _, _, after int64) ([]engine.Task, error) {
	tasks, err := workOf(v, "", engine.Everything)
	tasks = slices.DeleteFunc(tasks, func(t engine.Task) bool { return t.Key <= after })
	slices.SortFunc(tasks, func(a, b engine.Task) int { return cmp.Compare(a.Key, b.Key) })
	return tasks, err
}

// stoppedWork gathers a task for each thing that ends with its stopped owner.
type stoppedWork struct {
	v     *engine.View
	tasks []engine.Task
	err   error
}

// add notes a task if the owner is stopped. The task looks again, since it may have been reinstated.
func (s *stoppedWork) add(id int64, owner string, onlyRetired bool, end func(*engine.Writer, api.PrincipalState) error) {
	stateNow := func(v *engine.View) (api.PrincipalState, bool, error) {
		l, err := v.Tx.Lineage(owner)
		if err != nil {
			return "", false, err
		}
		return l.State(), l.State() == api.Retired || l.State() == api.Suspended && !onlyRetired, nil
	}
	_, ends, err := stateNow(s.v)
	if s.err = errors.Join(s.err, err); !ends {
		return
	}
	s.tasks = append(s.tasks, engine.Task{Key: id, Do: func(w *engine.Writer) error {
		state, ends, err := stateNow(w.View)
		if !ends {
			return err
		}
		return end(w, state)
	}})
}

// workOf gives what is to end of one principal's, or with "" of all who are stopped.
func workOf(v *engine.View, name string, window store.Window) ([]engine.Task, error) {
	work := &stoppedWork{v: v}
	for _, gather := range []func(string, store.Window) error{work.leases, work.holds, work.places, work.proposals} {
		if err := gather(name, window); err != nil {
			return nil, err
		}
	}
	return work.tasks, work.err
}

func (s *stoppedWork) leases(name string, window store.Window) error {
	leases, err := s.v.Tx.Leases(store.LeaseFilter{Holder: name}, window)
	for _, l := range leases {
		s.add(l.ID, l.Holder, false, func(w *engine.Writer, state api.PrincipalState) error {
			l, err := w.Tx.Lease(l.ID)
			if err != nil || !l.EndedAt.IsZero() {
				return err
			}
			return cutLease(w, l, "its holder was "+string(state))
		})
	}
	return err
}

func (s *stoppedWork) holds(name string, _ store.Window) error {
	holds, err := s.v.Tx.Holds(store.HoldFilter{Author: name, StandAt: s.v.Now}, engine.Everything)
	for _, h := range holds {
		if !h.EndsWithAuthor() || h.By == policy.SystemName {
			continue
		}
		s.add(h.Event, h.By, false, func(w *engine.Writer, state api.PrincipalState) error {
			h, err := w.Tx.Hold(h.Event)
			if err != nil || !h.Pending(w.Now) {
				return err
			}
			return LiftByServer(w, h, event.Notice("Hold %d ended, as %s was %s.", h.Event, h.By, state))
		})
	}
	return err
}

func (s *stoppedWork) places(name string, _ store.Window) error {
	load := s.v.Tx.Waiters
	if name != "" {
		load = func() ([]policy.Waiter, error) { return s.v.Tx.PlacesOf(name) }
	}
	places, err := load()
	for _, place := range places {
		s.add(place.ID, place.Holder, false, func(w *engine.Writer, _ api.PrincipalState) error { return dropWaiter(w, place) })
	}
	return err
}

// proposals leaves work that has started to the owners, who must see how far it got.
func (s *stoppedWork) proposals(name string, window store.Window) error {
	unused, err := s.v.Tx.Proposals(store.ProposalFilter{Proposer: name, UnusedSince: s.v.Now}, window)
	for _, p := range unused {
		s.add(p.ID, p.Proposer, true, func(w *engine.Writer, _ api.PrincipalState) error { return recordExpiry(w, p.ID) })
	}
	return err
}
