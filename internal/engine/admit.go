package engine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"
	"sync"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// NewSecret makes a token or a code.
func NewSecret(prefix string) string { return prefix + strings.ToLower(rand.Text() + rand.Text())[:40] }

// HashSecret gives what is stored of a token or a code.
func HashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return sum[:]
}

// Admit loads the caller as it stands now, and takes its call as a sign of life.
func (v *View) Admit(secret string) error {
	v.unadmitted = true
	if err := v.Identify(secret); err != nil {
		return err
	}
	v.unadmitted, v.payer = false, v.Actor.Payer()
	if !v.idle {
		v.Engine.presence.note(v.Actor.Name(), v.Now)
	}
	return nil
}

// Identify loads a token's principal, and refuses one that may make no call.
func (v *View) Identify(secret string) error {
	if secret == "" {
		return policy.Unauthenticated("the request has no token")
	}
	token, err := v.Tx.TokenByHash(HashSecret(secret))
	if errors.Is(err, store.ErrNotFound) {
		return policy.Unauthenticated("this server does not know the token")
	}
	if err != nil {
		return err
	}
	lineage, err := v.Tx.Lineage(token.Principal)
	if err != nil {
		return err
	}
	v.Actor = policy.Actor{Lineage: lineage, Token: token, Now: v.Now}
	return v.Actor.Admit()
}

// ActAs admits a caller that has no token. Its changes are made in a's name, or
// with the zero Actor in the server's. Its calls count against payer, and its denials against nobody.
func (v *View) ActAs(a policy.Actor, payer string) {
	v.Actor, v.payer = a, policy.Payer{Name: payer, Cohort: payer}
}

// Authenticate checks only that the caller's token is good.
func (e *Engine) Authenticate(ctx context.Context, call Call) error {
	return e.read(ctx, Urgent, "authenticate", func(v *View) error { return v.Admit(call.Token) })
}

// payers remembers whose each token is that has lately written, so that a write
// is metered without a look at the database. It says nothing of whether a token is still good.
type payers struct {
	mu      sync.RWMutex
	byToken map[string]policy.Payer
}

func (p *payers) get(token string) (policy.Payer, bool) {
	hash := HashSecret(token)
	p.mu.RLock()
	defer p.mu.RUnlock()
	payer, ok := p.byToken[string(hash)]
	return payer, ok
}

func (p *payers) put(token string, payer policy.Payer) {
	const most = 100_000
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byToken == nil || len(p.byToken) >= most {
		p.byToken = map[string]policy.Payer{}
	}
	p.byToken[string(HashSecret(token))] = payer
}

func (p *payers) forget(token string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.byToken, string(HashSecret(token)))
}

// Peek gives the principal that a token would be admitted as, if any. Unlike an
// operation, it puts no denial on record and counts as no sign of life.
func (e *Engine) Peek(ctx context.Context, secret string) (payer policy.Payer, admitted bool, err error) {
	payer, err = look(ctx, e, Urgent, func(v *View) (policy.Payer, error) {
		if err := v.Identify(secret); err != nil {
			return policy.Payer{}, err
		}
		return v.Actor.Payer(), nil
	})
	if api.CodeOf(err) != "" {
		return payer, false, nil
	}
	return payer, err == nil, err
}
