package store

import (
	"cmp"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// Change is a post's own event, or a later one that changed how it is shown.
type Change struct {
	ID, Post int64
	Edit     bool
	Thread   policy.Thread
}

// AddChange records that an event changed how a post is shown. An edit's texts become the post's.
func (tx *Tx) AddChange(event, post int64, edit bool) error {
	err := tx.exec(writes(changes), `INSERT INTO changes (id, post, edit) VALUES (?, ?, ?)`, event, post, edit)
	if err != nil {
		return err
	}
	if !edit {
		return nil
	}
	// Those who reproduced a finding vouched for its earlier text.
	if err := tx.exec(writes(reproductions), `DELETE FROM reproductions WHERE post = ?`, post); err != nil {
		return err
	}
	return tx.exec(writes(posts), `UPDATE posts SET edited = ? WHERE id = ?`, event, post)
}

// Changes lists new posts and changes to posts, oldest first, in one thread or with 0 in all.
func (tx *Tx) Changes(thread int64, w Window) ([]Change, error) {
	fields := func(c *Change) []any { return append([]any{&c.ID, &c.Post, &c.Edit}, accessFields(&c.Thread)...) }
	inThread := func() *filter {
		return new(filter).and(true, "t.id = p.thread").and(thread != 0, "p.thread = ?", thread)
	}
	added, err := list(tx, reads(posts, threads), fields, "SELECT p.id, p.id, FALSE, "+accessColumns+" FROM posts p CROSS JOIN threads t", inThread(), "p.id", false, w)
	if err != nil {
		return nil, err
	}
	later, err := list(tx, reads(changes, posts, threads), fields, "SELECT c.id, c.post, c.edit, "+accessColumns+" FROM changes c CROSS JOIN posts p CROSS JOIN threads t",
		inThread().and(true, "p.id = c.post"), "c.id", false, w)
	if err != nil {
		return nil, err
	}
	merged := slices.SortedFunc(slices.Values(append(added, later...)), func(a, b Change) int { return cmp.Compare(a.ID, b.ID) })
	return merged[:min(len(merged), w.Limit)], nil
}

var selectVersion = "SELECT e.id, e.at, " + text("e.id", event.TextTitle) + ", " + text("e.id", event.TextBody) + " FROM events e"

// Versions lists the texts that a post has had, oldest first.
func (tx *Tx) Versions(post int64, w Window) ([]api.Version, error) {
	return list(tx, reads(events, texts, posts, changes), func(v *api.Version) []any { return []any{&v.ID, at(&v.CreatedAt), &v.Title, &v.Body} }, selectVersion,
		new(filter).and(true, "e.id IN (SELECT id FROM posts WHERE id = ? UNION ALL SELECT id FROM changes WHERE post = ? AND edit)", post, post),
		"e.id", false, w)
}
