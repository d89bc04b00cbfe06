package ops_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/policy"
)

// untilLimited repeats a call while it gets the answer want, and gives how many it took to be too fast.
func (w *world) untilLimited(most int, want api.Code, call func() error) int {
	w.t.Helper()
	for n := range most {
		err := call()
		if api.CodeOf(err) == api.CodeTooFast {
			return n
		}
		equal(w.t, api.CodeOf(err), want)
	}
	w.t.Fatalf("%d calls were not limited", most)
	return 0
}

func TestAnAgentWithNoScopesIsLimited(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	idle, limits := w.only("idle"), policy.DefaultLimits()
	issued := w.untilLimited(1000, "", func() error { return errOf(do(w, api.IssueToken, idle, api.TokenRequest{Name: "idle"})) })
	equal(t, issued, 2*limits.PostsPerMinute)

	mistyped := api.PostRequest{To: []string{"nobody"}, Body: "b"}
	refusal := api.CodeOf(errOf(do(w, api.CreatePost, idle, mistyped)))
	equal(t, 1+w.untilLimited(400, refusal, func() error { return errOf(do(w, api.CreatePost, idle, mistyped)) }), limits.PostsPerMinute)
}

func TestRenewalsLeaveRoomForAHold(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	proposal, lease := e.running(e.dev)
	for range policy.DefaultLimits().StopsPerMinute + 5 {
		must(do(e, api.RenewLease, e.dev, api.RenewRequest{ID: lease}))
	}
	must(e.hold(e.dev, proposal, 0))
	e.refused(e.gate(e.dev), api.CodeHeld)
}

func smallBudgets(o *ops.Options) {
	o.Limits.PostsPerMinute, o.Limits.FamilyPostsPerMinute, o.Limits.StopsPerMinute = 4, 9, 3
}

const missing = 1 << 40

// budgets has a call for each budget that is refused as not found, and how many fit in smallBudgets.
var budgets = map[policy.Budget]struct {
	room int
	call func(*world, engine.Call) error
}{
	policy.ForTalk: {4, func(w *world, by engine.Call) error {
		return errOf(do(w, api.CreatePost, by, api.PostRequest{ReplyTo: missing, Body: "b"}))
	}},
	policy.ForStops: {3, func(w *world, by engine.Call) error {
		return errOf(do(w, api.PlaceHold, by, api.HoldRequest{Proposal: missing, Reason: "r"}))
	}},
	policy.ForRenewals: {30, func(w *world, by engine.Call) error {
		return errOf(do(w, api.RenewLease, by, api.RenewRequest{ID: missing}))
	}},
	policy.ForChanges: {8, func(w *world, by engine.Call) error {
		return errOf(do(w, api.LiftHold, by, api.LiftRequest{ID: missing}))
	}},
	policy.ForFleets: {4, func(w *world, by engine.Call) error {
		return errOf(do(w, api.RecordSignal, by, api.SignalRequest{Resource: "missing", Kind: api.SignalDown}))
	}},
	policy.ForOnceOnly: {4, func(w *world, by engine.Call) error {
		return errOf(do(w, api.ReleaseLease, by, api.ReleaseRequest{ID: missing}))
	}},
}

func TestEachBudgetIsItsOwnAndCountsRefusals(t *testing.T) {
	for budget, spent := range budgets {
		t.Run(budget.String(), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, smallBudgets)
			ada, bob, person := w.agent("ada"), w.agent("bob"), w.human("person")
			another := bearer(must(do(w, api.IssueToken, w.op, api.TokenRequest{Name: "ada"})).Token)
			equal(t, w.untilLimited(100, api.CodeNotFound, func() error { return spent.call(w, ada) }), spent.room)
			limited := w.refused(spent.call(w, another), api.CodeTooFast, budget.String())

			for other, b := range budgets {
				if other != budget {
					w.refused(b.call(w, ada), api.CodeNotFound)
				}
			}
			w.refused(spent.call(w, bob), api.CodeNotFound)
			for range spent.room + 1 {
				w.refused(spent.call(w, person), api.CodeNotFound)
			}
			w.clock.Advance(limited.RetryAfter.Std())
			w.refused(spent.call(w, ada), api.CodeNotFound)
		})
	}
}

func TestWorkThatSucceedsHasMoreRoomThanWorkThatDoesNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, smallBudgets)
	ada := w.agent("ada", "signal:repo", "use:repo")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "repo", Mode: api.ModeLease}))
	signals := w.untilLimited(100, "", func() error {
		w.clock.Advance(time.Millisecond)
		return errOf(do(w, api.RecordSignal, ada, api.SignalRequest{Resource: "repo", Kind: api.SignalUp, Subject: "s", ID: w.clock.Now().String()}))
	})
	equal(t, signals, w.Limits.FamilyPostsPerMinute)

	for range 2 * w.Limits.PostsPerMinute {
		lease := must(do(w, api.TakeLease, ada, api.LeaseRequest{Resource: "repo"}))
		must(do(w, api.ReleaseLease, ada, api.ReleaseRequest{ID: lease.ID}))
	}
}
