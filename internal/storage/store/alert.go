package store

import (
	"errors"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const alertColumns = "id, kind, key, count, opened_at, last_at, told_at, newest, hold, closed_at, space, escalated, lists"

var (
	selectAlert = "SELECT " + alertColumns + ", " +
		text("(SELECT COALESCE(NULLIF(edited, 0), id) FROM posts WHERE posts.id = alerts.id)", event.TextTitle) + " FROM alerts"
	putAlert = upsert("alerts", alertColumns)
)

func alertValues(a *policy.Alert) []any {
	return []any{
		&a.ID, &a.Kind, &a.Key, &a.Count, at(&a.OpenedAt), at(&a.LastAt), at(&a.ToldAt), &a.Newest, &a.Hold, at(&a.ClosedAt),
		&a.Space, &a.Escalated, asJSON(&a.Lists),
	}
}

func alertFields(a *policy.Alert) []any { return append(alertValues(a), &a.Title) }

// PutAlert stores an alert.
func (tx *Tx) PutAlert(a policy.Alert) error {
	return tx.exec(writes(alerts), putAlert, alertValues(&a)...)
}

// OpenAlert gives the open alert of a kind and key. Where there is none, it has no id.
func (tx *Tx) OpenAlert(kind api.AlertKind, key string) (policy.Alert, error) {
	a, err := one(tx, reads(alerts, posts, texts), alertFields, selectAlert+" WHERE closed_at = 0 AND kind = ? AND key = ?", kind, key)
	if errors.Is(err, ErrNotFound) {
		return policy.Alert{Kind: kind, Key: key}, nil
	}
	return a, err
}

// Alerts lists the open alerts, or all, newest first.
func (tx *Tx) Alerts(closed bool, w Window) ([]policy.Alert, error) {
	return list(tx, reads(alerts, posts, texts), alertFields, selectAlert, new(filter).and(!closed, "closed_at = 0"), "id", true, w)
}

// Alert gives an alert, open or not.
func (tx *Tx) Alert(id int64) (policy.Alert, error) {
	return one(tx, reads(alerts, posts, texts), alertFields, selectAlert+" WHERE id = ?", id)
}

// Deed is who did something, and to what.
type Deed struct {
	Actor  string
	Target event.Target
}

// Deeds gives the latest n events of an action in a space, or with "" outside all, from one time to another.
func (tx *Tx) Deeds(action, space string, from, to time.Time, n int) ([]Deed, error) {
	return all(tx, reads(events), func(d *Deed) []any { return []any{&d.Actor, &d.Target} },
		`SELECT actor, target FROM events WHERE at >= ? AND at <= ? AND action = ? AND space = ? ORDER BY at DESC, leaf DESC LIMIT ?`,
		micros(from), micros(to), action, space, n)
}
