package board

import (
	"cmp"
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
		out.Items, err = engine.Each(page.items, func(i store.Item) (api.Item, error) { return showItem(v, i) })
		return out, err
	},
}

// listItems is for a reader who looks through its inbox, where getInbox is for one who works it off.
var listItems = &engine.Op[api.ListItemsRequest, api.ItemList, api.None]{
	Route: api.ListItems, Access: policy.AnyToken, Budget: policy.ForReading,
	Show: func(v *engine.View, in api.ListItemsRequest, _ api.None) (out api.ItemList, err error) {
		box, err := openInbox(v)
		if err != nil {
			return out, err
		}
		floor := v.Actor.Self().ID
		if !in.All {
			floor = max(floor, box.through)
		}
		out.Items, out.Next, err = engine.List[store.Item, api.Item]{
			Fetch: func(w store.Window) ([]store.Item, error) {
				found, err := items(v, box.follows, true, w)
				return after(floor, found), err
			},
			ID: func(i store.Item) int64 { return i.Post },
			Keep: func(i store.Item) (bool, error) {
				if !in.All && box.acknowledged(i) {
					return false, nil
				}
				return box.has(v, i)
			},
			Show: func(i store.Item) (api.Item, error) {
				item, err := showItem(v, i)
				item.Acknowledged = box.acknowledged(i)
				return item, err
			},
		}.Page(in.Page)
		return out, err
	},
}

func showItem(v *engine.View, i store.Item) (api.Item, error) {
	post, err := showForReading(v, i.Post, i.Thread)
	return api.Item{ID: i.Post, Kind: i.Kind, Thread: i.Thread.ID, Post: post}, err
}

// inbox is what decides which items count for the caller.
type inbox struct {
	follows   policy.BoardFollows
	through   int64                           // all up to here are acknowledged
	inThreads map[int64][]store.AckedInThread // and so are these
}

func openInbox(v *engine.View) (box inbox, err error) {
	// The rows, and the facts that say which of them count, must be of one moment, or a cursor could pass an item.
	if err := v.Pin(); err != nil {
		return box, err
	}
	me := v.Actor.Name()
	if box.through, err = v.Tx.Acked(me); err != nil {
		return box, err
	}
	if box.follows, err = v.Tx.BoardFollows(me); err != nil {
		return box, err
	}
	acks, err := v.Tx.AckedInThreads(me, box.through)
	box.inThreads = map[int64][]store.AckedInThread{}
	for _, a := range acks {
		box.inThreads[a.Thread] = append(box.inThreads[a.Thread], a)
	}
	return box, err
}

// has reports whether an item is for the caller, who can still read it.
func (box inbox) has(v *engine.View, i store.Item) (bool, error) {
	if i.Author != "" && !i.Reaches(v.Actor.Self(), box.follows) {
		return false, nil
	}
	return Readable(v, i.Thread)
}

func (box inbox) acknowledged(i store.Item) bool {
	return i.Post <= box.through ||
		slices.ContainsFunc(box.inThreads[i.Thread.ID], func(a store.AckedInThread) bool { return a.First <= i.Post && i.Post <= a.Last })
}

func after(post int64, items []store.Item) []store.Item {
	return slices.DeleteFunc(items, func(i store.Item) bool { return i.Post <= post })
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
	box, err := openInbox(v)
	if err != nil {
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
	from = max(from, box.through)
	passed := gap{after: max(from, me.ID)} // the items that were just left out
	found, rest, err := engine.List[store.Item, store.Item]{
		Fetch: func(w store.Window) ([]store.Item, error) {
			w.From = gaps.skip(w.From)
			return items(v, box.follows, false, w)
		},
		ID: func(i store.Item) int64 { return i.Post },
		Keep: func(i store.Item) (keep bool, err error) {
			if !box.acknowledged(i) {
				if keep, err = box.has(v, i); err != nil {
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
func items(v *engine.View, follows policy.BoardFollows, newestFirst bool, w store.Window) ([]store.Item, error) {
	all, err := v.Tx.Items(v.Actor.Name(), newestFirst, w)
	if err != nil {
		return nil, err
	}
	inCrowds, err := crowdItems(v, newestFirst, w)
	if err != nil {
		return nil, err
	}
	all = append(all, inCrowds...)
	for _, audience := range follows.Audiences() {
		broadcasts, err := v.Tx.Broadcasts(audience, newestFirst, w)
		if err != nil {
			return nil, err
		}
		all = append(all, broadcasts...)
	}
	slices.SortStableFunc(all, func(a, b store.Item) int { return cmp.Compare(a.Post, b.Post) })
	all = slices.CompactFunc(all, func(a, b store.Item) bool { return a.Post == b.Post })
	if newestFirst {
		slices.Reverse(all)
	}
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
