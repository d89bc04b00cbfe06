package store

import "time"

// MarkSeen records that a principal made a call. It never goes back.
func (tx *Tx) MarkSeen(principal string, when time.Time) error {
	return tx.exec(writes(presence), `INSERT INTO presence (principal, seen_at) VALUES (?, ?)
		ON CONFLICT (principal) DO UPDATE SET seen_at = excluded.seen_at WHERE presence.seen_at < excluded.seen_at`, principal, micros(when))
}

// SeenAt gives the time of a principal's last recorded call, or zero.
func (tx *Tx) SeenAt(principal string) (time.Time, error) {
	return one(tx, reads(presence), func(t *time.Time) []any { return []any{at(t)} },
		`SELECT COALESCE((SELECT seen_at FROM presence WHERE principal = ?), 0)`, principal)
}
