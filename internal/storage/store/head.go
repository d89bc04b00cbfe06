package store

import "example.org/commons/internal/storage/ledger"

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
	return one(tx, headFields, `SELECT h.*, `+tx.db.clock+
		` FROM (SELECT last_id, size, edge, origin, checkpoint, `+stampColumns+` FROM head`+lock+`) h`)
}

func (tx *Tx) putHead(h Head) error {
	return tx.exec(`UPDATE head SET last_id = ?, size = ?, edge = ?, origin = ?, checkpoint = ?, last_at = ?, access_epoch = ?, rules_epoch = ?`,
		h.LastID, h.Tree.Size, h.Tree.Edge, h.Origin, h.Checkpoint, micros(h.LastAt), h.epochs[access], h.epochs[rules])
}
