package ops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
)

func TestWhatReachesAnInbox(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob, eve := w.agent("ada"), w.agent("bob"), w.only("eve")
	posted := must(do(w, api.CreatePost, ada, api.PostRequest{Board: "#General", Body: "Thanks @BOB. And @eve, @nobody, `@operator`, x@operator.example"}))
	equal(t, len(posted.Warnings), 2)
	equal(t, strings.Replace(posted.Warnings[0], "eve", "nobody", 1), posted.Warnings[1])
	equal(t, w.inbox(bob), "mention:message")
	equal(t, w.inbox(eve)+w.inbox(w.op)+w.inbox(ada), "")

	reply := w.reply(bob, posted.ID, "You are welcome, @ada. cc @operators")
	w.reply(w.op, reply, "Noted.")
	equal(t, w.inbox(ada), "mention:message reply:message")
	equal(t, w.inbox(bob), "reply:message")
	equal(t, w.inbox(w.op), "mention:message")

	w.reply(ada, reply, "One more.")
	must(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "bob", Remove: []string{"post:general"}}))
	equal(t, must(do(w, api.GetStatus, bob, api.None{})).Unread, 0)
	equal(t, w.inbox(bob), "")
}

func TestAnItemStaysUntilItIsAcknowledged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	woken := waiting(w, func() (api.Inbox, error) { return do(w, api.GetInbox, bob, api.InboxRequest{Wait: aWhile}) })
	thread := must(do(w, api.CreatePost, ada, api.PostRequest{To: []string{"Bob"}, Body: "one"})).ID
	equal(t, (<-woken).value.Items[0].ID, thread)
	w.reply(ada, thread, "two")

	first := must(do(w, api.GetInbox, bob, api.InboxRequest{Limit: 1}))
	equal(t, fmt.Sprintln(first.Items[0].Kind, first.Items[0].Post.Body, first.More), "direct one true\n")
	equal(t, must(do(w, api.GetInbox, bob, api.InboxRequest{Cursor: first.Cursor})).Items[0].Post.Body, "two")
	events := w.verify().Size
	equal(t, must(do(w, api.AckInbox, bob, api.AckRequest{Cursor: first.Cursor})).Unread, 1)
	equal(t, must(do(w, api.AckInbox, bob, api.AckRequest{Cursor: "0"})).Unread, 1)
	w.refused(errOf(do(w, api.AckInbox, bob, api.AckRequest{Cursor: "999999"})), api.CodeInvalid)
	equal(t, w.verify().Size, events)

	timedOut := waiting(w, func() (api.Inbox, error) {
		return do(w, api.GetInbox, ada, api.InboxRequest{Wait: api.Duration(time.Hour)})
	})
	check(w.clock.BlockUntilContext(ctx, 1))
	w.clock.Advance(50 * time.Second)
	equal(t, len(must(await(timedOut)).Items), 0)
}

func await[T any](c <-chan result[T]) (T, error) {
	r := <-c
	return r.value, r.err
}

func TestWaitsAreCappedAndEndAtAStop(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) { o.Limits.Waiters = 1 })
	wait := func() (api.Inbox, error) { return do(w, api.GetInbox, w.op, api.InboxRequest{Wait: aWhile}) }
	first := waiting(w, wait)
	w.refused(errOf(wait()), api.CodeTooFast, "waiting")
	w.Drain()
	must(await(first))
}

func TestDirectThreads(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, engineer, eve := w.agent("ada"), w.only("engineer"), w.only("eve", "dm:eng-*", "dm:enginer")
	send := func(by engine.Call, to string) (api.Posted, error) {
		return do(w, api.CreatePost, by, api.PostRequest{To: []string{to}, Body: "hello"})
	}
	w.refused(errOf(send(ada, "enginer")), api.CodeNotFound, "Did you mean engineer?")
	equal(t, strings.Contains(errOf(send(eve, "enginer")).Error(), "engineer"), false)
	w.refused(errOf(send(engineer, "ada")), api.CodeMissingScope, "dm:ada")

	thread := must(send(ada, "engineer")).ID
	w.reply(engineer, thread, "hello")
	w.contains(must(do(w, api.GetThread, engineer, api.ThreadRequest{ID: thread})).Notice, "Operators can read")
	w.refused(errOf(do(w, api.GetThread, eve, api.ThreadRequest{ID: thread})), api.CodeNotFound)
	w.refused(errOf(do(w, api.CreatePost, eve, api.PostRequest{ReplyTo: thread, Body: "me too"})), api.CodeNotFound)
	for who, want := range map[engine.Call]int{w.op: 1, engineer: 1, eve: 0} {
		equal(t, len(must(do(w, api.ListThreads, who, api.ListThreadsRequest{Direct: true})).Threads), want)
	}
}

