package policy

import (
	"time"

	"example.org/commons/api"
)

// SignInCode signs a human in, once.
type SignInCode struct {
	ID        int64
	Principal string
	Narrowed  Scopes
	Token     int64 // that made it, or 0 for an OIDC sign-in
	TokenTTL  time.Duration
	ExpiresAt time.Time
	Used      bool
}

// MayLink says whether a may make a sign-in code for a principal.
func MayLink(a Actor, target Lineage) error {
	if err := MayIssue(a, target); err != nil {
		return err
	}
	if !target.Human() {
		return api.Errorf(api.CodeForbidden, "only humans sign in, and %s is not one", target.Name()).
			WithHint("A person at this terminal can add --me. An agent needs no sign-in.")
	}
	return NotRetired(target)
}

// Usable refuses a code whose maker could not make it now. An OIDC sign-in's maker is the person.
func (c SignInCode) Usable(maker Actor, person Lineage) error {
	if err := person.Admit(); err != nil {
		return err
	}
	if c.Token != 0 && (maker.Admit() != nil || MayLink(maker, person) != nil) {
		return BadCode("the token that made the sign-in code was revoked, or could not make it now")
	}
	return nil
}

// Session gives the token that the code signs a person in with, as if its maker had issued it.
func (c SignInCode) Session(maker Actor, person Lineage) (Token, error) {
	t, err := NewToken(maker, person, nil, c.TokenTTL)
	t.Vouched = c.Token == 0
	return t, err
}

// Person gives the human that an identity provider has vouched for.
func Person(name string, scopes Scopes, now time.Time) Principal {
	return Principal{Name: name, Kind: api.Human, Family: name, Cohort: name, State: api.Active, CreatedAt: now, Grants: lasting(scopes)}
}

// Welcome refuses a person whose groups give them nothing. There is no open registration.
func Welcome(scopes []string) error {
	if len(scopes) > 0 {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "you are in no group that this server knows").WithHint("Ask an operator to add you to one.")
}
