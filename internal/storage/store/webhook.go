package store

import (
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const webhookColumns = "id, url, secret, format, events, sent, retry_at, failures, last_error, gone, " +
	"key, space, resource, severity, busy_until, delivered, testing, refusals, set_aside_at, set_aside"

func webhookFields(h *policy.Webhook) []any {
	return []any{
		&h.ID, &h.URL, &h.Secret, &h.Format, asJSON(&h.Events), &h.Sent, at(&h.RetryAt), &h.Failures, &h.LastError, &h.Gone,
		&h.Key, &h.Space, &h.Resource, &h.Severity, at(&h.BusyUntil), &h.Delivered, &h.Testing, &h.Refusals, at(&h.SetAsideAt), asJSON(&h.SetAside),
	}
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

// Concerns reports whether an event is filed under a subject that is neither its actor nor its target.
func (tx *Tx) Concerns(id int64, subject event.Target) (bool, error) {
	found, err := all(tx, reads(concerns), value[int64], `SELECT id FROM concerns WHERE subject = ? AND id = ?`, string(subject), id)
	return len(found) > 0, err
}
