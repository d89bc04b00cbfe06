package store

import (
	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// Follower is a principal that follows a thread, or has muted it.
type Follower struct {
	Name  string
	Muted bool
}

// Follow sets a principal's attention to a thread. since is 0 unless the thread is crowded.
func (tx *Tx) Follow(thread int64, principal string, to api.Attention, since int64) error {
	d := writes(follows, crowds.named(principal))
	if to == api.Normal {
		return tx.exec(d, `DELETE FROM follows WHERE thread = ? AND principal = ?`, thread, principal)
	}
	return tx.exec(d, `INSERT INTO follows (thread, principal, muted, since) VALUES (?, ?, ?, ?)
		ON CONFLICT (thread, principal) DO UPDATE SET muted = excluded.muted`, thread, principal, to == api.Muted, since)
}

// Attention gives a principal's attention to a thread.
func (tx *Tx) Attention(thread int64, principal string) (api.Attention, error) {
	muted, err := all(tx, reads(follows), value[bool], `SELECT muted FROM follows WHERE thread = ? AND principal = ?`, thread, principal)
	switch {
	case len(muted) == 0:
		return api.Normal, err
	case muted[0]:
		return api.Muted, nil
	}
	return api.Following, nil
}

// AddFollower has a principal follow a thread, that is not crowded, of whose Followers it is not yet one.
func (tx *Tx) AddFollower(thread int64, principal string) error {
	if t := tx.ahead.threads[thread]; t != nil {
		t.followers = append(t.followers, Follower{Name: principal})
	}
	return tx.later(newFollows, thread, principal)
}

// Followers gives those who follow a thread or have muted it, unless it is crowded. The list must not be changed.
func (tx *Tx) Followers(thread int64) (_ []Follower, crowded bool, err error) {
	if t := tx.ahead.threads[thread]; t != nil {
		return t.followers, t.crowded, nil
	}
	if crowded, err = one(tx, reads(threads), value[bool], `SELECT crowded FROM threads WHERE id = ?`, thread); err != nil || crowded {
		return nil, crowded, err
	}
	followers, err := all(tx, reads(follows), func(f *Follower) []any { return []any{&f.Name, &f.Muted} }, `SELECT principal, muted FROM follows WHERE thread = ?`, thread)
	return followers, false, err
}

// FollowBoard sets a principal's attention to a board, from the event since.
func (tx *Tx) FollowBoard(board, principal string, to api.Attention, since int64) error {
	d := writes(boardFollows.named(principal).onBoard(board))
	if to == api.Normal {
		return tx.exec(d, `DELETE FROM board_follows WHERE board = ? AND principal = ?`, board, principal)
	}
	return tx.exec(d, `INSERT INTO board_follows (board, principal, muted, since) VALUES (?, ?, ?, ?)
		ON CONFLICT (board, principal) DO UPDATE SET muted = excluded.muted, since = excluded.since WHERE board_follows.muted <> excluded.muted`,
		board, principal, to == api.Muted, since)
}

// BoardFollows gives a principal's attention to boards.
func (tx *Tx) BoardFollows(principal string) (policy.BoardFollows, error) {
	return cached(tx, factName{"follows", principal}, func() (policy.BoardFollows, error) {
		return all(tx, reads(boardFollows.named(principal)), func(f *policy.BoardFollow) []any { return []any{&f.Board, &f.Muted, &f.Since} },
			`SELECT board, muted, since FROM board_follows WHERE principal = ?`, principal)
	})
}

// BoardFollowed reports whether anyone follows a board.
func (tx *Tx) BoardFollowed(board string) (bool, error) {
	return cached(tx, factName{"followed", board}, func() (bool, error) {
		return one(tx, reads(boardFollows.onBoard(board)), value[bool], `SELECT EXISTS (SELECT 1 FROM board_follows WHERE board = ? AND NOT muted)`, board)
	})
}
