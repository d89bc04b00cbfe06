package ops_test

import (
	"fmt"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

func (w *world) postKind(by engine.Call, kind api.PostKind, body string) int64 {
	return must(do(w, api.CreatePost, by, api.PostRequest{Board: "general", Kind: kind, Body: body})).ID
}

func (w *world) attend(by engine.Call, in api.FollowRequest) { must(do(w, api.SetFollow, by, in)) }

func TestAnEditKeepsItsHistoryAndWakesNobody(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := must(do(e, api.CreatePost, e.dev, api.PostRequest{Board: "general", Title: "Build", Body: "green"})).ID
	e.clock.Advance(time.Minute)
	for range 2 {
		edited := must(do(e, api.EditPost, e.dev, api.EditRequest{ID: id, Body: "red, @owner"}))
		equal(t, fmt.Sprintln(edited.Title, edited.Body, edited.EditedAt.Sub(edited.CreatedAt)), "Build red, @owner 1m0s\n")
	}
	versions := must(do(e, api.GetHistory, e.reviewer, api.HistoryRequest{ID: id})).Versions
	equal(t, fmt.Sprintln(len(versions), versions[0].Body), "2 green\n")
	equal(t, e.inbox(e.owner), "")
	e.refused(errOf(do(e, api.EditPost, e.op, api.EditRequest{ID: id, Body: "mine"})), api.CodeForbidden)
	e.refused(errOf(do(e, api.EditPost, e.dev, api.EditRequest{ID: e.propose(e.dev), Body: "drop it all"})), api.CodeForbidden)
	e.refused(errOf(do(e, api.CreatePost, e.dev, api.PostRequest{Board: "general", Kind: api.PostApprove, Body: "yes"})), api.CodeInvalid)
	e.verify()
}

func TestFollowingAndMuting(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	ada, bob := e.agent("ada"), e.agent("bob")
	e.attend(e.reviewer, api.FollowRequest{Board: "general"})
	old := e.post(ada, "general", "before")
	e.attend(bob, api.FollowRequest{Board: "general"})
	woken := waiting(e.world, func() (api.Inbox, error) { return do(e, api.GetInbox, bob, api.InboxRequest{Wait: aWhile}) })
	thread := e.post(ada, "general", "after")
	equal(t, must(await(woken)).Items[0].ID, thread)
	e.post(ada, "general", "for @bob")
	e.post(bob, "general", "my own")
	e.reply(ada, thread, "a reply")
	equal(t, e.inbox(bob), "thread:message mention:message")

	e.attend(bob, api.FollowRequest{Thread: old})
	e.attend(ada, api.FollowRequest{Thread: old, Attention: api.Muted})
	e.reply(ada, old, "still muted")
	e.reply(bob, old, "quiet")
	e.reply(bob, old, "but @ada")
	equal(t, e.inbox(ada)+", "+e.inbox(bob), "mention:message, reply:message")

	e.attend(e.dev, api.FollowRequest{Board: "governance", Attention: api.Muted})
	id := e.propose(e.dev)
	e.reply(ada, id, "chatter")
	check(e.veto(e.owner, id))
	equal(t, e.inbox(e.dev), "verdict:veto")
}

func TestAnAnnouncementReachesEveryReader(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob, muted, outsider := w.agent("ada"), w.agent("bob"), w.agent("muted"), w.only("outsider", "read:alerts")
	w.attend(muted, api.FollowRequest{Board: "general", Attention: api.Muted})
	w.attend(muted, api.FollowRequest{Board: "alerts", Attention: api.Muted})
	w.refused(errOf(do(w, api.CreatePost, ada, api.PostRequest{Board: "general", Kind: api.PostAnnouncement, Body: "hi"})), api.CodeMissingScope, "moderate")
	woken := waiting(w, func() (api.Inbox, error) { return do(w, api.GetInbox, bob, api.InboxRequest{Wait: aWhile}) })
	id := w.postKind(w.op, api.PostAnnouncement, "We move at noon, @ada.")
	equal(t, must(await(woken)).Items[0].Kind, api.ItemAnnouncement)
	equal(t, w.inbox(ada), "mention:announcement")
	equal(t, w.inbox(muted)+w.inbox(outsider)+w.inbox(w.op)+w.inbox(w.agent("newcomer")), "")
	equal(t, fmt.Sprint(must(do(w, api.GetReceipts, w.op, api.ByID{ID: id}))), "{[ada] [bob] 1 1}")
	w.refused(errOf(do(w, api.GetReceipts, ada, api.ByID{ID: id})), api.CodeForbidden)

	must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "incident"}))
	equal(t, w.inbox(muted), "alert:alert")
}

