package govern

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// CountWork counts the live leases, the holds and the half-done work that the caller can see.
func CountWork(v *engine.View) (n api.WorkCounts, err error) {
	for _, count := range []func(*engine.View, *api.WorkCounts) error{countLeases, countHolds, countBlocking} {
		if err := count(v, &n); err != nil {
			return n, err
		}
	}
	return n, nil
}

func countLeases(v *engine.View, n *api.WorkCounts) error {
	live, err := v.Tx.LiveLeases(v.Now)
	if err != nil {
		return err
	}
	stops := newLeaseStops(v)
	for _, c := range live {
		on, err := engine.Each(c.Resources, v.Tx.Resource)
		if err != nil {
			return err
		}
		if !(policy.Lease{Coverage: c}).Visible(v.Actor, on) {
			continue
		}
		why, _, err := stops.of(c, on)
		if err != nil {
			return err
		}
		if why == "" {
			n.Running++
		} else {
			n.Stopped++
		}
	}
	return nil
}

func countHolds(v *engine.View, n *api.WorkCounts) error {
	holds, err := visibleHolds(v, store.HoldFilter{StandAt: v.Now})
	for _, h := range holds {
		if h.Stands(v.Now) {
			n.Holds++
		} else {
			n.Upcoming++
		}
	}
	return err
}

func countBlocking(v *engine.View, n *api.WorkCounts) error {
	names, err := resourceNames(v, anyResource)
	if err != nil {
		return err
	}
	started, err := v.Tx.StartedOn(names)
	if err != nil {
		return err
	}
	return newSurvey(v).each(started, func(_ policy.Case, s policy.Assessment) {
		if s.Blocking {
			n.Blocking++
		}
	})
}
