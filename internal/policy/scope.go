package policy

import (
	"slices"
	"strings"

	"example.org/commons/api"
)

// Verb is what a scope allows.
type Verb string

// The verbs. Spawn and Admin take no pattern.
const (
	Read     Verb = "read"
	Post     Verb = "post"
	Moderate Verb = "moderate"
	DM       Verb = "dm"
	Use      Verb = "use"
	Review   Verb = "review"
	Own      Verb = "own"
	Signal   Verb = "signal"
	Steward  Verb = "steward"
	Spawn    Verb = "spawn"
	Admin    Verb = "admin"
)

// verbsOnNames are for boards, principals and resources.
var verbsOnNames = []Verb{Read, Post, Moderate, DM, Use, Review, Own, Signal}

// OnResources reports whether the verb's names are those of resources.
func (v Verb) OnResources() bool { return v == Use || v == Review || v == Own || v == Signal }

// forPeople reports whether only a human may have the verb.
func (v Verb) forPeople() bool { return v == Admin || v == Steward }

func (v Verb) includes(other Verb) bool {
	switch v {
	case other, Admin:
		return true
	case Moderate:
		return other == Post || other == Read
	case Post:
		return other == Read
	case Own:
		return other == Review
	default:
		return false
	}
}

// Scope allows a verb on the names that match a pattern: a name, or a prefix and *.
type Scope struct {
	Verb    Verb
	Pattern string
}

// ParseScope reads verb:pattern, spawn or admin.
func ParseScope(field, s string) (Scope, error) {
	verb, pattern, hasPattern := strings.Cut(strings.ToLower(strings.TrimSpace(s)), ":")
	v := Verb(verb)
	if v == Spawn || v == Admin {
		if hasPattern && pattern != "*" {
			return Scope{}, api.Invalid(field, "has %s with a pattern, and it takes none", v)
		}
		return Scope{v, "*"}, nil
	}
	if v != Steward && !slices.Contains(verbsOnNames, v) {
		return Scope{}, api.Invalid(field, "has an unknown verb; the verbs are read, post, moderate, dm, use, review, own, signal, steward, spawn and admin").
			WithHint("A scope is a verb and a name, as in use:staging-db or post:general.")
	}
	if pattern != "*" && !validName(strings.TrimSuffix(pattern, "*")) {
		return Scope{}, api.Invalid(field, "has a scope that is not %s:NAME, %s:PREFIX* or %s:*", v, v, v)
	}
	if v == Steward && strings.Contains(pattern, ".") {
		return Scope{}, api.Invalid(field, "has steward with a dot, which no space's name has")
	}
	return Scope{v, pattern}, nil
}

func (s Scope) wild() bool { return strings.HasSuffix(s.Pattern, "*") }

func (s Scope) String() string {
	if s.Verb == Spawn || s.Verb == Admin {
		return string(s.Verb)
	}
	return string(s.Verb) + ":" + s.Pattern
}

// MarshalText implements encoding.TextMarshaler.
func (s Scope) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Scope) UnmarshalText(text []byte) (err error) {
	*s, err = ParseScope("scope", string(text))
	return err
}

func patternIncludes(pattern, other string) bool {
	if prefix, ok := strings.CutSuffix(pattern, "*"); ok {
		return strings.HasPrefix(other, prefix)
	}
	return pattern == other
}

// Includes reports whether s allows all that other does.
func (s Scope) Includes(other Scope) bool {
	if s.Verb == Steward && other.Verb != Steward {
		return stewardIncludes(s.Pattern, other)
	}
	return s.Verb.includes(other.Verb) && patternIncludes(s.Pattern, other.Pattern)
}

// meet gives what both scopes allow, if there is anything.
func (s Scope) meet(other Scope) (Scope, bool) {
	switch {
	case s.Includes(other):
		return other, true
	case other.Includes(s):
		return s, true
	case s.Verb == Steward && slices.Contains(verbsOnNames, other.Verb) && !s.wild():
		return Scope{other.Verb, s.Pattern + ".*"}.meet(other)
	case other.Verb == Steward && s.Verb != Steward:
		return other.meet(s)
	}
	both := s
	if s.Verb.includes(other.Verb) {
		both.Verb = other.Verb
	}
	if patternIncludes(s.Pattern, other.Pattern) {
		both.Pattern = other.Pattern
	}
	return both, s.Includes(both) && other.Includes(both)
}

// Scopes is a set of scopes.
type Scopes []Scope

// ParseScopes reads a list. It keeps the difference between nil, a list that
// was left out, and an empty one.
func ParseScopes(field string, in []string) (Scopes, error) {
	written, err := ParseScopesAsWritten(field, in)
	if written == nil {
		return nil, err
	}
	return Scopes{}.With(written...), nil
}

// ParseScopesAsWritten keeps a scope that another includes. For a member, use:gpu is more than use:*.
func ParseScopesAsWritten(field string, in []string) (Scopes, error) {
	if in == nil {
		return nil, nil
	}
	out := Scopes{}
	for _, s := range splitList(in) {
		scope, err := ParseScope(field, s)
		if err != nil {
			return nil, err
		}
		out = append(out, scope)
	}
	return out, nil
}

// Include reports whether one of ss allows all that s does.
func (ss Scopes) Include(s Scope) bool {
	return slices.ContainsFunc(ss, func(have Scope) bool { return have.Includes(s) })
}

// With gives ss and more, without any scope that adds nothing to another.
func (ss Scopes) With(more ...Scope) Scopes {
	out := append(Scopes{}, ss...)
	for _, s := range more {
		if !slices.ContainsFunc(out, func(have Scope) bool { return have.absorbs(s) }) {
			out = append(slices.DeleteFunc(out, s.absorbs), s)
		}
	}
	return out
}

// absorbs reports whether other adds nothing to s. It may, if it names a space that s stops short of.
func (s Scope) absorbs(other Scope) bool {
	return s.Includes(other) && (!s.stopsAtSpaces() || !strings.Contains(other.Pattern, "."))
}

// stopsAtSpaces reports whether the scope does not reach into a space. Everybody has dm:* and review:* by default.
func (s Scope) stopsAtSpaces() bool {
	return (s.Verb == DM || s.Verb == Review) && !strings.Contains(s.Pattern, ".")
}

// Intersect gives what both sets allow.
func (ss Scopes) Intersect(other Scopes) Scopes {
	var out Scopes
	for _, a := range ss {
		for _, b := range other {
			if both, ok := a.meet(b); ok {
				out = append(out, both)
			}
		}
	}
	return Scopes{}.With(out...)
}

// Strings writes each scope, and keeps nil as nil.
func (ss Scopes) Strings() []string {
	if ss == nil {
		return nil
	}
	out := make([]string, len(ss))
	for i, s := range ss {
		out[i] = s.String()
	}
	return out
}
