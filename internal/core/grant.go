package core

import (
	"cmp"
	"context"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// ChangeGrants gives a principal scopes, or takes them from it and all below it.
func (c *Core) ChangeGrants(ctx context.Context, call Call, in api.GrantRequest) (api.Principal, error) {
	return write(ctx, c, call, api.ChangeGrants, in, urgent, func(w *writer) (out api.Principal, err error) {
		l, err := w.subject(in.Name, policy.MayOversee)
		add, addErr := policy.ParseScopes("add", in.Add)
		remove, removeErr := policy.ParseScopes("remove", in.Remove)
		if err := cmp.Or(err, addErr, removeErr); err != nil {
			return out, err
		}
		if len(add)+len(remove) == 0 {
			return out, api.Invalid("add", "or remove must name a scope")
		}
		if _, err := w.once(func() (int64, error) { return w.changeGrants(l, add, remove, in.TTL.Std()) }); err != nil {
			return out, err
		}
		return w.showPrincipal(l.Name())
	})
}

func (w *writer) changeGrants(l policy.Lineage, add, remove policy.Scopes, ttl time.Duration) (id int64, err error) {
	var expires time.Time
	if ttl > 0 {
		expires = w.now.Add(ttl)
	}
	p := l.Self()
	if p.Grants, err = policy.ChangeGrants(w.actor, l, add, remove, expires); err != nil {
		return 0, err
	}
	return w.putGrants(p, details{Scopes: add.Strings(), Removed: remove.Strings(), ExpiresAt: expires})
}

// putGrants logs and stores a principal's new grants.
func (w *writer) putGrants(p policy.Principal, change details) (int64, error) {
	id, err := w.log(entry{action: "principal.grant", target: target("principal", p.Name), details: change})
	if err == nil {
		_, err = w.updatePrincipal(p)
	}
	return id, err
}

// updatePrincipal stores a change of standing. It gives all whom that touches, whose waits look again.
func (w *writer) updatePrincipal(p policy.Principal) ([]string, error) {
	if err := w.tx.UpdatePrincipal(p); err != nil {
		return nil, err
	}
	if p.Kind == api.Human {
		operators, err := w.operators()
		if err = cmp.Or(err, policy.KeepsAnOperator(operators)); err != nil {
			return nil, err
		}
	}
	names, err := w.tx.Subtree(p.Name)
	for _, name := range names {
		w.wake(topicAccess(name))
	}
	return names, err
}