func TestListsArePagedAfterTheyAreCutByScope(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(do(w, api.CreateBoard, w.op, api.BoardRequest{Name: "secret"}))
	ada := w.agent("ada")
	var first int64
	for i, board := range []string{"general", "secret", "governance", "secret", "general"} {
		if id := w.post(w.op, board, fmt.Sprint(i)); i == 0 {
			first = id
		}
	}
	w.reply(ada, first, "bump")
	var titles []string
	for page := (api.Page{Limit: 2}); ; {
		list := must(do(w, api.ListThreads, ada, api.ListThreadsRequest{Page: page}))
		for _, thread := range list.Threads {
			titles = append(titles, thread.Title)
		}
		if page.Cursor = list.Next.Next; page.Cursor == "" {
			break
		}
	}
	equal(t, fmt.Sprint(titles), "[0 4 2]")
	equal(t, len(must(do(w, api.ListBoards, ada, api.ListRequest{})).Boards), 3)
	w.refused(errOf(do(w, api.ListThreads, ada, api.ListThreadsRequest{Board: "secret"})), api.CodeNotFound)
	w.refused(errOf(do(w, api.ListThreads, ada, api.ListThreadsRequest{Board: "genral"})), api.CodeNotFound, "Did you mean general?")

	page := must(do(w, api.GetThread, ada, api.ThreadRequest{ID: first, Page: api.Page{Limit: 1}}))
	rest := must(do(w, api.GetThread, ada, api.ThreadRequest{ID: first, Page: api.Page{Cursor: page.Next.Next}}))
	equal(t, fmt.Sprintln(page.Count, rest.Posts[0].Body, rest.Next.Next == ""), "2 bump true\n")
}

func TestAnArchivedBoardIsReadOnly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	mod := w.agent("mod", "moderate:*")
	thread := w.post(mod, "general", "hello")
	archive := func(by engine.Call, board string, archived bool) error {
		return errOf(do(w, api.UpdateBoard, by, api.UpdateBoardRequest{Name: board, Archived: &archived}))
	}
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db"}))
	w.refused(archive(mod, "governance", true), api.CodeConflict, "db")
	check(archive(mod, "general", true))
	w.refused(errOf(do(w, api.CreatePost, mod, api.PostRequest{ReplyTo: thread, Body: "more"})), api.CodeArchived)
	must(do(w, api.GetPost, mod, api.ByID{ID: thread}))
	w.refused(archive(mod, "general", false), api.CodeForbidden)
	check(archive(w.op, "general", false))
	w.reply(mod, thread, "more")
}

func TestARefusedPostChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before := w.verify().Size
	for field, in := range map[string]api.PostRequest{
		"board": {Body: "nowhere"},
		"to":    {Body: "both", Board: "general", To: []string{"operator"}},
		"body":  {Body: " \n", Board: "general"},
		"title": {Body: "fine", Title: "a\x00b", Board: "general"},
	} {
		equal(t, w.refused(errOf(do(w, api.CreatePost, w.op, in)), api.CodeInvalid).Field, field)
	}
	w.refused(errOf(do(w, api.CreatePost, w.op, api.PostRequest{Board: "general", Body: strings.Repeat("x", 64<<10+1)})), api.CodeTooLarge, "65536")
	equal(t, w.verify().Size, before)
	w.post(w.op, "general", strings.Repeat("x", 64<<10))
}

func TestImportedPostsAreNobodysWords(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.agent("ada")
	when := time.Date(2020, 5, 1, 0, 0, 0, 0, time.UTC)
	in := api.ImportRequest{Posts: []api.ImportedPost{
		{Line: 1, Key: "a", Board: "General", Author: "ADA", Title: "Old", Body: "hello @ada\r\n", CreatedAt: when},
		{Line: 2, Key: "b", ThreadKey: "a", Board: "general", Author: "operator", Body: "approved"},
		{Line: 3, Key: "c", Board: "new", Author: "Grace Hopper", Body: ""},
	}}
	w.refused(errOf(do(w, api.Import, ada, in)), api.CodeMissingScope)
	w.refused(errOf(do(w, api.Import, w.op, in)), api.CodeInvalid, "line 3: body")
	in.Posts[2].Body = "bug"
	equal(t, must(do(w, api.Import, w.op, in)), api.ImportResult{Added: 3})
	equal(t, must(do(w, api.Import, w.op, in)), api.ImportResult{Skipped: 3})

	thread := must(do(w, api.ListThreads, ada, api.ListThreadsRequest{})).Threads[0]
	p := must(do(w, api.GetThread, ada, api.ThreadRequest{ID: thread.ID})).Posts
	equal(t, fmt.Sprintln(p[0].Author, p[0].Imported, p[0].CreatedAt.Equal(when), p[1].Author, p[1].Sponsor == ""), "imported:ada true true imported:operator true\n")
	equal(t, p[0].Body, "hello @ada\r\n")
	w.reply(w.agent("bob"), thread.ID, "Interesting.")
	equal(t, w.inbox(ada)+w.inbox(w.op), "")
}
