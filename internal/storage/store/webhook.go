package store

import "example.org/commons/internal/policy"

const webhookColumns = "id, url, secret, format, events, sent, retry_at, failures, last_error, gone"

func webhookFields(h *policy.Webhook) []any {
	return []any{&h.ID, &h.URL, &h.Secret, &h.Format, asJSON(&h.Events), &h.Sent, at(&h.RetryAt), &h.Failures, &h.LastError, &h.Gone}
}

// PutWebhook stores a webhook.
func (tx *Tx) PutWebhook(h policy.Webhook) error {
	return tx.exec(writes(webhooks), upsert("webhooks", webhookColumns), webhookFields(&h)...)
}

// Webhook gives a webhook.
func (tx *Tx) Webhook(id int64) (policy.Webhook, error) {
	return one(tx, reads(webhooks), webhookFields, "SELECT "+webhookColumns+" FROM webhooks WHERE id = ?", id)
}

// Webhooks gives every webhook, oldest first.
func (tx *Tx) Webhooks() ([]policy.Webhook, error) {
	return all(tx, reads(webhooks), webhookFields, "SELECT "+webhookColumns+" FROM webhooks ORDER BY id")
}

// DropWebhook removes a webhook.
func (tx *Tx) DropWebhook(id int64) error {
	return tx.exec(writes(webhooks), `DELETE FROM webhooks WHERE id = ?`, id)
}

// Outline is enough of an event to tell who wants it.
type Outline struct {
	ID              int64
	Action, Details string
}

// Outlines lists events without their texts, oldest first.
func (tx *Tx) Outlines(w Window) ([]Outline, error) {
	return list(tx, reads(events), func(o *Outline) []any { return []any{&o.ID, &o.Action, &o.Details} }, "SELECT id, action, details FROM events", new(filter), "id", false, w)
}
