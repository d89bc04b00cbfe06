package identity

import (
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var getPrincipal = &engine.Op[api.ByName, api.Principal, policy.Lineage]{
	Route: api.GetPrincipal, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByName) (policy.Lineage, error) {
		l, err := Named(v, "name", in.Name)
		if err == nil && !v.Actor.Knows(l) {
			return nil, policy.NotFound("principal", l.Name())
		}
		return l, err
	},
	Show: showSubject[api.ByName],
}

// Named loads a principal by the name that a caller gave in a field. Names are
// no secret, since a taken one cannot be hidden, except from one space to another.
func Named(v *engine.View, field, name string) (policy.Lineage, error) {
	name, err := policy.ParseName(field, name)
	if err != nil {
		return nil, err
	}
	meant, err := v.PrincipalMeant(name)
	if err != nil {
		return nil, err
	}
	l, err := v.Tx.Lineage(meant)
	if errors.Is(err, store.ErrNotFound) || err == nil && v.Actor.KeptFrom(l) {
		return nil, policy.NotFoundIn(field, "principal", name)
	}
	return l, err
}

// subject loads the principal that a call is about, if the rule lets the caller act on it.
func subject(v *engine.View, name string, may func(policy.Actor, policy.Lineage) error) (policy.Lineage, error) {
	l, err := Named(v, "name", name)
	if err != nil {
		return nil, err
	}
	v.Target = event.OnPrincipal.Named(l.Name())
	return l, may(v.Actor, l)
}

// showSubject shows a call's subject as it now stands.
func showSubject[In any](v *engine.View, _ In, l policy.Lineage) (api.Principal, error) {
	return show(v, l.Name())
}

func show(v *engine.View, name string) (api.Principal, error) {
	l, err := v.Tx.Lineage(name)
	if err != nil {
		return api.Principal{}, err
	}
	p := l.Self()
	stopped, _ := l.Stopped()
	out := api.Principal{
		ID: p.ID, Name: p.Name, Kind: p.Kind, State: l.At(v.Now).Standing(), Parent: p.Parent, Sponsor: l.Sponsor(),
		Family: p.Family, Space: l.Space(), StoppedBy: stopped.Stop.By, CreatedAt: p.CreatedAt,
	}
	if v.Actor.SeesGrantsOf(l) {
		for _, g := range p.LiveGrants(v.Now) {
			out.Grants = append(out.Grants, api.Grant{Scope: g.Scope.String(), ExpiresAt: g.ExpiresAt})
		}
		out.GrantLimits = l.GrantLimits(v.Now)
	}
	if v.Actor.SeesRestraintsOf(l) {
		closed, err := closedOrigins(v, l)
		if err != nil {
			return out, err
		}
		out.Restraints = l.Restraints(closed, v.Now)
	}
	if out.Labels, err = v.Tx.Labels(name); err != nil {
		return out, err
	}
	if out.LastSeen, err = v.LastSeen(name); err != nil {
		return out, err
	}
	if v.Actor.Stewards(l.Space()) {
		out.Note, err = v.Tx.Note(name)
	}
	return out, err
}

// closedOrigins loads the suspensions of the families through which those in a line may be suspended.
func closedOrigins(v *engine.View, l policy.Lineage) (closed policy.ClosedOrigins, err error) {
	closed = policy.ClosedOrigins{}
	for _, p := range l {
		if p.State != api.Suspended || p.Origin == "" {
			continue
		}
		if closed[p.Origin], err = v.Tx.ClosedOrigin(p.Origin); err != nil {
			return nil, err
		}
	}
	return closed, nil
}

// Update stores a change to a principal, unless that leaves no operator, and has all that wait below it look again.
func Update(w *engine.Writer, p policy.Principal) error {
	w.Wake(engine.StandingTopic(p.Name))
	if err := w.Tx.UpdatePrincipal(p); err != nil || p.Kind != api.Human {
		return err
	}
	operators, err := w.Operators()
	if err != nil {
		return err
	}
	return policy.KeepsAnOperator(operators)
}
