package store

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
