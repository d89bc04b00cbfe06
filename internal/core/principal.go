package core

import (
	"cmp"
	"context"
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// principal loads a principal by the name that a caller gave. Names are no
// secret, since a taken one cannot be hidden.
func (v *view) principal(field, name string) (policy.Lineage, error) {
	name, err := policy.ParseName(field, name)
	if err != nil {
		return nil, err
	}
	l, err := v.tx.Lineage(name)
	if errors.Is(err, store.ErrNotFound) {
		err = policy.NotFoundIn(field, "principal", name)
	}
	return l, err
}

// subject is principal for the one that a call is about.
func (v *view) subject(name string, may func(policy.Actor, policy.Lineage) error) (policy.Lineage, error) {
	l, err := v.principal("name", name)
	if err != nil {
		return nil, err
	}
	v.target = target("principal", l.Name())
	return l, may(v.actor, l)
}

func (v *view) operators() ([]policy.Actor, error) {
	humans, err := v.tx.Humans()
	var operators []policy.Actor
	for _, p := range humans {
		if a := (policy.Lineage{p}).At(v.now); a.Operator() {
			operators = append(operators, a)
		}
	}
	return operators, err
}

func (v *view) operatorNames() ([]string, error) {
	operators, err := v.operators()
	names := make([]string, len(operators))
	for i, o := range operators {
		names[i] = o.Name()
	}
	return names, err
}

func (v *view) showPrincipal(name string) (api.Principal, error) {
	l, err := v.tx.Lineage(name)
	if err != nil {
		return api.Principal{}, err
	}
	p := l.Self()
	stopped, _ := l.Stopped()
	out := api.Principal{
		ID: p.ID, Name: p.Name, Kind: p.Kind, State: l.At(v.now).Standing(), Parent: p.Parent, Sponsor: l.Sponsor(),
		Family: p.Family, StoppedBy: stopped.Stop.By, CreatedAt: p.CreatedAt,
	}
	if policy.MayTend(v.actor, l) == nil {
		for _, g := range p.LiveGrants(v.now) {
			out.Grants = append(out.Grants, api.Grant{Scope: g.Scope.String(), ExpiresAt: g.ExpiresAt})
		}
	}
	var errs [3]error
	out.Labels, errs[0] = v.tx.Labels(name)
	out.LastSeen, errs[1] = v.lastSeen(name)
	if v.actor.Operator() {
		out.Note, errs[2] = v.tx.Note(name)
	}
	return out, cmp.Or(errs[:]...)
}

func (v *view) showIdentity(a policy.Actor) (api.Identity, error) {
	p, err := v.showPrincipal(a.Name())
	return api.Identity{Principal: p, Scopes: a.Scopes().Strings(), TokenID: a.Token.ID, ExpiresAt: a.Token.ExpiresAt}, err
}

// Whoami shows who the caller is and what it may do.
func (c *Core) Whoami(ctx context.Context, call Call, _ api.None) (api.Identity, error) {
	return read(ctx, c, call, api.Whoami.Name, func(v *view) (api.Identity, error) { return v.showIdentity(v.actor) })
}

// GetPrincipal shows a principal.
func (c *Core) GetPrincipal(ctx context.Context, call Call, in api.ByName) (api.Principal, error) {
	return read(ctx, c, call, api.GetPrincipal.Name, func(v *view) (api.Principal, error) {
		l, err := v.principal("name", in.Name)
		if err != nil {
			return api.Principal{}, err
		}
		if !v.actor.Knows(l) {
			return api.Principal{}, policy.NotFound("principal", l.Name())
		}
		return v.showPrincipal(l.Name())
	})
}

// ListPrincipals lists the principals that the caller knows of.
func (c *Core) ListPrincipals(ctx context.Context, call Call, in api.ListPrincipalsRequest) (api.PrincipalList, error) {
	return read(ctx, c, call, api.ListPrincipals.Name, func(v *view) (out api.PrincipalList, err error) {
		family, familyErr := policy.ParseFamily("family", in.Family)
		parent, parentErr := policy.ParseFilter("parent", in.Parent)
		if err := cmp.Or(familyErr, parentErr); err != nil {
			return out, err
		}
		filter := store.PrincipalFilter{Kind: in.Kind, Family: family, Parent: parent, Retired: in.Retired}
		out.Principals, out.Next, err = pageOf(source[policy.Principal]{
			fetch: func(w store.Window) ([]policy.Principal, error) { return v.tx.Principals(filter, w) },
			id:    func(p policy.Principal) int64 { return p.ID },
			keep: func(p policy.Principal) (bool, error) {
				l, err := v.tx.Lineage(p.Name)
				return err == nil && v.actor.Knows(l), err
			},
		}, in.Page, func(p policy.Principal) (api.Principal, error) { return v.showPrincipal(p.Name) })
		return out, err
	})
}

func labelTexts(l api.Labels) []text {
	return []text{{store.TextModel, "model", l.Model}, {store.TextProgram, "program", l.Program}, {store.TextTask, "task", l.Task}}
}

func (w *writer) addPrincipal(p policy.Principal, labels api.Labels) (_ policy.Principal, err error) {
	_, err = w.tx.Lineage(p.Name)
	if err := free(err, "principal", p.Name); err != nil {
		return p, err
	}
	p.ID, err = w.log(entry{
		action: "principal.create", target: target("principal", p.Name), texts: labelTexts(labels),
		details: details{Kind: p.Kind, Parent: p.Parent, Family: p.Family, Origin: p.Origin, Scopes: p.Scopes(w.now).Strings()},
	})
	if err == nil {
		err = w.tx.AddPrincipal(p)
	}
	if err == nil && labels != (api.Labels{}) {
		err = w.tx.SetLabels(p.Name, p.ID)
	}
	return p, err
}

// birth reads and authorizes a request for a principal. field holds its name.
func (v *view) birth(field string, in api.SpawnRequest) (b policy.Birth, err error) {
	var errs [3]error
	b.Kind = cmp.Or(in.Kind, api.Agent)
	b.Name, errs[0] = policy.ParseNewName(field, in.Name)
	b.Scopes, errs[1] = policy.ParseScopes("scopes", in.Scopes)
	b.AddScopes, errs[2] = policy.ParseScopes("add_scopes", in.AddScopes)
	return b, cmp.Or(policy.MaySpawn(v.actor, b.Kind), cmp.Or(errs[:]...))
}

// addChild is addPrincipal within the limits on a family.
func (w *writer) addChild(p policy.Principal, labels api.Labels) error {
	var above policy.Lineage
	size, err := w.tx.FamilySize(p.Family)
	if err == nil && p.Parent != "" {
		above, err = w.tx.Lineage(p.Parent)
	}
	if err = cmp.Or(err, policy.RoomFor(p, len(above), size, w.core.limits.SpawnDepth, w.core.limits.FamilySize)); err == nil {
		_, err = w.addPrincipal(p, labels)
	}
	return err
}

// Spawn makes a principal below the caller, with its first token.
func (c *Core) Spawn(ctx context.Context, call Call, in api.SpawnRequest) (api.Spawned, error) {
	return write(ctx, c, call, api.Spawn, in, ordinary, func(w *writer) (out api.Spawned, err error) {
		birth, err := w.birth("name", in)
		if err != nil {
			return out, err
		}
		child, err := policy.Child(w.actor, birth)
		if err != nil {
			return out, err
		}
		return w.spawned(w.issueOnce(nil, in.TTL.Std(), func() (string, error) { return child.Name, w.addChild(child, in.Labels) }))
	})
}

// SetLabels changes what the caller says of itself.
func (c *Core) SetLabels(ctx context.Context, call Call, in api.LabelRequest) (api.Identity, error) {
	return write(ctx, c, call, api.SetLabels, in, posting, func(w *writer) (api.Identity, error) {
		_, err := w.once(func() (int64, error) {
			labels, err := w.tx.Labels(w.actor.Name())
			if err != nil {
				return 0, err
			}
			policy.Set(&labels.Model, in.Model)
			policy.Set(&labels.Program, in.Program)
			policy.Set(&labels.Task, in.Task)
			id, err := w.log(entry{action: "principal.label", target: target("principal", w.actor.Name()), texts: labelTexts(labels)})
			if err != nil {
				return 0, err
			}
			return id, w.tx.SetLabels(w.actor.Name(), id)
		})
		if err != nil {
			return api.Identity{}, err
		}
		return w.showIdentity(w.actor)
	})
}
