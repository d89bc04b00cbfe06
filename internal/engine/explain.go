package engine

import (
	"context"
	"errors"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Explain turns a fault of the database into an answer that a caller can act on.
func (e *Engine) Explain(ctx context.Context, err error) error {
	var problem *api.Error
	switch {
	case err == nil || errors.As(err, &problem):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errPanic):
		return err
	case store.Full(err):
		problem = api.Errorf(api.CodeDiskFull, "the server's disk is full").
			WithHint("Reading still works. Tell an operator, and send the write again later with the same idempotency key.")
	case errors.Is(err, store.ErrOutcomeUnknown):
		problem = api.Errorf(api.CodeOutcomeUnknown, "the write may or may not have been stored").
			WithHint("Send it again with the same idempotency key; it will be done exactly once.")
	default:
		problem = api.Errorf(api.CodeUnavailable, "the server cannot use its database").WithHint("Try again shortly.")
	}
	e.Logger.ErrorContext(ctx, "database fault", "error", err)
	problem.RetryAfter = api.Duration(time.Second)
	return problem
}

// Missing turns a missing row into the caller's 404, and leaves any other error as it is.
func Missing[ID string | int64](err error, what string, id ID) error {
	if errors.Is(err, store.ErrNotFound) {
		return policy.NotFound(what, id)
	}
	return err
}

// NameFree refuses a name whose lookup found something.
func NameFree(lookup error, what, name string) error {
	if lookup == nil {
		return api.Errorf(api.CodeNameTaken, "there is or was a %s named %s", what, name).WithHint("Choose another name.")
	}
	if errors.Is(lookup, store.ErrNotFound) {
		return nil
	}
	return lookup
}
