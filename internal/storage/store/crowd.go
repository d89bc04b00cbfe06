package store

import (
	"strconv"

	"example.org/commons/api"
)

// Crowd is a principal's following of a crowded thread, whose posts are stored once for all its followers.
type Crowd struct {
	Thread int64
	Muted  bool
	Since  int64 // the posts after it are for this follower
}

// CrowdAudience is the audience of a crowded thread's broadcasts.
func CrowdAudience(thread int64) string { return "#" + strconv.FormatInt(thread, 10) }

// MakeCrowded has the posts after since reach a thread's followers, who are names, as broadcasts.
func (tx *Tx) MakeCrowded(thread int64, names []string, since int64) error {
	if err := tx.exec(writes(threads), `UPDATE threads SET crowded = TRUE WHERE id = ?`, thread); err != nil {
		return err
	}
	return tx.exec(writes(follows, crowds.named(names...)), `UPDATE follows SET since = ? WHERE thread = ?`, since, thread)
}

var joinCrowd = rowsStatement{before: "INSERT INTO follows (thread, principal, since) VALUES ", row: "(?, ?, ?)", after: " ON CONFLICT (thread, principal) DO NOTHING"}

// JoinCrowd has principals follow a crowded thread after since, unless they follow it already or have muted it.
func (tx *Tx) JoinCrowd(thread int64, names []string, since int64) error {
	var rows []any
	for _, name := range names {
		rows = append(rows, thread, name, since)
	}
	return tx.execRows(writes(crowds.named(names...)), joinCrowd, rows)
}

// Crowds gives the crowded threads that a principal follows or has muted.
func (tx *Tx) Crowds(principal string) ([]Crowd, error) {
	return cached(tx, factName{"crowds", principal}, func() ([]Crowd, error) {
		return all(tx, reads(crowds.named(principal)), func(c *Crowd) []any { return []any{&c.Thread, &c.Muted, &c.Since} },
			`SELECT thread, muted, since FROM follows WHERE principal = ? AND since > 0 ORDER BY thread`, principal)
	})
}

// KeepCrowdItems delivers to a follower that is about to leave what it has not acknowledged, but for replies.
func (tx *Tx) KeepCrowdItems(thread int64, principal string) error {
	return tx.exec(writes(inbox).andReads(follows, principalNotes, broadcasts), `INSERT INTO inbox (principal, post, kind, thread)
		SELECT p.name, b.post, b.kind, b.thread FROM follows f CROSS JOIN principals p CROSS JOIN broadcasts b
		WHERE f.thread = ? AND f.principal = ? AND p.name = f.principal AND b.audience = ? AND b.post > f.since AND b.post > p.acked
		AND b.kind <> ? AND b.author <> p.name ON CONFLICT (principal, post) DO NOTHING`, thread, principal, CrowdAudience(thread), api.ItemReply)
}
