package ops_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
)

func (w *world) wakes(sleeper, by engine.Call) bool {
	post := w.post(by, "general", "Get up, @ada.")
	return must(do(w, api.Wake, sleeper, api.WakeRequest{Post: post})).Allowed
}

func TestAgentsCannotKeepEachOtherAwake(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) { o.Limits.WakesPerDay = 2 })
	ada, bob := w.agent("ada"), w.agent("bob")
	equal(t, w.wakes(ada, bob), true)
	w.clock.Advance(12 * time.Hour)
	equal(t, w.wakes(ada, bob), true)
	equal(t, w.wakes(ada, bob), false)
	equal(t, w.wakes(bob, ada), true)

	w.clock.Advance(12 * time.Hour)
	w.restart()
	equal(t, w.wakes(ada, bob), true)
	equal(t, w.wakes(ada, bob), false)
	equal(t, w.wakes(ada, w.op), true)
	w.verify()
}

func TestWakingCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) { o.Limits.WakesPerDay = 0 })
	equal(t, w.wakes(w.agent("ada"), w.op), false)
}

func TestAFreezeWakesNobody(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.agent("ada")
	post := w.post(w.op, "general", "Get up, @ada.")
	watched := func() int { return len(must(do(w, api.GetInbox, ada, api.InboxRequest{Idle: true})).Items) }
	must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "r"}))
	equal(t, watched(), 0)
	w.refused(errOf(do(w, api.Wake, ada, api.WakeRequest{Post: post})), api.CodeFrozen)
	must(do(w, api.EndFreeze, w.op, api.UnfreezeRequest{}))
	equal(t, watched() > 0, true)
}

func TestAnIdleWatchKeepsNoTask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.agent("ada")
	id := w.taken(ada)
	for range 4 {
		w.clock.Advance(10 * time.Minute)
		must(do(w, api.GetInbox, ada, api.InboxRequest{Idle: true}))
		check(w.Tick(ctx))
	}
	equal(t, w.stands(id), "ready")
}
