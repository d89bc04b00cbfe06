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
	Spawn    Verb = "spawn"
	Admin    Verb = "admin"
)

var verbsWithPattern = []Verb{Read, Post, Moderate, DM, Use, Review, Own, Signal}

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
	if !slices.Contains(verbsWithPattern, v) {
		return Scope{}, api.Invalid(field, "has an unknown verb; the verbs are read, post, moderate, dm, use, review, own, signal, spawn and admin").
			WithHint("A scope is a verb and a name, as in use:staging-db or post:general.")
	}
	if pattern != "*" && !validName(strings.TrimSuffix(pattern, "*")) {
		return Scope{}, api.Invalid(field, "has a scope that is not %s:NAME, %s:PREFIX* or %s:*", v, v, v)
	}
	return Scope{v, pattern}, nil
}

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
	return s.Verb.includes(other.Verb) && patternIncludes(s.Pattern, other.Pattern)
}

// meet gives what both scopes allow, if there is anything.
func (s Scope) meet(other Scope) (Scope, bool) {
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
	if in == nil {
		return nil, nil
	}
	out := Scopes{}
	for _, s := range splitList(in) {
		scope, err := ParseScope(field, s)
		if err != nil {
			return nil, err
		}
		out = out.With(scope)
	}
	return out, nil
}

// Include reports whether one of ss allows all that s does.
func (ss Scopes) Include(s Scope) bool {
	return slices.ContainsFunc(ss, func(have Scope) bool { return have.Includes(s) })
}

// With gives ss and more, without any scope that another includes.
func (ss Scopes) With(more ...Scope) Scopes {
	out := append(Scopes{}, ss...)
	for _, s := range more {
		if !out.Include(s) {
			out = append(slices.DeleteFunc(out, s.Includes), s)
		}
	}
	return out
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
