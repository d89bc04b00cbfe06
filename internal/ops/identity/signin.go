package identity

import (
	"errors"
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// createSignInLink makes a code that signs a human in, once. A spare one is harmless.
var createSignInLink = &engine.Op[api.SignInLinkRequest, api.SignInLink, *api.SignInLink]{
	Route: api.CreateSignInLink, Access: policy.ByAncestry, Lane: engine.Ordinary, Budget: policy.ForChanges, Repeatable: true,
	Authorize: func(v *engine.View, in api.SignInLinkRequest) (*api.SignInLink, error) {
		l, err := subject(v, policy.UnlessBlank(in.Name, v.Actor.Name()), policy.MayLink)
		if err != nil {
			return nil, err
		}
		return &api.SignInLink{Name: l.Name()}, nil
	},
	Apply: func(w *engine.Writer, _ api.SignInLinkRequest, link *api.SignInLink) (_ int64, err error) {
		token := w.Actor.Token
		*link, err = addSignInCode(w, policy.SignInCode{Principal: link.Name, Narrowed: token.Scopes, Token: token.ID, TokenTTL: policy.LinkSessionTTL})
		return 0, err
	},
	Show: func(_ *engine.View, _ api.SignInLinkRequest, link *api.SignInLink) (api.SignInLink, error) {
		return *link, nil
	},
}

type signingIn struct {
	code  policy.SignInCode
	maker policy.Actor
	token issued
}

func (s *signingIn) session(person policy.Lineage) (policy.Token, error) {
	return s.code.Session(s.maker, person)
}

// signIn turns a sign-in code into a token. It is urgent, since whoever signs in may be on the way to a stop.
var signIn = &engine.Op[api.SignInRequest, api.Spawned, *signingIn]{
	Route: api.SignIn, Access: policy.ByCode, Lane: engine.Urgent, Budget: policy.ForOnceOnly,
	Authorize: func(v *engine.View, in api.SignInRequest) (*signingIn, error) {
		code, err := v.Tx.SignInCode(engine.HashSecret(in.Code))
		if errors.Is(err, store.ErrNotFound) || err == nil && !v.Now.Before(code.ExpiresAt) {
			return nil, policy.BadCode("the sign-in code is unknown, or has expired")
		}
		if err != nil {
			return nil, err
		}
		v.Target = event.OnPrincipal.Named(code.Principal)
		person, err := v.Tx.Lineage(code.Principal)
		if err != nil {
			return nil, err
		}
		maker, err := makerOf(v, code, person)
		if err != nil {
			return nil, err
		}
		v.ActAs(person.At(v.Now), fmt.Sprintf("sign-in:%d", code.ID))
		return &signingIn{code: code, maker: maker}, code.Usable(maker, person)
	},
	Apply: func(w *engine.Writer, _ api.SignInRequest, s *signingIn) (int64, error) {
		if s.code.Used {
			return 0, policy.BadCode("the sign-in code has been used")
		}
		if err := w.Tx.UseSignInCode(s.code.ID); err != nil {
			return 0, err
		}
		return s.token.issue(w, s.code.Principal, s.session)
	},
	Reissue: func(w *engine.Writer, _ api.SignInRequest, s *signingIn, first int64) (int64, error) {
		return s.token.reissue(w, first, s.session)
	},
	Show: func(v *engine.View, _ api.SignInRequest, s *signingIn) (api.Spawned, error) {
		return s.token.showHolder(v)
	},
}

func makerOf(v *engine.View, code policy.SignInCode, person policy.Lineage) (policy.Actor, error) {
	if code.Token == 0 {
		return person.At(v.Now), nil
	}
	token, err := v.Tx.Token(code.Token)
	if err != nil {
		return policy.Actor{}, err
	}
	l, err := v.Tx.Lineage(token.Principal)
	return policy.Actor{Lineage: l, Token: token, Now: v.Now}, err
}

func addSignInCode(w *engine.Writer, code policy.SignInCode) (_ api.SignInLink, err error) {
	code.ExpiresAt = w.Now.Add(policy.SignInCodeTTL)
	code.ID, err = w.Log(engine.Entry{Event: &event.SignInOffered{ExpiresAt: code.ExpiresAt}, Target: event.OnPrincipal.Named(code.Principal)})
	if err != nil {
		return api.SignInLink{}, err
	}
	link := api.SignInLink{Name: code.Principal, Code: engine.NewSecret(api.SignInPrefix), ExpiresAt: code.ExpiresAt}
	return link, w.Tx.AddSignInCode(code, engine.HashSecret(link.Code), w.Now)
}
