package core

import (
	"cmp"
	"context"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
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
	out.Token = newSecret(api.TokenPrefix)
	return out, w.tx.AddToken(t, hashToken(out.Token))
}

// issue gives name a token from maker, and its holder as that token makes it.
func (w *writer) issue(maker policy.Actor, name string, scopes policy.Scopes, ttl time.Duration) (token api.Token, holder policy.Actor, err error) {
	holder.Now = w.now
	if holder.Lineage, err = w.tx.Lineage(name); err != nil {
		return token, holder, err
	}
	if holder.Token, err = policy.NewToken(maker, holder.Lineage, scopes, ttl); err != nil {
		return token, holder, err
	}
	token, err = w.addToken(holder.Token)
	holder.Token.ID = token.ID
	return token, holder, err
}

// issueOnce is once for a change that names a principal, and whose result is a
// token for it. The secret is not kept, so a replay issues a new token and revokes the first.
func (w *writer) issueOnce(scopes policy.Scopes, ttl time.Duration, change func() (string, error)) (token api.Token, holder policy.Actor, err error) {
	id, err := w.once(func() (int64, error) {
		name, err := change()
		if err == nil {
			token, holder, err = w.issue(w.actor, name, scopes, ttl)
		}
		return token.ID, err
	})
	if err != nil || !w.replayed {
		return token, holder, err
	}
	w.changing = true
	first, err := w.tx.Token(id)
	if err == nil {
		_, err = w.revoke(first)
	}
	if err == nil {
		token, holder, err = w.issue(w.actor, first.Principal, scopes, ttl)
	}
	return token, holder, cmp.Or(err, w.tx.ReplaceResult(w.receipt.Key, token.ID))
}

// spawned shows a principal with the token that it has just been issued.
func (v *view) spawned(token api.Token, holder policy.Actor, err error) (api.Spawned, error) {
	if err != nil {
		return api.Spawned{}, err
	}
	as := *v
	as.actor = holder
	identity, err := as.showIdentity(holder)
	return api.Spawned{Identity: identity, Token: token.Token}, err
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
		token, _, err := w.issueOnce(scopes, in.TTL.Std(), func() (string, error) { return l.Name(), nil })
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
					t.ID, t.Principal, words.When(t.ExpiresAt, w.now), t.Principal),
			}})
		})
}
