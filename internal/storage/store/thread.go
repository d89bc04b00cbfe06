package store

import (
	"slices"

	"example.org/commons/internal/policy"
)

// Thread is a thread with its size.
type Thread struct {
	policy.Thread
	Posts    int
	LastPost int64
	Answer   int64
	policy.Pace
}

const (
	threadColumns = "id, board, space, kind, members, resources, posts, last_post, answer, locked, slow"
	// accessColumns are those of threads t that decide who may read it.
	accessColumns = "t.id, t.board, t.space, t.kind, t.members, t.resources"
	selectThread  = "SELECT " + threadColumns + " FROM threads"
)

func accessFields(t *policy.Thread) []any {
	return []any{&t.ID, &t.Board, &t.Space, &t.Kind, asJSON(&t.Members), asJSON(&t.Resources)}
}

func threadFields(t *Thread) []any {
	return append(accessFields(&t.Thread), &t.Posts, &t.LastPost, &t.Answer, &t.Locked, (*int64)(&t.Slow))
}

// AddThread stores a thread whose first post is about to be added.
func (tx *Tx) AddThread(t policy.Thread) error {
	t.Members, t.Resources = slices.Clone(t.Members), slices.Clone(t.Resources) // they are read only when the row is sent
	if err := tx.later(newThreads, threadFields(&Thread{Thread: t, Posts: 1, LastPost: t.ID})...); err != nil {
		return err
	}
	if !t.Direct() {
		return nil
	}
	for _, name := range t.Members {
		if err := tx.exec(writes(directMembers), `INSERT INTO direct_members (principal, thread) VALUES (?, ?)`, name, t.ID); err != nil {
			return err
		}
	}
	return nil
}

// ThreadOf gives the thread that a post is in. A thread's id is that of its first post.
func (tx *Tx) ThreadOf(post int64) (Thread, error) {
	if t := tx.ahead.threads[tx.ahead.threadOf[post]]; t != nil {
		return t.Thread, nil
	}
	return one(tx, reads(threads, posts), threadFields, selectThread+" WHERE id = (SELECT thread FROM posts WHERE id = ?)", post)
}

// Threads lists a board's threads, the most recently active first. The board "" holds the direct threads.
func (tx *Tx) Threads(board string, w Window) ([]Thread, error) {
	return list(tx, reads(threads), threadFields, selectThread, new(filter).and(true, "NOT erased AND board = ?", board), "last_post", true, w)
}

// DirectThreadsIn lists a space's direct threads, the most recently active first.
func (tx *Tx) DirectThreadsIn(space string, w Window) ([]Thread, error) {
	return list(tx, reads(threads), threadFields, selectThread, new(filter).and(true, "space <> '' AND NOT erased AND space = ?", space), "last_post", true, w)
}

// DirectThreads lists the direct threads that a principal is in, the most recently active first.
func (tx *Tx) DirectThreads(member string, w Window) ([]Thread, error) {
	f := new(filter).and(true, "NOT erased AND id IN (SELECT thread FROM direct_members WHERE principal = ?)", member)
	return list(tx, reads(threads, directMembers), threadFields, selectThread, f, "last_post", true, w)
}

// SetAnswer records the accepted answer to a thread's question.
func (tx *Tx) SetAnswer(thread, answer int64) error {
	return tx.exec(writes(threads), `UPDATE threads SET answer = ? WHERE id = ?`, answer, thread)
}

// SetMembers replaces the members of a thread that is not direct.
func (tx *Tx) SetMembers(t policy.Thread) error {
	return tx.exec(writes(threads), `UPDATE threads SET members = ? WHERE id = ?`, asJSON(&t.Members), t.ID)
}

// MoveThread puts a direct thread in a space, or with "" in none.
func (tx *Tx) MoveThread(thread int64, space string) error {
	return tx.exec(writes(threads), `UPDATE threads SET space = ? WHERE id = ?`, space, thread)
}
