package store

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
)

// Post is a post with its event's author, time and texts.
type Post struct {
	ID         int64
	Thread     int64
	Kind       api.PostKind
	ReplyTo    int64
	ImportedAt time.Time // when it was first written, if it is imported

	Actor                       string
	At, EditedAt                time.Time
	Title, Body, Notice, Byline string
	Next                        *api.Step
	HasFiles, Hidden, Erased    bool
	Version                     int64 // its latest change, or 0
}

// presentTexts is the event that holds a post's present texts.
const presentTexts = "COALESCE(NULLIF(p.edited, 0), p.id)"

var selectPost = "SELECT p.id, p.thread, p.kind, p.reply_to, p.imported_at, e.actor, e.at, " +
	"COALESCE((SELECT at FROM events WHERE id = p.edited), 0), " +
	text(presentTexts, event.TextTitle) + ", " + text(presentTexts, event.TextBody) + ", " + text(presentTexts, event.TextNotice) + ", " + text("p.id", event.TextByline) +
	", CASE WHEN p.kind = 'message' THEN '' ELSE " + text("p.id", event.TextNext) + " END" +
	", EXISTS (SELECT 1 FROM files f WHERE f.post = p.id), p.hidden, p.erased, COALESCE((SELECT max(id) FROM changes WHERE post = p.id), 0)" +
	" FROM posts p JOIN events e ON e.id = p.id"

var readsPosts = reads(posts, events, texts, files, changes)

func postFields(p *Post) []any {
	return []any{
		&p.ID, &p.Thread, &p.Kind, &p.ReplyTo, at(&p.ImportedAt), &p.Actor, at(&p.At), at(&p.EditedAt),
		&p.Title, &p.Body, &p.Notice, &p.Byline, asJSON(&p.Next), &p.HasFiles, &p.Hidden, &p.Erased, &p.Version,
	}
}

// AddPost puts the post that an event made into its thread.
func (tx *Tx) AddPost(p Post) error {
	err := tx.later(newPosts, p.ID, p.Thread, string(p.Kind), p.ReplyTo, micros(p.ImportedAt))
	if err != nil {
		return err
	}
	if p.ID == p.Thread {
		return nil
	}
	if t := tx.ahead.threads[p.Thread]; t != nil {
		t.Posts, t.LastPost = t.Posts+1, p.ID
	}
	return tx.later(newReplies, p.Thread, p.ID)
}

// Post gives a post.
func (tx *Tx) Post(id int64) (Post, error) {
	return one(tx, readsPosts, postFields, selectPost+" WHERE p.id = ?", id)
}

// Posts lists a thread's posts, oldest first.
func (tx *Tx) Posts(thread int64, w Window) ([]Post, error) {
	return list(tx, readsPosts, postFields, selectPost, new(filter).and(true, "p.thread = ?", thread), "p.id", false, w)
}

// PostsThrough gives the ids of a thread's latest posts up to one, newest first.
func (tx *Tx) PostsThrough(thread, last int64, limit int) ([]int64, error) {
	return all(tx, reads(posts), value[int64], `SELECT id FROM posts WHERE thread = ? AND id <= ? ORDER BY id DESC LIMIT ?`, thread, last, limit)
}

// PastPosts lists the posts of all threads, newest first.
func (tx *Tx) PastPosts(w Window) ([]Post, error) {
	return list(tx, readsPosts, postFields, selectPost, new(filter), "p.id", true, w)
}

// Imported gives the post that was imported under a key.
func (tx *Tx) Imported(key string) (int64, error) {
	return one(tx, reads(imports), value[int64], `SELECT post FROM imports WHERE key = ?`, key)
}

// MarkImported records the post that was imported under a key.
func (tx *Tx) MarkImported(key string, post int64) error {
	return tx.exec(writes(imports), `INSERT INTO imports (key, post) VALUES (?, ?)`, key, post)
}
