package policy

import (
	"cmp"
	"slices"
	"time"

	"example.org/commons/api"
)

const (
	day           = 24 * time.Hour
	agentTokenTTL = 30 * day
	humanTokenTTL = 365 * day
	maxGrants     = 1000
)

// AdminScope is the scope that makes a human an operator.
var AdminScope = Scope{Admin, "*"}

func defaultScopes(kind api.Kind) Scopes {
	member := Scopes{{Post, "general"}, {Post, "governance"}, {Read, "alerts"}, {Review, "*"}, {DM, "*"}}
	switch kind {
	case api.Human:
		return member.With(Scope{Spawn, "*"})
	case api.Monitor:
		return Scopes{{Read, "alerts"}}
	default:
		return member
	}
}

// Birth is a request for a new principal. Nil Scopes asks for the default set.
type Birth struct {
	Name              string
	Kind              api.Kind
	Scopes, AddScopes Scopes
}

// MaySpawn says whether a may make a principal of this kind.
func MaySpawn(a Actor, kind api.Kind) error {
	if kind == api.Human {
		return a.NeedOperator()
	}
	return a.Need(Spawn, "*")
}

// Child gives the principal that a makes. It has no scope that a lacks.
func Child(a Actor, b Birth) (Principal, error) {
	if err := mayGive(a, b.Kind, b.Scopes.With(b.AddScopes...)); err != nil {
		return Principal{}, err
	}
	scopes := b.Scopes
	if scopes == nil {
		scopes = defaultScopes(b.Kind).Intersect(a.Scopes())
	}
	p := Principal{Name: b.Name, Kind: b.Kind, Family: b.Name, State: api.Active, CreatedAt: a.Now}
	p.Grants = AddGrants(nil, scopes.With(b.AddScopes...), time.Time{}, a.Now)
	if b.Kind != api.Human {
		p.Parent = a.Name()
	}
	if !a.Human() {
		p.Family = a.Self().Family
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
		return api.Errorf(api.CodeForbidden, "the family %s has reached its limit of %d members", p.Family, maxSize).
			WithHint("Retire agents that have finished.")
	}
	return nil
}

func mayGive(a Actor, kind api.Kind, scopes Scopes) error {
	for _, s := range scopes {
		if !a.Has(s) {
			return a.lacks(s)
		}
		if s.Verb == Admin && kind != api.Human {
			return api.Errorf(api.CodeForbidden, "only a human may have admin").WithHint("Name the scopes that it needs.")
		}
	}
	return nil
}

// MayTend says whether a may issue, list and revoke target's tokens, and retire it.
func MayTend(a Actor, target Lineage) error {
	if a.Name() == target.Name() {
		return nil
	}
	return MayOversee(a, target)
}

// MayOversee says whether a may suspend target and change its grants.
func MayOversee(a Actor, target Lineage) error {
	if a.Operator() || target.Below(a.Name()) {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "%s is neither an ancestor of %s nor an operator", a.Name(), target.Name()).
		WithHint("Ask an operator, or whoever made it.")
}

// NotRetired refuses a change to a principal that is gone for good.
func NotRetired(target Lineage) error {
	if target.State() != api.Retired {
		return nil
	}
	return api.Errorf(api.CodeConflict, "%s is retired", target.Name()).WithHint("A retired name is never used again; use another.")
}

// ChangeState gives target as it is once a has suspended, reinstated or
// retired it. The caller fills in the Stop.
func ChangeState(a Actor, target Lineage, state api.PrincipalState) (Principal, error) {
	p := target.Self()
	if err := NotRetired(target); err != nil {
		return p, err
	}
	if p.State == api.Suspended && p.Stop.Human() && !a.Human() && state != api.Retired {
		return p, p.Stop.refuse(api.CodeForbidden, p.Name+" was suspended").WithHint("Only a human undoes what a human has stopped.")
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

// ChangeGrants gives target's grants once a has added and removed some.
func ChangeGrants(a Actor, target Lineage, add, remove Scopes, expires time.Time) ([]Grant, error) {
	if err := cmp.Or(NotRetired(target), mayGive(a, target.Self().Kind, add)); err != nil {
		return nil, err
	}
	for _, s := range add {
		for _, above := range target[1:] {
			if !above.has(s, a.Now) {
				return nil, api.Errorf(api.CodeConflict, "%s would gain nothing from %s, which its ancestor %s lacks", target.Name(), s, above.Name).
					WithHint("Grant it to %s first.", above.Name)
			}
		}
	}
	grants := slices.DeleteFunc(slices.Clone(target.Self().Grants), func(g Grant) bool {
		return !g.live(a.Now) || remove.Include(g.Scope)
	})
	for _, s := range remove {
		if i := slices.IndexFunc(grants, func(g Grant) bool { return g.Scope.Includes(s) }); i >= 0 {
			return nil, api.Errorf(api.CodeConflict, "%s would still have %s, through %s", target.Name(), s, grants[i].Scope).
				WithHint("Remove %s, and add back what it should keep.", grants[i].Scope)
		}
	}
	grants = AddGrants(grants, add, expires, a.Now)
	if len(grants) > maxGrants {
		return nil, api.Invalid("add", "would give more than %d grants; use patterns", maxGrants)
	}
	return grants, nil
}

// AddGrants gives grants with scopes added. It never shortens a grant.
func AddGrants(grants []Grant, scopes Scopes, expires, now time.Time) []Grant {
	out := slices.DeleteFunc(append([]Grant{}, grants...), func(g Grant) bool { return !g.live(now) })
	for _, s := range scopes {
		switch i := slices.IndexFunc(out, func(g Grant) bool { return g.Scope == s }); {
		case i < 0:
			out = append(out, Grant{s, expires})
		case expires.IsZero() || !out[i].live(expires):
			out[i].ExpiresAt = expires
		}
	}
	return out
}

// NewToken gives the token that a issues to target. It is narrowed at least as
// far as a's own, and an agent's cannot outlive the token that made it.
func NewToken(a Actor, target Lineage, scopes Scopes, ttl time.Duration) (Token, error) {
	if err := cmp.Or(NotRetired(target), mayGive(a, target.Self().Kind, scopes)); err != nil {
		return Token{}, err
	}
	if scopes == nil {
		scopes = a.Token.Scopes
	}
	if ttl == 0 {
		ttl = agentTokenTTL
		if target.Human() {
			ttl = humanTokenTTL
		}
	}
	t := Token{Principal: target.Name(), Scopes: scopes, CreatedAt: a.Now, ExpiresAt: a.Now.Add(ttl)}
	if !a.Human() {
		t.Maker, t.ExpiresAt = a.Token.ID, earlier(t.ExpiresAt, a.Token.ExpiresAt)
	}
	return t, nil
}

// WarnAt is when the sponsor is told that a token will expire, or zero. Tokens
// that are short-lived on purpose, or that expire with their maker, get no warning.
func (t Token) WarnAt() time.Time {
	const ahead = 3 * day
	if t.Maker != 0 || t.ExpiresAt.Sub(t.CreatedAt) < 2*ahead {
		return time.Time{}
	}
	return t.ExpiresAt.Add(-ahead)
}

// Knows reports whether a may see a principal and its labels: its own line, and
// whoever it may write to. An agent that is cut off learns nothing through labels.
func (a Actor) Knows(other Lineage) bool {
	return a.Can(DM, other.Name()) || a.Below(other.Name()) || MayTend(a, other) == nil
}
