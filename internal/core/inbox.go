package core

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// audiences gives the broadcasts that could reach a principal.
func audiences(follows policy.BoardFollows) []string {
	out := []string{store.Everyone}
	for _, f := range follows {
		if !f.Muted {
			out = append(out, f.Board)
		}
	}
	return out
}

// items merges what was delivered to the caller with the broadcasts, one item for each post.
func (v *view) items(follows policy.BoardFollows, w store.Window) ([]store.Item, error) {
	items, err := v.tx.Items(v.actor.Name(), w)
	for _, audience := range audiences(follows) {
		broadcasts, broadcastsErr := v.tx.Broadcasts(audience, w)
		items, err = append(items, broadcasts...), cmp.Or(err, broadcastsErr)
	}
	slices.SortStableFunc(items, func(a, b store.Item) int { return cmp.Compare(a.Post, b.Post) })
	items = slices.CompactFunc(items, func(a, b store.Item) bool { return a.Post == b.Post })
	return items[:min(len(items), w.Limit)], err
}

// unread gives a page of the caller's items after a cursor and its
// acknowledgement, and where the page starts. An item that the caller can no
// longer read is left out.
func (v *view) unread(cursor string, limit int) (items []store.Item, from int64, more bool, err error) {
	me := v.actor.Self()
	from, err = parseCursor(cursor)
	acked, ackedErr := v.tx.Acked(me.Name)
	follows, followsErr := v.tx.BoardFollows(me.Name)
	if err := cmp.Or(err, ackedErr, followsErr); err != nil {
		return nil, 0, false, err
	}
	from = max(from, acked)
	items, next, err := source[store.Item]{
		fetch: func(w store.Window) ([]store.Item, error) { return v.items(follows, w) },
		id:    func(i store.Item) int64 { return i.Post },
		keep: func(i store.Item) (bool, error) {
			if i.Author != "" && !i.Reaches(me, follows) {
				return false, nil
			}
			return v.readable(i.Thread)
		},
	}.page(api.Page{Cursor: cursorAt(max(from, me.ID)), Limit: limit})
	return items, from, next.Next != "", err
}

func (v *view) watchInbox() (*watch, error) {
	follows, err := v.tx.BoardFollows(v.actor.Name())
	topics := []string{topicInbox(v.actor.Name())}
	for _, audience := range audiences(follows) {
		topics = append(topics, topicAudience(audience))
	}
	return v.watch(time.Time{}, topics...), err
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
			watch, watchErr := v.watchInbox()
			return api.Inbox{Items: []api.Item{}, Cursor: cursorAt(from)}, watch, cmp.Or(err, watchErr)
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
