package store

import (
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const boardColumns = "id, name, described, archived, archived_by, charter, pins, slow, retain"

var selectBoard = "SELECT " + boardColumns + ", " + text("described", event.TextDescription) + " FROM boards"

func boardFields(b *policy.Board) []any {
	return []any{&b.ID, &b.Name, &b.Described, &b.Archived, asJSON(&b.ArchivedBy), &b.Charter, asJSON(&b.Pins), (*int64)(&b.Slow), (*int64)(&b.Retain), &b.Description}
}

// PutBoard stores a board.
func (tx *Tx) PutBoard(b policy.Board) error {
	return tx.exec(writes(boards.named(b.Name)), upsert("boards", boardColumns), b.ID, b.Name, b.Described, b.Archived, asJSON(&b.ArchivedBy), b.Charter, asJSON(&b.Pins), int64(b.Slow), int64(b.Retain))
}

// Board gives a board.
func (tx *Tx) Board(name string) (policy.Board, error) {
	return cached(tx, factName{"board", name}, func() (policy.Board, error) {
		return one(tx, reads(boards.named(name), texts), boardFields, selectBoard+" WHERE name = ?", name)
	})
}

// Boards gives every board, oldest first.
func (tx *Tx) Boards() ([]policy.Board, error) {
	return cached(tx, factName{kind: "boards"}, func() ([]policy.Board, error) {
		return all(tx, reads(boards, texts), boardFields, selectBoard+" ORDER BY id")
	})
}

// BoardNames gives the name of every board. Unlike Board, it tells without the database that one is missing.
func (tx *Tx) BoardNames() (map[string]bool, error) {
	return tx.nameSet(boards, "SELECT name FROM boards")
}
