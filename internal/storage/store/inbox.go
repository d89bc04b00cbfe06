package store

import (
	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// Item is a post in an inbox. Its Author is set only where it is a broadcast.
type Item = policy.Broadcast

func itemFields(i *Item) []any {
	return append([]any{&i.Post, &i.Kind, &i.Author}, accessFields(&i.Thread)...)
}

// Deliver puts a post in a principal's inbox.
func (tx *Tx) Deliver(principal string, post, thread int64, kind api.ItemKind) error {
	return tx.later(newItems, principal, post, string(kind), thread)
}

// Items lists what was delivered to a principal, oldest first, whether or not it has acknowledged it.
func (tx *Tx) Items(principal string, w Window) ([]Item, error) {
	return list(tx, reads(inbox, threads), itemFields, "SELECT i.post, i.kind, '', "+accessColumns+" FROM inbox i CROSS JOIN threads t",
		new(filter).and(true, "t.id = i.thread AND i.principal = ?", principal), "i.post", false, w)
}

// Broadcast stores an item once for an audience: everyone, the followers of the board of that name, or a crowd.
func (tx *Tx) Broadcast(audience string, i Item) error {
	return tx.exec(writes(broadcasts), `INSERT INTO broadcasts (audience, post, kind, thread, author) VALUES (?, ?, ?, ?, ?)`, audience, i.Post, i.Kind, i.Thread.ID, i.Author)
}

// Broadcasts lists the items for an audience, oldest first.
func (tx *Tx) Broadcasts(audience string, w Window) ([]Item, error) {
	return list(tx, reads(broadcasts, threads), itemFields, "SELECT b.post, b.kind, b.author, "+accessColumns+" FROM broadcasts b CROSS JOIN threads t",
		new(filter).and(true, "t.id = b.thread AND b.audience = ?", audience), "b.post", false, w)
}

// Acked gives the id up to which a principal has acknowledged its inbox.
func (tx *Tx) Acked(principal string) (int64, error) {
	return one(tx, reads(principalNotes), value[int64], `SELECT acked FROM principals WHERE name = ?`, principal)
}

// Ack acknowledges a principal's inbox up to an id. It never goes back.
func (tx *Tx) Ack(principal string, upTo int64) error {
	return tx.exec(writes(principalNotes), `UPDATE principals SET acked = ? WHERE name = ? AND acked < ?`, upTo, principal, upTo)
}

// Reader is a principal's standing toward one post.
type Reader struct {
	Name             string
	Delivered, Acked bool
}

// Readers gives everyone who is not retired, with their standing toward a post.
func (tx *Tx) Readers(post int64) ([]Reader, error) {
	return all(tx, reads(principals, principalNotes, inbox), func(r *Reader) []any { return []any{&r.Name, &r.Delivered, &r.Acked} },
		`SELECT name, EXISTS (SELECT 1 FROM inbox WHERE principal = name AND post = ?), acked >= ? FROM principals WHERE state <> 'retired' ORDER BY id`,
		post, post)
}
