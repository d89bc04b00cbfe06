package core

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/store"
)

func showToken(t policy.Token) api.Token {
	return api.Token{
		ID: t.ID, Principal: t.Principal, Scopes: t.Scopes.Strings(),
		CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt, RevokedAt: t.RevokedAt,
	}
}

// addToken gives the only copy of the new token's secret.
func (w *writer) addToken(t policy.Token) (_ api.Token, err error) {
	t.ID, err = w.log(entry{
		action: "token.issue", target: target("principal", t.Principal),
		details: details{Scopes: t.Scopes.Strings(), ExpiresAt: t.ExpiresAt},
	})
	if err != nil {
		return api.Token{}, err
	}
	out := showToken(t)
	out.Token = api.TokenPrefix + strings.ToLower(rand.Text() + rand.Text())[:40]
	return out, w.tx.AddToken(t, hashToken(out.Token))
}

// issueOnce is once for a change whose result is a token for name. The secret
// is not kept, so a replay issues a new token and revokes the first.
func (w *writer) issueOnce(name string, scopes policy.Scopes, ttl time.Duration, before func() error) (token api.Token, holder policy.Actor, err error) {
	issue := func() (int64, error) {
		l, err := w.tx.Lineage(name)
		if err != nil {
			return 0, err
		}
		t, err := policy.NewToken(w.actor, l, scopes, ttl)
		if err != nil {
			return 0, err
		}
		token, err = w.addToken(t)
		t.ID = token.ID
		holder = policy.Actor{Lineage: l, Token: t, Now: w.now}
		return token.ID, err
	}
	first, err := w.once(func() (int64, error) {
		if err := before(); err != nil {
			return 0, err
		}
		return issue()
	})
	if err != nil || !w.replayed {
		return token, holder, err
	}
	return token, holder, w.reissue(first, issue)
}

func (w *writer) reissue(first int64, issue func() (int64, error)) error {
	old, err := w.tx.Token(first)
	if err != nil {
		return err
	}
	w.changing = true
	if _, err := w.revoke(old); err != nil {
		return err
	}
	id, err := issue()
	if err != nil {
		return err
	}
	return w.tx.ReplaceResult(w.receipt.Key, id)
}

func (w *writer) revoke(t policy.Token) (int64, error) {
	holders, err := w.tx.RevokeToken(t.ID, w.now)
	if err != nil || len(holders) == 0 {
		return 0, err
	}
	for _, name := range holders {
		w.wake(topicAccess(name))
	}
	return w.log(entry{action: "token.revoke", target: target("token", t.ID), details: details{Principal: t.Principal, Count: len(holders)}})
}

// IssueToken issues a token to the caller, or to a principal that it tends.
func (c *Core) IssueToken(ctx context.Context, call Call, in api.TokenRequest) (api.Token, error) {
	return write(ctx, c, call, api.IssueToken, in, ordinary, func(w *writer) (api.Token, error) {
		l, err := w.subject(in.Name, policy.MayTend)
		scopes, scopesErr := policy.ParseScopes("scopes", in.Scopes)
		if err := cmp.Or(err, scopesErr); err != nil {
			return api.Token{}, err
		}
		token, _, err := w.issueOnce(l.Name(), scopes, in.TTL.Std(), func() error { return nil })
		return token, err
	})
}

// ListTokens lists a principal's tokens.
func (c *Core) ListTokens(ctx context.Context, call Call, in api.ListTokensRequest) (api.TokenList, error) {
	return read(ctx, c, call, api.ListTokens.Name, func(v *view) (out api.TokenList, err error) {
		l, err := v.subject(in.Name, policy.MayTend)
		if err != nil {
			return out, err
		}
		out.Tokens, out.Next, err = pageOf(source[policy.Token]{
			fetch: func(w store.Window) ([]policy.Token, error) { return v.tx.Tokens(l.Name(), w) },
			id:    func(t policy.Token) int64 { return t.ID },
		}, in.Page, func(t policy.Token) (api.Token, error) { return showToken(t), nil })
		return out, err
	})
}

// RevokeToken revokes a token, and every token that an agent made with it.
func (c *Core) RevokeToken(ctx context.Context, call Call, in api.ByID) (api.Token, error) {
	return write(ctx, c, call, api.RevokeToken, in, urgent, func(w *writer) (api.Token, error) {
		t, err := w.tx.Token(in.ID)
		if t, err = found(t, err, "token", in.ID); err != nil {
			return api.Token{}, err
		}
		l, err := w.tx.Lineage(t.Principal)
		if err != nil {
			return api.Token{}, err
		}
		if policy.MayTend(w.actor, l) != nil {
			return api.Token{}, policy.NotFound("token", in.ID)
		}
		if _, err := w.once(func() (int64, error) { return w.revoke(t) }); err != nil {
			return api.Token{}, err
		}
		t, err = w.tx.Token(in.ID)
		return showToken(t), err
	})
}

// warnOfTokens tells sponsors ahead of the expiry of tokens that are still in use.
func (c *Core) warnOfTokens(ctx context.Context) error {
	return sweep(ctx, c,
		func(v *view) ([]policy.Token, error) { return v.tx.TokensToWarnOf(v.now, dueAtOnce) },
		func(w *writer, t policy.Token) error {
			l, err := w.tx.Lineage(t.Principal)
			superseded, supersededErr := w.tx.Superseded(t)
			if err := cmp.Or(err, supersededErr, w.tx.MarkWarned(t.ID)); err != nil || superseded || l.State() == api.Retired {
				return err
			}
			return w.tell([]string{l.Sponsor()}, entry{action: "token.warn", target: target("token", t.ID), texts: []text{
				notice("Token %d of %s expires at %s, and so do the tokens that were made with it. Issue a new one with: commons token issue %s",
					t.ID, t.Principal, policy.When(t.ExpiresAt, w.now), t.Principal),
			}})
		})
}
