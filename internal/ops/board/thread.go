package board

import (
	"cmp"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

var getThread = &engine.Op[api.ThreadRequest, api.ThreadPage, store.Thread]{
	Route: api.GetThread, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ThreadRequest) (store.Thread, error) { return threadOf(v, "thread", in.ID) },
	Show: func(v *engine.View, in api.ThreadRequest, t store.Thread) (out api.ThreadPage, err error) {
		if out.Thread, err = showThread(v, t); err != nil {
			return out, err
		}
		out.Posts, out.Next, err = engine.List[store.Post, api.Post]{
			Fetch: func(w store.Window) ([]store.Post, error) { return v.Tx.Posts(t.ID, w) },
			ID:    func(p store.Post) int64 { return p.ID },
			Show:  func(p store.Post) (api.Post, error) { return showUpToDate(v, p, t.Thread) },
		}.Page(in.Page)
		if err != nil {
			return out, err
		}
		if out.Attention, err = v.Tx.Attention(t.ID, v.Actor.Name()); err != nil {
			return out, err
		}
		out.Previous, err = pageBefore(v, t.ID, in.Page)
		return out, err
	},
}

// pageBefore gives the cursor of the page that ends where this one starts, or "" if no post is before it.
func pageBefore(v *engine.View, thread int64, page api.Page) (string, error) {
	after, err := engine.ParseCursor(page.Cursor)
	if err != nil || after < thread {
		return "", err
	}
	earlier, err := v.Tx.PostsThrough(thread, after, engine.PageSize(page.Limit))
	if err != nil {
		return "", err
	}
	return engine.CursorAt(earlier[len(earlier)-1] - 1), nil
}

var listThreads = &engine.Op[api.ListThreadsRequest, api.ThreadList, api.None]{
	Route: api.ListThreads, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListThreadsRequest, _ api.None) (out api.ThreadList, err error) {
		fetch, err := threadsFor(v, in)
		if err != nil {
			return out, err
		}
		out.Threads, out.Next, err = engine.List[store.Thread, api.Thread]{
			Fetch: fetch,
			ID:    func(t store.Thread) int64 { return t.LastPost },
			Keep:  func(t store.Thread) (bool, error) { return Readable(v, t.Thread) },
			Show:  func(t store.Thread) (api.Thread, error) { return showThread(v, t) },
		}.Page(in.Page)
		return out, err
	},
}

type fetchThreads = func(store.Window) ([]store.Thread, error)

func threadsFor(v *engine.View, in api.ListThreadsRequest) (fetchThreads, error) {
	switch {
	case in.Direct && in.Board != "":
		return nil, api.Invalid("direct", "threads are on no board")
	case in.Direct && v.Actor.Operator():
		return threadsOn(v, ""), nil
	case in.Direct:
		return directThreads(v), nil
	case in.Board != "":
		b, err := Named(v, "board", in.Board)
		return threadsOn(v, b.Name), err
	}
	boards, err := readableBoards(v)
	return threadsOn(v, boards...), err
}

// threadsOn asks for each board apart, which costs the same however busy the boards are that the caller cannot read.
func threadsOn(v *engine.View, boards ...string) fetchThreads {
	var parts []fetchThreads
	for _, board := range boards {
		parts = append(parts, func(w store.Window) ([]store.Thread, error) { return v.Tx.Threads(board, w) })
	}
	return mergeThreads(parts)
}

// directThreads gives the caller's own, and those of the spaces that it is a steward of.
func directThreads(v *engine.View) fetchThreads {
	parts := []fetchThreads{func(w store.Window) ([]store.Thread, error) { return v.Tx.DirectThreads(v.Actor.Name(), w) }}
	for _, space := range v.Actor.Stewarded() {
		parts = append(parts, func(w store.Window) ([]store.Thread, error) { return v.Tx.DirectThreadsIn(space, w) })
	}
	return mergeThreads(parts)
}

func mergeThreads(parts []fetchThreads) fetchThreads {
	return func(w store.Window) ([]store.Thread, error) {
		var merged []store.Thread
		for _, part := range parts {
			threads, err := part(w)
			if err != nil {
				return nil, err
			}
			merged = append(merged, threads...)
		}
		slices.SortFunc(merged, func(a, b store.Thread) int { return cmp.Compare(b.LastPost, a.LastPost) })
		merged = slices.CompactFunc(merged, func(a, b store.Thread) bool { return a.ID == b.ID })
		return merged[:min(len(merged), w.Limit)], nil
	}
}

func showThread(v *engine.View, t store.Thread) (api.Thread, error) {
	show := ShowPost
	if t.Kind == api.PostHold || t.Kind == api.PostAlert { // whose titles speak of the present
		show = showForReading
	}
	first, err := show(v, t.ID, t.Thread)
	if err != nil {
		return api.Thread{}, err
	}
	last := first
	if t.LastPost != t.ID {
		if last, err = ShowPost(v, t.LastPost, t.Thread); err != nil {
			return api.Thread{}, err
		}
	}
	out := api.Thread{
		ID: t.ID, Board: t.Board, Kind: t.Kind, Author: first.Author, Count: t.Posts, Answer: t.Answer,
		Locked: t.Locked, Slow: api.Duration(t.Slow), LastPost: t.LastPost, LastAt: last.CreatedAt, Now: first.Now,
		Title: cmp.Or(first.Title, words.Excerpt(cmp.Or(first.Notice, first.Body), 80)),
	}
	if t.Direct() {
		out.Members, out.Notice = t.Members, "Operators can read direct threads."
	}
	return out, nil
}
