package oversight

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// createWebhook has events sent to a URL, from now on. The log gets only the URL's host.
var createWebhook = &engine.Op[api.WebhookRequest, api.Webhook, api.None]{
	Route: api.CreateWebhook, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Apply: func(w *engine.Writer, in api.WebhookRequest, _ api.None) (int64, error) {
		h, err := policy.NewWebhook(in)
		if err != nil {
			return 0, err
		}
		if err := checkLimits(w.View, h); err != nil {
			return 0, err
		}
		h.ID, err = w.Log(engine.Entry{Event: &event.WebhookCreated{Host: h.Host(), Events: h.Events}, Target: event.OnWebhook.ID(w.NextID())})
		if err != nil {
			return 0, err
		}
		h.Sent = h.ID
		h.Secret = "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text() + rand.Text())[:48])
		return h.ID, w.Tx.PutWebhook(h)
	},
	Show: func(v *engine.View, _ api.WebhookRequest, _ api.None) (api.Webhook, error) {
		h, err := v.Tx.Webhook(v.Result)
		if err != nil {
			return api.Webhook{}, engine.Missing(err, "webhook", v.Result)
		}
		out := showWebhook(h)
		out.Secret = h.Secret
		return out, nil
	},
}

// checkLimits refuses a mistyped name, with which a webhook would stay silent.
func checkLimits(v *engine.View, h policy.Webhook) error {
	if _, err := v.Tx.Space(h.Space); err != nil {
		return engine.Missing(err, "space", h.Space)
	}
	if h.Resource == "" {
		return nil
	}
	_, err := govern.Resource(v, "resource", h.Resource)
	return err
}

var listWebhooks = &engine.Op[api.None, api.WebhookList, api.None]{
	Route: api.ListWebhooks, Access: policy.OperatorOnly, Budget: policy.ForReading,
	Show: showWebhooks[api.None],
}

var deleteWebhook = &engine.Op[api.ByID, api.WebhookList, api.None]{
	Route: api.DeleteWebhook, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Apply: func(w *engine.Writer, in api.ByID, _ api.None) (int64, error) {
		if _, err := w.Tx.Webhook(in.ID); err != nil {
			return 0, engine.Missing(err, "webhook", in.ID)
		}
		id, err := w.Log(engine.Entry{Event: &event.WebhookDeleted{}, Target: event.OnWebhook.ID(in.ID)})
		if err != nil {
			return 0, err
		}
		w.Wake(webhookTopic(in.ID))
		return id, w.Tx.DropWebhook(in.ID)
	},
	Show: showWebhooks[api.ByID],
}

func showWebhooks[In any](v *engine.View, _ In, _ api.None) (out api.WebhookList, err error) {
	all, err := v.Tx.Webhooks()
	if err != nil {
		return out, err
	}
	out.Webhooks, err = engine.Each(all, engine.Always(showWebhook))
	return out, err
}

func showWebhook(h policy.Webhook) api.Webhook {
	return api.Webhook{
		ID: h.ID, Host: h.Host(), Format: h.Format, Events: h.Events, Failures: h.Failures, LastError: h.LastError, Gone: h.Gone,
		Space: h.Space, Resource: h.Resource, Severity: h.Severity, SetAside: h.SetAside,
	}
}

// failingWebhooks finds the endpoints through which people are not being told what they expect to be.
func failingWebhooks(v *engine.View) (found []condition, err error) {
	hooks, err := v.Tx.Webhooks()
	for _, h := range hooks {
		c := condition{kind: api.AlertWebhook, key: strconv.FormatInt(h.ID, 10), count: 1, newest: h.Lost(v.Now)}
		switch {
		case h.Gone:
			c.title, c.body = "is gone", "It answered 410, and gets nothing more. Delete it, and create another."
		case c.newest != 0:
			c.title, c.body = fmt.Sprint("refused event ", c.newest), "The event was set aside, and is in the log. Later events are still sent. Check the webhook's format and key, and test it."
		case h.Down():
			c.title, c.body = "keeps failing", "Its events wait, and are tried again. The list of webhooks has the last error."
		default:
			continue
		}
		c.title = fmt.Sprintf("Webhook %d to %s %s", h.ID, h.Host(), c.title)
		found = append(found, c)
	}
	return found, err
}

// checkpointDue gives the log's head, if a webhook wants checkpoints and it is time for the next.
func checkpointDue(v *engine.View) ([]store.Head, error) {
	action := event.Action(&event.CheckpointPublished{})
	hooks, err := v.Tx.Webhooks()
	if err != nil || !slices.ContainsFunc(hooks, func(h policy.Webhook) bool { return !h.Gone && h.Wants(action, false) }) {
		return nil, err
	}
	head, err := v.Tx.Head()
	if err != nil {
		return nil, err
	}
	last, err := v.Tx.Events(store.EventFilter{Actor: policy.SystemName, Action: action, Newest: true}, store.Window{Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(last) > 0 && (last[0].Index >= head.Tree.Size-1 || v.Now.Sub(last[0].Time) < policy.CheckpointEvery) {
		return nil, nil
	}
	return []store.Head{head}, nil
}

// publishCheckpoint puts the signed checkpoint in the log, for the webhooks that want a copy.
func publishCheckpoint(w *engine.Writer, head store.Head) error {
	_, err := w.Log(engine.Entry{
		Event: &event.CheckpointPublished{},
		Texts: event.Texts{event.Plain(event.TextCheckpoint, head.Checkpoint), event.Notice("The log has %d events.", head.Tree.Size)},
	})
	return err
}
