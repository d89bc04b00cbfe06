package core

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func showWebhook(h policy.Webhook) (api.Webhook, error) {
	return api.Webhook{ID: h.ID, Host: h.Host(), Format: h.Format, Events: h.Events, Failures: h.Failures, LastError: h.LastError, Gone: h.Gone}, nil
}

func (v *view) listWebhooks() (out api.WebhookList, err error) {
	all, err := v.tx.Webhooks()
	if err = cmp.Or(v.actor.NeedOperator(), err); err == nil {
		out.Webhooks, err = each(all, showWebhook)
	}
	return out, err
}

// ListWebhooks lists the webhooks.
func (c *Core) ListWebhooks(ctx context.Context, call Call, _ api.None) (api.WebhookList, error) {
	return read(ctx, c, call, api.ListWebhooks.Name, (*view).listWebhooks)
}

// CreateWebhook has events sent to a URL, from now on. The log gets only the URL's host.
func (c *Core) CreateWebhook(ctx context.Context, call Call, in api.WebhookRequest) (api.Webhook, error) {
	return write(ctx, c, call, api.CreateWebhook, in, ordinary, func(w *writer) (api.Webhook, error) {
		h, err := policy.NewWebhook(in)
		if err := cmp.Or(w.actor.NeedOperator(), err); err != nil {
			return api.Webhook{}, err
		}
		id, err := w.once(func() (_ int64, err error) {
			h.ID, err = w.log(entry{action: "webhook.create", target: target("webhook", w.nextID()), details: details{Host: h.Host(), Events: h.Events}})
			h.Sent, h.Secret = h.ID, "whsec_"+base64.StdEncoding.EncodeToString([]byte(rand.Text() + rand.Text())[:48])
			return h.ID, cmp.Or(err, w.tx.PutWebhook(h))
		})
		if err == nil {
			h, err = w.tx.Webhook(id)
			h, err = found(h, err, "webhook", id)
		}
		out, showErr := showWebhook(h)
		out.Secret = h.Secret
		return out, cmp.Or(err, showErr)
	})
}

// DeleteWebhook removes a webhook.
func (c *Core) DeleteWebhook(ctx context.Context, call Call, in api.ByID) (api.WebhookList, error) {
	return write(ctx, c, call, api.DeleteWebhook, in, ordinary, func(w *writer) (api.WebhookList, error) {
		err := w.actor.NeedOperator()
		if err == nil {
			_, err = w.once(func() (int64, error) {
				h, err := w.tx.Webhook(in.ID)
				if _, err := found(h, err, "webhook", in.ID); err != nil {
					return 0, err
				}
				id, err := w.log(entry{action: "webhook.delete", target: target("webhook", in.ID)})
				return id, cmp.Or(err, w.tx.DropWebhook(in.ID))
			})
		}
		if err != nil {
			return api.WebhookList{}, err
		}
		return w.listWebhooks()
	})
}
