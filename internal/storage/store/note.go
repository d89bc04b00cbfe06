package store

import (
	"example.org/commons/api"
	"example.org/commons/internal/event"
)

var selectLabels = "SELECT " + text("labelled", event.TextModel) + ", " + text("labelled", event.TextProgram) + ", " + text("labelled", event.TextTask) +
	", " + text("labelled", event.TextBranch) + " FROM principals WHERE name = ?"

// Labels gives what a principal says of itself.
func (tx *Tx) Labels(name string) (api.Labels, error) {
	return one(tx, reads(principalNotes, texts), func(l *api.Labels) []any { return []any{&l.Model, &l.Program, &l.Task, &l.Branch} }, selectLabels, name)
}

// SetLabels records the event whose texts are a principal's labels.
func (tx *Tx) SetLabels(name string, event int64) error {
	return tx.exec(writes(principalNotes), `UPDATE principals SET labelled = ? WHERE name = ?`, event, name)
}

var selectNote = "SELECT " + text("noted", event.TextBody) + " FROM principals WHERE name = ?"

// Note gives a principal's note to itself.
func (tx *Tx) Note(principal string) (string, error) {
	return one(tx, reads(principalNotes, texts), value[string], selectNote, principal)
}

// SetNote records the event whose body is a principal's note.
func (tx *Tx) SetNote(principal string, event int64) error {
	return tx.exec(writes(principalNotes), `UPDATE principals SET noted = ? WHERE name = ?`, event, principal)
}
