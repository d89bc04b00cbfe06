package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var getInbox = &engine.Op[api.InboxRequest, api.Inbox, api.None]{
	Route: api.GetInbox, Access: policy.AnyToken, Budget: policy.ForReading,
	Wait: func(in *api.InboxRequest) *api.Duration { return &in.Wait },
	Idle: func(in api.InboxRequest) bool { return in.Idle },
	Show: func(v *engine.View, in api.InboxRequest, _ api.None) (api.Inbox, error) {
		if in.Idle {
			if frozen, err := waitOutFreeze(v); frozen || err != nil {
				return api.Inbox{Items: []api.Item{}, Cursor: in.Cursor}, err
			}
		}
		page, err := unread(v, in.Cursor, in.Limit)
		if err != nil {
			return api.Inbox{}, err
		}
		if len(page.items) == 0 {
			return api.Inbox{Items: []api.Item{}, Cursor: engine.CursorAt(page.from)}, waitForItems(v)
		}
		out := api.Inbox{Cursor: engine.CursorAt(page.items[len(page.items)-1].Post), More: page.more}
		out.Items, err = engine.Each(page.items, func(i store.Item) (api.Item, error) {
			post, err := showForReading(v, i.Post, i.Thread)
			return api.Item{ID: i.Post, Kind: i.Kind, Thread: i.Thread.ID, Post: post}, err
		})
		return out, err
	},
}

// ackInbox acknowledges items up to a cursor. That wakes nobody, and is not logged.
var ackInbox = &engine.Op[api.AckRequest, api.Acked, api.None]{
	Route: api.AckInbox, Access: policy.AnyToken, Lane: engine.Ordinary, Budget: policy.ForChanges, WhileFrozen: true, Repeatable: true,
	Apply: func(w *engine.Writer, in api.AckRequest, _ api.None) (int64, error) {
		if err := policy.Required("cursor", in.Cursor); err != nil {
			return 0, err
		}
		upTo, err := engine.ParseCursor(in.Cursor)
		if err != nil {
			return 0, err
		}
		if upTo >= w.NextID() { // it would swallow items that are yet to come
			return 0, api.Invalid("cursor", "is not one that this server gave")
		}
		return 0, w.Tx.Ack(w.Actor.Name(), upTo)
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

// CountUnread counts the caller's items, up to the longest page.
func CountUnread(v *engine.View) (int, error) {
	page, err := unread(v, "", engine.LongestPage)
	return len(page.items), err
}

type inboxPage struct {
	items []store.Item
	from  int64 // where it starts
	more  bool
}

// unread gives a page of the caller's items after a cursor and its
// acknowledgement. An item that the caller can no longer read is left out.
func unread(v *engine.View, cursor string, limit int) (inboxPage, error) {
	// The rows, and the facts that say which of them count, must be of one moment, or a cursor could pass an item.
	if err := v.Pin(); err != nil {
		return inboxPage{}, err
	}
	gaps, err := gapsOf(v)
	if err != nil {
		return inboxPage{}, err
	}
	me := v.Actor.Self()
	from, err := engine.ParseCursor(cursor)
	if err != nil {
		return inboxPage{}, err
	}
	acked, err := v.Tx.Acked(me.Name)
	if err != nil {
		return inboxPage{}, err
	}
	follows, err := v.Tx.BoardFollows(me.Name)
	if err != nil {
		return inboxPage{}, err
	}
	from = max(from, acked)
	passed := gap{after: max(from, me.ID)} // the items that were just left out
	found, rest, err := engine.List[store.Item, store.Item]{
		Fetch: func(w store.Window) ([]store.Item, error) {
			w.From = gaps.skip(w.From)
			return items(v, follows, w)
		},
		ID: func(i store.Item) int64 { return i.Post },
		Keep: func(i store.Item) (keep bool, err error) {
			if i.Author == "" || i.Reaches(me, follows) {
				if keep, err = Readable(v, i.Thread); err != nil {
					return false, err
				}
			}
			passed = gaps.pass(passed, i.Post, keep)
			return keep, nil
		},
		Show: engine.AsIs[store.Item],
	}.Page(api.Page{Cursor: engine.CursorAt(passed.after), Limit: limit})
	gaps.note(passed)
	return inboxPage{items: found, from: from, more: rest.Next != ""}, err
}

// items merges what was delivered to the caller with the broadcasts, one item for each post.
func items(v *engine.View, follows policy.BoardFollows, w store.Window) ([]store.Item, error) {
	all, err := v.Tx.Items(v.Actor.Name(), w)
	if err != nil {
		return nil, err
	}
	inCrowds, err := crowdItems(v, w)
	if err != nil {
		return nil, err
	}
	all = append(all, inCrowds...)
	for _, audience := range follows.Audiences() {
		broadcasts, err := v.Tx.Broadcasts(audience, w)
		if err != nil {
			return nil, err
		}
		all = append(all, broadcasts...)
	}
	slices.SortStableFunc(all, func(a, b store.Item) int { return cmp.Compare(a.Post, b.Post) })
	all = slices.CompactFunc(all, func(a, b store.Item) bool { return a.Post == b.Post })
	return all[:min(len(all), w.Limit)], nil
}

func waitForItems(v *engine.View) error {
	follows, err := v.Tx.BoardFollows(v.Actor.Name())
	if err != nil {
		return err
	}
	topics := []string{InboxTopic(v.Actor.Name())}
	for _, audience := range follows.Audiences() {
		topics = append(topics, audienceTopic(audience))
	}
	crowds, err := v.Tx.Crowds(v.Actor.Name())
	if err != nil {
		return err
	}
	for _, c := range crowds {
		topics = append(topics, audienceTopic(store.CrowdAudience(c.Thread)))
	}
	v.WaitFor(time.Time{}, topics...)
	return nil
}
