package govern

import (
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

func holdNotice(h policy.Hold, what string, now time.Time) event.Text {
	if h.Until.IsZero() {
		return event.Notice("%s holds %s until it is lifted.", h.By, what)
	}
	return event.Notice("%s holds %s until %s.", h.By, what, words.When(h.Until, now))
}

// PutHold stores a hold, and has those who wait on its resources look again.
func PutHold(w *engine.Writer, h policy.Hold) error {
	w.Wake(resourceTopics(h.Resources...)...)
	return w.Tx.PutHold(h)
}

func holdProposal(w *engine.Writer, c policy.Case, in api.HoldRequest) (int64, error) {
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
	return h.Event, tellTwins(w, h, "also binds it")
}

// announceHold stores a hold on a resource, and starts its thread.
func announceHold(w *engine.Writer, r policy.Resource, h policy.Hold, e event.Post, texts ...event.Text) (int64, error) {
	state, err := stateWithQueue(w.View, r.Name)
	if err != nil {
		return 0, err
	}
	unsettled, err := w.Tx.UnsettledOn(h.Resources, w.Now)
	if err != nil {
		return 0, err
	}
	names := state.Concerned(unsettled, w.Now)
	concerned, err := engine.Each(names, func(name string) (policy.Actor, error) {
		l, err := w.Tx.Lineage(name)
		return l.At(w.Now), err
	})
	if err != nil {
		return 0, err
	}
	e.AsPost().Board = r.Board
	post, err := board.Publish(w, board.Draft{
		Event: e, Target: event.OnResource.Named(r.Name), Texts: texts,
		Thread: h.ThreadOn(r, concerned), Kind: api.PostHold, To: policy.Recipients(api.ItemVerdict, names...),
	})
	if err != nil {
		return 0, err
	}
	h.Event, h.Thread = post.ID, post.ID
	return h.Event, PutHold(w, h)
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
	if _, err := board.Publish(w, d); err != nil {
		return err
	}
	h.LiftedAt = w.Now
	if err := PutHold(w, h); err != nil || h.Proposal == 0 {
		return err
	}
	return tellTwins(w, h, "has ended")
}
