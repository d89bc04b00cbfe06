package policy

import (
	"maps"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

// Space is the name of the space that the principal is a member of, or "".
func (l Lineage) Space() string { return l[0].Space.Name }

// SpaceOf gives the space that owns a name, or "".
func (l Lineage) SpaceOf(name string) string { return l[0].Spaces.Of(name) }

// Stewards reports whether a is in charge of a space, as its steward or as an operator. For "" it takes an operator.
func (a Actor) Stewards(space string) bool {
	if space == "" {
		return a.Operator()
	}
	return a.Human() && a.Can(Steward, space)
}

// InChargeOf reports whether a has an operator's power over what has this name.
func (a Actor) InChargeOf(name string) bool { return a.Stewards(a.SpaceOf(name)) }

// NeedSteward denies anyone who is not in charge of a space.
func (a Actor) NeedSteward(space string) error {
	if space == "" {
		return a.NeedOperator()
	}
	if a.Stewards(space) {
		return nil
	}
	e := api.Errorf(api.CodeMissingScope, "only an operator or a steward of %s may do this, and %s is not acting as one", space, a.Name())
	return next.Hint(e, next.Ask(), "Ask for it to be done with")
}

// InCharge reports whether a is an operator, or a steward of any space.
func (a Actor) InCharge() bool {
	return a.Operator() || slices.ContainsFunc(a.Scopes(), func(s Scope) bool { return s.Verb == Steward })
}

// Stewarded gives the spaces that a is in charge of, in order.
func (a Actor) Stewarded() []string {
	if !a.Human() {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.Self().Spaces)), func(space string) bool { return !a.Stewards(space) })
}

// Purview gives the space that a's log, digest and counts cover. It is "" for an operator who looks at everything.
func (a Actor) Purview() (string, error) {
	if a.Viewing != "" || a.Operator() {
		return a.Viewing, nil
	}
	switch spaces := a.Stewarded(); len(spaces) {
	case 0:
		return "", a.NeedOperator()
	case 1:
		return spaces[0], nil
	default:
		return "", api.Errorf(api.CodeInvalid, "%s is a steward of several spaces, and this covers one: %s", a.Name(), someOf(spaces)).
			WithHint("Name one with --space, or in the header %s.", api.HeaderSpace)
	}
}

// LookingAt gives a as it reads one space: as that space's steward, and nothing else. A member sees only its own anyway.
func (a Actor) LookingAt(space string) (Actor, error) {
	switch {
	case space == a.Space() || space == "":
		return a, nil
	case !a.Stewards(space) || !a.Self().Spaces[space]:
		return a, Suggest(NotFoundIn("space", "space", space), space, a.Stewarded())
	}
	a.Token.Scopes, a.Viewing = Scopes{{Steward, space}}, space
	return a, nil
}

// overlooks reports whether a is looking at a space, and this is not the one.
func (a Actor) overlooks(space string) bool { return a.Viewing != "" && a.Viewing != space }

// stewardIncludes reports whether being the steward of the spaces that match a pattern gives another scope.
func stewardIncludes(pattern string, other Scope) bool {
	space, _, dotted := strings.Cut(other.Pattern, ".")
	return dotted && slices.Contains(verbsOnNames, other.Verb) && patternIncludes(pattern, space)
}
