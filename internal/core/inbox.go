package core

import (
	"cmp"
	"context"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/store"
)

// unread gives a page of the caller's items after a cursor and its
// acknowledgement, and where the page starts. An item that the caller can no
// longer read is left out.
func (v *view) unread(cursor string, limit int) (items []store.Item, from int64, more bool, err error) {
	from, err = parseCursor(cursor)
	acked, ackedErr := v.tx.Acked(v.actor.Name())
	if err := cmp.Or(err, ackedErr); err != nil {
		return nil, 0, false, err
	}
	from = max(from, acked)
	items, next, err := source[store.Item]{
		fetch: func(w store.Window) ([]store.Item, error) { return v.tx.Items(v.actor.Name(), w) },
		id:    func(i store.Item) int64 { return i.Post },
		keep:  func(i store.Item) (bool, error) { return v.readable(i.Thread) },
	}.page(api.Page{Cursor: cursorAt(from), Limit: limit})
	return items, from, next.Next != "", err
}

func (v *view) countUnread() (int, error) {
	items, _, _, err := v.unread("", maxLimit)
	return len(items), err
}

// GetInbox reads what is addressed to the caller, or waits for something.
func (c *Core) GetInbox(ctx context.Context, call Call, in api.InboxRequest) (api.Inbox, error) {
	return readUntil(ctx, c, call, api.GetInbox.Name, in.Wait, func(v *view) (api.Inbox, *watch, error) {
		items, from, more, err := v.unread(in.Cursor, in.Limit)
		if err != nil || len(items) == 0 {
			return api.Inbox{Items: []api.Item{}, Cursor: cursorAt(from)}, v.watch(time.Time{}, topicInbox(v.actor.Name())), err
		}
		out := api.Inbox{Cursor: cursorAt(items[len(items)-1].Post), More: more}
		out.Items, err = each(items, func(i store.Item) (api.Item, error) {
			post, err := v.post(i.Post, i.Thread)
			return api.Item{ID: i.Post, Kind: i.Kind, Thread: i.Thread.ID, Post: post}, err
		})
		return out, nil, err
	})
}

// AckInbox acknowledges items up to a cursor. That wakes nobody, and is not logged.
func (c *Core) AckInbox(ctx context.Context, call Call, in api.AckRequest) (api.Acked, error) {
	return write(ctx, c, call, api.AckInbox, in, whileFrozen, func(w *writer) (out api.Acked, err error) {
		upTo, err := parseCursor(in.Cursor)
		if err := cmp.Or(required("cursor", in.Cursor), err); err != nil {
			return out, err
		}
		if upTo >= w.nextID() {
			// It would swallow items that are yet to come.
			return out, api.Invalid("cursor", "is not one that this server gave")
		}
		if err := w.tx.Ack(w.actor.Name(), upTo); err != nil {
			return out, err
		}
		out.Unread, err = w.countUnread()
		return out, err
	})
}
