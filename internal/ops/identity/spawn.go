package identity

import (
	"cmp"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// newcomer is a principal that is about to be made, and then its first token.
type newcomer struct {
	policy.Principal
	token issued
}

// spawn makes a principal below the caller, with its first token.
var spawn = &engine.Op[api.SpawnRequest, api.Spawned, *newcomer]{
	Route: api.Spawn, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForFleets,
	Authorize: func(v *engine.View, in api.SpawnRequest) (*newcomer, error) {
		b, err := birth(v, "name", "", in)
		if err != nil {
			return nil, err
		}
		child, err := policy.Child(v.Actor, b)
		return &newcomer{Principal: child}, err
	},
	Apply: func(w *engine.Writer, in api.SpawnRequest, n *newcomer) (int64, error) {
		if err := screenScopes(w, in.Scopes, in.AddScopes); err != nil {
			return 0, err
		}
		if err := addChild(w, n.Principal, in.Labels); err != nil {
			return 0, err
		}
		return n.token.issue(w, n.Name, byCaller(w, nil, in.TTL.Std()))
	},
	Reissue: func(w *engine.Writer, in api.SpawnRequest, n *newcomer, first int64) (int64, error) {
		return n.token.reissue(w, first, byCaller(w, nil, in.TTL.Std()))
	},
	Show: func(v *engine.View, _ api.SpawnRequest, n *newcomer) (api.Spawned, error) {
		return n.token.showHolder(v)
	},
}

// birth reads and authorizes a request for a principal. field holds its name. With no space, that is the caller's or the name's.
func birth(v *engine.View, field, space string, in api.SpawnRequest) (b policy.Birth, err error) {
	b.Kind = cmp.Or(in.Kind, api.Agent)
	space = cmp.Or(space, v.Actor.Space())
	b.Name, err = policy.NewNameIn(space, field, in.Name)
	space = cmp.Or(space, v.Actor.SpaceOf(b.Name))
	if refusal := policy.MaySpawn(v.Actor, b.Kind, space); refusal != nil {
		return b, refusal
	}
	if err != nil {
		return b, err
	}
	if b.Name, err = policy.NewNameIn(space, field, b.Name); err != nil {
		return b, err
	}
	if b.Space, err = v.Tx.Space(space); err != nil {
		return b, engine.Missing(err, "space", space)
	}
	if b.Scopes, err = v.ScopesIn(space, v.Actor, "scopes", in.Scopes); err != nil {
		return b, err
	}
	b.AddScopes, err = v.ScopesIn(space, v.Actor, "add_scopes", in.AddScopes)
	return b, err
}

// addChild is addPrincipal where there is room.
func addChild(w *engine.Writer, p policy.Principal, labels api.Labels) error {
	if err := roomFor(w.View, p); err != nil {
		return err
	}
	return addPrincipal(w, p, labels)
}

// roomFor checks the limits on a family, or on a space, whose limit takes the place of its families'.
func roomFor(v *engine.View, p policy.Principal) (err error) {
	var size int
	if p.Space.Name != "" {
		err = roomInSpace(v, p.Space)
	} else {
		size, err = v.Tx.CohortSize(p.Cohort)
	}
	if err != nil {
		return err
	}
	var above policy.Lineage
	if p.Parent != "" {
		if above, err = v.Tx.Lineage(p.Parent); err != nil {
			return err
		}
	}
	limits := v.Engine.Limits
	return policy.RoomFor(p, len(above), size, limits.SpawnDepth, limits.FamilySize)
}

func roomInSpace(v *engine.View, s policy.Space) error {
	members, err := v.Tx.SpaceSize(s.Name)
	if err != nil {
		return err
	}
	return v.Engine.Limits.RoomForMember(s, members)
}

func addPrincipal(w *engine.Writer, p policy.Principal, labels api.Labels) error {
	spaces, err := w.Tx.SpaceNames()
	if err != nil {
		return err
	}
	if spaces.Of(p.Name) != p.Space.Name {
		return api.Errorf(api.CodeNameTaken, "the name %s belongs to a space", p.Name).WithHint("Choose one without a dot.")
	}
	_, err = w.Tx.Lineage(p.Name)
	if err := engine.NameFree(err, "principal", p.Name); err != nil {
		return err
	}
	p.ID, err = w.Log(engine.Entry{
		Event:  &event.PrincipalCreated{Kind: p.Kind, Parent: p.Parent, Family: p.Family, Origin: p.Origin, Scopes: p.Scopes(w.Now).Strings()},
		Target: event.OnPrincipal.Named(p.Name),
		Texts:  newcomersTexts(p, labels),
	})
	if err != nil {
		return err
	}
	if err := w.Tx.AddPrincipal(p); err != nil || labels == (api.Labels{}) {
		return err
	}
	return w.Tx.SetLabels(p.Name, p.ID)
}

func newcomersTexts(p policy.Principal, labels api.Labels) event.Texts {
	return append(labelTexts(api.Labels{}, labels), event.Names("name", p.Name))
}

// screenScopes has the filters read the patterns that a caller chose, since whoever gets them can.
func screenScopes(w *engine.Writer, scopes, added []string) error {
	_, err := w.Screen(event.Texts{event.Names("scopes", scopes...), event.Names("add_scopes", added...)}, policy.Place{})
	return err
}
