package store

import (
	"fmt"
	"time"

	"example.org/commons/internal/policy"
)

// shown is text for a post's words that are repeated elsewhere, as a hold's reason is. It is empty while the post is hidden.
// It reads texts and hiddenReasons.
func shown(column, name string) string {
	return fmt.Sprintf("CASE WHEN EXISTS (SELECT 1 FROM posts WHERE posts.id = %s AND hidden) THEN '' ELSE %s END", column, text(column, name))
}

// SetHidden hides or restores a post.
func (tx *Tx) SetHidden(p Post, hidden bool) error {
	d := writes(posts)
	if !policy.IsTalk(p.Kind) { // its words may be cached as a reason
		d = writes(posts, hiddenReasons)
	}
	return tx.exec(d, `UPDATE posts SET hidden = ? WHERE id = ?`, hidden, p.ID)
}

// SetPace stores how a thread is restricted.
func (tx *Tx) SetPace(thread int64, p policy.Pace) error {
	return tx.exec(writes(threads), `UPDATE threads SET locked = ?, slow = ? WHERE id = ?`, p.Locked, int64(p.Slow), thread)
}

// LastPosted gives when a principal last posted in a thread or, with 0, on a
// board. It looks only through its latest events, and gives zero otherwise.
func (tx *Tx) LastPosted(principal, board string, thread int64) (time.Time, error) {
	return one(tx, reads(events, posts, threads), func(t *time.Time) []any { return []any{at(t)} }, `SELECT COALESCE(MAX(e.at), 0)
		FROM (SELECT id, at FROM events WHERE actor = ? ORDER BY id DESC LIMIT 1000) e CROSS JOIN posts p CROSS JOIN threads t
		WHERE p.id = e.id AND t.id = p.thread AND t.board = ? AND CAST(? AS BIGINT) IN (0, t.id)`, principal, board, thread)
}
