package engine

import (
	"context"
	"time"

	"example.org/commons/internal/policy"
)

// watch says what could change an answer that is not yet the one waited for.
type watch struct {
	principal string
	topics    []string
	within    time.Duration // until the clock alone could
}

// WaitFor says that this answer is not yet the one that the caller waits for.
// The call looks again when a topic is woken, at changesAt unless that is zero,
// and when the caller's own standing changes.
func (v *View) WaitFor(changesAt time.Time, topics ...string) {
	for _, p := range v.Actor.Lineage {
		topics = append(topics, StandingTopic(p.Name))
		if p.Origin != "" {
			topics = append(topics, StandingTopic(p.Origin))
		}
	}
	if space := v.Actor.Space(); space != "" {
		topics = append(topics, SpaceTopic(space))
	}
	principal := v.Actor.Name()
	if v.idle {
		principal += " (idle)" // which SeenIfWaiting does not find
	}
	v.watch = &watch{
		principal: principal,
		topics:    append(topics, TokenTopic(v.Actor.Name())),
		within:    policy.Soonest(v.Now, changesAt, v.Actor.Token.ExpiresAt, v.Actor.Self().Space.ExpiresAt()).Sub(v.Now),
	}
}

// await repeats look until it gives no watch or the wait is over, and gives its last answer.
func await[T any](ctx context.Context, e *Engine, deadline time.Time, look func() (T, *watch, error)) (T, error) {
	var w *waiter
	for {
		wakes, began := e.hub.wakes.Load(), e.Clock.Now()
		out, more, err := look()
		if more == nil || !began.Before(deadline) {
			return out, err
		}
		if w == nil {
			var refused error
			if w, refused = e.hub.enter(more.principal); refused != nil {
				return out, refused
			}
			defer e.hub.leave(w)
		}
		if e.hub.subscribe(w, more.topics, wakes) {
			continue
		}
		timer := e.Clock.NewTimer(e.Clock.Until(began.Add(min(more.within, deadline.Sub(began)))))
		select {
		case <-w.woken:
		case <-timer.Chan():
		case <-e.hub.drained:
			deadline = began
		case <-ctx.Done():
			timer.Stop()
			return out, ctx.Err()
		}
		timer.Stop()
	}
}

// Drain ends every wait, now and from now on, with what it has so far.
func (e *Engine) Drain() { e.hub.drain() }

// Draining reports whether Drain has been called, after which no call waits.
func (e *Engine) Draining() bool {
	select {
	case <-e.hub.drained:
		return true
	default:
		return false
	}
}
