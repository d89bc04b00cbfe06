package policy

import (
	"strings"

	"example.org/commons/api"
)

// ancestorOf reports whether a has an ancestor's power over target, for which a narrowed token needs spawn.
func (a Actor) ancestorOf(target Lineage) bool {
	return target.Below(a.Name()) && a.Token.allows(Scope{Spawn, "*"})
}

// InLineOf reports whether a is target, is above it, or is in charge of it. Such a caller
// is told why it is refused target's tokens and invites, where any other gets a 404.
func (a Actor) InLineOf(target Lineage) bool {
	return a.Name() == target.Name() || target.Below(a.Name()) || a.Stewards(target.Space())
}

// MayOversee says whether a may suspend target, change its grants and answer for it.
func MayOversee(a Actor, target Lineage) error {
	switch {
	case a.Stewards(target.Space()) || a.ancestorOf(target):
		return nil
	case target.Below(a.Name()):
		return a.narrowedFrom(Scope{Spawn, "*"})
	}
	return api.Errorf(api.CodeForbidden, "%s is neither an ancestor of %s nor an operator", a.Name(), target.Name()).
		WithHint("Ask an operator, or whoever made it.")
}

// MayTend says whether a may list and revoke target's tokens, and retire it. A principal tends itself.
func MayTend(a Actor, target Lineage) error {
	if a.Name() == target.Name() {
		return a.needWhole()
	}
	return MayOversee(a, target)
}

// Knows reports whether a may see a principal and its labels: its own line, and
// whoever it may write to. An agent that is cut off learns nothing through labels.
func (a Actor) Knows(other Lineage) bool {
	return a.Can(DM, other.Name()) || a.Below(other.Name()) || a.SeesGrantsOf(other)
}

// SeesGrantsOf reports whether a may see what a principal has been granted.
func (a Actor) SeesGrantsOf(other Lineage) bool {
	return a.Name() == other.Name() || a.Stewards(other.Space()) || a.ancestorOf(other)
}

// Oversees reports whether a may count a member's whole family: its sponsor and those in charge of it may.
func (a Actor) Oversees(member Lineage) bool {
	return a.OverseesAgentsOf(member.Sponsor(), member.Space())
}

// OverseesAgentsOf is Oversees for all of a sponsor's agents in a space, or with "" in none.
func (a Actor) OverseesAgentsOf(sponsor, space string) bool {
	return a.Stewards(space) || sponsor == a.Name() && a.Token.allows(Scope{Spawn, "*"})
}

// KnownPrefixes gives how the names start of all that a Knows, besides those above and below it.
func (a Actor) KnownPrefixes() (prefixes []string) {
	for _, s := range a.Scopes() {
		if s.Verb.includes(DM) || s.Verb == Steward {
			prefixes = append(prefixes, strings.TrimSuffix(s.Pattern, "*"))
		}
	}
	return prefixes
}
