package policy

import (
	"slices"
	"strings"

	"example.org/commons/api"
)

// SpaceNames has the name of every space that there is or was.
type SpaceNames map[string]bool

// Of gives the space that owns a name, or "".
func (spaces SpaceNames) Of(name string) string {
	if space, _, dotted := strings.Cut(name, "."); dotted && spaces[space] {
		return space
	}
	return ""
}

// Owns reports whether a name or a pattern lies within a space.
func Owns(space, name string) bool {
	rest, ok := strings.CutPrefix(name, space)
	return ok && space != "" && strings.HasPrefix(rest, ".")
}

// Within gives a name as it is in a space, whether it is short or has the prefix already. With "" it is as it was.
func Within(space, name string) string {
	if space == "" || Owns(space, name) {
		return name
	}
	return space + "." + name
}

// NewNameIn reads the name of something that is being made in a space or, with "", wherever its prefix puts it.
func NewNameIn(space, field, s string) (string, error) {
	name, err := ParseNewName(field, s)
	if err != nil || space == "" {
		return name, err
	}
	short, err := ParseNewName(field, strings.TrimPrefix(name, space+"."))
	if err == nil && len(space)+1+len(short) > maxName {
		return "", api.Invalid(field, "may have at most %d characters after %q", maxName-len(space)-1, space+".")
	}
	return space + "." + short, err
}

// Holder says whose scopes are being read, and how to find what their short names mean.
type Holder struct {
	Space string
	// Exists reports whether there is a board, principal or resource of a name, whichever the verb is for.
	Exists func(Verb, string) bool
}

// Confine gives scopes as giver grants them to a member. A pattern reaches only the space. A short
// name is the space's own, unless it exists only outside.
func (h Holder) Confine(giver Actor, scopes Scopes) Scopes {
	if h.Space == "" {
		return Scopes{}.With(scopes...)
	}
	out := Scopes{}
	for _, s := range scopes {
		own := Scope{s.Verb, Within(h.Space, s.Pattern)}
		switch {
		case !slices.Contains(verbsOnNames, s.Verb), !validName(strings.TrimSuffix(own.Pattern, "*")) && !s.wild():
			out = out.With(s)
		case s.wild():
			own.Pattern = own.Pattern[:min(len(own.Pattern)-1, maxName)] + "*"
			out = out.With(own)
		case own == s, h.Exists(s.Verb, own.Pattern):
			out = out.With(own)
		case h.Exists(s.Verb, s.Pattern):
			out = out.With(s)
		case s.Verb.OnResources() && giver.Has(s): // it may yet be made on either side
			out = out.With(own, s)
		default:
			out = out.With(own)
		}
	}
	return out
}

// reaches reports whether a scope allows another, where there are these spaces.
func (spaces SpaceNames) reaches(have, s Scope) bool {
	return have.Includes(s) && (len(spaces) == 0 || !have.stopsAtSpaces() || spaces.Of(s.Pattern) == "")
}

// cut gives as much of some scopes as a limit allows.
func (spaces SpaceNames) cut(scopes, limit Scopes) Scopes {
	return slices.DeleteFunc(scopes.Intersect(limit), func(s Scope) bool {
		return !slices.ContainsFunc(scopes, func(have Scope) bool { return spaces.reaches(have, s) })
	})
}

// share gives as much of some scopes as a has to give.
func (a Actor) share(scopes Scopes) Scopes {
	return slices.DeleteFunc(a.Self().Spaces.cut(scopes, a.Scopes()), func(s Scope) bool { return !a.Has(s) })
}

// OfTraffic gives the space whose traffic an item is: its client's, or else its resource's.
func (spaces SpaceNames) OfTraffic(t api.TrafficItem) string {
	if space := spaces.Of(t.Client); space != "" && !t.Logged {
		return space
	}
	return spaces.Of(t.Resource)
}

// Apart sorts names into a group for each space.
func (spaces SpaceNames) Apart(names []string) (groups [][]string) {
	index := map[string]int{}
	for _, name := range names {
		i, known := index[spaces.Of(name)]
		if !known {
			i, groups = len(groups), append(groups, nil)
			index[spaces.Of(name)] = i
		}
		groups[i] = append(groups[i], name)
	}
	return groups
}

// AlsoOutside gives the scopes that are to be taken from a member. Where giving reaches only its space, taking reaches all that was asked.
func (l Lineage) AlsoOutside(within Scopes, asked []string) Scopes {
	asWritten, _ := ParseScopesAsWritten("", asked) // within was read from the same
	for _, s := range asWritten {
		if l.Space() != "" && slices.ContainsFunc(l.Self().Grants, func(g Grant) bool { return s.Includes(g.Scope) && !Owns(l.Space(), g.Scope.Pattern) }) {
			within = append(within, s)
		}
	}
	return within
}
