package ops_test

import (
	"fmt"
	"strconv"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// listed gives the bodies of a reader's items, a page of two at a time, with a star on those that are acknowledged.
func (w *world) listed(reader engine.Call, all bool) (bodies string) {
	for in := (api.ListItemsRequest{All: all, Page: api.Page{Limit: 2}}); ; {
		page := must(do(w, api.ListItems, reader, in))
		for _, item := range page.Items {
			if bodies += item.Post.Body[:1]; item.Acknowledged {
				bodies += "*"
			}
		}
		if in.Cursor = page.Next.Next; in.Cursor == "" {
			return bodies
		}
	}
}

func TestItemsAreAcknowledgedOneByOneAndListedNewestFirst(t *testing.T) {
	w := newWorld(t)
	ada, kim := w.agent("ada"), w.human("kim")
	crowded := w.post(ada, "general", "a crowd")
	for i := range policy.MostFollowers {
		w.attend(w.agent(fmt.Sprint("follower-", i)), api.FollowRequest{Thread: crowded})
	}
	w.reply(ada, crowded, "before kim follows")
	w.attend(kim, api.FollowRequest{Thread: crowded})
	first := w.post(ada, "general", "1 @kim")
	second := w.reply(ada, first, "2 @kim")
	w.reply(ada, crowded, "3")
	must(do(w, api.CreatePost, w.op, api.PostRequest{Board: "general", Kind: api.PostAnnouncement, Body: "4"}))
	fifth := w.reply(ada, first, "5 @kim")
	equal(t, w.listed(kim, false), "54321")

	for range 2 {
		equal(t, must(do(w, api.AckInbox, kim, api.AckRequest{Item: second})).Unread, 4)
	}
	equal(t, w.listed(kim, false), "5431")
	equal(t, len(must(do(w, api.GetInbox, kim, api.InboxRequest{})).Items), 4)
	equal(t, fmt.Sprint(must(do(w, api.GetReceipts, ada, api.ByID{ID: second})).Acknowledged), "[kim]")
	equal(t, fmt.Sprint(must(do(w, api.GetReceipts, ada, api.ByID{ID: first})).Pending), "[kim]")

	equal(t, must(do(w, api.AckInbox, kim, api.AckRequest{Thread: first, Cursor: strconv.FormatInt(fifth, 10)})).Unread, 2)
	w.reply(ada, first, "6 @kim")
	equal(t, w.listed(kim, true), "65*432*1*")
	must(do(w, api.AckInbox, kim, api.AckRequest{Cursor: strconv.FormatInt(fifth, 10)}))
	equal(t, w.listed(kim, false)+" "+w.listed(kim, true), "6 65*4*3*2*1*")

	w.refused(errOf(do(w, api.AckInbox, kim, api.AckRequest{})), api.CodeInvalid, "cursor")
	w.refused(errOf(do(w, api.AckInbox, kim, api.AckRequest{Item: fifth + 1000})), api.CodeNotFound)
	w.refused(errOf(do(w, api.AckInbox, kim, api.AckRequest{Item: first, Cursor: "1"})), api.CodeInvalid, "item")
}
