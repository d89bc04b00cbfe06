package govern

import (
	"slices"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// Queued is something that a principal waits for, and whose lease is in the way, if any is.
type Queued struct {
	Resource, Holder string
	Paths            policy.Paths
}

// QueuedFor gives what a principal queues for or has been refused a claim on, as far as the caller may know of it.
func QueuedFor(v *engine.View, name string, limit int) (out []Queued, err error) {
	places, err := v.Tx.PlacesOf(name)
	if err != nil {
		return nil, err
	}
	places = policy.ResourceState{Queue: places}.Waiting(v.Now)
	for _, place := range places[:min(len(places), limit)] {
		q := Queued{Resource: place.Resources[0], Paths: place.Paths}
		inTheWay, err := v.Tx.InTheWay(q.Resource, place.Coverage, name, v.Now)
		if err != nil {
			return nil, err
		}
		if len(inTheWay) > 0 {
			q.Holder = inTheWay[0].Holder
		}
		out = append(out, q)
	}
	wanted, err := v.Tx.WantedBy(name, v.Now, limit)
	if err != nil {
		return nil, err
	}
	for _, l := range wanted {
		if !slices.ContainsFunc(out, func(q Queued) bool { return q.Holder == l.Holder && q.Paths.Overlap(l.Paths) }) {
			out = append(out, Queued{Resource: l.Resources[0], Holder: l.Holder, Paths: l.Paths})
		}
	}
	return visibleQueued(v, out)
}

func visibleQueued(v *engine.View, all []Queued) (out []Queued, err error) {
	for _, q := range all {
		r, err := v.Tx.Resource(q.Resource)
		if err != nil {
			return nil, err
		}
		if !r.Visible(v.Actor) {
			continue
		}
		if q.Holder != "" {
			q.Holder = v.Actor.VeilOn(r).Name(q.Holder)
		}
		out = append(out, q)
	}
	return out, nil
}
