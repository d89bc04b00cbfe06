package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Outsider is a workload or a person whom an identity provider has vouched for,
// with what an operator's rule gives them.
type Outsider struct {
	Rule    string   // "" for a person
	Subject []string // the same at every visit
	Name    string   // to make a name from
	Sponsor string
	Scopes  []string
	TTL     time.Duration
}

// Verifier checks a workload's OIDC token against the operators' rules.
type Verifier func(ctx context.Context, idToken string) (Outsider, error)

func (o Outsider) subject() string { return fmt.Sprintf("%q", o.Subject) }

func (o Outsider) origin() string {
	if o.Rule == "" {
		return "people"
	}
	return "oidc:" + o.Rule
}

// Exchange turns a workload's OIDC token into a short-lived token of its agent.
// Each call gives a token of its own, so it needs no receipt.
func (c *Core) Exchange(ctx context.Context, _ Call, in api.ExchangeRequest) (out api.Spawned, err error) {
	if c.verify == nil {
		return out, policy.BadCode("this server has no rules for workloads").WithHint("An operator adds them as [[workloads]] in the config file.")
	}
	o, err := c.verify(ctx, in.IDToken)
	if err != nil {
		return out, err
	}
	err = c.submit(ctx, ordinary, func(w *writer) error {
		w.changing = true
		if err := w.originOpen(o.origin()); err != nil {
			return err
		}
		l, err := w.enroll(o)
		if err != nil {
			return err
		}
		// The token is the server's gift, and does not end with any other.
		token, holder, err := w.issue(policy.Actor{Lineage: l[len(l)-1:], Now: w.now}, l.Name(), nil, o.TTL)
		out, err = w.spawned(token, holder, err)
		return err
	})
	return out, c.explain(ctx, err)
}

// Welcome gives a sign-in code to a person whom the identity provider has vouched for.
func (c *Core) Welcome(ctx context.Context, o Outsider) (out api.SignInLink, err error) {
	var refusal error
	err = c.submit(ctx, ordinary, func(w *writer) error {
		w.changing = true
		l, err := w.enroll(o)
		if err != nil {
			return err
		}
		// That they have left every group is worth keeping, though it signs nobody in.
		if refusal = policy.Welcome(o.Scopes); refusal == nil {
			out, err = w.addSignInCode(policy.SignInCode{Principal: l.Name(), TokenTTL: o.TTL})
		}
		return err
	})
	return out, cmp.Or(c.explain(ctx, err), refusal)
}

// enroll finds an outsider's principal or makes one, and brings its grants into line with its rule.
func (w *writer) enroll(o Outsider) (policy.Lineage, error) {
	scopes, err := policy.ParseScopes("scopes", o.Scopes)
	known, knownErr := w.tx.Identity(o.origin(), o.subject())
	var l policy.Lineage
	if knownErr == nil {
		l, knownErr = w.tx.Lineage(known.Principal)
	}
	if err != nil || knownErr != nil && !errors.Is(knownErr, store.ErrNotFound) {
		return nil, cmp.Or(err, knownErr)
	}
	if l == nil || l.Self().RetiredAsIdle() {
		if known.Principal, err = w.addOutsider(o, scopes); err != nil {
			return nil, err
		}
	} else if err := l.Admit(); err != nil {
		return nil, err
	} else if slices.Equal(known.Scopes, scopes) {
		return l, nil
	} else if err := w.regrant(l.Self(), known.Scopes, scopes); err != nil {
		return nil, err
	}
	if err := w.tx.PutIdentity(store.Identity{Origin: o.origin(), Subject: o.subject(), Principal: known.Principal, Scopes: scopes}); err != nil {
		return nil, err
	}
	return w.tx.Lineage(known.Principal)
}

func (w *writer) regrant(p policy.Principal, before, after policy.Scopes) error {
	p.Grants = policy.Regrant(p.Grants, before, after, w.now)
	_, err := w.putGrants(p, details{Scopes: after.Strings(), Removed: before.Strings()})
	return err
}

