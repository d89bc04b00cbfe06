package policy

import (
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// GrantLimits gives those of the principal's grants that an ancestor narrows or shortens.
func (l Lineage) GrantLimits(now time.Time) (limits []api.GrantLimit) {
	for _, g := range l.Self().LiveGrants(now) {
		var limit api.GrantLimit
		left := Scopes{g.Scope}
		for _, above := range l[1:] {
			if !above.keeps(g.Scope, g.ExpiresAt) {
				limit.By = append(limit.By, above.Name)
				left = above.Spaces.cut(left, above.Scopes(now))
			}
		}
		if len(limit.By) == 0 {
			continue
		}
		for _, s := range left {
			if end := l[1:].At(now).until(s); endsSooner(end, g.ExpiresAt) {
				limit.Until = firstEnd(limit.Until, end)
			}
		}
		limit.Scope, limit.Leaves = g.Scope.String(), left.Strings()
		limits = append(limits, limit)
	}
	return limits
}

// outlasting gives a grant by which p has s for longer than until. An operator's admin does not
// count, since a grant beside it still makes them a steward, and stays when admin is taken.
func (p Principal) outlasting(s Scope, until time.Time) (Grant, bool) {
	i := slices.IndexFunc(p.Grants, func(g Grant) bool {
		return endsSooner(until, g.ExpiresAt) && (g.Scope == s || g.Scope.Verb != Admin && g.Scope.absorbs(s))
	})
	if i < 0 {
		return Grant{}, false
	}
	return p.Grants[i], true
}

// LosesBy refuses a grant of scopes until a time, where p would have one of them for longer. Zero is for good.
func (p Principal) LosesBy(scopes Scopes, until, now time.Time) error {
	for _, s := range scopes {
		g, outlasts := p.outlasting(s, until)
		if !outlasts {
			continue
		}
		how := "for good"
		if !g.ExpiresAt.IsZero() {
			how = "until " + words.When(g.ExpiresAt, now)
		}
		if g.Scope != s {
			how += ", through " + g.Scope.String()
		}
		return api.Errorf(api.CodeConflict, "%s already has %s %s, and a shorter grant would not end it. Remove %s first", p.Name, s, how, g.Scope).
			WithHint("One request can both remove that and add this.")
	}
	return nil
}

// Outlasting gives those of some scopes that the principal and all above it have for longer than until.
func (l Lineage) Outlasting(scopes Scopes, until time.Time) Scopes {
	return slices.DeleteFunc(slices.Clone(scopes), func(s Scope) bool {
		_, own := l.Self().outlasting(s, until)
		return !own || !endsSooner(until, l.At(until).until(s))
	})
}
