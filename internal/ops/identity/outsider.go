package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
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
	Space   string
	Each    bool // it is a family of its own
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
	return "oidc:" + policy.Within(o.Space, o.Rule)
}

type exchangeOp = engine.Op[api.ExchangeRequest, api.Spawned, *issued]

// exchange turns a workload's OIDC token into a short-lived token of its agent.
// Verifying it may take a fetch, so that comes before the transaction.
func exchange(verify Verifier) engine.Operation {
	op := exchangeFor(Outsider{})
	op.Around = func(ctx context.Context, run engine.Run[api.ExchangeRequest, api.Spawned, *issued], in api.ExchangeRequest) (api.Spawned, error) {
		if verify == nil {
			return api.Spawned{}, policy.BadCode("this server has no rules for workloads").
				WithHint("An operator adds them as [[workloads]] in the config file.")
		}
		o, err := verify(ctx, in.IDToken)
		if err != nil {
			return api.Spawned{}, err
		}
		return exchangeFor(o).For(run.Engine, run.Call).Do(ctx, in)
	}
	return op
}

// exchangeFor is exchange for a workload that has been verified. Each call gives a token of its own.
func exchangeFor(o Outsider) *exchangeOp {
	return &exchangeOp{
		Route: api.Exchange, Access: policy.ByCode, Lane: engine.Ordinary, Budget: policy.ForFleets, Repeatable: true,
		Authorize: func(v *engine.View, _ api.ExchangeRequest) (*issued, error) {
			v.Target = event.Target(o.origin())
			v.ActAs(policy.Actor{}, o.origin()+"/"+policy.SpaceNames{}.NameFor("", o.Name))
			_, err := spaceToJoin(v, o.origin(), o.Space)
			return new(issued), err
		},
		Apply: func(w *engine.Writer, _ api.ExchangeRequest, token *issued) (int64, error) {
			name, err := enroll(w, o)
			if err != nil {
				return 0, err
			}
			return token.issue(w, name, func(agent policy.Lineage) (policy.Token, error) {
				sponsor := agent[len(agent)-1:].At(w.Now) // with no token, so that this one ends with no other
				return policy.NewToken(sponsor, agent, nil, o.TTL)
			})
		},
		Show: func(v *engine.View, _ api.ExchangeRequest, token *issued) (api.Spawned, error) {
			return token.showHolder(v)
		},
	}
}

// Welcome gives a sign-in code to a person whom the identity provider has vouched for.
func Welcome(ctx context.Context, e *engine.Engine, o Outsider) (link api.SignInLink, err error) {
	refusal := policy.Welcome(o.Scopes)
	err = e.Write(ctx, func(w *engine.Writer) error {
		name, err := enroll(w, o)
		// That they have left every group is worth keeping, though it signs nobody in.
		if err != nil || refusal != nil {
			return err
		}
		link, err = addSignInCode(w, policy.SignInCode{Principal: name, TokenTTL: o.TTL})
		return err
	})
	if err != nil {
		return link, e.Explain(ctx, err)
	}
	return link, refusal
}

// enroll finds an outsider's principal or makes one, and brings its grants into line with its rule.
func enroll(w *engine.Writer, o Outsider) (string, error) {
	sponsor, err := sponsorOf(w.View, o)
	if err != nil {
		return "", err
	}
	scopes, err := w.ScopesIn(o.Space, sponsor.At(w.Now), "scopes", o.Scopes)
	if err != nil {
		return "", err
	}
	known, l, err := knownAs(w.View, o)
	if err != nil {
		return "", err
	}
	if l == nil || l.Self().RetiredAsIdle() {
		known.Principal, err = addOutsider(w, o, sponsor, scopes)
	} else {
		err = readmit(w, l, known.Scopes, scopes)
	}
	if err != nil {
		return "", err
	}
	return known.Principal, w.Tx.PutIdentity(store.Identity{Origin: o.origin(), Subject: o.subject(), Principal: known.Principal, Scopes: scopes})
}

// sponsorOf gives nil for a person, and where a rule's sponsor does not exist.
func sponsorOf(v *engine.View, o Outsider) (policy.Lineage, error) {
	sponsor, err := v.Tx.Lineage(o.Sponsor)
	if !errors.Is(err, store.ErrNotFound) {
		return sponsor, err
	}
	if o.Space != "" {
		return nil, policy.MaySponsor(nil, o.Rule)
	}
	return nil, nil
}

// knownAs gives no lineage for an outsider's first visit.
func knownAs(v *engine.View, o Outsider) (store.Identity, policy.Lineage, error) {
	known, err := v.Tx.Identity(o.origin(), o.subject())
	if errors.Is(err, store.ErrNotFound) {
		return store.Identity{}, nil, nil
	}
	if err != nil {
		return known, nil, err
	}
	l, err := v.Tx.Lineage(known.Principal)
	return known, l, err
}

// readmit replaces what a rule gave a principal before with what it gives now.
func readmit(w *engine.Writer, l policy.Lineage, before, after policy.Scopes) error {
	if err := l.Admit(); err != nil || slices.Equal(before, after) {
		return err
	}
	p := l.Self()
	p.Grants = policy.Regrant(p.Grants, before, after, w.Now)
	changed := &event.GrantsChanged{Scopes: after.Strings(), Removed: before.Strings()}
	if _, err := w.Log(engine.Entry{Event: changed, Target: event.OnPrincipal.Named(p.Name)}); err != nil {
		return err
	}
	return Update(w, p)
}

// addOutsider never hands over a principal that exists. A name that is taken gets a number.
func addOutsider(w *engine.Writer, o Outsider, sponsor policy.Lineage, scopes policy.Scopes) (string, error) {
	spaces, err := w.Tx.SpaceNames()
	if err != nil {
		return "", err
	}
	name := spaces.NameFor(o.Space, o.Name)
	if _, err := w.Tx.Lineage(name); err == nil {
		name = fmt.Sprintf("%s-%d", name, w.NextID())
	}
	if o.Rule == "" {
		if err := policy.Welcome(o.Scopes); err != nil {
			return "", err
		}
		return name, addPrincipal(w, policy.Person(name, scopes, w.Now), api.Labels{})
	}
	space, err := w.Tx.Space(o.Space)
	if err != nil {
		return "", err
	}
	if err := policy.MaySponsor(sponsor, o.Rule); err != nil {
		return "", err
	}
	p, err := policy.Member(sponsor.At(w.Now), policy.Birth{Name: name, Space: space, Scopes: scopes}, o.origin(), o.Each)
	if err != nil {
		return "", err
	}
	return name, addChild(w, p, api.Labels{})
}
