package ops_test

import (
	"fmt"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

func (w *world) counts(by engine.Call) api.Counts {
	return must(do(w, api.GetCounts, by, api.CountsRequest{Work: true}))
}

func (w *world) selected(by engine.Call, only api.Selection) (ids []int64) {
	for _, p := range must(do(w, api.ListProposals, by, api.ListProposalsRequest{Only: only, Page: api.Page{Limit: 100}})).Proposals {
		ids = append(ids, p.ID)
	}
	return ids
}

func TestCountsAreWholeAndTakeEachThingOnce(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Owners: []string{"owner", "operator"}})
	interrupted, _ := e.running(e.dev)
	e.pass(10 * time.Minute)
	n := e.counts(e.op)
	equal(t, fmt.Sprint(n.Waiting, n.Reviews, n.Alerts, n.Work), "1 1 1 {0 0 1 0 0}")

	for i := range 60 {
		e.propose(e.dev)
		must(do(e, api.CreateAsk, e.dev, api.AskRequest{Reason: "Why?"}))
		must(do(e, api.CreateReport, e.reviewer, api.ReportRequest{Post: e.post(e.dev, "general", fmt.Sprint("Spam ", i)), Reason: "Spam"}))
		e.file(e.dev, api.TaskTerms{Assignee: "operator"})
		e.clock.Advance(time.Minute)
	}
	e.pass(time.Hour)
	n = e.counts(e.op)
	equal(t, fmt.Sprint(n.Waiting, n.Reviews, n.Asks, n.Reported, n.Tasks, n.Alerts, len(n.Repeats)), "181 61 60 60 60 3 3")
	equal(t, len(e.selected(e.op, api.OnlyReview)), 61)
	equal(t, fmt.Sprint(e.selected(e.op, api.OnlyBlocking)), fmt.Sprintf("[%d]", interrupted))
	equal(t, fmt.Sprint(e.counts(e.owner).Waiting, e.counts(e.dev).Waiting), "61 0")

	// Once the proposals wait for another, only the alerts tell the operator of them.
	e.update(api.ResourceRequest{Owners: []string{"owner"}})
	n = e.counts(e.op)
	equal(t, fmt.Sprint(n.Waiting, n.Reviews, len(e.selected(e.op, api.OnlyUnapproved))), "122 0 60")
}

func TestALeaseSaysWhatStopsItAsTheGateDoes(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease, OnHold: api.OnHoldFinish})
	other := e.agent("other", "use:db")
	proposal := e.cleared(e.dev, "train")
	leases := map[engine.Call]int64{
		e.dev: must(do(e, api.TakeLease, e.dev, api.LeaseRequest{Proposal: proposal, Shared: true})).ID,
		other: must(do(e, api.TakeLease, other, api.LeaseRequest{Resource: "db", Shared: true})).ID,
	}
	expect := func(want api.WorkCounts) {
		t.Helper()
		equal(t, e.counts(e.op).Work, want)
		for holder, id := range leases {
			equal(t, must(do(e, api.GetLease, e.op, api.ByID{ID: id})).Stopped, api.CodeOf(e.gate(holder)))
		}
		equal(t, len(e.selected(e.op, api.OnlyRunning)), 1)
	}
	expect(api.WorkCounts{Running: 2})
	must(e.hold(e.owner, proposal, 0))
	expect(api.WorkCounts{Running: 2, Holds: 1})
	twins := must(e.hold(e.op, e.propose(other, "train"), 0))
	expect(api.WorkCounts{Running: 1, Stopped: 1, Holds: 2})
	equal(t, must(do(e, api.GetLease, e.op, api.ByID{ID: leases[e.dev]})).Hold, twins.ID)
	check(e.lift(e.op, twins))

	must(do(e, api.StartFreeze, e.op, api.FreezeRequest{Reason: "drill"}))
	expect(api.WorkCounts{Stopped: 2, Holds: 1})
	must(do(e, api.EndFreeze, e.op, api.UnfreezeRequest{}))
	must(do(e, api.PlanMaintenance, e.owner, api.MaintenanceRequest{Resource: "db", StartsIn: api.Duration(time.Minute), Duration: api.Duration(time.Hour), Reason: "upgrade"}))
	expect(api.WorkCounts{Running: 2, Holds: 1, Upcoming: 1})
	e.clock.Advance(time.Minute)
	expect(api.WorkCounts{Stopped: 2, Holds: 2})
}

func TestCountsAndStopsTellNothingOfAnotherSpace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "gpu", Mode: api.ModeLease}))
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "other", Mode: api.ModeLease}))
	a, b := w.run("a", "use:gpu"), w.run("b", "use:gpu", "use:other")
	ada, bob := a.join("ada"), b.join("bob")
	lease := must(do(w, api.TakeLease, bob, api.LeaseRequest{Resource: "gpu"}))
	must(do(w, api.TakeLease, bob, api.LeaseRequest{Resource: "other"}))
	must(do(w, api.PlaceHold, b.steward, api.HoldRequest{Proposal: w.plan(bob, "gpu"), Reason: "r"}))
	must(do(w, api.CreateAsk, bob, api.AskRequest{Reason: "Why?"}))
	must(do(w, api.StartFreeze, b.steward, api.FreezeRequest{Space: "b", Reason: "drill"}))

	equal(t, must(do(w, api.GetLease, b.steward, api.ByID{ID: lease.ID})).Stopped, api.CodeFrozen)
	equal(t, must(do(w, api.GetLease, ada, api.ByID{ID: lease.ID})).Stopped, "")
	equal(t, w.counts(ada).Work, api.WorkCounts{Running: 1})
	n := w.counts(looking(a.steward, "a"))
	equal(t, fmt.Sprint(n.Waiting, n.Work, w.selected(ada, api.OnlyUnapproved)), "0 {0 0 0 0 0} []")
}
