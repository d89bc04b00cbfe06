package govern

import (
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// leaseStops tells what stops the work under live leases. It loads the holds once for the leases that share resources.
type leaseStops struct {
	v     *engine.View
	holds map[string]policy.HoldIndex
}

func newLeaseStops(v *engine.View) leaseStops { return leaseStops{v, map[string]policy.HoldIndex{}} }

// of gives the gate's reason, if that is a freeze or a hold, and the hold.
// Of another space's lease, it tells only what stops everybody.
func (s leaseStops) of(l policy.Coverage, on []policy.Resource) (why api.Code, hold int64, err error) {
	veil := s.v.Actor.VeilOn(on...)
	veiled := veil.HidesName(l.Holder)
	freeze, err := s.v.Tx.Freeze()
	if err != nil {
		return "", 0, err
	}
	holder, err := s.v.Tx.Lineage(l.Holder)
	if err != nil {
		return "", 0, err
	}
	if freeze.Binds(holder) && (freeze.On() || !veiled) {
		return api.CodeFrozen, 0, nil
	}
	work := policy.Proposal{Resources: veil.Lease(policy.Lease{Coverage: l}).Resources}
	if l.Proposal != 0 && !veiled {
		if work, err = s.v.Tx.Proposal(l.Proposal); err != nil {
			return "", 0, err
		}
	}
	holds, err := s.holdsFor(work)
	if err != nil {
		return "", 0, err
	}
	for _, h := range holds {
		for _, r := range on {
			if h.Stops(work, r.OnHold, s.v.Now) {
				return api.CodeHeld, h.Event, nil
			}
		}
	}
	return "", 0, nil
}

func (s leaseStops) holdsFor(work policy.Proposal) ([]policy.Hold, error) {
	if work.ID == 0 {
		return s.v.Tx.WholeHoldsOn(work.Resources, s.v.Now)
	}
	key := strings.Join(work.Resources, " ")
	if _, known := s.holds[key]; !known {
		holds, err := s.v.Tx.HoldsOn(work.Resources, s.v.Now)
		if err != nil {
			return nil, err
		}
		s.holds[key] = policy.IndexHolds(holds)
	}
	return s.holds[key].For(work), nil
}

// show shows a lease that may be of another space, with what stops it.
func (s leaseStops) show(l policy.Lease) (api.Lease, error) {
	on, err := engine.Each(l.Resources, s.v.Tx.Resource)
	if err != nil {
		return api.Lease{}, err
	}
	out := showLease(s.v.Actor.VeilOn(on...).Lease(l), s.v.Now)
	if out.Live {
		out.Stopped, out.Hold, err = s.of(l.Coverage, on)
	}
	return out, err
}
