package store

import (
	"time"

	"example.org/commons/internal/storage/ledger"
)

// stamp is the part of the head that every transaction needs.
type stamp struct {
	LastAt time.Time
	epoch  epoch
	clock  time.Time // the database's
}

const stampColumns = "last_at, " + epochColumns

func (s *stamp) fields() []any {
	return []any{at(&s.LastAt), &s.epoch.number, &s.epoch.id, at(&s.clock)}
}

// Head is the end of the log.
type Head struct {
	stamp
	LastID     int64
	Tree       ledger.Tree
	Origin     string
	Checkpoint string
}

func headFields(h *Head) []any {
	return append([]any{&h.LastID, &h.Tree.Size, &h.Tree.Edge, &h.Origin, &h.Checkpoint}, h.fields()...)
}

// Head gives the end of the log.
func (tx *Tx) Head() (Head, error) { return tx.head("") }

// head reads the clock outside the subquery, so that it is read after the lock is won.
func (tx *Tx) head(lock string) (Head, error) {
	return one(tx, reads(logHead), headFields, `SELECT h.*, `+tx.db.clock+
		` FROM (SELECT last_id, size, edge, origin, checkpoint, `+stampColumns+` FROM head`+lock+`) h`)
}

func (tx *Tx) putHead(h Head) error {
	return tx.exec(writes(logHead), `UPDATE head SET last_id = ?, size = ?, edge = ?, origin = ?, checkpoint = ?, last_at = ?, epoch_number = ?, epoch = ?`,
		h.LastID, h.Tree.Size, h.Tree.Edge, h.Origin, h.Checkpoint, micros(h.LastAt), h.epoch.number, h.epoch.id)
}
