package identity

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

type tokenOrder struct {
	holder string
	scopes policy.Scopes
	token  issued
}

var issueToken = &engine.Op[api.TokenRequest, api.Token, *tokenOrder]{
	Route: api.IssueToken, Access: policy.ByAncestry, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.TokenRequest) (*tokenOrder, error) {
		l, err := subject(v, in.Name, policy.MayIssue)
		if err != nil {
			return nil, err
		}
		scopes, err := v.ScopesIn(l.Space(), v.Actor, "scopes", in.Scopes)
		return &tokenOrder{holder: l.Name(), scopes: scopes}, err
	},
	Apply: func(w *engine.Writer, in api.TokenRequest, o *tokenOrder) (int64, error) {
		if err := screenScopes(w, in.Scopes, nil); err != nil {
			return 0, err
		}
		return o.token.issue(w, o.holder, byCaller(w, o.scopes, in.TTL.Std()))
	},
	Reissue: func(w *engine.Writer, in api.TokenRequest, o *tokenOrder, first int64) (int64, error) {
		return o.token.reissue(w, first, byCaller(w, o.scopes, in.TTL.Std()))
	},
	Show: func(_ *engine.View, _ api.TokenRequest, o *tokenOrder) (api.Token, error) {
		return o.token.showToken(), nil
	},
}

var listTokens = &engine.Op[api.ListTokensRequest, api.TokenList, policy.Lineage]{
	Route: api.ListTokens, Access: policy.ByAncestry, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ListTokensRequest) (policy.Lineage, error) {
		return subject(v, in.Name, policy.MayTend)
	},
	Show: func(v *engine.View, in api.ListTokensRequest, l policy.Lineage) (out api.TokenList, err error) {
		out.Tokens, out.Next, err = engine.List[policy.Token, api.Token]{
			Fetch: func(w store.Window) ([]policy.Token, error) { return v.Tx.Tokens(l.Name(), in.State, v.Now, w) },
			ID:    func(t policy.Token) int64 { return t.ID },
			Show:  func(t policy.Token) (api.Token, error) { return showWithDependents(v, t) },
		}.Page(in.Page)
		return out, err
	},
}

// revokeToken revokes a token, and every token that ends with it.
var revokeToken = &engine.Op[api.ByID, api.Token, policy.Token]{
	Route: api.RevokeToken, Access: policy.ByAncestry, Lane: engine.Urgent, Budget: policy.ForOnceOnly,
	Authorize: func(v *engine.View, in api.ByID) (policy.Token, error) {
		t, err := v.Tx.Token(in.ID)
		if err != nil {
			return t, engine.Missing(err, "token", in.ID)
		}
		holder, err := v.Tx.Lineage(t.Principal)
		if err != nil {
			return t, err
		}
		v.Target = event.OnToken.ID(t.ID)
		return t, policy.MayRevoke(v.Actor, holder, t)
	},
	Apply: func(w *engine.Writer, _ api.ByID, t policy.Token) (int64, error) { return revoke(w, t) },
	Show: func(v *engine.View, in api.ByID, _ policy.Token) (api.Token, error) {
		t, err := v.Tx.Token(in.ID)
		return showToken(t), err
	},
}

func showToken(t policy.Token) api.Token {
	return api.Token{
		ID: t.ID, Principal: t.Principal, Scopes: t.Scopes.Strings(),
		CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt, RevokedAt: t.RevokedAt,
	}
}

func showWithDependents(v *engine.View, t policy.Token) (api.Token, error) {
	const named = 5
	out := showToken(t)
	if !t.Live(v.Now) {
		return out, nil
	}
	holders, err := v.Tx.Dependents(t.ID, v.Now)
	out.Dependents = len(holders)
	for _, name := range holders {
		if len(out.DependentsOf) < named && !slices.Contains(out.DependentsOf, name) {
			out.DependentsOf = append(out.DependentsOf, name)
		}
	}
	return out, err
}

// revoke gives 0 if the token had been revoked before.
func revoke(w *engine.Writer, t policy.Token) (int64, error) {
	if !t.RevokedAt.IsZero() {
		return 0, nil
	}
	holders, err := w.Tx.RevokeToken(t.ID, w.Now)
	if err != nil || len(holders) == 0 {
		return 0, err
	}
	for _, name := range holders {
		w.Wake(engine.TokenTopic(name))
	}
	return w.Log(engine.Entry{Event: &event.TokenRevoked{Principal: t.Principal, Count: len(holders)}, Target: event.OnToken.ID(t.ID)})
}

func revokeLeaked(w *engine.Writer, _ int64, leak engine.TokenLeak) error {
	t := leak.Token
	id, err := revoke(w, t)
	if err != nil || id == 0 {
		return err
	}
	holder, err := w.Tx.Lineage(t.Principal)
	if err != nil {
		return err
	}
	return board.Tell(w, []string{holder.Sponsor()}, &event.TokenLeaked{}, event.OnToken.ID(t.ID),
		event.Notice("%s tried to post token %d of %s, so it was revoked.", leak.By, t.ID, t.Principal),
		event.Next(next.IssueToken(t.Principal), "Issue another with"))
}

func tokensToWarnOf(v *engine.View) ([]policy.Token, error) {
	return v.Tx.TokensToWarnOf(v.Now, engine.DueAtOnce)
}

// warnOfToken tells a sponsor ahead of the expiry of a token that is still in use.
func warnOfToken(w *engine.Writer, t policy.Token) error {
	if err := w.Tx.MarkWarned(t.ID); err != nil {
		return err
	}
	holder, err := w.Tx.Lineage(t.Principal)
	if err != nil {
		return err
	}
	superseded, err := w.Tx.Superseded(t)
	if err != nil || superseded || holder.State() == api.Retired {
		return err
	}
	return board.Tell(w, []string{holder.Sponsor()}, &event.TokenExpiring{}, event.OnToken.ID(t.ID),
		event.Notice("Token %d of %s expires at %s, and so do the tokens that were made with it.", t.ID, t.Principal, words.When(t.ExpiresAt, w.Now)),
		event.Next(next.IssueToken(t.Principal), "Issue a new one with"))
}
