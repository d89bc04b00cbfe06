package policy

import (
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// Grant is a scope that a principal has been given.
type Grant struct {
	Scope     Scope     `json:"scope"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

func (g Grant) live(now time.Time) bool { return g.ExpiresAt.IsZero() || now.Before(g.ExpiresAt) }

// Stop says who stopped something, and why.
type Stop struct {
	Decider
	Event  int64 // holds the reason
	At     time.Time
	Reason string
}

// Principal is a human, an agent or a monitor.
type Principal struct {
	ID        int64
	Name      string
	Kind      api.Kind
	Parent    string // "" for a human
	Family    string
	Cohort    string // those that are limited as one: its family, or all whom one invite or rule made families of their own
	State     api.PrincipalState
	Stop      Stop // what took it out of the active state
	Grants    []Grant
	Removals  []Removal
	Origin    string // the invite or OIDC rule that it came through
	Silences  []Silence
	CreatedAt time.Time

	Space  Space      // that it is a member of
	Spaces SpaceNames // all that there are, to tell whose a name is
}

// LiveGrants gives the principal's own grants that have not expired.
func (p Principal) LiveGrants(now time.Time) []Grant {
	return slices.DeleteFunc(slices.Clone(p.Grants), func(g Grant) bool { return !g.live(now) })
}

// Scopes gives the scopes of its live grants.
func (p Principal) Scopes(now time.Time) Scopes {
	out := Scopes{}
	for _, g := range p.LiveGrants(now) {
		out = append(out, g.Scope)
	}
	return out
}

func (p Principal) has(s Scope, now time.Time) bool {
	return slices.ContainsFunc(p.Grants, func(g Grant) bool { return g.live(now) && g.Scope.Includes(s) })
}

// keeps reports whether the principal's own grants include s up to a time, or with zero for good.
func (p Principal) keeps(s Scope, until time.Time) bool {
	return slices.ContainsFunc(p.Grants, func(g Grant) bool { return g.Scope.Includes(s) && !endsSooner(g.ExpiresAt, until) })
}

// Lineage is a principal and then its ancestors, up to its sponsor. It is never empty.
type Lineage []Principal

// Self is the principal that the lineage is of.
func (l Lineage) Self() Principal { return l[0] }

// Name is the principal's name.
func (l Lineage) Name() string { return l[0].Name }

// Human reports whether the principal is a person.
func (l Lineage) Human() bool { return l[0].Kind == api.Human }

// Sponsor is the first human above the principal, or itself.
func (l Lineage) Sponsor() string { return l[len(l)-1].Name }

// Names gives the name of each.
func (l Lineage) Names() (names []string) {
	for _, p := range l {
		names = append(names, p.Name)
	}
	return names
}

// Below reports whether the principal descends from name.
func (l Lineage) Below(name string) bool {
	return slices.ContainsFunc(l[1:], func(p Principal) bool { return p.Name == name })
}

// Stopped gives the principal, itself or an ancestor, whose retirement or
// suspension stops it.
func (l Lineage) Stopped() (Principal, bool) {
	for _, state := range []api.PrincipalState{api.Retired, api.Suspended} {
		if i := slices.IndexFunc(l, func(p Principal) bool { return p.State == state }); i >= 0 {
			return l[i], true
		}
	}
	return Principal{}, false
}

// State is the principal's state, with its ancestors' taken into account.
func (l Lineage) State() api.PrincipalState {
	if p, ok := l.Stopped(); ok {
		return p.State
	}
	return l[0].State
}

// At gives the principal's standing at a time, as if it held a token that narrows nothing.
func (l Lineage) At(now time.Time) Actor { return Actor{Lineage: l, Now: now} }

// Actor is a principal, acting through a token, at a time.
type Actor struct {
	Lineage
	Token Token
	Now   time.Time
	// Viewing is the one space that it looks at in this call, if it has named one.
	Viewing string
}

// Has reports whether the token, the principal's grants and every ancestor's
// grants all include s. Whoever is stopped has nothing.
func (a Actor) Has(s Scope) bool {
	if !a.Token.allows(s) {
		return false
	}
	for i := range a.Lineage {
		p := &a.Lineage[i]
		gives := func(g Grant) bool {
			return g.live(a.Now) && (p.Spaces.reaches(g.Scope, s) || i > 0 && g.Scope.Includes(s))
		}
		if p.State == api.Suspended || p.State == api.Retired || !slices.ContainsFunc(p.Grants, gives) {
			return false
		}
	}
	return true
}

// Can is Has for a verb on one name.
func (a Actor) Can(v Verb, name string) bool { return a.Has(Scope{v, name}) }

// Operator reports whether the actor is a human with admin.
func (a Actor) Operator() bool { return a.Human() && a.Can(Admin, "*") }

// Scopes gives all that the actor has.
func (a Actor) Scopes() Scopes {
	all := a.Self().Scopes(a.Now)
	for _, p := range a.Lineage[1:] {
		all = p.Spaces.cut(all, p.Scopes(a.Now))
	}
	if a.Token.Scopes != nil {
		all = a.Self().Spaces.cut(all, a.Token.Scopes)
	}
	return Scopes{}.With(all...)
}

// Need denies an actor that lacks a scope.
func (a Actor) Need(v Verb, name string) error {
	if a.Can(v, name) {
		return nil
	}
	return a.lacks(Scope{v, name})
}

// NeedOperator denies anyone but an operator.
func (a Actor) NeedOperator() error {
	if a.Operator() {
		return nil
	}
	e := api.Errorf(api.CodeMissingScope, "only an operator may do this, and %s is not acting as one", a.Name())
	return next.Hint(e, next.Ask(), "Ask for it to be done with")
}

func (a Actor) lacks(s Scope) *api.Error {
	if a.Whole().Has(s) {
		return a.narrowedFrom(s)
	}
	e := api.Errorf(api.CodeMissingScope, "%s lacks the scope %s", a.Name(), s)
	if s.Verb.forPeople() && !a.Human() {
		return next.Hint(e, next.Ask(), "That is for people. Ask for it to be done with")
	}
	return next.Hint(e, next.AskFor(s.String()), "Do not look for another way. Ask a human with")
}

// Unauthenticated is the answer to a token that is missing or dead.
func Unauthenticated(why string) *api.Error {
	return api.Errorf(api.CodeUnauthenticated, "%s", why).
		WithHint("Send a live token as Authorization: Bearer TOKEN. Your parent or an operator can issue one.")
}

// Admit says whether the actor may make any call at all.
func (a Actor) Admit() error {
	switch {
	case a.Lineage[0].Space.Ended(a.Now):
		return api.Errorf(api.CodeUnauthenticated, "%s is retired, as its space has closed", a.Name()).WithHint("Stop work. The run is over.")
	case a.State() == api.Retired:
	case !a.Token.RevokedAt.IsZero():
		return Unauthenticated("the token was revoked at " + words.When(a.Token.RevokedAt, a.Now))
	case !a.Now.Before(a.Token.ExpiresAt):
		return Unauthenticated("the token expired at " + words.When(a.Token.ExpiresAt, a.Now))
	}
	return a.Lineage.Admit()
}

// Admit refuses a principal that is retired or suspended, whatever its token.
func (l Lineage) Admit() error {
	stopped, isStopped := l.Stopped()
	who := l.Name()
	switch {
	case !isStopped:
		return nil
	case stopped.State == api.Retired:
		return Unauthenticated(who + " is retired")
	case stopped.Name != who:
		who += ", with all below " + stopped.Name + ","
	}
	return stopped.Stop.refuse(api.CodeSuspended, who+" is suspended").
		WithHint("Stop work until %s or an operator reinstates %s.", stopped.Stop.By, stopped.Name)
}

func (s Stop) refuse(code api.Code, what string) *api.Error {
	e := api.Errorf(code, "%s by %s: %s", what, s.By, words.Quote(s.Reason))
	e.By, e.Reason = s.By, s.Reason
	return e
}

func (a Actor) needUse(resources []string) error {
	for _, name := range resources {
		if err := a.Need(Use, name); err != nil {
			return err
		}
	}
	return nil
}

// needOnAny denies an actor that has a verb on none of the resources.
func (a Actor) needOnAny(v Verb, resources []string) error {
	if slices.ContainsFunc(resources, func(name string) bool { return a.Can(v, name) }) {
		return nil
	}
	return a.lacks(Scope{v, resources[0]})
}
