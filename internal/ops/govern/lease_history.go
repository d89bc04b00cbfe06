package govern

import (
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// fetchLeases reads the leases of a filter. Of all that ever were, it passes by those that the caller cannot see.
func fetchLeases(v *engine.View, filter store.LeaseFilter) engine.Fetch[policy.Lease] {
	fetch := func(by store.LeaseFilter) engine.Fetch[policy.Lease] {
		return func(w store.Window) ([]policy.Lease, error) { return v.Tx.Leases(by, w) }
	}
	if filter != (store.LeaseFilter{Ended: true}) {
		return fetch(filter)
	}
	visible := func() ([]engine.Fetch[policy.Lease], error) {
		parts := []engine.Fetch[policy.Lease]{fetch(store.LeaseFilter{Holder: v.Actor.Name(), Ended: true})}
		resources, err := v.Tx.Resources()
		steward := v.Actor.InCharge() // whose members may use any
		for _, r := range resources {
			if r.Visible(v.Actor) || steward {
				parts = append(parts, fetch(store.LeaseFilter{Resource: r.Name, Ended: true}))
			}
		}
		return parts, err
	}
	return engine.Narrowing(fetch(filter), visible, func(l policy.Lease) int64 { return l.ID })
}
