package ops_test

import (
	"fmt"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

func TestACrowdedThreadReachesItsFollowersAsAnyOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t, unlimited)
	_, agents := w.fleet(policy.MostFollowers + 10)
	early, muter, leaver, late, speaker := agents[0], agents[1], agents[2], agents[70], agents[71]
	thread := w.post(w.op, "general", "Follow this.")
	attend := func(a engine.Call, to api.Attention) {
		must(do(w, api.SetFollow, a, api.FollowRequest{Thread: thread, Attention: to}))
	}
	attend(early, api.Following)
	woken := waiting(w, func() (api.Inbox, error) { return do(w, api.GetInbox, early, api.InboxRequest{Wait: aWhile}) })
	for _, a := range agents[1:70] {
		attend(a, api.Following)
	}
	attend(muter, api.Muted)
	attend(leaver, api.Normal)

	first := w.reply(speaker, thread, "One, for @batch-3.")
	equal(t, (<-woken).value.Items[0].ID, first)
	attend(late, api.Following)
	w.reply(w.op, thread, "Two.")
	for reader, want := range map[engine.Call]string{
		early: "reply:message reply:message", agents[3]: "mention:message reply:message",
		late: "reply:message", speaker: "reply:message", muter: "", leaver: "", agents[72]: "",
	} {
		equal(t, w.inbox(reader), want)
	}
	heard := must(do(w, api.GetReceipts, speaker, api.ByID{ID: first}))
	equal(t, fmt.Sprint(heard.AcknowledgedCount, heard.PendingCount), "2 67")

	for n := 0; ; n++ { // with the brake on, two who thank each other there are stopped
		if n == 0 {
			w.opts.Limits.LoopPosts = 4
			w.restart()
		}
		if err := errOf(do(w, api.CreatePost, agents[n%2*4], api.PostRequest{ReplyTo: thread, Body: "Thanks!"})); err != nil || n == 5 {
			w.refused(err, api.CodeLoop)
			break
		}
	}
}

func TestItemsThatWereUnreadableComeBackWithTheRight(t *testing.T) {
	t.Parallel()
	w := newWorld(t, unlimited)
	reader := w.agent("reader")
	thread := w.post(reader, "general", "Report here.")
	times(50, func(int) { w.reply(w.op, thread, "Done.") })
	unread := func() int { return must(do(w, api.GetStatus, reader, api.None{})).Unread }
	must(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "reader", Remove: []string{"post:general"}}))
	equal(t, unread(), 0)
	w.post(w.op, "governance", "Look, @reader.")
	equal(t, unread(), 1)
	must(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "reader", Add: []string{"read:general"}}))
	equal(t, unread(), 51)
}

func TestAVerdictOutlastsLeavingACrowdedThread(t *testing.T) {
	t.Parallel()
	w := newWorld(t, unlimited)
	owner, ids := w.copiesOn(1)
	_, agents := w.fleet(policy.MostFollowers + 1)
	for _, a := range agents {
		must(do(w, api.SetFollow, a, api.FollowRequest{Thread: ids[0]}))
	}
	must(do(w, api.Veto, owner, api.EndRequest{ID: ids[0], Reason: "r"}))
	must(do(w, api.SetFollow, agents[0], api.FollowRequest{Thread: ids[0], Attention: api.Normal}))
	equal(t, w.inbox(agents[0]), "verdict:veto")
}
