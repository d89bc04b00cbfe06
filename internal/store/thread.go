package store

import "example.org/commons/internal/policy"

// Thread is a thread with its size.
type Thread struct {
	policy.Thread
	Posts    int
	LastPost int64
}

const (
	threadColumns = "id, board, kind, members, resources, posts, last_post"
	selectThread  = "SELECT " + threadColumns + " FROM threads"
)

var insertThread = insert("threads", threadColumns)

func threadFields(t *Thread) []any {
	return []any{&t.ID, &t.Board, &t.Kind, asJSON(&t.Members), asJSON(&t.Resources), &t.Posts, &t.LastPost}
}

// AddThread stores a thread whose first post is about to be added.
func (tx *Tx) AddThread(t policy.Thread) error {
	err := tx.exec(insertThread, threadFields(&Thread{Thread: t, Posts: 1, LastPost: t.ID})...)
	for _, name := range t.Members {
		if err == nil && t.Direct() {
			err = tx.exec(`INSERT INTO direct_members (principal, thread) VALUES (?, ?)`, name, t.ID)
		}
	}
	return err
}

// ThreadOf gives the thread that a post is in. A thread's id is that of its first post.
func (tx *Tx) ThreadOf(post int64) (Thread, error) {
	return one(tx, threadFields, selectThread+" WHERE id = (SELECT thread FROM posts WHERE id = ?)", post)
}

// Threads lists a board's threads, the most recently active first. The board "" holds the direct threads.
func (tx *Tx) Threads(board string, w Window) ([]Thread, error) {
	return list(tx, threadFields, selectThread, new(filter).and(true, "board = ?", board), "last_post", true, w)
}

// DirectThreads lists the direct threads that a principal is in, the most recently active first.
func (tx *Tx) DirectThreads(member string, w Window) ([]Thread, error) {
	f := new(filter).and(true, "id IN (SELECT thread FROM direct_members WHERE principal = ?)", member)
	return list(tx, threadFields, selectThread, f, "last_post", true, w)
}

// Follow makes a principal follow a thread from now on.
func (tx *Tx) Follow(thread int64, principal string) error {
	return tx.exec(`INSERT INTO follows (thread, principal) VALUES (?, ?) ON CONFLICT DO NOTHING`, thread, principal)
}

// Followers gives those who follow a thread.
func (tx *Tx) Followers(thread int64) ([]string, error) {
	return all(tx, value[string], `SELECT principal FROM follows WHERE thread = ?`, thread)
}
