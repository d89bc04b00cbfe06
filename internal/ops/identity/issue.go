package identity

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// mint gives the token that a holder is to get.
type mint func(holder policy.Lineage) (policy.Token, error)

// byCaller mints a token on the caller's authority, as that stands now.
func byCaller(w *engine.Writer, scopes policy.Scopes, ttl time.Duration) mint {
	return func(holder policy.Lineage) (policy.Token, error) {
		if err := policy.MayIssue(w.Actor, holder); err != nil {
			return policy.Token{}, err
		}
		return policy.NewToken(w.Actor, holder, scopes, ttl)
	}
}

// issued carries a new token from Apply to Show. It has the only copy of the secret.
type issued struct {
	holder policy.Actor
	secret string
}

// issue logs and stores a token for a principal, and gives its id.
func (i *issued) issue(w *engine.Writer, name string, mint mint) (int64, error) {
	holder, err := w.Tx.Lineage(name)
	if err != nil {
		return 0, err
	}
	t, err := mint(holder)
	if err != nil {
		return 0, err
	}
	t.ID, err = w.Log(engine.Entry{
		Event: &event.TokenIssued{Scopes: t.Scopes.Strings(), ExpiresAt: t.ExpiresAt}, Target: event.OnPrincipal.Named(name),
	})
	if err != nil {
		return 0, err
	}
	i.holder = policy.Actor{Lineage: holder, Token: t, Now: w.Now}
	i.secret = engine.NewSecret(api.TokenPrefix)
	return t.ID, w.Tx.AddToken(t, engine.HashSecret(i.secret))
}

// reissue answers a replay. The first token's secret was not kept, so a new token takes its place.
func (i *issued) reissue(w *engine.Writer, firstID int64, mint mint) (int64, error) {
	first, err := w.Tx.Token(firstID)
	if err != nil {
		return 0, err
	}
	id, err := i.issue(w, first.Principal, func(holder policy.Lineage) (policy.Token, error) {
		fresh, err := mint(holder)
		if err != nil {
			return fresh, err
		}
		return first.Replacing(fresh, w.Now)
	})
	if err != nil {
		return 0, err
	}
	if _, err := revoke(w, first); err != nil {
		return 0, err
	}
	// A replay that was sent with the first token, or with one made from it, has just ended its own result.
	fresh, err := w.Tx.Token(id)
	if err == nil && !fresh.Live(w.Now) {
		return 0, api.Errorf(api.CodeForbidden, "a token cannot replay the request that made it").WithHint("Make a new request, with a new key.")
	}
	return id, err
}

func (i *issued) showToken() api.Token {
	out := showToken(i.holder.Token)
	out.Token = i.secret
	return out
}

// showHolder shows a principal as its new token makes it.
func (i *issued) showHolder(v *engine.View) (api.Spawned, error) {
	identity, err := ShowCaller(v.As(i.holder))
	return api.Spawned{Identity: identity, Token: i.secret}, err
}
