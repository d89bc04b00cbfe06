package store

// FollowUp is work that an event has left for later.
type FollowUp struct {
	Event int64
	Kind  string
	About int64
	After int64 // the key of the last task that is done
}

const followUpColumns = "id, kind, about, after"

func followUpFields(f *FollowUp) []any { return []any{&f.Event, &f.Kind, &f.About, &f.After} }

// PutFollowUp stores a follow-up, or how far it has got.
func (tx *Tx) PutFollowUp(f FollowUp) error {
	return tx.exec(writes(followUps), insert("follow_ups", followUpColumns)+" ON CONFLICT (id, kind) DO UPDATE SET after = excluded.after", followUpFields(&f)...)
}

// FollowUps gives the oldest follow-ups.
func (tx *Tx) FollowUps(limit int) ([]FollowUp, error) {
	return all(tx, reads(followUps), followUpFields, "SELECT "+followUpColumns+" FROM follow_ups ORDER BY id LIMIT ?", limit)
}

// IsCurrent reports whether a follow-up is still stored, and has got no further.
func (tx *Tx) IsCurrent(f FollowUp) (bool, error) {
	return one(tx, reads(followUps), value[bool], `SELECT EXISTS (SELECT 1 FROM follow_ups WHERE id = ? AND kind = ? AND after = ?)`, f.Event, f.Kind, f.After)
}

// DropFollowUp forgets a follow-up that is done.
func (tx *Tx) DropFollowUp(f FollowUp) error {
	return tx.exec(writes(followUps), `DELETE FROM follow_ups WHERE id = ? AND kind = ?`, f.Event, f.Kind)
}
