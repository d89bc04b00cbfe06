package store

import (
	"slices"
	"strconv"
)

// Copies gives the events with a target whose text of this name is body, as an
// amendment repeats the plan that it leaves alone. The target is not a thread.
func (tx *Tx) Copies(target, name, body string) ([]int64, error) {
	return all(tx, reads(events, texts), value[int64], `SELECT e.id FROM events e CROSS JOIN texts t WHERE e.target < 't' AND e.target = ? AND t.event = e.id AND t.name = ? AND t.body = ?`, target, name, body)
}

// EraseText leaves only a text's digest. It outdates every fact that holds any text.
func (tx *Tx) EraseText(event int64, name string, digest []byte) error {
	return tx.exec(writes(texts), `UPDATE texts SET body = '', salt = NULL, hash = ? WHERE event = ? AND name = ?`, digest, event, name)
}

// MarkErased records that a post has lost its text.
func (tx *Tx) MarkErased(post int64) error {
	return tx.exec(writes(posts), `UPDATE posts SET erased = TRUE WHERE id = ?`, post)
}

// EditedPost gives the post that an event edited.
func (tx *Tx) EditedPost(event int64) (int64, error) {
	return one(tx, reads(changes), value[int64], `SELECT post FROM changes WHERE id = ? AND edit`, event)
}

func idsIn(before string) rowsStatement {
	return rowsStatement{before: before + " IN (", row: "?", after: ")"}
}

var (
	dropTexts    = idsIn("DELETE FROM texts WHERE event")
	addDigests   = inserting(texts, "event, name, hash, body")
	markErased   = idsIn("UPDATE posts SET erased = TRUE WHERE id")
	closeReports = idsIn("UPDATE reports SET open = FALSE WHERE open AND post")
	addChanges   = inserting(changes, "id, post, edit")
)

// ReplaceTexts leaves of the events' texts only the digests that they come with. New rows take the place
// of the old, since shortening a row frees no page. Unless they are only talk, it outdates every fact that holds any text.
func (tx *Tx) ReplaceTexts(erased []Event, onlyTalk bool) error {
	var ids, rows []any
	for _, e := range erased {
		ids = append(ids, e.ID)
		for _, t := range e.Texts {
			rows = append(rows, e.ID, t.Name, t.Hash, "")
		}
	}
	d := writes(texts)
	if onlyTalk {
		d = writes(talkTexts)
	}
	if err := tx.execRows(d, dropTexts, ids); err != nil {
		return err
	}
	return tx.execRows(d, addDigests, rows)
}

// MarkAllErased records, each by its change, that posts have lost their texts. That ends the reports on them.
func (tx *Tx) MarkAllErased(each []Change) error {
	var ids, rows []any
	for _, c := range each {
		ids, rows = append(ids, c.Post), append(rows, c.ID, c.Post, false)
	}
	if err := tx.execRows(writes(posts), markErased, ids); err != nil {
		return err
	}
	if err := tx.execRows(writes(reports), closeReports, ids); err != nil {
		return err
	}
	return tx.execRows(addChanges.declaration, addChanges, rows)
}

// FileIDsOf reports whether an event is a post, and gives its files.
func (tx *Tx) FileIDsOf(event int64) (ids []int64, isPost bool, err error) {
	ids, err = all(tx, reads(posts, files), value[int64], `SELECT COALESCE(f.id, 0) FROM posts p LEFT JOIN files f ON f.post = p.id WHERE p.id = ?`, event)
	isPost = len(ids) > 0
	return slices.DeleteFunc(ids, func(id int64) bool { return id == 0 }), isPost, err
}

// PostIDs lists a thread's posts, oldest first.
func (tx *Tx) PostIDs(thread int64, w Window) ([]int64, error) {
	return list(tx, reads(posts), value[int64], "SELECT id FROM posts", new(filter).and(true, "thread = ?", thread), "id", false, w)
}

// EditsOf gives the events that hold a post's later texts.
func (tx *Tx) EditsOf(post int64) ([]int64, error) {
	return all(tx, reads(changes), value[int64], `SELECT id FROM changes WHERE post = ? AND edit`, post)
}

// Shrink gives a few of SQLite's free pages back to the file system, and reports whether there may be more.
// A file that format 1 made cannot shrink, and uses them again. PostgreSQL's room is for its autovacuum.
func (tx *Tx) Shrink() (more bool, err error) {
	const pages = 128
	if tx.db.shared {
		return false, nil
	}
	freed, err := all(tx, writes(rawPages), func(*struct{}) []any { return nil }, "PRAGMA incremental_vacuum("+strconv.Itoa(pages)+")")
	return len(freed) == pages, err
}
