package board

import (
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// feedFilter is a board and a thread that the caller can read. Either may be left out.
type feedFilter struct {
	board  string
	thread int64
}

// getFeed lists the posts and edits that the caller can read, in the order of the log, or waits for one.
var getFeed = &engine.Op[api.FeedRequest, api.Feed, feedFilter]{
	Route: api.GetFeed, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Wait: func(in *api.FeedRequest) *api.Duration { return &in.Wait },
	Resume: func(in api.FeedRequest, out api.Feed) api.FeedRequest {
		in.Cursor = out.Cursor
		return in
	},
	Authorize: func(v *engine.View, in api.FeedRequest) (feedFilter, error) {
		return filterFeed(v, in.Board, in.Thread)
	},
	Show: func(v *engine.View, in api.FeedRequest, only feedFilter) (api.Feed, error) {
		out, err := feed(v, in, only)
		if len(out.Changes) == 0 && !out.More {
			v.WaitFor(time.Time{}, engine.LogTopic)
		}
		return out, err
	},
}

// stream is the feed as server-sent events. A surface serves it with one call of getFeed after another.
var stream = &engine.Op[api.StreamRequest, api.Change, api.None]{
	Route: api.Stream, Access: policy.AnyToken, Budget: policy.ForReading, Bytes: true,
}

func filterFeed(v *engine.View, board string, thread int64) (only feedFilter, err error) {
	if thread != 0 {
		t, err := threadOf(v, "thread", thread)
		if err != nil {
			return only, err
		}
		only.thread = t.ID
	}
	if board == "" {
		return only, nil
	}
	b, err := Named(v, "board", board)
	only.board = b.Name
	return only, err
}

// feed looks through a bounded stretch, so that a caller who may read little cannot make it scan the whole log.
func feed(v *engine.View, in api.FeedRequest, only feedFilter) (api.Feed, error) {
	out := api.Feed{Changes: []api.Change{}}
	if strings.TrimSpace(in.Cursor) == "" {
		head, err := v.Tx.Head()
		out.Cursor = engine.CursorAt(head.LastID)
		return out, err
	}
	from, err := engine.ParseCursor(in.Cursor)
	if err != nil {
		return out, err
	}
	changes, err := v.Tx.Changes(only.thread, store.Window{From: from, Limit: engine.LongestPage})
	if err != nil {
		return out, err
	}
	out.More = len(changes) == engine.LongestPage
	for _, change := range changes {
		if len(out.Changes) == engine.PageSize(in.Limit) {
			out.More = true
			break
		}
		from = change.ID
		readable, err := Readable(v, change.Thread)
		if err != nil {
			return out, err
		}
		if !readable || only.board != "" && only.board != change.Thread.Board {
			continue
		}
		post, err := ShowPost(v, change.Post, change.Thread)
		if err != nil {
			return out, err
		}
		out.Changes = append(out.Changes, api.Change{ID: change.ID, Post: post, Edit: change.Edit})
	}
	out.Cursor = engine.CursorAt(from)
	return out, nil
}
