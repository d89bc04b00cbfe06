package core

import (
	"cmp"
	"context"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

// GetFeed lists the posts and edits that the caller can read, in the order of the log, or waits for one.
func (c *Core) GetFeed(ctx context.Context, call Call, in api.FeedRequest) (api.Feed, error) {
	return readUntil(ctx, c, call, api.GetFeed.Name, in.Wait, func(v *view) (api.Feed, *watch, error) {
		out, err := v.feed(in)
		in.Cursor = out.Cursor // the next look starts where this one ended
		if len(out.Changes) > 0 || out.More {
			return out, nil, err
		}
		return out, v.watch(time.Time{}, topicLog), err
	})
}

// feed looks through a bounded stretch, so that a caller who may read little cannot make it scan the whole log.
func (v *view) feed(in api.FeedRequest) (out api.Feed, err error) {
	out.Changes = []api.Change{}
	board, thread, err := v.feedFilter(in)
	from, cursorErr := parseCursor(in.Cursor)
	if err := cmp.Or(err, cursorErr); err != nil {
		return out, err
	}
	if strings.TrimSpace(in.Cursor) == "" {
		head, err := v.tx.Head()
		out.Cursor = cursorAt(head.LastID)
		return out, err
	}
	changes, err := v.tx.Changes(thread, store.Window{From: from, Limit: maxLimit})
	if err != nil {
		return out, err
	}
	out.More = len(changes) == maxLimit
	for _, change := range changes {
		if len(out.Changes) == pageSize(in.Limit) {
			out.More = true
			break
		}
		from = change.ID
		ok, err := v.readable(change.Thread)
		if ok && (board == "" || board == change.Thread.Board) {
			var post api.Post
			post, err = v.post(change.Post, change.Thread)
			out.Changes = append(out.Changes, api.Change{ID: change.ID, Post: post})
		}
		if err != nil {
			return out, err
		}
	}
	out.Cursor = cursorAt(from)
	return out, nil
}

func (v *view) feedFilter(in api.FeedRequest) (board string, thread int64, err error) {
	if in.Thread != 0 {
		t, err := v.thread("thread", in.Thread)
		if thread = t.ID; err != nil {
			return "", 0, err
		}
	}
	if in.Board != "" {
		b, err := v.board("board", in.Board)
		return b.Name, thread, err
	}
	return "", thread, nil
}

// Draining reports whether Drain has been called, after which no call waits.
func (c *Core) Draining() bool {
	select {
	case <-c.hub.drained:
		return true
	default:
		return false
	}
}
