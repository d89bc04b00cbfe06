package oversight

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// DeliveryTime is how long a node has an endpoint to itself.
const DeliveryTime = time.Minute

// Delivery is the next events for an endpoint. Each URL in it is a path, without the server's address.
type Delivery struct {
	policy.Webhook
	Notifications []api.Notification
	upTo          int64 // the last event that was looked at
}

// TakeDeliveries gives this node the endpoints that have events waiting and are
// not backing off. Each must be given to FinishDelivery within DeliveryTime.
func TakeDeliveries(ctx context.Context, e *engine.Engine) (taken []Delivery, err error) {
	due, err := engine.Look(ctx, e, deliveriesDue)
	if err != nil || len(due) == 0 {
		return nil, err
	}
	err = e.Write(ctx, func(w *engine.Writer) error {
		for _, d := range due {
			h, err := w.Tx.Webhook(d.ID)
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
			if err != nil || h.Sent != d.Sent || w.Now.Before(h.RetryAt) { // deleted, or another node's
				continue
			}
			h.RetryAt = w.Now.Add(DeliveryTime)
			if err := w.Tx.PutWebhook(h); err != nil {
				return err
			}
			taken = append(taken, d)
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
		if h.Gone || v.Now.Before(h.RetryAt) {
			continue
		}
		d, err := nextDelivery(v, h)
		if err != nil {
			return nil, err
		}
		// Passing over a few events is not worth a write.
		if len(d.Notifications) > 0 || d.upTo-h.Sent >= engine.LongestPage {
			due = append(due, d)
		}
	}
	return due, nil
}

func nextDelivery(v *engine.View, h policy.Webhook) (Delivery, error) {
	const mostEvents, mostLookedAt = 200, 20_000
	d := Delivery{Webhook: h, upTo: h.Sent}
	outlines, err := v.Tx.Outlines(store.Window{From: h.Sent, Limit: mostLookedAt})
	if err != nil {
		return d, err
	}
	for _, o := range outlines {
		if len(d.Notifications) == mostEvents {
			break
		}
		d.upTo = o.ID
		awaits, err := awaitsHuman(o)
		if err != nil {
			return d, err
		}
		if !h.Wants(o.Action, awaits) {
			continue
		}
		e, err := v.Tx.Event(o.ID)
		if err != nil {
			return d, err
		}
		d.Notifications = append(d.Notifications, notification(e))
	}
	return d, nil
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

// FinishDelivery records that the first sent of a delivery's events were taken.
// failure says why no more were, and is empty if the node merely stopped.
func FinishDelivery(ctx context.Context, e *engine.Engine, d Delivery, sent int, failure string, gone bool) error {
	return e.Write(ctx, func(w *engine.Writer) error {
		h, err := w.Tx.Webhook(d.ID)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		upTo := d.upTo
		if sent < len(d.Notifications) {
			upTo = d.Notifications[sent].Data.ID - 1
		}
		h.Sent, h.RetryAt = max(h.Sent, upTo), time.Time{}
		if sent > 0 {
			h.Failures, h.LastError = 0, ""
		}
		if failure != "" {
			h = h.Failed(failure, gone, w.Now)
		}
		return w.Tx.PutWebhook(h)
	})
}
