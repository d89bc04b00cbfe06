package store

import (
	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// Item is a post in a principal's inbox.
type Item struct {
	Post   int64
	Kind   api.ItemKind
	Thread policy.Thread
}

// Deliver puts a post in a principal's inbox.
func (tx *Tx) Deliver(principal string, post, thread int64, kind api.ItemKind) error {
	return tx.exec(`INSERT INTO inbox (principal, post, kind, thread) VALUES (?, ?, ?, ?)`, principal, post, kind, thread)
}

// Items lists a principal's items, oldest first, whether or not it has acknowledged them.
func (tx *Tx) Items(principal string, w Window) ([]Item, error) {
	return list(tx, func(i *Item) []any {
		t := &i.Thread
		return []any{&i.Post, &i.Kind, &t.ID, &t.Board, &t.Kind, asJSON(&t.Members), asJSON(&t.Resources)}
	}, `SELECT i.post, i.kind, t.id, t.board, t.kind, t.members, t.resources FROM inbox i CROSS JOIN threads t`,
		new(filter).and(true, "t.id = i.thread AND i.principal = ?", principal), "i.post", false, w)
}

// Acked gives the id up to which a principal has acknowledged its inbox.
func (tx *Tx) Acked(principal string) (int64, error) {
	return one(tx, value[int64], `SELECT acked FROM principals WHERE name = ?`, principal)
}

// Ack acknowledges a principal's inbox up to an id. It never goes back.
func (tx *Tx) Ack(principal string, upTo int64) error {
	return tx.exec(`UPDATE principals SET acked = ? WHERE name = ? AND acked < ?`, upTo, principal, upTo)
}
