package oversight

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// DeliveryTime is how long a node has an endpoint to itself.
const DeliveryTime = time.Minute

// Delivery is the next messages for an endpoint.
type Delivery struct {
	policy.Webhook
	Messages []Message
	upTo     int64 // the last event that was looked at
}

// Failure is how a sender says that an endpoint did not take a message.
type Failure = policy.Failure

// TakeDeliveries gives this node the endpoints that have events waiting and are
// ready for them. Each must be given to FinishDelivery within DeliveryTime.
func TakeDeliveries(ctx context.Context, e *engine.Engine) (taken []Delivery, err error) {
	due, err := engine.Look(ctx, e, deliveriesDue)
	if err != nil || len(due) == 0 {
		return nil, err
	}
	err = e.Write(ctx, func(w *engine.Writer) error {
		taken = nil // the step may be begun again
		hooks, err := w.Tx.Webhooks()
		if err != nil {
			return err
		}
		for _, d := range due {
			i := slices.IndexFunc(hooks, func(h policy.Webhook) bool { return h.ID == d.ID })
			if i < 0 || hooks[i].Sent != d.Sent || !hooks[i].Ready(hooks, w.Now) { // deleted, or another node's
				continue
			}
			if len(d.Messages) == 0 {
				hooks[i].Sent = d.upTo
			} else {
				hooks[i].BusyUntil = w.Now.Add(DeliveryTime)
				taken = append(taken, d)
			}
			if err := w.Tx.PutWebhook(hooks[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return taken, nil
}

func deliveriesDue(v *engine.View) (due []Delivery, err error) {
	hooks, err := v.Tx.Webhooks()
	if err != nil {
		return nil, err
	}
	for _, h := range hooks {
		if !h.Ready(hooks, v.Now) {
			continue
		}
		d, loaded, err := nextDelivery(v, h)
		if err != nil {
			return nil, err
		}
		// Passing over a few outlines is not worth a write.
		if loaded > 0 || d.upTo-h.Sent >= engine.LongestPage {
			due = append(due, d)
		}
	}
	// Of two that share a paced URL, the one with the older event goes first.
	slices.SortFunc(due, func(a, b Delivery) int { return cmp.Compare(a.upTo, b.upTo) })
	return due, nil
}

// nextDelivery also says how many events it had to load whole.
func nextDelivery(v *engine.View, h policy.Webhook) (d Delivery, loaded int, err error) {
	const mostLoaded, mostLookedAt = 200, 20_000
	d = Delivery{Webhook: h, upTo: h.Sent}
	outlines, err := v.Tx.Outlines(store.Window{From: h.Sent, Limit: mostLookedAt})
	if err != nil {
		return d, 0, err
	}
	for _, o := range outlines {
		if loaded == mostLoaded || h.Pace() > 0 && len(d.Messages) > 0 {
			break
		}
		d.upTo = o.ID
		awaits, err := awaitsHuman(o)
		if err != nil {
			return d, 0, err
		}
		if !h.Wants(o.Action, awaits) && !isSample(o.Action) {
			continue
		}
		loaded++
		m, admitted, err := messageFor(v, h, o.ID)
		if err != nil {
			return d, 0, err
		}
		if admitted {
			d.Messages = append(d.Messages, m)
		}
	}
	return d, loaded, nil
}

// awaitsHuman reports whether an event is a revision that a person is asked to review.
func awaitsHuman(o store.Outline) (bool, error) {
	if o.Action != event.Action(&event.ProposalFiled{}) && o.Action != event.Action(&event.ProposalAmended{}) {
		return false, nil
	}
	var filed event.ProposalFiled
	err := json.Unmarshal([]byte(o.Details), &filed)
	return len(filed.Awaits) > 0, err
}

// FinishDelivery records that the first sent of a delivery's messages were taken.
// failure says why the next was not, and is nil if the node merely stopped.
func FinishDelivery(ctx context.Context, e *engine.Engine, d Delivery, sent int, failure *Failure) error {
	return e.Write(ctx, func(w *engine.Writer) error {
		h, err := w.Tx.Webhook(d.ID)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		upTo := d.upTo
		if sent < len(d.Messages) {
			upTo = d.Messages[sent].Data.ID - 1
		}
		h.Sent, h.BusyUntil = max(h.Sent, upTo), w.Now.Add(h.Pace())
		if sent > 0 {
			h = h.Took(d.Messages[sent-1].Data.ID)
		}
		if failure != nil {
			h = h.Failed(d.Messages[sent].Data.ID, d.Messages[sent].alert, *failure, w.Now)
		}
		w.Wake(webhookTopic(h.ID))
		return w.Tx.PutWebhook(h)
	})
}
