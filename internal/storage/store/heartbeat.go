package store

import (
	"time"

	"example.org/commons/internal/policy"
)

// PutHeartbeat stores a promise, or withdraws one whose Every is 0.
func (tx *Tx) PutHeartbeat(h policy.Heartbeat) error {
	if err := tx.exec(writes(heartbeats), `DELETE FROM heartbeats WHERE principal = ?`, h.Principal); err != nil {
		return err
	}
	if h.Every == 0 {
		return nil
	}
	return tx.exec(writes(heartbeats), `INSERT INTO heartbeats (principal, every, resource, promised_at, missed_at) VALUES (?, ?, ?, ?, ?)`,
		h.Principal, int64(h.Every), h.Resource, micros(h.PromisedAt), micros(h.MissedAt))
}

// QuietHeartbeats gives the promises that are at least half way to a miss. Of
// those whose silence has been counted, it gives only monitors'.
func (tx *Tx) QuietHeartbeats(now time.Time) ([]policy.Heartbeat, error) {
	return all(tx, reads(heartbeats, presence, principals), func(h *policy.Heartbeat) []any {
		return []any{&h.Principal, (*int64)(&h.Every), &h.Resource, at(&h.PromisedAt), at(&h.MissedAt), at(&h.SeenAt)}
	}, `SELECT h.principal, every, resource, promised_at, missed_at, COALESCE(seen_at, 0)
		FROM heartbeats h LEFT JOIN presence s ON s.principal = h.principal
		WHERE COALESCE(seen_at, 0) + every / 2000 <= ?
		AND EXISTS (SELECT 1 FROM principals p WHERE p.name = h.principal AND state = 'active' AND (kind = 'monitor' OR missed_at <= COALESCE(seen_at, 0)))`,
		micros(now))
}
