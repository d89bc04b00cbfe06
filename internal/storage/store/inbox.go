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

// Items lists what was delivered to a principal, whether or not it has acknowledged it.
func (tx *Tx) Items(principal string, newestFirst bool, w Window) ([]Item, error) {
	return list(tx, reads(inbox, threads), itemFields, "SELECT i.post, i.kind, '', "+accessColumns+" FROM inbox i CROSS JOIN threads t",
		new(filter).and(true, "t.id = i.thread AND i.principal = ?", principal), "i.post", newestFirst, w)
}

// Broadcast stores an item once for an audience: everyone, the followers of the board of that name, or a crowd.
func (tx *Tx) Broadcast(audience string, i Item) error {
	return tx.exec(writes(broadcasts), `INSERT INTO broadcasts (audience, post, kind, thread, author) VALUES (?, ?, ?, ?, ?)`, audience, i.Post, i.Kind, i.Thread.ID, i.Author)
}

// Broadcasts lists the items for an audience.
func (tx *Tx) Broadcasts(audience string, newestFirst bool, w Window) ([]Item, error) {
	return list(tx, reads(broadcasts, threads), itemFields, "SELECT b.post, b.kind, b.author, "+accessColumns+" FROM broadcasts b CROSS JOIN threads t",
		new(filter).and(true, "t.id = b.thread AND b.audience = ?", audience), "b.post", newestFirst, w)
}

// Acked gives the id up to which a principal has acknowledged its inbox.
func (tx *Tx) Acked(principal string) (int64, error) {
	return one(tx, reads(principalNotes), value[int64], `SELECT acked FROM principals WHERE name = ?`, principal)
}

// Ack acknowledges a principal's inbox up to an id. It never goes back.
func (tx *Tx) Ack(principal string, upTo int64) error {
	return tx.exec(writes(principalNotes), `UPDATE principals SET acked = ? WHERE name = ? AND acked < ?`, upTo, principal, upTo)
}

// AckedInThread is the items of one thread, from one post through another, that were acknowledged apart from the rest.
type AckedInThread struct{ Thread, First, Last int64 }

// AckInThread acknowledges some items of one thread.
func (tx *Tx) AckInThread(principal string, a AckedInThread) error {
	return tx.exec(writes(acks), `INSERT INTO acks (principal, last_post, thread, first_post) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		principal, a.Last, a.Thread, a.First)
}

// AckedInThreads gives what a principal has acknowledged in single threads, after a post.
func (tx *Tx) AckedInThreads(principal string, after int64) ([]AckedInThread, error) {
	return all(tx, reads(acks), func(a *AckedInThread) []any { return []any{&a.Thread, &a.First, &a.Last} },
		`SELECT thread, first_post, last_post FROM acks WHERE principal = ? AND last_post > ?`, principal, after)
}

// Reader is a principal's standing toward one post.
type Reader struct {
	Name             string
	Delivered, Acked bool
}

// Readers gives everyone who is not retired, with their standing toward a post.
func (tx *Tx) Readers(post, thread int64) ([]Reader, error) {
	return all(tx, reads(principals, principalNotes, inbox, acks), func(r *Reader) []any { return []any{&r.Name, &r.Delivered, &r.Acked} },
		`SELECT name, EXISTS (SELECT 1 FROM inbox WHERE principal = name AND post = ?), acked >= ?
			OR EXISTS (SELECT 1 FROM acks WHERE principal = name AND last_post >= ? AND thread = ? AND first_post <= ?)
		FROM principals WHERE state <> 'retired' ORDER BY id`,
		post, post, post, thread, post)
}
