package oversight

import (
	"crypto/rand"
	"encoding/base64"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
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
	return api.Webhook{ID: h.ID, Host: h.Host(), Format: h.Format, Events: h.Events, Failures: h.Failures, LastError: h.LastError, Gone: h.Gone}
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
