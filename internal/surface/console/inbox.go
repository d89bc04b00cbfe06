package console

import (
	"strconv"

	"example.org/commons/api"
)

type inboxPage struct {
	Items  []api.Item
	All    bool
	Newest string // the cursor that covers every item up to this page's newest
	More   pager
}

func (s *console) inbox(v *visit) page {
	in := asked[api.ListItemsRequest](v, "all", "cursor")
	list := must(v, api.ListItems, in)
	data := inboxPage{Items: list.Items, All: in.All, More: v.more(list.Next)}
	if len(list.Items) > 0 && !in.All && in.Cursor == "" {
		data.Newest = strconv.FormatInt(list.Items[0].ID, 10)
	}
	return page{Template: "inbox", Section: "inbox", Title: "Inbox", Data: data}
}

// markRead acknowledges what a form has just answered: one post or, for its first post, all of a thread so far.
// The form is done whether or not this works, and an item that stays does no harm.
func (v *visit) markRead() {
	id, err := strconv.ParseInt(v.r.PostForm.Get(answersField), 10, 64)
	if err != nil {
		return
	}
	thread, err := do(v, api.GetThread, api.ThreadRequest{ID: id, Page: api.Page{Limit: 1}})
	if err != nil {
		return
	}
	ack := api.AckRequest{Item: id}
	if id == thread.ID {
		ack = api.AckRequest{Thread: id, Cursor: strconv.FormatInt(thread.LastPost, 10)}
	}
	_, _ = do(v, api.AckInbox, ack)
}
