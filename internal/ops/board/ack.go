package board

import (
	"context"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// ackInbox acknowledges items. That wakes nobody, and is not logged.
var ackInbox = &engine.Op[api.AckRequest, api.Acked, api.None]{
	Route: api.AckInbox, Access: policy.AnyToken, Lane: engine.Ordinary, Budget: policy.ForChanges, WhileFrozen: true, Repeatable: true,
	Apply: func(w *engine.Writer, in api.AckRequest, _ api.None) (int64, error) {
		if in.Item != 0 {
			return 0, ackItem(w, in)
		}
		return 0, ackThrough(w, in)
	},
	Show: func(*engine.View, api.AckRequest, api.None) (api.Acked, error) { return api.Acked{}, nil },
	// What is left is counted outside the writer.
	Around: func(ctx context.Context, run engine.Run[api.AckRequest, api.Acked, api.None], in api.AckRequest) (out api.Acked, err error) {
		if _, err := run.Do(ctx, in); err != nil {
			return out, err
		}
		_, err = run.Check(ctx, in, func(v *engine.View, _ api.None) (err error) {
			out.Unread, err = CountUnread(v)
			return err
		})
		return out, err
	},
}

func ackItem(w *engine.Writer, in api.AckRequest) error {
	if strings.TrimSpace(in.Cursor) != "" || in.Thread != 0 {
		return api.Invalid("item", "cannot go with cursor or thread")
	}
	t, err := threadOf(w.View, "item", in.Item)
	if err != nil {
		return err
	}
	return w.Tx.AckInThread(w.Actor.Name(), store.AckedInThread{Thread: t.ID, First: in.Item, Last: in.Item})
}

func ackThrough(w *engine.Writer, in api.AckRequest) error {
	if err := policy.Required("cursor", in.Cursor); err != nil {
		return err
	}
	upTo, err := engine.ParseCursor(in.Cursor)
	if err != nil {
		return err
	}
	if upTo >= w.NextID() { // it would swallow items that are yet to come
		return api.Invalid("cursor", "is not one that this server gave")
	}
	if in.Thread == 0 {
		return w.Tx.Ack(w.Actor.Name(), upTo)
	}
	t, err := threadOf(w.View, "thread", in.Thread)
	if err != nil {
		return err
	}
	return w.Tx.AckInThread(w.Actor.Name(), store.AckedInThread{Thread: t.ID, Last: min(upTo, t.LastPost)})
}