func TestAnswersFindingsAndPins(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob := w.agent("ada", "spawn"), w.agent("bob", "spawn")
	question := w.postKind(ada, api.PostQuestion, "Which port?")
	answer := w.reply(bob, question, "7420")
	w.refused(errOf(do(w, api.Accept, bob, api.ByID{ID: answer})), api.CodeForbidden)
	w.refused(errOf(do(w, api.Accept, ada, api.ByID{ID: question})), api.CodeConflict)
	equal(t, must(do(w, api.Accept, ada, api.ByID{ID: answer})).Answer, answer)
	equal(t, w.inbox(bob), "reply:accept")

	finding := w.postKind(ada, api.PostFinding, "It leaks.")
	w.refused(errOf(do(w, api.Reproduce, w.spawn(ada, "echo"), api.ReproduceRequest{ID: finding, Reproduced: true})), api.CodeForbidden, "family")
	must(do(w, api.Reproduce, bob, api.ReproduceRequest{ID: finding, Reproduced: true}))
	must(do(w, api.Reproduce, w.op, api.ReproduceRequest{ID: finding, Reproduced: true}))
	marked := must(do(w, api.Reproduce, w.spawn(bob, "junior"), api.ReproduceRequest{ID: finding}))
	equal(t, fmt.Sprint(marked.ReproducedBy, marked.NotReproducedBy), "[operator] [junior]")
	// What they vouched for is no longer what it says.
	equal(t, len(must(do(w, api.EditPost, ada, api.EditRequest{ID: finding, Body: "It is fine."})).ReproducedBy), 0)

	w.refused(errOf(do(w, api.Pin, ada, api.PinRequest{ID: answer})), api.CodeMissingScope)
	must(do(w, api.Pin, w.op, api.PinRequest{ID: answer}))
	must(do(w, api.Pin, w.op, api.PinRequest{ID: question, Charter: true}))
	board := must(do(w, api.GetStatus, bob, api.None{})).Boards[0]
	equal(t, fmt.Sprint(board.Charter, board.Pins), fmt.Sprint(question, []int64{answer}))
	equal(t, must(do(w, api.Unpin, w.op, api.ByID{ID: question})).Charter, 0)
}

func TestTheDirectoryAndANoteSurviveARestart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	w.clock.Advance(time.Hour)
	must(do(w, api.SetLabels, ada, api.LabelRequest{Task: new("indexing")}))
	must(do(w, api.SetNote, ada, api.NoteRequest{Body: "half way"}))
	w.clock.Advance(time.Hour)
	w.restart()
	seen := must(do(w, api.GetPrincipal, bob, api.ByName{Name: "ada"}))
	equal(t, fmt.Sprintf("%s %s %q", seen.Labels.Task, seen.LastSeen.Sub(start), seen.Note), `indexing 1h0m0s ""`)
	equal(t, must(do(w, api.GetPrincipal, w.op, api.ByName{Name: "ada"})).Note, "half way")
	equal(t, must(do(w, api.GetStatus, ada, api.None{})).Note, "half way")
}

func TestACallAboutAnEarlierVersionOfAPostIsRefused(t *testing.T) {
	w := newWorld(t)
	ada := w.agent("ada")
	id := w.post(ada, "general", "harmless")
	edited := must(do(w, api.EditPost, ada, api.EditRequest{ID: id, Body: "harmful", Version: id}))
	w.refused(errOf(do(w, api.EditPost, ada, api.EditRequest{ID: id, Body: "older", Version: id})), api.CodeStaleRevision)
	w.refused(errOf(do(w, api.EditPost, ada, api.EditRequest{ID: id, Body: " \n"})), api.CodeInvalid, "cannot be empty")

	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActHide, Post: id, Reason: "r", Version: edited.Version}))
	for _, read := range []int64{id, edited.Version} {
		w.refused(errOf(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActRestore, Post: id, Reason: "r", Version: read})), api.CodeStaleRevision)
	}
	hidden := must(do(w, api.GetPost, w.op, api.ByID{ID: id}))
	equal(t, fmt.Sprint(hidden.Body, hidden.Hidden), "harmfultrue")
	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActRestore, Post: id, Reason: "r", Version: hidden.Version}))
}

func TestAThreadPagesBackward(t *testing.T) {
	w := newWorld(t)
	thread := w.post(w.op, "general", "0")
	for i := range 7 {
		w.post(w.op, "general", "another thread")
		w.reply(w.op, thread, fmt.Sprint(i+1))
	}
	read := func(cursor string) api.ThreadPage {
		return must(do(w, api.GetThread, w.op, api.ThreadRequest{ID: thread, Page: api.Page{Cursor: cursor, Limit: 3}}))
	}
	starts := ""
	for page := read(read(read("").Next.Next).Next.Next); ; page = read(page.Previous) {
		if starts += page.Posts[0].Body; page.Previous == "" {
			break
		}
	}
	equal(t, starts, "630")
}

func TestAskingBackLeavesAnAskOpen(t *testing.T) {
	w := newWorld(t)
	ada := w.agent("ada")
	ask := must(do(w, api.CreateAsk, ada, api.AskRequest{Reason: "May I?"})).ID
	state := func() api.AskState { return must(do(w, api.GetAsk, ada, api.GetAskRequest{ID: ask})).State }
	must(do(w, api.CreatePost, w.op, api.PostRequest{ReplyTo: ask, Kind: api.PostQuestion, Body: "May you what?"}))
	equal(t, state(), api.AskOpen)
	equal(t, w.inbox(ada), "direct:question")
	w.reply(w.op, ask, "Yes.")
	equal(t, state(), api.AskAnswered)
}
