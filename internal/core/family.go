package core

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// SuspendFamily suspends a whole family, and lets nobody join it.
func (c *Core) SuspendFamily(ctx context.Context, call Call, in api.FamilyRequest) (api.FamilyChange, error) {
	return c.changeFamily(ctx, call, api.SuspendFamily, in, api.Suspended)
}

// ReinstateFamily undoes SuspendFamily. A member that was suspended on its own stays so.
func (c *Core) ReinstateFamily(ctx context.Context, call Call, in api.FamilyRequest) (api.FamilyChange, error) {
	return c.changeFamily(ctx, call, api.ReinstateFamily, in, api.Active)
}

func (c *Core) changeFamily(ctx context.Context, call Call, route api.Route[api.FamilyRequest, api.FamilyChange], in api.FamilyRequest, state api.PrincipalState) (api.FamilyChange, error) {
	return write(ctx, c, call, route, in, urgent, func(w *writer) (out api.FamilyChange, err error) {
		out.Family, err = policy.ParseFamily("family", in.Family)
		if err := cmp.Or(err, w.overseesFamily(out.Family), required("reason", in.Reason)); err != nil {
			return out, err
		}
		_, err = w.once(func() (int64, error) {
			if policy.IsOrigin(out.Family) {
				return w.changeOrigin(out.Family, state, in.Reason)
			}
			top, err := w.tx.Lineage(out.Family)
			if err != nil {
				return 0, err
			}
			return w.changeState(top, state, in.Reason)
		})
		if err == nil {
			out.Members, err = w.tx.Members(out.Family)
		}
		return out, err
	})
}

func (v *view) overseesFamily(family string) error {
	switch kind, rest, _ := strings.Cut(family, ":"); {
	case !policy.IsOrigin(family):
		l, err := v.subject(family, policy.MayOversee)
		if err == nil && (l.Self().Family != family || l.Human()) {
			err = api.Invalid("family", "names no family; a principal shows which it is in")
		}
		return err
	case kind == "invite":
		id, err := strconv.ParseInt(rest, 10, 64)
		if err != nil {
			return api.Invalid("family", "must have an invite's id after invite:")
		}
		_, err = v.invite(id)
		return err
	default:
		members, err := v.tx.Members(family)
		if v.target = family; members == 0 && err == nil {
			err = policy.NotFound("family", family)
		}
		return cmp.Or(v.actor.NeedOperator(), err)
	}
}

func (w *writer) changeOrigin(origin string, state api.PrincipalState, why string) (int64, error) {
	before, err := w.tx.ClosedOrigin(origin)
	if err := cmp.Or(err, policy.MayReopen(w.actor, origin, before)); err != nil {
		return 0, err
	}
	stop, action := w.stop(why), "family.suspend"
	if state == api.Active {
		stop, action = policy.Stop{}, "family.reinstate"
	}
	id, err := w.log(entry{action: action, target: origin, texts: []text{reason(why)}})
	if err = cmp.Or(err, w.tx.CloseOrigin(origin, stop)); err != nil {
		return 0, err
	}
	return id, w.changeMembers(origin, state, before.Event, stop)
}

// changeMembers gives a state to all who came through an origin. Short of
// retirement, it leaves alone one that is suspended by any event but earlier.
func (w *writer) changeMembers(origin string, state api.PrincipalState, earlier int64, stop policy.Stop) error {
	members, err := w.tx.Principals(store.PrincipalFilter{Origin: origin}, everything)
	if err != nil {
		return err
	}
	var reached []string
	for _, p := range members {
		if !p.FollowsFamily(state, earlier, stop) {
			continue
		}
		p.State, p.Stop = state, stop
		names, err := w.storeState(p)
		if reached = append(reached, names...); err != nil {
			return err
		}
	}
	if state == api.Active {
		return nil
	}
	return w.endWorkOf(reached, state)
}

// Transfer gives a human's agents and invites to another sponsor. Their tokens and leases go on.
func (c *Core) Transfer(ctx context.Context, call Call, in api.TransferRequest) (api.Transferred, error) {
	return write(ctx, c, call, api.Transfer, in, ordinary, func(w *writer) (out api.Transferred, err error) {
		from, fromErr := w.principal("name", in.Name)
		to, toErr := w.principal("to", in.To)
		if err := cmp.Or(w.actor.NeedOperator(), fromErr, toErr); err != nil {
			return out, err
		}
		_, err = w.once(func() (int64, error) {
			children, err := w.tx.Principals(store.PrincipalFilter{Parent: from.Name()}, everything)
			if err := cmp.Or(err, policy.MayTakeOver(to, from, children, w.now)); err != nil {
				return 0, err
			}
			out.Children = len(children)
			id, err := w.log(entry{action: "principal.transfer", target: target("principal", from.Name()), details: details{Principal: to.Name(), Count: len(children)}})
			return id, cmp.Or(err, w.tx.Reparent(from.Name(), to.Name()))
		})
		return out, err
	})
}

// retireIdle retires agents that have made no call for a long time, from the bottom of each family up.
func (c *Core) retireIdle(ctx context.Context) error {
	idle := c.limits.IdleRetirement
	if idle == 0 {
		return nil
	}
	if err := c.savePresence(ctx); err != nil {
		return err
	}
	return sweep(ctx, c,
		func(v *view) ([]policy.Principal, error) { return v.tx.Idle(v.now.Add(-idle), dueAtOnce) },
		func(w *writer, p policy.Principal) error {
			p.State = api.Retired
			_, err := w.putState(p, "it made no call for "+api.Duration(idle).String())
			return err
		})
}
