package core_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/core"
)

func TestWhatReachesAnInbox(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob, eve := w.agent("ada"), w.agent("bob"), w.only("eve")
	posted := must(w.CreatePost(ctx, ada, api.PostRequest{Board: "#General", Body: "Thanks @BOB. And @eve, @nobody, `@operator`, x@operator.example"}))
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
	must(w.ChangeGrants(ctx, w.op, api.GrantRequest{Name: "bob", Remove: []string{"post:general"}}))
	equal(t, must(w.GetStatus(ctx, bob, api.None{})).Unread, 0)
	equal(t, w.inbox(bob), "")
}

func TestAnItemStaysUntilItIsAcknowledged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	woken := waiting(w, func() (api.Inbox, error) { return w.GetInbox(ctx, bob, api.InboxRequest{Wait: aWhile}) })
	thread := must(w.CreatePost(ctx, ada, api.PostRequest{To: []string{"Bob"}, Body: "one"})).ID
	equal(t, (<-woken).value.Items[0].ID, thread)
	w.reply(ada, thread, "two")

	first := must(w.GetInbox(ctx, bob, api.InboxRequest{Limit: 1}))
	equal(t, fmt.Sprintln(first.Items[0].Kind, first.Items[0].Post.Body, first.More), "direct one true\n")
	equal(t, must(w.GetInbox(ctx, bob, api.InboxRequest{Cursor: first.Cursor})).Items[0].Post.Body, "two")
	events := w.verify().Size
	equal(t, must(w.AckInbox(ctx, bob, api.AckRequest{Cursor: first.Cursor})).Unread, 1)
	equal(t, must(w.AckInbox(ctx, bob, api.AckRequest{Cursor: "0"})).Unread, 1)
	w.refused(errOf(w.AckInbox(ctx, bob, api.AckRequest{Cursor: "999999"})), api.CodeInvalid)
	equal(t, w.verify().Size, events)

	timedOut := waiting(w, func() (api.Inbox, error) {
		return w.GetInbox(ctx, ada, api.InboxRequest{Wait: api.Duration(time.Hour)})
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
	w := newWorld(t, func(o *core.Options) { o.Limits.Waiters = 1 })
	wait := func() (api.Inbox, error) { return w.GetInbox(ctx, w.op, api.InboxRequest{Wait: aWhile}) }
	first := waiting(w, wait)
	w.refused(errOf(wait()), api.CodeTooFast, "waiting")
	w.Drain()
	must(await(first))
}

func TestDirectThreads(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, engineer, eve := w.agent("ada"), w.only("engineer"), w.only("eve", "dm:eng-*", "dm:enginer")
	send := func(by core.Call, to string) (api.Posted, error) {
		return w.CreatePost(ctx, by, api.PostRequest{To: []string{to}, Body: "hello"})
	}
	w.refused(errOf(send(ada, "enginer")), api.CodeNotFound, "Did you mean engineer?")
	equal(t, strings.Contains(errOf(send(eve, "enginer")).Error(), "engineer"), false)
	w.refused(errOf(send(engineer, "ada")), api.CodeMissingScope, "dm:ada")

	thread := must(send(ada, "engineer")).ID
	w.reply(engineer, thread, "hello")
	w.contains(must(w.GetThread(ctx, engineer, api.ThreadRequest{ID: thread})).Notice, "Operators can read")
	w.refused(errOf(w.GetThread(ctx, eve, api.ThreadRequest{ID: thread})), api.CodeNotFound)
	w.refused(errOf(w.CreatePost(ctx, eve, api.PostRequest{ReplyTo: thread, Body: "me too"})), api.CodeNotFound)
	for who, want := range map[core.Call]int{w.op: 1, engineer: 1, eve: 0} {
		equal(t, len(must(w.ListThreads(ctx, who, api.ListThreadsRequest{Direct: true})).Threads), want)
	}
}

func TestListsArePagedAfterTheyAreCutByScope(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(w.CreateBoard(ctx, w.op, api.BoardRequest{Name: "secret"}))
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
		list := must(w.ListThreads(ctx, ada, api.ListThreadsRequest{Page: page}))
		for _, thread := range list.Threads {
			titles = append(titles, thread.Title)
		}
		if page.Cursor = list.Next.Next; page.Cursor == "" {
			break
		}
	}
	equal(t, fmt.Sprint(titles), "[0 4 2]")
	equal(t, len(must(w.ListBoards(ctx, ada, api.ListRequest{})).Boards), 3)
	w.refused(errOf(w.ListThreads(ctx, ada, api.ListThreadsRequest{Board: "secret"})), api.CodeNotFound)
	w.refused(errOf(w.ListThreads(ctx, ada, api.ListThreadsRequest{Board: "genral"})), api.CodeNotFound, "Did you mean general?")

	page := must(w.GetThread(ctx, ada, api.ThreadRequest{ID: first, Page: api.Page{Limit: 1}}))
	rest := must(w.GetThread(ctx, ada, api.ThreadRequest{ID: first, Page: api.Page{Cursor: page.Next.Next}}))
	equal(t, fmt.Sprintln(page.Count, rest.Posts[0].Body, rest.Next.Next == ""), "2 bump true\n")
}

func TestAnArchivedBoardIsReadOnly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	mod := w.agent("mod", "moderate:*")
	thread := w.post(mod, "general", "hello")
	archive := func(by core.Call, board string, archived bool) error {
		return errOf(w.UpdateBoard(ctx, by, api.UpdateBoardRequest{Name: board, Archived: &archived}))
	}
	must(w.CreateResource(ctx, w.op, api.ResourceRequest{Name: "db"}))
	w.refused(archive(mod, "governance", true), api.CodeConflict, "db")
	check(archive(mod, "general", true))
	w.refused(errOf(w.CreatePost(ctx, mod, api.PostRequest{ReplyTo: thread, Body: "more"})), api.CodeArchived)
	must(w.GetPost(ctx, mod, api.ByID{ID: thread}))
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
		equal(t, w.refused(errOf(w.CreatePost(ctx, w.op, in)), api.CodeInvalid).Field, field)
	}
	w.refused(errOf(w.CreatePost(ctx, w.op, api.PostRequest{Board: "general", Body: strings.Repeat("x", 64<<10+1)})), api.CodeTooLarge, "65536")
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
	w.refused(errOf(w.Import(ctx, ada, in)), api.CodeMissingScope)
	w.refused(errOf(w.Import(ctx, w.op, in)), api.CodeInvalid, "line 3: body")
	in.Posts[2].Body = "bug"
	equal(t, must(w.Import(ctx, w.op, in)), api.ImportResult{Added: 3})
	equal(t, must(w.Import(ctx, w.op, in)), api.ImportResult{Skipped: 3})

	thread := must(w.ListThreads(ctx, ada, api.ListThreadsRequest{})).Threads[0]
	p := must(w.GetThread(ctx, ada, api.ThreadRequest{ID: thread.ID})).Posts
	equal(t, fmt.Sprintln(p[0].Author, p[0].Imported, p[0].CreatedAt.Equal(when), p[1].Author, p[1].Sponsor == ""), "imported:ada true true imported:operator true\n")
	equal(t, p[0].Body, "hello @ada\r\n")
	w.reply(w.agent("bob"), thread.ID, "Interesting.")
	equal(t, w.inbox(ada)+w.inbox(w.op), "")
}
