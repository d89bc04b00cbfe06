package core

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// view is one caller's sight of the facts, at one reading of the clock.
type view struct {
	core   *Core
	tx     *store.Tx
	now    time.Time
	actor  policy.Actor // zero for the server's own work
	target string       // what the call is about, for the record of a denial
	// regardless is what the server does although the call is refused, such as revoking a token that it leaked.
	regardless []func(*writer) error
}

func (c *Core) newView(tx *store.Tx) *view {
	return &view{core: c, tx: tx, now: tx.Now(c.clock.Now(), c.testClock)}
}

// look runs f on the committed facts, with no caller.
func look[T any](ctx context.Context, c *Core, f func(*view) (T, error)) (out T, err error) {
	tx, err := c.db.Read(ctx)
	if err != nil {
		return out, err
	}
	defer tx.Close()
	return f(c.newView(tx))
}

// read runs an operation that changes nothing, as the caller.
func read[T any](ctx context.Context, c *Core, call Call, name string, f func(*view) (T, error)) (T, error) {
	return readAs(ctx, c, call.admit, name, f)
}

// admission sets a view's actor, or refuses the caller.
type admission func(*view) error

func (call Call) admit(v *view) error { return v.admit(call.Token) }

func readAs[T any](ctx context.Context, c *Core, admit admission, name string, f func(*view) (T, error)) (T, error) {
	var regardless []func(*writer) error
	out, err := look(ctx, c, func(v *view) (out T, err error) {
		if err = admit(v); err == nil {
			out, err = f(v)
		}
		c.denials.note(v, name, err)
		regardless = v.regardless
		return out, err
	})
	return out, c.explain(ctx, cmp.Or(c.doRegardless(ctx, regardless), err))
}

func (c *Core) doRegardless(ctx context.Context, changes []func(*writer) error) (err error) {
	for _, change := range changes {
		err = cmp.Or(err, c.serverWrite(context.WithoutCancel(ctx), change))
	}
	return err
}

func newSecret(prefix string) string { return prefix + strings.ToLower(rand.Text() + rand.Text())[:40] }

func hashToken(secret string) []byte {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return sum[:]
}

// admit loads the caller as it stands now.
func (v *view) admit(secret string) error {
	if secret == "" {
		return policy.Unauthenticated("the request has no token")
	}
	token, err := v.tx.TokenByHash(hashToken(secret))
	if errors.Is(err, store.ErrNotFound) {
		return policy.Unauthenticated("this server does not know the token")
	}
	if err != nil {
		return err
	}
	lineage, err := v.tx.Lineage(token.Principal)
	if err != nil {
		return err
	}
	v.actor = policy.Actor{Lineage: lineage, Token: token, Now: v.now}
	if err := v.actor.Admit(); err != nil {
		return err
	}
	v.core.presence.note(token.Principal, v.now)
	return nil
}

// Authenticate checks only that the caller's token is good.
func (c *Core) Authenticate(ctx context.Context, call Call) error {
	_, err := read(ctx, c, call, "authenticate", func(*view) (api.None, error) { return api.None{}, nil })
	return err
}

// Abilities says which kinds of work the caller has any scope for.
func (c *Core) Abilities(ctx context.Context, call Call) (policy.Abilities, error) {
	return read(ctx, c, call, "authenticate", func(v *view) (policy.Abilities, error) { return v.actor.Abilities(), nil })
}

// explain turns a fault of the database into an answer that a caller can act on.
func (c *Core) explain(ctx context.Context, err error) error {
	var e *api.Error
	switch {
	case err == nil || errors.As(err, &e):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errPanic):
		return err
	case store.Full(err):
		e = api.Errorf(api.CodeDiskFull, "the server's disk is full").
			WithHint("Reading still works. Tell an operator, and send the write again later with the same idempotency key.")
	case errors.Is(err, store.ErrOutcomeUnknown):
		e = api.Errorf(api.CodeOutcomeUnknown, "the write may or may not have been stored").
			WithHint("Send it again with the same idempotency key; it will be done exactly once.")
	default:
		e = api.Errorf(api.CodeUnavailable, "the server cannot use its database").WithHint("Try again shortly.")
	}
	c.logger.ErrorContext(ctx, "database fault", "error", err)
	e.RetryAfter = api.Duration(time.Second)
	return e
}

// found turns a missing row into the caller's 404.
func found[T any, ID string | int64](row T, err error, what string, id ID) (T, error) {
	if errors.Is(err, store.ErrNotFound) {
		err = policy.NotFound(what, id)
	}
	return row, err
}

// free refuses a name whose lookup found something.
func free(lookup error, what, name string) error {
	if lookup == nil {
		return api.Errorf(api.CodeNameTaken, "there is or was a %s named %s", what, name).WithHint("Choose another name.")
	}
	if errors.Is(lookup, store.ErrNotFound) {
		return nil
	}
	return lookup
}

// each converts every item of a list, which is never nil in a reply.
func each[A, B any](items []A, convert func(A) (B, error)) ([]B, error) {
	out := make([]B, len(items))
	for i, item := range items {
		var err error
		if out[i], err = convert(item); err != nil {
			return nil, err
		}
	}
	return out, nil
}
