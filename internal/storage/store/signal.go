package store

import (
	"time"

	"example.org/commons/api"
)

const selectSignal = "SELECT id, resource, kind, subject, author, at FROM signals"

func signalFields(s *api.Signal) []any {
	return []any{&s.ID, &s.Resource, &s.Kind, &s.Subject, &s.By, at(&s.CreatedAt)}
}

// AddSignal stores a signal. key is nil for one without an id of its own.
func (tx *Tx) AddSignal(s api.Signal, key []byte) error {
	var null any
	if key != nil {
		null = key
	}
	return tx.exec(writes(signals), `INSERT INTO signals (id, resource, kind, subject, author, at, key) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		s.ID, s.Resource, s.Kind, s.Subject, s.By, micros(s.CreatedAt), null)
}

// SignalSeen reports whether a signal with this key is kept.
func (tx *Tx) SignalSeen(key []byte) (bool, error) {
	return one(tx, reads(signals), value[bool], `SELECT EXISTS (SELECT 1 FROM signals WHERE key = ?)`, key)
}

// LastSignal gives the latest signal about a subject: of one kind, or with "" of any.
func (tx *Tx) LastSignal(resource, subject, kind string) (api.Signal, error) {
	return one(tx, reads(signals), signalFields, selectSignal+" WHERE resource = ? AND subject = ? AND CAST(? AS TEXT) IN ('', kind) ORDER BY id DESC LIMIT 1", resource, subject, kind)
}

// Resets counts the subjects that were reset after a time.
func (tx *Tx) Resets(resource string, after time.Time) (int, error) {
	return one(tx, reads(signals), value[int], `SELECT count(DISTINCT subject) FROM signals WHERE resource = ? AND kind = 'reset' AND at > ?`, resource, micros(after))
}

// RecentResets counts the subjects reset in each of n windows before a time. It leaves out the empty ones.
func (tx *Tx) RecentResets(resource string, before time.Time, window time.Duration, n int) ([]int, error) {
	return all(tx, reads(signals), value[int], `SELECT count(DISTINCT subject) FROM signals WHERE resource = ? AND kind = 'reset' AND at > ? AND at <= ?
		GROUP BY (CAST(? AS BIGINT) - at) / CAST(? AS BIGINT)`,
		resource, micros(before.Add(-time.Duration(n)*window)), micros(before), micros(before), window.Microseconds())
}

// SignalFilter picks signals. An empty field picks all.
type SignalFilter struct {
	Resource, Kind, By string
	Subject            string // a part of it, in lower case. It picks all that match, and may pick more.
}

// Signals lists signals, newest first.
func (tx *Tx) Signals(by SignalFilter, w Window) ([]api.Signal, error) {
	f := new(filter).
		and(by.Resource != "", "resource = ?", by.Resource).
		and(by.Kind != "", "kind = ?", by.Kind).
		and(by.By != "", "author = ?", by.By).
		and(by.Subject != "", "lower(subject) LIKE ?", likeAnyCase(by.Subject))
	return list(tx, reads(signals), signalFields, selectSignal, f, "id", true, w)
}

// SignalsBetween gives the latest n signals of a kind on a resource, after one time and up to another.
func (tx *Tx) SignalsBetween(resource, kind string, after, upTo time.Time, n int) ([]api.Signal, error) {
	return all(tx, reads(signals), signalFields, selectSignal+" WHERE resource = ? AND kind = ? AND at > ? AND at <= ? ORDER BY at DESC, subject DESC LIMIT ?",
		resource, kind, micros(after), micros(upTo), n)
}

// OldestSignals gives the first few signals, if they are from before a time.
func (tx *Tx) OldestSignals(before time.Time, limit int) ([]int64, error) {
	return all(tx, reads(signals), value[int64], `SELECT id FROM (SELECT id, at FROM signals ORDER BY id LIMIT ?) oldest WHERE at < ?`, limit, micros(before))
}

// DropSignal forgets a signal.
func (tx *Tx) DropSignal(id int64) error {
	return tx.exec(writes(signals), `DELETE FROM signals WHERE id = ?`, id)
}
