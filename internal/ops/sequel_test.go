package ops_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

// item gives the first post of a kind in an inbox.
func (w *world) item(of engine.Call, kind api.PostKind) api.Post {
	w.t.Helper()
	for _, item := range must(do(w, api.GetInbox, of, api.InboxRequest{})).Items {
		if item.Post.Kind == kind {
			return item.Post
		}
	}
	w.t.Fatalf("no %s in the inbox", kind)
	return api.Post{}
}

func TestAnItemShowsThePresentState(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := e.propose(e.dev)
	equal(t, e.item(e.owner, api.PostProposal).Now, "")
	must(e.hold(e.reviewer, id, time.Minute))
	equal(t, e.item(e.dev, api.PostHold).Now, "")
	e.clock.Advance(time.Hour)
	e.contains(e.item(e.dev, api.PostHold).Now, "ended at 09:01:00 UTC")

	check(e.approve(e.op, id))
	e.contains(e.item(e.owner, api.PostProposal).Now, "is now cleared")
	must(e.lease(e.dev, id))
	check(e.veto(e.op, id))
	veto := e.item(e.dev, api.PostVeto)
	e.contains(veto.Notice, "Its lease has already ended")
	equal(t, veto.Now, "")
	must(do(e, api.CloseProposal, e.owner, api.CloseRequest{ID: id}))
	e.contains(e.item(e.dev, api.PostVeto).Now, "nothing to close")

	must(do(e, api.StartFreeze, e.op, api.FreezeRequest{Reason: "drill"}))
	equal(t, e.item(e.dev, api.PostAlert).Now, "")
	must(do(e, api.EndFreeze, e.op, api.UnfreezeRequest{}))
	equal(t, e.item(e.dev, api.PostAlert).Now, "The freeze has ended.")
}

func TestOnlyAPersonsAnswerToTheReadersOwnAskIsVerified(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	verified := func(reader engine.Call, post int64) bool {
		return must(do(e, api.GetPost, reader, api.ByID{ID: post})).VerifiedAnswer
	}
	sponsor, asker, id := e.ask()
	own := e.reply(asker, id, "Yes, says my sponsor.")
	byReply := e.reply(sponsor, id, "Use the blue one.")
	later := e.reply(sponsor, id, "By the way…")
	equal(t, [4]bool{verified(asker, own), verified(asker, byReply), verified(asker, later), verified(e.op, byReply)}, [4]bool{false, true, false, false})
	e.contains(e.item(sponsor, api.PostAsk).Now, "answered by sam")

	id = must(do(e, api.CreateAsk, asker, api.AskRequest{Reason: "And now?"})).ID
	must(do(e, api.AnswerAsk, sponsor, api.AnswerRequest{ID: id, Body: "The red one."}))
	equal(t, e.item(asker, api.PostAnswer).VerifiedAnswer, true)
}
