package core

import (
	"context"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// watch says what could change an answer that is not yet the one waited for.
type watch struct {
	principal string
	topics    []string
	within    time.Duration // until the clock alone could
}

// watch always includes the caller's own standing and its token's expiry.
func (v *view) watch(changesAt time.Time, topics ...string) *watch {
	return &watch{
		principal: v.actor.Name(),
		topics:    append(topics, topicAccess(v.actor.Name())),
		within:    policy.Soonest(v.now, changesAt, v.actor.Token.ExpiresAt).Sub(v.now),
	}
}

// await repeats attempt until it gives no watch or the wait is over, and
// gives its last answer. The topics of the first watch hold for the whole wait.
func await[T any](ctx context.Context, c *Core, wait api.Duration, attempt func() (T, *watch, error)) (T, error) {
	deadline := c.clock.Now().Add(min(wait.Std(), c.limits.Wait))
	var w *waiter
	for {
		wakes, began := c.hub.wakes.Load(), c.clock.Now()
		out, more, err := attempt()
		if more == nil || !began.Before(deadline) {
			return out, err
		}
		if w == nil {
			var refused error
			if w, refused = c.hub.subscribe(more.principal, more.topics); refused != nil {
				return out, refused
			}
			defer c.hub.unsubscribe(w)
			if c.hub.wakes.Load() != wakes {
				continue
			}
		}
		timer := c.clock.NewTimer(c.clock.Until(began.Add(min(more.within, deadline.Sub(began)))))
		select {
		case <-w.woken:
		case <-timer.Chan():
		case <-c.hub.drained:
			deadline = began
		case <-ctx.Done():
			timer.Stop()
			return out, ctx.Err()
		}
		timer.Stop()
	}
}

// readUntil is read for an operation that can wait.
func readUntil[T any](ctx context.Context, c *Core, call Call, name string, wait api.Duration, f func(*view) (T, *watch, error)) (T, error) {
	return await(ctx, c, wait, func() (T, *watch, error) {
		var more *watch
		out, err := read(ctx, c, call, name, func(v *view) (out T, err error) {
			out, more, err = f(v)
			return out, err
		})
		if err != nil {
			more = nil
		}
		return out, more, err
	})
}
