package core

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

const (
	// DeliveryTime is how long a node has an endpoint to itself.
	DeliveryTime = time.Minute

	actionCheckpoint = policy.EventCheckpoint + ".publish"
	textCheckpoint   = "checkpoint"
)

// Delivery is the next events for an endpoint. Each URL in it is a path, without the server's address.
type Delivery struct {
	policy.Webhook
	Notifications []api.Notification
	upTo          int64 // the last event that was looked at
}

// ClaimDeliveries gives this node the endpoints that have events waiting and are
// not backing off. Each must be given to FinishDelivery within DeliveryTime.
func (c *Core) ClaimDeliveries(ctx context.Context) (claimed []Delivery, err error) {
	due, err := look(ctx, c, func(v *view) (due []Delivery, err error) {
		hooks, err := v.tx.Webhooks()
		for _, h := range hooks {
			if h.Gone || v.now.Before(h.RetryAt) {
				continue
			}
			// Passing over a few events is not worth a write.
			d, nextErr := v.nextDelivery(h)
			if err = cmp.Or(err, nextErr); len(d.Notifications) > 0 || d.upTo-h.Sent >= maxLimit {
				due = append(due, d)
			}
		}
		return due, err
	})
	if err != nil || len(due) == 0 {
		return nil, err
	}
	err = c.serverWrite(ctx, func(w *writer) error {
		for _, d := range due {
			h, err := w.tx.Webhook(d.ID)
			if errors.Is(err, store.ErrNotFound) || err == nil && (h.Sent != d.Sent || w.now.Before(h.RetryAt)) {
				continue
			}
			h.RetryAt, claimed = w.now.Add(DeliveryTime), append(claimed, d)
			if err := cmp.Or(err, w.tx.PutWebhook(h)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return claimed, nil
}

func (v *view) nextDelivery(h policy.Webhook) (Delivery, error) {
	const mostEvents, mostLookedAt = 200, 20_000
	d := Delivery{Webhook: h, upTo: h.Sent}
	outlines, err := v.tx.Outlines(store.Window{From: h.Sent, Limit: mostLookedAt})
	for _, o := range outlines {
		if err != nil || len(d.Notifications) == mostEvents {
			break
		}
		var facts details
		if strings.HasPrefix(o.Action, "proposal.") {
			err = json.Unmarshal([]byte(o.Details), &facts)
		}
		if d.upTo = o.ID; h.Wants(o.Action, len(facts.Awaits) > 0) {
			n, notifyErr := v.notification(o.ID)
			d.Notifications, err = append(d.Notifications, n), cmp.Or(err, notifyErr)
		}
	}
	return d, err
}

func (v *view) notification(id int64) (api.Notification, error) {
	e, err := v.tx.Event(id)
	texts := map[string]string{}
	for _, t := range e.Texts {
		texts[t.Name] = t.Body
	}
	said := strings.Trim(texts[store.TextTitle]+": "+texts[store.TextBody], ": ")
	data := api.NotificationData{
		ID: e.ID, Actor: e.Actor, Target: e.Target, Details: e.Details, URL: "/log", Checkpoint: texts[textCheckpoint],
		Summary: cmp.Or(texts[store.TextNotice], strings.TrimSpace(e.Actor+": "+e.Action+" "+e.Target)),
	}
	if strings.HasPrefix(e.Action, "alert.") {
		data.Summary = cmp.Or(texts[store.TextTitle], said)
	} else {
		data.Text = words.Excerpt(said, 300)
	}
	kind, rest, _ := strings.Cut(e.Target, ":")
	switch _, notNumber := strconv.Atoi(rest); {
	case e.Action == "post.report":
		data.URL = "/moderation"
	case notNumber == nil && slices.Contains([]string{"proposal", "ask", "thread"}, kind):
		data.URL = "/" + kind + "s/" + rest
	case kind == "resource":
		data.URL = "/resources/" + rest
	}
	return api.Notification{Type: e.Action, Timestamp: e.Time, Data: data}, err
}

// FinishDelivery records that the first sent of a delivery's events were taken.
// failure says why no more were, and is empty if the node merely stopped.
func (c *Core) FinishDelivery(ctx context.Context, d Delivery, sent int, failure string, gone bool) error {
	return c.serverWrite(ctx, func(w *writer) error {
		h, err := w.tx.Webhook(d.ID)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		upTo := d.upTo
		if sent < len(d.Notifications) {
			upTo = d.Notifications[sent].Data.ID - 1
		}
		if h.Sent, h.RetryAt = max(h.Sent, upTo), (time.Time{}); sent > 0 {
			h.Failures, h.LastError = 0, ""
		}
		if failure != "" {
			h = h.Failed(failure, gone, w.now)
		}
		return cmp.Or(err, w.tx.PutWebhook(h))
	})
}

// publishCheckpoint puts the signed checkpoint in the log, for the webhooks that want a copy.
func (c *Core) publishCheckpoint(ctx context.Context) error {
	return sweep(ctx, c, func(v *view) ([]store.Head, error) {
		hooks, err := v.tx.Webhooks()
		if err != nil || !slices.ContainsFunc(hooks, func(h policy.Webhook) bool { return !h.Gone && h.Wants(actionCheckpoint, false) }) {
			return nil, err
		}
		head, err := v.tx.Head()
		last, lastErr := v.tx.Events(store.EventFilter{Actor: policy.SystemName, Action: actionCheckpoint, Newest: true}, store.Window{Limit: 1})
		if err := cmp.Or(err, lastErr); err != nil || len(last) > 0 && (last[0].Index >= head.Tree.Size-1 || v.now.Sub(last[0].Time) < policy.CheckpointEvery) {
			return nil, err
		}
		return []store.Head{head}, nil
	}, func(w *writer, head store.Head) error {
		_, err := w.log(entry{action: actionCheckpoint, texts: []text{{name: textCheckpoint, body: head.Checkpoint}, notice("The log has %d events.", head.Tree.Size)}})
		return err
	})
}