// addOutsider never hands over a principal that exists. A name that is taken gets a number.
func (w *writer) addOutsider(o Outsider, scopes policy.Scopes) (string, error) {
	name := policy.NameFor(o.Name)
	if _, err := w.tx.Lineage(name); err == nil {
		name = fmt.Sprintf("%s-%d", name, w.nextID())
	}
	if o.Rule == "" {
		if err := policy.Welcome(o.Scopes); err != nil {
			return "", err
		}
		_, err := w.addPrincipal(policy.Person(name, scopes, w.now), api.Labels{})
		return name, err
	}
	sponsor, err := w.tx.Lineage(o.Sponsor)
	if errors.Is(err, store.ErrNotFound) || err == nil && (!sponsor.Human() || sponsor.State() != api.Active) {
		return "", api.Errorf(api.CodeForbidden, "the sponsor in the rule %s is not an active human", o.Rule).WithHint("An operator must correct the config file.")
	}
	if err != nil {
		return "", err
	}
	p, err := policy.Member(sponsor.At(w.now), name, o.origin(), scopes)
	if err != nil {
		return "", err
	}
	return name, w.addChild(p, api.Labels{})
}

func (w *writer) addSignInCode(code policy.SignInCode) (_ api.SignInLink, err error) {
	code.ExpiresAt = w.now.Add(policy.SignInCodeTTL)
	out := api.SignInLink{Name: code.Principal, Code: newSecret(api.SignInPrefix), ExpiresAt: code.ExpiresAt}
	code.ID, err = w.log(entry{action: "signin.offer", target: target("principal", code.Principal), details: details{ExpiresAt: code.ExpiresAt}})
	return out, cmp.Or(err, w.tx.AddSignInCode(code, hashToken(out.Code), w.now))
}

// CreateSignInLink makes a code that signs a human in, once. A spare one is harmless, so it needs no receipt.
func (c *Core) CreateSignInLink(ctx context.Context, call Call, in api.SignInLinkRequest) (api.SignInLink, error) {
	return write(ctx, c, Call{Token: call.Token}, api.CreateSignInLink, in, ordinary, func(w *writer) (out api.SignInLink, err error) {
		l, err := w.subject(unlessBlank(in.Name, w.actor.Name()), policy.MayLink)
		if err != nil {
			return out, err
		}
		_, err = w.once(func() (_ int64, err error) {
			out, err = w.addSignInCode(policy.SignInCode{
				Principal: l.Name(), Narrowed: w.actor.Token.Scopes, Token: w.actor.Token.ID, TokenTTL: policy.LinkSessionTTL,
			})
			return 0, err
		})
		return out, err
	})
}

func (v *view) admitByCode(secret string) (policy.SignInCode, error) {
	code, err := v.tx.SignInCode(hashToken(secret))
	if errors.Is(err, store.ErrNotFound) || err == nil && !v.now.Before(code.ExpiresAt) {
		return code, policy.BadCode("the sign-in code is unknown, or has expired")
	}
	var maker policy.Token
	if err == nil && code.Token != 0 {
		maker, err = v.tx.Token(code.Token)
	}
	l, lineageErr := v.tx.Lineage(code.Principal)
	if err := cmp.Or(err, lineageErr); err != nil {
		return code, err
	}
	v.actor = policy.Actor{Lineage: l, Now: v.now, Token: policy.Token{Scopes: code.Narrowed, ExpiresAt: code.ExpiresAt, RevokedAt: maker.RevokedAt}}
	return code, v.actor.Admit()
}

// SignIn turns a sign-in code into a token.
func (c *Core) SignIn(ctx context.Context, call Call, in api.SignInRequest) (api.Spawned, error) {
	var code policy.SignInCode
	admit := func(v *view) (err error) {
		code, err = v.admitByCode(in.Code)
		return err
	}
	return writeAs(ctx, c, call, admit, api.SignIn, in, urgent, func(w *writer) (api.Spawned, error) {
		return w.spawned(w.issueOnce(nil, code.TokenTTL, func() (string, error) {
			if code.Used {
				return "", policy.BadCode("the sign-in code has been used")
			}
			return code.Principal, w.tx.UseSignInCode(code.ID)
		}))
	})
}
