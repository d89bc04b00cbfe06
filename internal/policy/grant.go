package policy

import (
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
)

const maxGrants = 1000

// Removal is a scope that a person took from a principal. It keeps anyone of lower rank from giving it back.
type Removal struct {
	Decider
	Scope Scope `json:"scope"`
}

func mayGive(a Actor, kind api.Kind, scopes Scopes) error {
	for _, s := range scopes {
		if !a.Has(s) {
			return a.lacks(s)
		}
		if s.Verb.forPeople() && kind != api.Human {
			return api.Errorf(api.CodeForbidden, "only a human may have %s", s.Verb).WithHint("Name the scopes that it needs.")
		}
	}
	return nil
}

// until gives when a scope that a has runs out, for it or for an ancestor. It is zero for never.
func (a Actor) until(s Scope) (end time.Time) {
	for _, p := range a.Lineage {
		if p.keeps(s, time.Time{}) {
			continue
		}
		own := a.Now
		for _, g := range p.Grants {
			if g.Scope.Includes(s) {
				own = later(own, g.ExpiresAt)
			}
		}
		end = firstEnd(end, own)
	}
	return end
}

// Grants gives scopes as a grants them: until a time, or with zero for good, and no longer than a has them.
func (a Actor) Grants(scopes Scopes, until time.Time) []Grant {
	grants := make([]Grant, len(scopes))
	for i, s := range scopes {
		grants[i] = Grant{Scope: s, ExpiresAt: firstEnd(until, a.until(s))}
	}
	return grants
}

func lasting(scopes Scopes) []Grant {
	grants := make([]Grant, len(scopes))
	for i, s := range scopes {
		grants[i].Scope = s
	}
	return grants
}

// addGrants gives the live grants with more added. It never shortens one.
func addGrants(grants, more []Grant, now time.Time) []Grant {
	out := slices.DeleteFunc(append([]Grant{}, grants...), func(g Grant) bool { return !g.live(now) })
	for _, add := range more {
		switch i := slices.IndexFunc(out, func(g Grant) bool { return g.Scope == add.Scope }); {
		case i < 0:
			out = append(out, add)
		case endsSooner(out[i].ExpiresAt, add.ExpiresAt):
			out[i] = add
		}
	}
	return out
}

// Given gives p with grants from a. No pattern gives back any part of what a higher rank has taken.
func (p Principal) Given(a Actor, grants []Grant) (Principal, error) {
	for _, g := range grants {
		for _, r := range p.Removals {
			if back, overlap := g.Scope.meet(r.Scope); overlap && !p.keeps(back, g.ExpiresAt) {
				if err := r.mayUndo(a, fmt.Sprintf("%s was taken from %s", r.Scope, p.Name)); err != nil {
					return p, err
				}
			}
		}
	}
	p.Grants = addGrants(p.Grants, grants, a.Now)
	if len(p.Grants) > maxGrants {
		return p, api.Invalid("add", "would give more than %d grants; use patterns", maxGrants)
	}
	p.Removals = slices.DeleteFunc(slices.Clone(p.Removals), func(r Removal) bool {
		return !r.outranks(a) && slices.ContainsFunc(grants, func(g Grant) bool { return g.ExpiresAt.IsZero() && g.Scope.Includes(r.Scope) })
	})
	return p, nil
}

// withRemoval keeps only what can bind someone: anyone outranks an agent, and only an operator gives admin.
func (p Principal) withRemoval(r Removal) Principal {
	covers := func(wider, other Removal) bool { return wider.Rank >= other.Rank && wider.Scope.Includes(other.Scope) }
	if !r.Human() || r.Scope.Verb == Admin || slices.ContainsFunc(p.Removals, func(old Removal) bool { return covers(old, r) }) {
		return p
	}
	others := slices.DeleteFunc(slices.Clone(p.Removals), func(old Removal) bool { return covers(r, old) })
	p.Removals = slices.Concat(others, []Removal{r})
	return p
}

// without gives p once a has taken scopes from it.
func (p Principal) without(a Actor, remove Scopes) (Principal, error) {
	// Taking admin takes every grant with it, and is itself no removal that is kept.
	for _, s := range p.Scopes(a.Now) {
		if remove.Include(s) {
			p = p.withRemoval(Removal{a.Decider(), s})
		}
	}
	p.Grants = slices.DeleteFunc(p.LiveGrants(a.Now), func(g Grant) bool { return remove.Include(g.Scope) })
	for _, s := range remove {
		if i := slices.IndexFunc(p.Grants, func(g Grant) bool { return g.Scope.Includes(s) }); i >= 0 {
			return p, api.Errorf(api.CodeConflict, "%s would still have %s, through %s", p.Name, s, p.Grants[i].Scope).
				WithHint("Remove %s, and add back what it should keep.", p.Grants[i].Scope)
		}
		p = p.withRemoval(Removal{a.Decider(), s})
	}
	return p, nil
}

// MayGrant says whether a, who oversees target, has the scopes that it would add.
func MayGrant(a Actor, target Lineage, add Scopes) error {
	return mayGive(a, target.Self().Kind, add)
}

// ChangeGrants gives target once a has removed some scopes and added some grants.
func ChangeGrants(a Actor, target Lineage, add []Grant, remove Scopes) (Principal, error) {
	if err := NotRetired(target); err != nil {
		return Principal{}, err
	}
	for _, g := range add {
		for _, above := range target[1:] {
			if !above.has(g.Scope, a.Now) {
				return Principal{}, api.Errorf(api.CodeConflict, "%s would gain nothing from %s, which its ancestor %s lacks", target.Name(), g.Scope, above.Name).
					WithHint("Grant it to %s first.", above.Name)
			}
		}
	}
	p, err := target.Self().without(a, remove)
	if err != nil {
		return p, err
	}
	return p.Given(a, add)
}
