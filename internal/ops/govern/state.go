package govern

import (
	"cmp"
	"errors"
	"slices"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// These load what bears on one decision, so that its cost does not grow with all else on the resource.

// stateOf loads what bears on every decision on a resource, for the caller to be told of.
func stateOf(v *engine.View, resource string) (policy.ResourceState, error) {
	s, err := v.Tx.ResourceState(resource, v.Now)
	s.Veil = v.Actor.VeilOn(s.Resource)
	return s, err
}

// stateForWork loads a resource with the caller's own leases that cover any of some paths, or with one lease, and the holds that bind them.
func stateForWork(v *engine.View, resource string, paths policy.Paths, lease int64) (policy.ResourceState, error) {
	s, err := stateOf(v, resource)
	if err != nil {
		return s, err
	}
	own, err := ownLeases(v, resource, paths, lease)
	if err != nil {
		return s, err
	}
	var underProposals []string
	for _, l := range own {
		if l.Proposal != 0 {
			underProposals = append(underProposals, l.Resources...)
		}
	}
	s.Leases = withLeases(s.Leases, own)
	if underProposals != nil {
		s.Holds, err = v.Tx.HoldsOn(underProposals, v.Now)
	}
	return s, err
}

func ownLeases(v *engine.View, resource string, paths policy.Paths, id int64) ([]policy.Lease, error) {
	if id == 0 {
		return v.Tx.OwnLeases(resource, v.Actor.Name(), paths)
	}
	l, err := v.Tx.Lease(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil || l.Holder != v.Actor.Name() || !slices.Contains(l.Resources, resource) {
		return nil, err
	}
	return []policy.Lease{l}, nil
}

// withLeases gives the leases of both lists, each once, oldest first. It changes neither.
func withLeases(some, more []policy.Lease) []policy.Lease {
	if len(some) == 0 {
		return more
	}
	all := slices.Concat(some, more)
	slices.SortFunc(all, func(a, b policy.Lease) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(all, func(a, b policy.Lease) bool { return a.ID == b.ID })
}

// withObstacles adds what could keep a new lease out: a lease in its way, the
// shared ones that count against the capacity, and the queue up to a place, or with 0 all of it.
func withObstacles(v *engine.View, s policy.ResourceState, wanted policy.Coverage, place int64) (policy.ResourceState, error) {
	inTheWay, err := v.Tx.InTheWay(s.Name, wanted, "", v.Now)
	if err != nil {
		return s, err
	}
	s.Leases = withLeases(s.Leases, inTheWay)
	if wanted.Shared && s.Capacity > 0 {
		var firstToEnd []policy.Lease
		if s.SharedLeases, firstToEnd, err = v.Tx.SharedLeases(s.Name, v.Now); err != nil {
			return s, err
		}
		s.Leases = withLeases(s.Leases, firstToEnd)
	}
	s.Queue, err = v.Tx.Queue(s.Name, place, engine.Everything)
	return s, err
}

// withOthersOn adds a lease of another principal's that overlaps some paths, if there is one.
func withOthersOn(v *engine.View, s policy.ResourceState, paths policy.Paths) (policy.ResourceState, error) {
	others, err := v.Tx.InTheWay(s.Name, policy.Coverage{Paths: paths}, v.Actor.Name(), v.Now)
	s.Leases = withLeases(s.Leases, others)
	return s, err
}

// wholeState loads a resource with all its leases and its queue. That is for readers, or a resource that is not busy.
func wholeState(v *engine.View, name string) (policy.ResourceState, error) {
	s, err := stateOf(v, name)
	if err != nil {
		return s, err
	}
	if s.Leases, err = v.Tx.Leases(store.LeaseFilter{Resource: name}, engine.Everything); err != nil {
		return s, err
	}
	slices.Reverse(s.Leases)
	s.Queue, err = v.Tx.Queue(name, 0, engine.Everything)
	return s, err
}
