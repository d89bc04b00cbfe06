package store

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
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
	return tx.exec(`INSERT INTO signals (id, resource, kind, subject, author, at, key) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		s.ID, s.Resource, s.Kind, s.Subject, s.By, micros(s.CreatedAt), null)
}

// SignalSeen reports whether a signal with this key is kept.
func (tx *Tx) SignalSeen(key []byte) (bool, error) {
	return one(tx, value[bool], `SELECT EXISTS (SELECT 1 FROM signals WHERE key = ?)`, key)
}

// LastSignal gives the latest signal about a subject: of one kind, or with "" of any.
func (tx *Tx) LastSignal(resource, subject, kind string) (api.Signal, error) {
	return one(tx, signalFields, selectSignal+" WHERE resource = ? AND subject = ? AND CAST(? AS TEXT) IN ('', kind) ORDER BY id DESC LIMIT 1", resource, subject, kind)
}

// Resets counts the subjects that were reset after a time.
func (tx *Tx) Resets(resource string, after time.Time) (int, error) {
	return one(tx, value[int], `SELECT count(DISTINCT subject) FROM signals WHERE resource = ? AND kind = 'reset' AND at > ?`, resource, micros(after))
}

// RecentResets counts the subjects reset in each of n windows before a time. It leaves out the empty ones.
func (tx *Tx) RecentResets(resource string, before time.Time, window time.Duration, n int) ([]int, error) {
	return all(tx, value[int], `SELECT count(DISTINCT subject) FROM signals WHERE resource = ? AND kind = 'reset' AND at > ? AND at <= ?
		GROUP BY (CAST(? AS BIGINT) - at) / CAST(? AS BIGINT)`,
		resource, micros(before.Add(-time.Duration(n)*window)), micros(before), micros(before), window.Microseconds())
}

// Signals lists the signals on a resource, or with "" all, newest first.
func (tx *Tx) Signals(resource string, w Window) ([]api.Signal, error) {
	return list(tx, signalFields, selectSignal, new(filter).and(resource != "", "resource = ?", resource), "id", true, w)
}

// OldestSignals gives the first few signals, if they are from before a time.
func (tx *Tx) OldestSignals(before time.Time, limit int) ([]int64, error) {
	return all(tx, value[int64], `SELECT id FROM (SELECT id, at FROM signals ORDER BY id LIMIT ?) oldest WHERE at < ?`, limit, micros(before))
}

// DropSignal forgets a signal.
func (tx *Tx) DropSignal(id int64) error { return tx.exec(`DELETE FROM signals WHERE id = ?`, id) }

// SetTrouble records that a subject is down as of now, or with the zero time that it is not.
func (tx *Tx) SetTrouble(resource, subject string, now time.Time) error {
	if now.IsZero() {
		return tx.exec(`DELETE FROM troubles WHERE resource = ? AND subject = ?`, resource, subject)
	}
	return tx.exec(`INSERT INTO troubles (resource, subject, at) VALUES (?, ?, ?) ON CONFLICT (resource, subject) DO UPDATE SET at = excluded.at`,
		resource, subject, micros(now))
}

// RefreshTrouble records that a subject, if it is down, still is.
func (tx *Tx) RefreshTrouble(resource, subject string, now time.Time) error {
	return tx.exec(`UPDATE troubles SET at = ? WHERE resource = ? AND subject = ?`, micros(now), resource, subject)
}

// Troubles gives the subjects of a resource that were last said to be down after a time.
func (tx *Tx) Troubles(resource string, after time.Time) ([]string, error) {
	return all(tx, value[string], `SELECT subject FROM troubles WHERE resource = ? AND at > ? ORDER BY subject`, resource, micros(after))
}

// DropTroubles forgets what was down on a resource.
func (tx *Tx) DropTroubles(resource string) error {
	return tx.exec(`DELETE FROM troubles WHERE resource = ?`, resource)
}

// PutHeartbeat stores a promise, or withdraws one whose Every is 0.
func (tx *Tx) PutHeartbeat(h policy.Heartbeat) error {
	if err := tx.exec(`DELETE FROM heartbeats WHERE principal = ?`, h.Principal); err != nil || h.Every == 0 {
		return err
	}
	return tx.exec(`INSERT INTO heartbeats (principal, every, resource, promised_at, missed_at) VALUES (?, ?, ?, ?, ?)`,
		h.Principal, int64(h.Every), h.Resource, micros(h.PromisedAt), micros(h.MissedAt))
}

// QuietHeartbeats gives the promises that are at least half way to a miss. Of
// those whose silence has been counted, it gives only monitors'.
func (tx *Tx) QuietHeartbeats(now time.Time) ([]policy.Heartbeat, error) {
	return all(tx, func(h *policy.Heartbeat) []any {
		return []any{&h.Principal, (*int64)(&h.Every), &h.Resource, at(&h.PromisedAt), at(&h.MissedAt), at(&h.SeenAt)}
	}, `SELECT h.principal, every, resource, promised_at, missed_at, COALESCE(seen_at, 0)
		FROM heartbeats h LEFT JOIN presence s ON s.principal = h.principal
		WHERE COALESCE(seen_at, 0) + every / 2000 <= ?
		AND EXISTS (SELECT 1 FROM principals p WHERE p.name = h.principal AND state = 'active' AND (kind = 'monitor' OR missed_at <= COALESCE(seen_at, 0)))`,
		micros(now))
}

// Upcoming is a window of maintenance, and the last event at which its lease holders were warned.
type Upcoming struct{ Hold, Warned int64 }

// UpcomingMaintenance gives the windows that start after now and by a time.
func (tx *Tx) UpcomingMaintenance(now, by time.Time) ([]Upcoming, error) {
	return all(tx, func(u *Upcoming) []any { return []any{&u.Hold, &u.Warned} },
		`SELECT id, warned FROM holds WHERE lifted_at = 0 AND until > ? AND maintenance AND at > ? AND at <= ?`, micros(now), micros(now), micros(by))
}

// MarkHoldWarned records that the holders of leases up to an event have been warned of a window.
func (tx *Tx) MarkHoldWarned(hold, event int64) error {
	return tx.exec(`UPDATE holds SET warned = ? WHERE id = ?`, event, hold)
}
