package store

import (
	"fmt"

	"example.org/commons/internal/policy"
)

// shown is text for a post's words that are repeated elsewhere, as a hold's reason is. It is empty while the post is hidden.
// It reads texts and hiddenReasons.
func shown(column, name string) string {
	return fmt.Sprintf("CASE WHEN (SELECT hidden FROM posts WHERE posts.id = %s) THEN '' ELSE %s END", column, text(column, name))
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
