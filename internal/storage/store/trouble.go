package store

import (
	"time"

	"example.org/commons/api"
)

// SetTrouble records that a subject is down as of now, or with the zero time that it is not.
func (tx *Tx) SetTrouble(resource, subject string, now time.Time) error {
	if now.IsZero() {
		return tx.exec(writes(troubles), `DELETE FROM troubles WHERE resource = ? AND subject = ?`, resource, subject)
	}
	return tx.exec(writes(troubles), `INSERT INTO troubles (resource, subject, at) VALUES (?, ?, ?) ON CONFLICT (resource, subject) DO UPDATE SET at = excluded.at`,
		resource, subject, micros(now))
}

// RefreshTrouble records that a subject, if it is down, still is.
func (tx *Tx) RefreshTrouble(resource, subject string, now time.Time) error {
	return tx.exec(writes(troubles), `UPDATE troubles SET at = ? WHERE resource = ? AND subject = ?`, micros(now), resource, subject)
}

// Troubles gives the subjects of a resource that were last said to be down after a time.
func (tx *Tx) Troubles(resource string, after time.Time) ([]string, error) {
	return all(tx, reads(troubles), value[string], `SELECT subject FROM troubles WHERE resource = ? AND at > ? ORDER BY subject`, resource, micros(after))
}

// DropTroubles forgets what was down on a resource.
func (tx *Tx) DropTroubles(resource string) error {
	return tx.exec(writes(troubles), `DELETE FROM troubles WHERE resource = ?`, resource)
}

// TroubleSignals gives the signals that last said of up to n of Troubles that they are down, the latest first.
func (tx *Tx) TroubleSignals(resource string, after time.Time, n int) ([]api.Signal, error) {
	return all(tx, reads(troubles, signals), signalFields, selectSignal+` WHERE id IN (
		SELECT (SELECT id FROM signals s WHERE s.resource = t.resource AND s.subject = t.subject AND s.kind IN ('down', 'firing') ORDER BY id DESC LIMIT 1)
		FROM (SELECT resource, subject FROM troubles WHERE resource = ? AND at > ? ORDER BY at DESC LIMIT ?) t) ORDER BY id DESC`, resource, micros(after), n)
}
