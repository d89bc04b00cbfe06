package store

import "time"

var markSeen = rowsStatement{
	before: "INSERT INTO presence (principal, seen_at) VALUES ", row: "(?, ?)",
	after: " ON CONFLICT (principal) DO UPDATE SET seen_at = excluded.seen_at WHERE presence.seen_at < excluded.seen_at",
}

// MarkSeen records when some principals made a call. It never goes back.
func (tx *Tx) MarkSeen(principals []string, when map[string]time.Time) error {
	var rows []any
	for _, name := range principals {
		rows = append(rows, name, micros(when[name]))
	}
	return tx.execRows(writes(presence), markSeen, rows)
}

// SeenAt gives the time of a principal's last recorded call, or zero.
func (tx *Tx) SeenAt(principal string) (time.Time, error) {
	return one(tx, reads(presence), func(t *time.Time) []any { return []any{at(t)} },
		`SELECT COALESCE((SELECT seen_at FROM presence WHERE principal = ?), 0)`, principal)
}

// Wakes counts how often a principal has been woken after a time.
func (tx *Tx) Wakes(principal string, after time.Time) (int64, error) {
	return one(tx, reads(events), value[int64], `SELECT COUNT(*) FROM events WHERE action = 'principal.wake' AND actor = ? AND at > ?`, principal, micros(after))
}
