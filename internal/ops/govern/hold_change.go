package govern

import (
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

func holdNotice(h policy.Hold, what string, now time.Time) event.Text {
	if h.Until.IsZero() {
		return event.Notice("%s holds %s until it is lifted.", h.By, what)
	}
	return event.Notice("%s holds %s until %s.", h.By, what, words.When(h.Until, now))
}

// PutHold stores a hold, and has those look again whom it stops or no longer stops.
func PutHold(w *engine.Writer, h policy.Hold) error {
	if h.LiftedAt.IsZero() {
		w.Wake(heldTopics(h.Resources...)...)
	} else {
		w.Wake(resourceTopics(h.Resources...)...)
	}
	return w.Tx.PutHold(h)
}

func holdProposal(w *engine.Writer, c policy.Case, in api.HoldRequest) (int64, error) {
	own, err := w.Tx.Holds(store.HoldFilter{Proposal: c.ID}, engine.Everything)
	if err != nil {
		return 0, err
	}
	c.Holds = append(own, c.Holds...)
	h, err := c.Hold(w.Actor, in.TTL.Std())
	if err != nil {
		return 0, err
	}
	post, err := board.Publish(w, verdict(c.Proposal, api.PostHold, &event.HoldPlaced{Revision: c.Revision, ExpiresAt: h.Until},
		event.Reason(in.Reason), holdNotice(h, fmt.Sprintf("proposal %d", c.ID), w.Now)))
	if err != nil {
		return 0, err
	}
	h.Event = post.ID
	if err := PutHold(w, h); err != nil {
		return 0, err
	}
	return h.Event, w.Later(tellTwinsOfHold, h.Event, h.Event)
}

// LiftByServer ends a hold on the server's authority.
func LiftByServer(w *engine.Writer, h policy.Hold, why event.Text) error {
	return lift(w, h, board.Draft{Texts: event.Texts{why}, ByServer: true})
}

// lift ends a hold with a post that has the texts and the author of d.
func lift(w *engine.Writer, h policy.Hold, d board.Draft) error {
	t, err := w.Tx.ThreadOf(h.Thread)
	if err != nil {
		return err
	}
	d.Event, d.Target = &event.HoldLifted{Hold: h.Event}, event.OnProposal.ID(h.Proposal)
	d.Thread, d.Kind, d.ReplyTo = t.Thread, api.PostLift, h.Event
	if h.Proposal == 0 {
		d.Target = event.OnResource.Named(h.Resources[0])
	}
	post, err := board.Publish(w, d)
	if err != nil {
		return err
	}
	h.LiftedAt = w.Now
	if err := PutHold(w, h); err != nil || h.Proposal == 0 {
		return err
	}
	return w.Later(tellTwinsOfHold, post.ID, h.Event)
}
