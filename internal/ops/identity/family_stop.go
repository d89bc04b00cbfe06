package identity

import (
	"math"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var storeFamilyStop = engine.FollowUp{Name: "members of a stopped family", Tasks: membersToStop}

// changeMembers gives a state to all who came through an origin. A stop of many
// binds by one row, and is written into each member's afterwards.
func changeMembers(w *engine.Writer, s policy.FamilyStop, e event.Event) error {
	pending, err := w.Tx.FamilyStops()
	if err != nil || pending.Of(s.Origin).State == api.Retired {
		return err
	}
	window := engine.Everything
	stop, stops := e.(event.Stop)
	if stops {
		window.Limit = engine.SliceSize + 1
	}
	members, err := w.Tx.Principals(store.PrincipalFilter{Origin: s.Origin}, window)
	if err != nil {
		return err
	}
	w.Wake(engine.StandingTopic(s.Origin))
	if stops && len(members) > engine.SliceSize {
		for _, p := range members {
			stop.AsStop().Reached = append(stop.AsStop().Reached, p.Name)
		}
		if err := w.Tx.PutFamilyStop(s); err != nil {
			return err
		}
		return w.Later(storeFamilyStop, s.Event, 0)
	}
	if pending.Of(s.Origin).State != "" {
		if err := w.Tx.DropFamilyStop(s.Origin); err != nil {
			return err
		}
	}
	return storeMembers(w, s, members, e)
}

func storeMembers(w *engine.Writer, s policy.FamilyStop, members []policy.Principal, e event.Event) error {
	for _, p := range members {
		if p, changed := s.Reaching(p); changed {
			if err := storeState(w, p, e); err != nil {
				return err
			}
		}
	}
	return nil
}

// pendingStop gives the family's stop that an event made, unless that has been stored in full, undone or replaced.
func pendingStop(v *engine.View, id int64) (s policy.FamilyStop, pending bool, err error) {
	stops, err := v.Tx.FamilyStops()
	i := slices.IndexFunc(stops, func(s policy.FamilyStop) bool { return s.Event == id })
	if i < 0 {
		return s, false, err
	}
	return stops[i], true, nil
}

func membersToStop(v *engine.View, cause, _, after int64) (tasks []engine.Task, err error) {
	const perTask = 4
	s, pending, err := pendingStop(v, cause)
	if !pending {
		return nil, err
	}
	whilePending := func(key int64, do func(*engine.Writer) error) engine.Task {
		return engine.Task{Key: key, Do: func(w *engine.Writer) error {
			if _, pending, err := pendingStop(w.View, cause); !pending {
				return err
			}
			return do(w)
		}}
	}
	filter := store.PrincipalFilter{Origin: s.Origin}
	members, err := v.Tx.Principals(filter, store.Window{From: after, Limit: perTask * engine.SliceSize})
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(members, perTask) {
		window := store.Window{From: some[0].ID - 1, Limit: len(some)}
		tasks = append(tasks, whilePending(some[len(some)-1].ID, func(w *engine.Writer) error {
			fresh, err := w.Tx.Principals(filter, window)
			if err != nil {
				return err
			}
			return storeMembers(w, s, fresh, nil)
		}))
	}
	// This is beyond the slice unless those were the last members.
	return append(tasks, whilePending(math.MaxInt64, func(w *engine.Writer) error { return w.Tx.DropFamilyStop(s.Origin) })), nil
}
