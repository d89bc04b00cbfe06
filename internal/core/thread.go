package core

import (
	"cmp"
	"context"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

func (v *view) readable(t policy.Thread) (bool, error) {
	resources, err := v.resources(t.Resources)
	return err == nil && t.Readable(v.actor, resources), err
}

// thread loads the thread that a post is in, if the caller can read it. what names the id in a 404.
func (v *view) thread(what string, post int64) (store.Thread, error) {
	t, err := v.tx.ThreadOf(post)
	if t, err = found(t, err, what, post); err != nil {
		return t, err
	}
	v.target = target("thread", t.ID)
	ok, err := v.readable(t.Thread)
	if err == nil && !ok {
		err = policy.NotFound(what, post)
	}
	return t, err
}

func (v *view) showThread(t store.Thread) (api.Thread, error) {
	first, err := v.post(t.ID, t.Thread)
	last := first
	if err == nil && t.LastPost != t.ID {
		last, err = v.post(t.LastPost, t.Thread)
	}
	out := api.Thread{
		ID: t.ID, Board: t.Board, Kind: t.Kind, Author: first.Author, Count: t.Posts, Answer: t.Answer, Locked: t.Locked, Slow: api.Duration(t.Slow), LastPost: t.LastPost, LastAt: last.CreatedAt,
		Title: cmp.Or(first.Title, words.Excerpt(cmp.Or(first.Notice, first.Body), 80)),
	}
	if t.Direct() {
		out.Members, out.Notice = t.Members, "Operators can read direct threads."
	}
	return out, err
}

// GetThread reads a page of a thread.
func (c *Core) GetThread(ctx context.Context, call Call, in api.ThreadRequest) (api.ThreadPage, error) {
	return read(ctx, c, call, api.GetThread.Name, func(v *view) (out api.ThreadPage, err error) {
		t, err := v.thread("thread", in.ID)
		if err != nil {
			return out, err
		}
		if out.Thread, err = v.showThread(t); err != nil {
			return out, err
		}
		out.Posts, out.Next, err = pageOf(source[store.Post]{
			fetch: func(w store.Window) ([]store.Post, error) { return v.tx.Posts(t.ID, w) },
			id:    func(p store.Post) int64 { return p.ID },
		}, in.Page, func(p store.Post) (api.Post, error) { return v.showPost(p, t.Board) })
		return out, err
	})
}

// ListThreads lists threads, the most recently active first.
func (c *Core) ListThreads(ctx context.Context, call Call, in api.ListThreadsRequest) (api.ThreadList, error) {
	return read(ctx, c, call, api.ListThreads.Name, func(v *view) (out api.ThreadList, err error) {
		fetch, err := v.threadsFor(in)
		if err != nil {
			return out, err
		}
		out.Threads, out.Next, err = pageOf(source[store.Thread]{
			fetch: fetch,
			id:    func(t store.Thread) int64 { return t.LastPost },
			keep:  func(t store.Thread) (bool, error) { return v.readable(t.Thread) },
		}, in.Page, v.showThread)
		return out, err
	})
}

func (v *view) threadsFor(in api.ListThreadsRequest) (func(store.Window) ([]store.Thread, error), error) {
	var boards []string
	var err error
	switch {
	case in.Direct && in.Board != "":
		return nil, api.Invalid("direct", "threads are on no board")
	case in.Direct && !v.actor.Operator():
		return func(w store.Window) ([]store.Thread, error) { return v.tx.DirectThreads(v.actor.Name(), w) }, nil
	case in.Direct:
		boards = []string{""}
	case in.Board != "":
		var b policy.Board
		b, err = v.board("board", in.Board)
		boards = []string{b.Name}
	default:
		boards, err = v.readableBoards()
	}
	// A query for each board costs the same however busy the boards are that the caller cannot read.
	return func(w store.Window) ([]store.Thread, error) {
		var merged []store.Thread
		for _, board := range boards {
			threads, err := v.tx.Threads(board, w)
			if err != nil {
				return nil, err
			}
			merged = append(merged, threads...)
		}
		slices.SortFunc(merged, func(a, b store.Thread) int { return cmp.Compare(b.LastPost, a.LastPost) })
		return merged[:min(len(merged), w.Limit)], nil
	}, err
}
