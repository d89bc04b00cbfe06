package store

import (
	"errors"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

const alertColumns = "id, kind, key, count, opened_at, last_at, told_at, newest, hold, closed_at"

var (
	selectAlert = "SELECT " + alertColumns + ", " +
		text("(SELECT COALESCE(NULLIF(edited, 0), id) FROM posts WHERE posts.id = alerts.id)", TextTitle) + " FROM alerts"
	putAlert = upsert("alerts", alertColumns)
)

func alertValues(a *policy.Alert) []any {
	return []any{&a.ID, &a.Kind, &a.Key, &a.Count, at(&a.OpenedAt), at(&a.LastAt), at(&a.ToldAt), &a.Newest, &a.Hold, at(&a.ClosedAt)}
}

func alertFields(a *policy.Alert) []any { return append(alertValues(a), &a.Title) }

// PutAlert stores an alert.
func (tx *Tx) PutAlert(a policy.Alert) error { return tx.exec(putAlert, alertValues(&a)...) }

// OpenAlert gives the open alert of a kind and key. Where there is none, it has no id.
func (tx *Tx) OpenAlert(kind api.AlertKind, key string) (policy.Alert, error) {
	a, err := one(tx, alertFields, selectAlert+" WHERE closed_at = 0 AND kind = ? AND key = ?", kind, key)
	if errors.Is(err, ErrNotFound) {
		return policy.Alert{Kind: kind, Key: key}, nil
	}
	return a, err
}

// Alerts lists the open alerts, or all, newest first.
func (tx *Tx) Alerts(closed bool, w Window) ([]policy.Alert, error) {
	return list(tx, alertFields, selectAlert, new(filter).and(!closed, "closed_at = 0"), "id", true, w)
}

// Tally is a count of something in a minute since 1970.
type Tally struct {
	Minute int64
	What   string
	Count  int
}

func tallyFields(t *Tally) []any { return []any{&t.Minute, &t.What, &t.Count} }

// Tallied gives the last event that the tallies count.
func (tx *Tx) Tallied() (int64, error) { return one(tx, value[int64], `SELECT tallied FROM head`) }

// CountEvents counts the events after one and up to another, by minute and action.
func (tx *Tx) CountEvents(after, upTo int64) ([]Tally, error) {
	return all(tx, tallyFields, `SELECT at / 60000000, action, count(*) FROM events WHERE id > ? AND id <= ? AND action <> 'denied' GROUP BY 1, 2`, after, upTo)
}

// AddTallies adds to the tallies, which then count every event up to upTo, and forgets those from before a time.
func (tx *Tx) AddTallies(tallies []Tally, upTo int64, keepFrom time.Time) error {
	for _, t := range tallies {
		err := tx.exec(`INSERT INTO tallies (minute, what, count) VALUES (?, ?, ?)
			ON CONFLICT (minute, what) DO UPDATE SET count = tallies.count + excluded.count`, t.Minute, t.What, t.Count)
		if err != nil {
			return err
		}
	}
	if err := tx.exec(`DELETE FROM tallies WHERE minute < ?`, keepFrom.Unix()/60); err != nil {
		return err
	}
	return tx.exec(`UPDATE head SET tallied = ?`, upTo)
}

// Tallies gives the tallies from a time on.
func (tx *Tx) Tallies(since time.Time) ([]Tally, error) {
	return all(tx, tallyFields, `SELECT minute, what, count FROM tallies WHERE minute >= ?`, since.Unix()/60)
}
