package core

import (
	"cmp"
	"context"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Suspend stops a principal and all below it, until it is reinstated.
func (c *Core) Suspend(ctx context.Context, call Call, in api.StandingRequest) (api.Principal, error) {
	return c.changeState(ctx, call, api.Suspend, in, api.Suspended, policy.MayOversee)
}

// Reinstate undoes a suspension.
func (c *Core) Reinstate(ctx context.Context, call Call, in api.StandingRequest) (api.Principal, error) {
	return c.changeState(ctx, call, api.Reinstate, in, api.Active, policy.MayOversee)
}

// Retire stops a principal and all below it, for good.
func (c *Core) Retire(ctx context.Context, call Call, in api.StandingRequest) (api.Principal, error) {
	return c.changeState(ctx, call, api.Retire, in, api.Retired, policy.MayTend)
}

func (c *Core) changeState(ctx context.Context, call Call, route api.Route[api.StandingRequest, api.Principal], in api.StandingRequest,
	state api.PrincipalState, may func(policy.Actor, policy.Lineage) error,
) (api.Principal, error) {
	return write(ctx, c, call, route, in, urgent, func(w *writer) (api.Principal, error) {
		l, err := w.subject(in.Name, may)
		if err := cmp.Or(err, required("reason", in.Reason)); err != nil {
			return api.Principal{}, err
		}
		if _, err := w.once(func() (int64, error) { return w.changeState(l, state, in.Reason) }); err != nil {
			return api.Principal{}, err
		}
		return w.showPrincipal(l.Name())
	})
}

func (w *writer) changeState(l policy.Lineage, state api.PrincipalState, why string) (int64, error) {
	p, err := policy.ChangeState(w.actor, l, state)
	if err != nil {
		return 0, err
	}
	return w.putState(p, why)
}

// putState logs and stores a principal's new state, and ends what the stopped were doing.
func (w *writer) putState(p policy.Principal, why string) (int64, error) {
	if p.State != api.Active {
		p.Stop = w.stop(why)
	}
	action := map[api.PrincipalState]string{api.Active: "reinstate", api.Suspended: "suspend", api.Retired: "retire"}[p.State]
	id, err := w.log(entry{action: "principal." + action, target: target("principal", p.Name), texts: []text{reason(why)}})
	if err != nil {
		return 0, err
	}
	names, err := w.storeState(p)
	if err != nil || p.State == api.Active {
		return id, err
	}
	return id, w.endWorkOf(names, p.State)
}

// storeState gives all whom the new state reaches.
func (w *writer) storeState(p policy.Principal) ([]string, error) {
	names, err := w.updatePrincipal(p)
	if err == nil && p.State == api.Retired {
		err = w.tx.RetireBelow(p)
	}
	return names, err
}

// endWorkOf ends the leases and places of stopped principals, and the holds of those that are agents.
func (w *writer) endWorkOf(names []string, state api.PrincipalState) error {
	stopped := map[string]bool{}
	for _, name := range names {
		stopped[name] = true
	}
	leases, err := w.tx.Leases(store.LeaseFilter{}, everything)
	if err != nil {
		return err
	}
	for _, l := range leases {
		if stopped[l.Holder] {
			if err := w.cutLease(l, "lease.end", "its holder was "+string(state)); err != nil {
				return err
			}
		}
	}
	holds, err := w.tx.Holds(store.HoldFilter{StandAt: w.now}, everything)
	if err != nil {
		return err
	}
	for _, h := range holds {
		if stopped[h.By] && !h.Human() {
			e := entry{system: true, texts: []text{notice("Hold %d ended, as %s was %s.", h.Event, h.By, state)}}
			if _, err := w.lift(h, e); err != nil {
				return err
			}
		}
	}
	return w.dropWaiters(func(waiter policy.Waiter) bool { return stopped[waiter.Holder] })
}
