package policy

import (
	"cmp"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

const (
	agentTokenTTL = 30 * day
	humanTokenTTL = 365 * day
)

// Token is a credential, without its secret.
type Token struct {
	ID        int64
	Principal string
	Scopes    Scopes // nil narrows nothing
	Maker     int64  // the token that it ends with, if any
	Vouched   bool   // it is an OIDC sign-in
	CreatedAt time.Time
	ExpiresAt time.Time
	RevokedAt time.Time
}

// Live reports whether the token has neither expired nor been revoked.
func (t Token) Live(now time.Time) bool { return t.RevokedAt.IsZero() && now.Before(t.ExpiresAt) }

// allows reports whether the token's narrowing leaves s, whatever its principal has.
func (t Token) allows(s Scope) bool { return t.Scopes == nil || t.Scopes.Include(s) }

// concerns reports whether the token's narrowing leaves any part in work on a resource.
func (t Token) concerns(resource string) bool {
	return t.allows(Scope{Use, resource}) || t.allows(Scope{Review, resource})
}

// Whole gives the actor as it would be with a token that narrows nothing.
func (a Actor) Whole() Actor { return a.At(a.Now) }

// Narrowed reports whether the token leaves out anything that its principal has.
func (a Actor) Narrowed() bool {
	return a.Token.Scopes != nil && slices.ContainsFunc(a.Whole().Scopes(), func(s Scope) bool { return !a.Token.allows(s) })
}

func (a Actor) needWhole() error {
	if !a.Narrowed() {
		return nil
	}
	e := api.Errorf(api.CodeMissingScope, "this token of %s is narrowed, and no scope covers this", a.Name())
	return next.Hint(e, next.Ask(), "Ask for a wider token with")
}

// needInToken is for a power that comes from who the actor is, which a narrowed token has only with a scope.
func (a Actor) needInToken(s Scope) error {
	if a.Token.allows(s) {
		return nil
	}
	return a.narrowedFrom(s)
}

func (a Actor) needUseInToken(resources []string) error {
	for _, name := range resources {
		if err := a.needInToken(Scope{Use, name}); err != nil {
			return err
		}
	}
	return nil
}

func (a Actor) narrowedFrom(s Scope) *api.Error {
	e := api.Errorf(api.CodeMissingScope, "this token of %s is narrowed, and lacks the scope %s", a.Name(), s)
	return next.Hint(e, next.Ask(), "Ask for a wider token with")
}

// MayIssue says whether a may issue holder a token. Any token may issue its own
// principal another, which NewToken keeps within it.
func MayIssue(a Actor, holder Lineage) error {
	if a.Name() == holder.Name() {
		return nil
	}
	return MayOversee(a, holder)
}

// MayRevoke says whether a may revoke holder's token t. Any token may revoke itself, and one that it made.
func MayRevoke(a Actor, holder Lineage, t Token) error {
	if t.ID == a.Token.ID || t.Maker == a.Token.ID {
		return nil
	}
	if !a.InLineOf(holder) {
		return NotFound("token", t.ID)
	}
	return MayTend(a, holder)
}

// NewToken gives the token that a issues to holder. It is narrowed at least as
// far as a's own, and does not outlast the right that makes it.
func NewToken(a Actor, holder Lineage, scopes Scopes, ttl time.Duration) (Token, error) {
	if err := NotRetired(holder); err != nil {
		return Token{}, err
	}
	if err := mayGive(a, holder.Self().Kind, scopes); err != nil {
		return Token{}, err
	}
	if scopes == nil {
		scopes = a.Token.Scopes
	}
	if ttl == 0 && holder.Human() {
		ttl = humanTokenTTL
	}
	t := Token{Principal: holder.Name(), Scopes: scopes, CreatedAt: a.Now, ExpiresAt: a.Now.Add(cmp.Or(ttl, agentTokenTTL))}
	switch {
	case a.bindsTokensOf(holder):
		t.Maker, t.ExpiresAt = a.Token.ID, earlier(t.ExpiresAt, a.Token.ExpiresAt)
	case a.Name() == holder.Name() || holder.Below(a.Name()):
	case a.Operator():
		t.ExpiresAt = firstEnd(t.ExpiresAt, a.until(AdminScope))
	default: // a steward, who must not gain through a member what lies outside the space
		t.ExpiresAt = firstEnd(t.ExpiresAt, a.until(Scope{Steward, holder.Space()}))
		return t, a.needAllOf(Actor{Lineage: holder, Token: t, Now: a.Now})
	}
	return t, nil
}

// needAllOf denies an actor that lacks a right on a board or a resource which another has.
func (a Actor) needAllOf(other Actor) error {
	for _, s := range other.Scopes() {
		if s.Verb != Spawn && s.Verb != DM && !a.Has(s) {
			return a.lacks(s)
		}
	}
	return nil
}

// bindsTokensOf reports whether a token that a issues to holder ends with a's own. Every one of an agent's does.
// So does a person's own, unless they hold a token that stands by itself. Their agents live on.
func (a Actor) bindsTokensOf(holder Lineage) bool {
	standsAlone := a.Token.Scopes == nil && !a.Token.Vouched && a.Token.Maker == 0
	return !a.Human() || a.Name() == holder.Name() && !standsAlone
}

// Replacing gives fresh as it stands in for t, whose secret a replay must give again:
// it is no wider, and lasts no longer. A token that has ended is not brought back.
func (t Token) Replacing(fresh Token, now time.Time) (Token, error) {
	if !t.Live(now) {
		return fresh, api.Errorf(api.CodeForbidden, "token %d, which this request made before, has been revoked or has expired", t.ID).
			WithHint("A retry does not bring it back. Make a new request, with a new key.")
	}
	if t.Scopes != nil && fresh.Scopes != nil {
		fresh.Scopes = fresh.Scopes.Intersect(t.Scopes)
	} else if t.Scopes != nil {
		fresh.Scopes = t.Scopes
	}
	fresh.Maker = cmp.Or(fresh.Maker, t.Maker)
	fresh.ExpiresAt = earlier(fresh.ExpiresAt, t.ExpiresAt)
	return fresh, nil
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
