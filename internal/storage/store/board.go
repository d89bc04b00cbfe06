package store

import "example.org/commons/internal/policy"

const boardColumns = "id, name, described, archived, archived_by, charter, pins, slow"

var selectBoard = "SELECT " + boardColumns + ", " + text("described", TextDescription) + " FROM boards"

func boardFields(b *policy.Board) []any {
	return []any{&b.ID, &b.Name, &b.Described, &b.Archived, asJSON(&b.ArchivedBy), &b.Charter, asJSON(&b.Pins), (*int64)(&b.Slow), &b.Description}
}

// PutBoard stores a board.
func (tx *Tx) PutBoard(b policy.Board) error {
	return tx.change(access, upsert("boards", boardColumns), b.ID, b.Name, b.Described, b.Archived, asJSON(&b.ArchivedBy), b.Charter, asJSON(&b.Pins), int64(b.Slow))
}

// Board gives a board.
func (tx *Tx) Board(name string) (policy.Board, error) {
	return cached(tx, access, cacheKey{"board", name}, func() (policy.Board, error) {
		return one(tx, boardFields, selectBoard+" WHERE name = ?", name)
	})
}

// Boards gives every board, oldest first.
func (tx *Tx) Boards() ([]policy.Board, error) {
	return cached(tx, access, cacheKey{kind: "boards"}, func() ([]policy.Board, error) {
		return all(tx, boardFields, selectBoard+" ORDER BY id")
	})
}
