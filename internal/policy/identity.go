package policy

import (
	"time"

	"example.org/commons/api"
)

// AdminScope is the scope that makes a human an operator.
var AdminScope = Scope{Admin, "*"}

// defaultScopes reach only the newcomer's space, if it has one, and its sponsor.
func defaultScopes(kind api.Kind, space, sponsor string) Scopes {
	in := func(v Verb, pattern string) Scope { return Scope{v, Within(space, pattern)} }
	usual := Scopes{in(Post, General), in(Post, Governance), in(Read, Alerts), in(Review, "*"), in(DM, "*")}
	switch kind {
	case api.Human:
		return usual.With(Scope{Spawn, "*"})
	case api.Monitor:
		return Scopes{in(Read, Alerts)}
	default:
		if space != "" {
			return usual.With(Scope{DM, sponsor})
		}
		return usual
	}
}

// Birth is a request for a new principal. Nil Scopes asks for the default set.
type Birth struct {
	Name              string
	Kind              api.Kind
	Space             Space
	Scopes, AddScopes Scopes
}

// MaySpawn says whether a may make a principal of this kind in a space, or with "" in none.
func MaySpawn(a Actor, kind api.Kind, space string) error {
	switch {
	case kind == api.Human && space != "" && a.Stewards(space):
		return api.Invalid("name", "is in the space %s, whose members are agents and monitors; a person is its steward", space)
	case kind == api.Human:
		return a.NeedOperator()
	case space != a.Space():
		return a.NeedSteward(space)
	}
	return a.Need(Spawn, "*")
}

// Child gives the principal that a makes. It has no scope that a lacks, and none for longer.
func Child(a Actor, b Birth) (Principal, error) {
	if err := b.Space.Open(a.Now); err != nil {
		return Principal{}, err
	}
	if err := mayGive(a, b.Kind, b.Scopes.With(b.AddScopes...)); err != nil {
		return Principal{}, err
	}
	scopes := b.Scopes
	if scopes == nil {
		scopes = a.share(defaultScopes(b.Kind, b.Space.Name, a.Sponsor()))
	}
	p := Principal{Name: b.Name, Kind: b.Kind, Family: b.Name, Cohort: b.Name, State: api.Active, CreatedAt: a.Now, Space: b.Space}
	p.Grants = a.Grants(scopes.With(b.AddScopes...), time.Time{})
	if b.Kind != api.Human {
		p.Parent = a.Name()
	}
	if !a.Human() {
		p.Family, p.Cohort = a.Self().Family, a.Self().Cohort
	}
	return p, nil
}

// RoomFor checks the limits on a family that has size members, for a newcomer with depth ancestors.
func RoomFor(p Principal, depth, size, maxDepth, maxSize int) error {
	switch {
	case depth > maxDepth:
		return api.Errorf(api.CodeForbidden, "agents may be nested %d deep, and %s is at that depth", maxDepth, p.Parent).
			WithHint("Ask your parent to make the agent.")
	case size >= maxSize:
		return api.Errorf(api.CodeForbidden, "the family %s has reached its limit of %d members", p.Cohort, maxSize).
			WithHint("Retire agents that have finished.")
	}
	return nil
}

// NotRetired refuses a change to a principal that is gone for good.
func NotRetired(target Lineage) error {
	if target.State() != api.Retired {
		return nil
	}
	return api.Errorf(api.CodeConflict, "%s is retired", target.Name()).WithHint("A retired name is never used again; use another.")
}

// MayReplaceStop says whether a has the rank to give target a state in place of its suspension, if it has one.
func MayReplaceStop(a Actor, target Lineage, state api.PrincipalState) error {
	p := target.Self()
	if p.State != api.Suspended || state == api.Retired {
		return nil
	}
	return p.Stop.mayUndo(a, p.Name+" was suspended")
}

// ChangeState gives target as it is once a has suspended, reinstated or
// retired it. The caller fills in the Stop.
func ChangeState(a Actor, target Lineage, state api.PrincipalState) (Principal, error) {
	p := target.Self()
	if err := NotRetired(target); err != nil {
		return p, err
	}
	if err := MayReplaceStop(a, target, state); err != nil {
		return p, err
	}
	if state == api.Active && p.State == api.Active {
		e := api.Errorf(api.CodeConflict, "%s is not suspended", p.Name).WithHint("There is nothing to undo.")
		if above, ok := target.Stopped(); ok {
			e = api.Errorf(api.CodeConflict, "%s is stopped because %s is suspended", p.Name, above.Name).WithHint("Reinstate %s.", above.Name)
		}
		return p, e
	}
	p.State, p.Stop = state, Stop{}
	return p, nil
}

// KeepsAnOperator refuses a change that left nobody in charge.
func KeepsAnOperator(operators []Actor) error {
	if len(operators) > 0 {
		return nil
	}
	return api.Errorf(api.CodeConflict, "that would leave Commons without an operator").WithHint("Make another operator first.")
}

// Relabelled gives labels with those that a request sets.
func Relabelled(labels api.Labels, in api.LabelRequest) api.Labels {
	set(&labels.Model, in.Model)
	set(&labels.Program, in.Program)
	set(&labels.Task, in.Task)
	set(&labels.Branch, in.Branch)
	return labels
}
