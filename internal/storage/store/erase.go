package store

import (
	"context"
	"errors"

	"example.org/commons/internal/policy"
)

// Event gives an event with its texts.
func (tx *Tx) Event(id int64) (Event, error) {
	events, err := tx.Events(EventFilter{}, Window{From: id - 1, Limit: 1})
	if err != nil {
		return Event{}, err
	}
	if len(events) == 0 || events[0].ID != id {
		return Event{}, ErrNotFound
	}
	return events[0], nil
}

// Copies gives the events with a target whose text of this name is body, as an
// amendment repeats the plan that it leaves alone.
func (tx *Tx) Copies(target, name, body string) ([]int64, error) {
	return all(tx, value[int64], `SELECT e.id FROM events e CROSS JOIN texts t WHERE e.target = ? AND t.event = e.id AND t.name = ? AND t.body = ?`, target, name, body)
}

// EraseText leaves only a text's digest.
func (tx *Tx) EraseText(event int64, name string, digest []byte) error {
	tx.changed = [domains]bool{true, true}
	return tx.exec(`UPDATE texts SET body = '', salt = NULL, hash = ? WHERE event = ? AND name = ?`, digest, event, name)
}

// MarkErased records that a post has lost its text.
func (tx *Tx) MarkErased(post int64) error {
	return tx.exec(`UPDATE posts SET erased = TRUE WHERE id = ?`, post)
}

// EditedPost gives the post that an event edited.
func (tx *Tx) EditedPost(event int64) (int64, error) {
	return one(tx, value[int64], `SELECT post FROM changes WHERE id = ? AND edit`, event)
}

// FilesWith gives every file whose content is an object.
func (tx *Tx) FilesWith(object string) ([]policy.File, error) {
	return all(tx, fileFields, selectFile+" WHERE object = ?", object)
}

// Scrub empties SQLite's WAL, which keeps the pages as they were before an
// erasure. It fails while a long read, such as a backup, still needs them.
// PostgreSQL's own files are for its administrator.
func (db *DB) Scrub(ctx context.Context) error {
	if db.shared {
		return nil
	}
	s, _, err := db.writer.get(ctx)
	if err != nil {
		return err
	}
	// It holds up every write meanwhile, so it does not wait long for readers.
	var busy, frames, moved int
	_, err = s.conn.ExecContext(ctx, "PRAGMA busy_timeout = 100")
	if err == nil {
		err = s.conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
	}
	db.writer.put(s, true) // the next session has the usual timeout
	if err == nil && busy != 0 {
		err = errors.New("a reader still needs the WAL")
	}
	return err
}
