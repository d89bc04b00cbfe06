package identity

import (
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

type grantChange struct {
	of          policy.Lineage
	add, remove policy.Scopes
}

// changeGrants gives a principal scopes, or takes them from it and all below it.
var changeGrants = &engine.Op[api.GrantRequest, api.Principal, grantChange]{
	Route: api.ChangeGrants, Access: policy.ByAncestry, Lane: engine.Urgent, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.GrantRequest) (c grantChange, err error) {
		if c.of, err = subject(v, in.Name, policy.MayOversee); err != nil {
			return c, err
		}
		if c.add, err = v.ScopesIn(c.of.Space(), v.Actor, "add", in.Add); err != nil {
			return c, err
		}
		if c.remove, err = v.ScopesIn(c.of.Space(), v.Actor, "remove", in.Remove); err != nil {
			return c, err
		}
		c.remove = c.of.AlsoOutside(c.remove, in.Remove)
		if len(c.add)+len(c.remove) == 0 {
			return c, api.Invalid("add", "or remove must name a scope")
		}
		return c, policy.MayGrant(v.Actor, c.of, c.add)
	},
	Apply: func(w *engine.Writer, in api.GrantRequest, c grantChange) (int64, error) {
		var until time.Time
		if in.TTL > 0 {
			until = w.Now.Add(in.TTL.Std())
		}
		added := w.Actor.Grants(c.add, until)
		p, err := policy.ChangeGrants(w.Actor, c.of, added, c.remove)
		if err != nil {
			return 0, err
		}
		if err := p.LosesBy(c.add, until, w.Now); err != nil {
			return 0, err
		}
		return putGrants(w, p, added, c.remove)
	},
	Show: func(v *engine.View, _ api.GrantRequest, c grantChange) (api.Principal, error) {
		return show(v, c.of.Name())
	},
}

// Grant gives a principal scopes until a time, on the authority of a caller who has them.
func Grant(w *engine.Writer, p policy.Principal, scopes policy.Scopes, until time.Time) error {
	added := w.Actor.Grants(scopes, until)
	p, err := p.Given(w.Actor, added)
	if err != nil {
		return err
	}
	_, err = putGrants(w, p, added, nil)
	return err
}

// putGrants logs and stores a principal's new grants. Those that end at different times get an event each.
func putGrants(w *engine.Writer, p policy.Principal, added []policy.Grant, removed policy.Scopes) (id int64, err error) {
	var changes []*event.GrantsChanged
	for _, g := range added {
		i := slices.IndexFunc(changes, func(c *event.GrantsChanged) bool { return c.ExpiresAt.Equal(g.ExpiresAt) })
		if i < 0 {
			i = len(changes)
			changes = append(changes, &event.GrantsChanged{ExpiresAt: g.ExpiresAt})
		}
		changes[i].Scopes = append(changes[i].Scopes, g.Scope.String())
	}
	if len(changes) == 0 {
		changes = append(changes, &event.GrantsChanged{})
	}
	changes[0].Removed = removed.Strings()
	for _, change := range changes {
		entry := engine.Entry{Event: change, Target: event.OnPrincipal.Named(p.Name), Texts: event.Texts{event.Names("add", change.Scopes...)}}
		if id, err = w.Log(entry); err != nil {
			return 0, err
		}
	}
	return id, Update(w, p)
}
