package ops_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

// estate is a world with the resource db, its owner, a proposer and a reviewer.
type estate struct {
	*world
	owner, dev, reviewer engine.Call
}

func newEstate(t *testing.T, db api.ResourceRequest) *estate {
	t.Parallel()
	w := newWorld(t)
	e := &estate{world: w, owner: w.agent("owner"), dev: w.agent("dev", "use:*", "spawn"), reviewer: w.agent("reviewer")}
	e.resource("db", db)
	return e
}

func (e *estate) resource(name string, in api.ResourceRequest) {
	if in.Name = name; in.Owners == nil {
		in.Owners = []string{"owner"}
	}
	must(do(e, api.CreateResource, e.op, in))
}

func (e *estate) update(in api.ResourceRequest) {
	in.Name = "db"
	must(do(e, api.UpdateResource, e.op, in))
}

func (e *estate) propose(by engine.Call, command ...string) int64 {
	return must(do(e, api.Propose, by, api.ProposeRequest{Resources: []string{"db"}, Title: "Migrate", Plan: "Add a column.", Command: command})).ID
}

func (e *estate) get(id int64) api.Proposal {
	return must(do(e, api.GetProposal, e.op, api.ProposalRequest{ID: id}))
}

func (e *estate) is(id int64, want api.State) {
	e.t.Helper()
	if p := e.get(id); p.State != want {
		e.t.Fatalf("state is %s, want %s: %s", p.State, want, p.Summary)
	}
}

func (e *estate) approve(by engine.Call, id int64) error {
	return errOf(do(e, api.Approve, by, api.ApproveRequest{ID: id, Revision: e.get(id).Revision}))
}

func (e *estate) cleared(by engine.Call, command ...string) int64 {
	id := e.propose(by, command...)
	check(e.approve(e.owner, id))
	e.clock.Advance(time.Minute)
	return id
}

func (e *estate) lease(by engine.Call, proposal int64) (api.Lease, error) {
	return do(e, api.TakeLease, by, api.LeaseRequest{Proposal: proposal})
}

func (e *estate) running(by engine.Call) (proposal, lease int64) {
	proposal = e.cleared(by)
	return proposal, must(e.lease(by, proposal)).ID
}

func (e *estate) hold(by engine.Call, proposal int64, ttl time.Duration) (api.Hold, error) {
	in := api.HoldRequest{Proposal: proposal, Reason: "backup is running", TTL: api.Duration(ttl)}
	if proposal == 0 {
		in.Resource = "db"
	}
	return do(e, api.PlaceHold, by, in)
}

func (e *estate) lift(by engine.Call, hold api.Hold) error {
	return errOf(do(e, api.LiftHold, by, api.LiftRequest{ID: hold.ID}))
}

func (e *estate) veto(by engine.Call, id int64) error {
	return errOf(do(e, api.Veto, by, api.EndRequest{ID: id, Reason: "drops a table"}))
}

func (e *estate) gate(by engine.Call) error {
	return errOf(do(e, api.Gate, by, api.GateRequest{Resource: "db"}))
}

func TestAProposalRunsItsCourse(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := e.propose(e.dev, "psql", "-f", "up.sql")
	e.contains(e.get(id).Summary, "1 approval for db from owner", "cannot clear before 09:01:00 UTC")
	equal(t, e.inbox(e.owner), "review:proposal")
	equal(t, len(must(do(e, api.GetStatus, e.owner, api.None{})).Reviews), 1)
	e.refused(e.gate(e.dev), api.CodeNoLease, "is open. Wait with")
	e.refused(errOf(e.lease(e.dev, id)), api.CodeNotCleared, "from owner", fmt.Sprint("commons wait ", id))

	hold := must(e.hold(e.reviewer, id, 0))
	refusal := e.refused(errOf(e.lease(e.dev, id)), api.CodeHeld, "reviewer", `"backup is running"`, "09:15:00 UTC")
	equal(t, refusal.Hold, hold.ID)
	check(e.lift(e.reviewer, hold))
	check(e.approve(e.owner, id))
	e.is(id, api.StateOpen)
	equal(t, e.get(id).ClearsAt, start.Add(time.Minute))
	equal(t, len(must(do(e, api.GetStatus, e.owner, api.None{})).Reviews), 0)

	e.clock.Advance(time.Minute)
	e.is(id, api.StateCleared)
	e.refused(errOf(e.lease(e.agent("other", "use:db"), id)), api.CodeForbidden, "only its proposer")
	lease := must(e.lease(e.dev, id))
	e.is(id, api.StateRunning)
	equal(t, must(do(e, api.Gate, e.dev, api.GateRequest{Resource: "DB"})).Lease, lease.ID)
	e.refused(errOf(do(e, api.Amend, e.dev, api.AmendRequest{ID: id, Plan: "More."})), api.CodeConflict, "has run")

	e.restart()
	must(do(e, api.ReleaseLease, e.dev, api.ReleaseRequest{ID: lease.ID, Outcome: api.OutcomeFailed, ExitCode: new(7)}))
	e.is(id, api.StateFailed)
	e.refused(e.gate(e.dev), api.CodeNoLease)
	equal(t, e.kinds(id), "proposal hold lift approve lease outcome")
	equal(t, e.inbox(e.dev), "verdict:hold verdict:lift verdict:approve")
	equal(t, e.inbox(e.owner), "verdict:hold verdict:lift verdict:outcome")
	e.verify()
}

func TestWhoseApprovalCounts(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Approvals: new(2), ReviewWindow: span(0)})
	child, boss := e.spawn(e.dev, "child", "use:db"), e.agent("boss", "spawn", "own:db")
	deputy := e.spawn(boss, "deputy")
	e.update(api.ResourceRequest{Owners: []string{"owner", "dev", "child", "boss", "deputy"}})

	id := e.propose(child)
	e.refused(e.approve(child, id), api.CodeForbidden, "it is the proposer")
	e.refused(e.approve(e.dev, id), api.CodeForbidden, "family")
	e.refused(e.approve(e.reviewer, id), api.CodeForbidden, "neither an owner")
	check(e.approve(boss, id))
	check(e.approve(boss, id))
	check(e.approve(deputy, id))
	e.is(id, api.StateOpen)
	equal(t, fmt.Sprint(e.get(id).WaitingFor), "[owner]")
	equal(t, e.kinds(id), "proposal approve approve")

	e.update(api.ResourceRequest{AncestorsApprove: new(true)})
	check(e.approve(e.dev, id))
	e.is(id, api.StateCleared)
	e.refused(e.approve(child, e.propose(e.dev)), api.CodeForbidden, "family")

	e.update(api.ResourceRequest{HumanApprovals: new(1)})
	e.is(id, api.StateOpen)
	equal(t, fmt.Sprint(e.get(id).WaitingFor), "[operator]")
	check(e.approve(e.op, id))
	e.is(id, api.StateCleared)
}

func TestAHumansOwnAgentsCannotApproveThem(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{ReviewWindow: span(0)})
	ada := e.human("ada", "use:db")
	hers := e.spawn(ada, "hers")
	e.update(api.ResourceRequest{Owners: []string{"hers"}})
	id := e.propose(ada)
	e.refused(e.approve(hers, id), api.CodeForbidden)
	equal(t, e.inbox(e.op), "review:proposal")
	check(e.approve(e.op, id))
	e.is(id, api.StateCleared)
}

func TestAnOperatorApprovesTheirOwnOnlyWhenNobodyElseCan(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := e.propose(e.op)
	must(do(e, api.Approve, e.op, api.ApproveRequest{ID: id, Revision: 1, WaiveWindow: true}))
	e.is(id, api.StateCleared)
	e.contains(must(do(e, api.GetThread, e.op, api.ThreadRequest{ID: id})).Posts[1].Notice, "their own proposal", "waived")

	second := e.human("second", "admin")
	id = e.propose(e.op)
	e.refused(e.approve(e.op, id), api.CodeForbidden, "someone else")
	check(e.approve(second, id))
	e.refused(errOf(do(e, api.Approve, e.owner, api.ApproveRequest{ID: e.propose(e.dev), Revision: 1, WaiveWindow: true})), api.CodeForbidden)
}

func TestStandingIsCheckedAgainAtTheLease(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := e.cleared(e.dev)
	must(do(e, api.Suspend, e.op, api.StandingRequest{Name: "owner", Reason: "odd"}))
	e.refused(errOf(e.lease(e.dev, id)), api.CodeNotCleared, "from operator")
	equal(t, e.get(id).Approvals[0].Counts, false)
	must(do(e, api.Reinstate, e.op, api.StandingRequest{Name: "owner", Reason: "fine"}))
	must(e.lease(e.dev, id))
}

func TestAmendingVoidsApprovals(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := e.cleared(e.dev, "psql")
	e.refused(errOf(do(e, api.Amend, e.owner, api.AmendRequest{ID: id, Plan: "Mine."})), api.CodeForbidden)
	e.refused(errOf(do(e, api.Amend, e.dev, api.AmendRequest{ID: id, Command: []string{"psql"}})), api.CodeInvalid, "must differ")
	p := must(do(e, api.Amend, e.dev, api.AmendRequest{ID: id, Command: []string{"dropdb", "app"}}))
	equal(t, fmt.Sprintln(p.State, p.Revision, p.Plan, p.Command, p.Approvals), "open 2 Add a column. [dropdb app] []\n")
	e.refused(errOf(do(e, api.Approve, e.owner, api.ApproveRequest{ID: id, Revision: 1})), api.CodeStaleRevision)
	check(e.approve(e.owner, id))
	e.is(id, api.StateOpen)
	e.clock.Advance(time.Minute)
	e.is(id, api.StateCleared)
}

func TestSilenceIsConsentWithNoApprovals(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Approvals: new(0), ReviewWindow: span(10 * time.Second)})
	id := e.propose(e.dev)
	equal(t, e.inbox(e.owner), "review:proposal")
	done := waiting(e.world, func() (api.Proposal, error) {
		return do(e, api.GetProposal, e.dev, api.ProposalRequest{ID: id, Wait: aWhile})
	})
	check(e.clock.BlockUntilContext(ctx, 1))
	e.clock.Advance(10 * time.Second)
	equal(t, (<-done).value.State, api.StateCleared)
}

func TestExpiryDoesNotCountTimeHeld(t *testing.T) {
	const day = 24 * time.Hour
	e := newEstate(t, api.ResourceRequest{})
	cleared, open := e.cleared(e.dev), e.propose(e.agent("other", "use:db"))
	must(e.hold(e.op, 0, 2*day))
	e.clock.Advance(3*day - time.Second)
	e.is(cleared, api.StateCleared)
	e.clock.Advance(time.Second)
	e.is(cleared, api.StateExpired)
	e.refused(errOf(e.lease(e.dev, cleared)), api.CodeConflict, "expired")

	// Were it not on record by now, a stricter policy would make it open again.
	e.update(api.ResourceRequest{Approvals: new(2)})
	e.is(cleared, api.StateExpired)

	e.clock.Advance(6*day - time.Second)
	e.is(open, api.StateOpen)
	e.clock.Advance(time.Second)
	e.is(open, api.StateExpired)
	check(e.Tick(ctx))
	check(e.Tick(ctx))
	equal(t, e.kinds(open), "proposal outcome")
}

func TestWhoMayHoldAndForHowLong(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id, ada := e.propose(e.dev), e.human("ada")
	e.refused(errOf(e.hold(e.only("reader", "read:*"), id, 0)), api.CodeMissingScope, "review:db")
	e.refused(errOf(e.hold(e.reviewer, 0, 0)), api.CodeForbidden)
	e.refused(errOf(e.hold(e.reviewer, id, 61*time.Minute)), api.CodeInvalid, "1h")
	e.refused(errOf(e.hold(e.owner, 0, 25*time.Hour)), api.CodeInvalid, "24h")
	equal(t, must(e.hold(ada, 0, 0)).ExpiresAt.IsZero(), true)
	equal(t, must(e.hold(e.owner, id, 24*time.Hour)).ExpiresAt, start.Add(24*time.Hour))
	must(e.hold(e.owner, id, 0))

	boss := e.agent("boss", "spawn")
	check(e.lift(boss, must(e.hold(boss, id, 0))))
	e.refused(errOf(e.hold(e.spawn(boss, "minion"), id, 0)), api.CodeConflict, "family boss")
	must(do(e, api.Amend, e.dev, api.AmendRequest{ID: id, Plan: "Again."}))
	must(e.hold(boss, id, 0))
}

func TestWhoMayLift(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id, ada, second := e.propose(e.dev), e.human("ada"), e.agent("second")
	e.update(api.ResourceRequest{Owners: []string{"owner", "second", "dev"}})

	byReviewer := must(e.hold(e.reviewer, id, 0))
	e.refused(e.lift(ada, byReviewer), api.CodeForbidden)
	e.refused(e.lift(e.dev, byReviewer), api.CodeForbidden) // an owner, but its approval would not count
	check(e.lift(e.owner, byReviewer))
	e.refused(e.lift(e.owner, byReviewer), api.CodeConflict, "ended")

	for _, hold := range []api.Hold{must(e.hold(second, id, 0)), must(e.hold(ada, id, 0)), must(e.hold(ada, 0, 0))} {
		e.refused(e.lift(e.owner, hold), api.CodeForbidden)
		check(e.lift(e.op, hold))
	}

	must(e.hold(e.spawn(e.dev, "child"), id, 0))
	must(do(e, api.Suspend, e.op, api.StandingRequest{Name: "dev", Reason: "odd"}))
	e.is(id, api.StateOpen)
}

func TestAHoldStopsRunningWorkUnlessItMayFinish(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id, lease := e.running(e.dev)
	watch := waiting(e.world, func() (api.Lease, error) {
		return do(e, api.WatchLease, e.dev, api.WatchRequest{ID: lease, Wait: aWhile})
	})
	must(e.hold(e.reviewer, id, time.Hour))
	e.refused((<-watch).err, api.CodeHeld, "reviewer")
	e.is(id, api.StateHeld)
	must(do(e, api.RenewLease, e.dev, api.RenewRequest{ID: lease, TTL: api.Duration(10 * time.Minute)}))

	e.update(api.ResourceRequest{OnHold: api.OnHoldFinish})
	must(e.hold(e.owner, 0, 0))
	check(e.gate(e.dev))
	byHuman := must(e.hold(e.human("ada"), 0, 0))
	e.refused(e.gate(e.dev), api.CodeHeld, "ada", "until it is lifted")
	check(e.lift(e.op, byHuman))
	check(e.gate(e.dev))
}

func TestAResourceHoldReachesThoseItStops(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease, Reads: api.ReadsOpen})
	worker := e.only("worker", "use:db")
	read := func() error { return errOf(do(e, api.Gate, worker, api.GateRequest{Resource: "db", Read: true})) }
	check(read())
	must(do(e, api.TakeLease, worker, api.LeaseRequest{Resource: "db"}))
	hold := must(e.hold(e.owner, 0, time.Minute))
	equal(t, e.inbox(worker), "verdict:hold")
	e.reply(worker, hold.Thread, "How long?")
	e.refused(e.gate(worker), api.CodeHeld)
	e.refused(read(), api.CodeHeld)
	e.clock.Advance(time.Minute)
	check(e.gate(worker))
}

func TestAHoldBindsTwins(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	other := e.agent("other", "use:db")
	held, earlier := e.propose(e.dev, "psql"), e.cleared(e.dev, "ls")
	hold := must(e.hold(e.reviewer, held, time.Hour))
	must(do(e, api.Amend, e.dev, api.AmendRequest{ID: held, Command: []string{"true"}}))
	must(do(e, api.Withdraw, e.dev, api.EndRequest{ID: held, Reason: "never mind"}))

	sameCommand, unrelated := e.cleared(other, "psql"), e.cleared(e.agent("third", "use:db"), "ls")
	e.refused(errOf(e.lease(e.dev, earlier)), api.CodeHeld, fmt.Sprint("twin, proposal ", held))
	e.is(sameCommand, api.StateHeld)
	e.is(unrelated, api.StateCleared)
	check(e.lift(e.reviewer, hold))
	e.is(sameCommand, api.StateCleared)
	equal(t, e.kinds(earlier), "proposal approve notice notice")
}

func TestAVetoBindsTwins(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Veto: api.VetoAnyone})
	child, other := e.spawn(e.dev, "child", "use:db"), e.agent("other", "use:db")
	runningTwin, _ := e.running(e.dev)
	vetoed, unrelated := e.propose(child, "psql"), e.cleared(e.agent("third", "use:db"), "ls")
	check(e.veto(e.reviewer, vetoed))
	e.refused(e.veto(e.reviewer, vetoed), api.CodeVetoed)
	e.refused(e.approve(e.owner, vetoed), api.CodeVetoed, "drops a table")

	e.is(unrelated, api.StateCleared)
	e.is(runningTwin, api.StateInterrupted)
	e.refused(e.gate(e.dev), api.CodeNoLease, "interrupted")
	e.refused(errOf(e.lease(e.dev, runningTwin)), api.CodeNotCleared, "twin", "from reviewer")
	equal(t, len(must(do(e, api.GetStatus, e.reviewer, api.None{})).Reviews), 1)
	check(e.approve(e.reviewer, runningTwin))
	must(e.lease(e.dev, runningTwin))

	sameCommand, below := e.cleared(other, "psql"), e.cleared(child, "reworded")
	e.is(sameCommand, api.StateOpen)
	check(e.approve(e.op, sameCommand))
	e.is(sameCommand, api.StateCleared)
	e.is(below, api.StateOpen)
	e.clock.Advance(24 * time.Hour)
	e.is(below, api.StateCleared)
}

func TestAnApprovalFromBeforeAVetoDoesNotAnswerIt(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	first, second := e.cleared(e.dev), e.cleared(e.dev)
	e.refused(e.veto(e.reviewer, first), api.CodeForbidden, "Hold it")
	check(e.veto(e.owner, first))
	e.is(second, api.StateOpen)
	check(e.approve(e.owner, second))
	e.is(second, api.StateCleared)
}

func TestVetoedWorkBlocksUntilAnOwnerClosesIt(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	other := e.agent("other", "use:db")
	next := e.cleared(other)
	id, lease := e.running(e.dev)
	check(e.veto(e.owner, id))
	e.refused(e.gate(e.dev), api.CodeVetoed, "owner", "drops a table")
	e.refused(errOf(do(e, api.RenewLease, e.dev, api.RenewRequest{ID: lease})), api.CodeLeaseEnded)
	e.refused(errOf(do(e, api.ReleaseLease, e.dev, api.ReleaseRequest{ID: lease})), api.CodeLeaseEnded)
	e.refused(errOf(e.lease(other, next)), api.CodeBlocked, "owner can close it", fmt.Sprint("commons reply ", id))
	e.refused(errOf(do(e, api.CloseProposal, e.dev, api.CloseRequest{ID: id})), api.CodeForbidden)
	equal(t, must(do(e, api.CloseProposal, e.owner, api.CloseRequest{ID: id, Outcome: api.OutcomeDone})).State, api.StateVetoed)
	must(e.lease(other, next))
}

func TestALapsedLeaseInterruptsItsProposal(t *testing.T) {
	for _, timedWork := range []bool{false, true} {
		t.Run(fmt.Sprint("timed work ", timedWork), func(t *testing.T) {
			e := newEstate(t, api.ResourceRequest{})
			other := e.agent("other", "use:db")
			next := e.cleared(other)
			id, lease := e.running(e.dev)
			e.inbox(e.owner)
			lapse := func() {
				e.clock.Advance(5 * time.Minute)
				if timedWork {
					check(e.Tick(ctx))
				}
				e.is(id, api.StateInterrupted)
			}
			lapse()
			e.refused(e.gate(e.dev), api.CodeNoLease, "interrupted")
			e.refused(errOf(do(e, api.RenewLease, e.dev, api.RenewRequest{ID: lease})), api.CodeLeaseEnded)
			e.refused(errOf(e.lease(other, next)), api.CodeBlocked)

			resumed := must(e.lease(e.dev, id))
			equal(t, e.inbox(e.owner), "review:interrupted")
			e.refused(errOf(do(e, api.Gate, e.dev, api.GateRequest{Resource: "db", Lease: lease})), api.CodeNoLease)
			lapse()
			must(do(e, api.ReleaseLease, e.dev, api.ReleaseRequest{ID: resumed.ID, Outcome: api.OutcomeDone}))
			e.is(id, api.StateDone)
			must(e.lease(other, next))
		})
	}
}

func TestAProposalGetsAllItsResourcesOrNone(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Approvals: new(0), ReviewWindow: span(0)})
	e.resource("cache", api.ResourceRequest{Mode: api.ModeLease, Approvals: new(0), ReviewWindow: span(0), MaxLease: span(20 * time.Minute)})
	e.resource("elsewhere", api.ResourceRequest{Board: "general"})
	in := api.ProposeRequest{Resources: []string{"db", "elsewhere"}, Title: "Both", Plan: "Both."}
	e.refused(errOf(do(e, api.Propose, e.dev, in)), api.CodeInvalid, "share a board")
	in.Resources = []string{"db", "cache"}
	id := must(do(e, api.Propose, e.dev, in)).ID

	other := e.agent("other", "use:cache")
	inTheWay := must(do(e, api.TakeLease, other, api.LeaseRequest{Resource: "cache"}))
	e.refused(errOf(e.lease(e.dev, id)), api.CodeLeased, "other")
	e.refused(e.gate(e.dev), api.CodeNoLease)
	must(do(e, api.ReleaseLease, other, api.ReleaseRequest{ID: inTheWay.ID}))
	lease := must(e.lease(e.dev, id))
	equal(t, must(do(e, api.RenewLease, e.dev, api.RenewRequest{ID: lease.ID, TTL: api.Duration(time.Hour)})).ExpiresAt, start.Add(20*time.Minute))

	must(do(e, api.PlaceHold, e.owner, api.HoldRequest{Resource: "cache", Reason: "warming"}))
	e.refused(e.gate(e.dev), api.CodeHeld, "on cache")
}

func TestAFreezeStopsAgentsAndNotPeople(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	e.resource("wiki", api.ResourceRequest{Mode: api.ModeOpen})
	_, lease := e.running(e.dev)
	e.refused(errOf(do(e, api.StartFreeze, e.owner, api.FreezeRequest{Reason: "mine"})), api.CodeMissingScope)
	must(do(e, api.StartFreeze, e.op, api.FreezeRequest{Reason: "incident"}))

	e.refused(e.gate(e.dev), api.CodeFrozen, "operator", "incident")
	e.refused(errOf(do(e, api.CreatePost, e.dev, api.PostRequest{Board: "general", Body: "hi"})), api.CodeFrozen)
	e.refused(errOf(do(e, api.RenewLease, e.dev, api.RenewRequest{ID: lease})), api.CodeFrozen)
	equal(t, must(do(e, api.GetStatus, e.dev, api.None{})).Freeze.Reason, "incident")
	e.inbox(e.dev)
	must(do(e, api.ReleaseLease, e.dev, api.ReleaseRequest{ID: lease}))
	must(do(e, api.Gate, e.human("ada", "use:wiki"), api.GateRequest{Resource: "wiki"}))

	must(do(e, api.EndFreeze, e.op, api.UnfreezeRequest{}))
	must(do(e, api.Gate, e.dev, api.GateRequest{Resource: "wiki"}))
}

func TestAnAgentOwnerOnlyTightensAPolicy(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease})
	change := func(by engine.Call, in api.ResourceRequest) error {
		in.Name = "db"
		return errOf(do(e, api.UpdateResource, by, in))
	}
	stricter := api.ResourceRequest{Mode: api.ModeProposal, Approvals: new(2), HumanApprovals: new(1), ReviewWindow: span(time.Hour), Description: new("Careful.")}
	e.refused(change(e.agent("claimant", "own:db"), stricter), api.CodeForbidden, "does not own")
	check(change(e.owner, stricter))
	for _, in := range []api.ResourceRequest{
		{Mode: api.ModeOpen}, {Approvals: new(1)}, {HumanApprovals: new(0)}, {ReviewWindow: span(0)}, {Owners: []string{"owner", "dev"}},
		{Board: "general"}, {AncestorsApprove: new(true)}, {Veto: api.VetoAnyone}, {OnHold: api.OnHoldFinish}, {Reads: api.ReadsOpen},
		{Capacity: new(3)}, {MaxLease: span(time.Hour)}, {Archived: new(true)},
	} {
		e.refused(change(e.owner, in), api.CodeForbidden, "human")
	}

	ada := e.human("ada")
	e.update(api.ResourceRequest{Owners: []string{"ada"}})
	equal(t, slices.Contains(must(do(e, api.Whoami, e.owner, api.None{})).Scopes, "own:db"), false)
	check(change(ada, api.ResourceRequest{Mode: api.ModeOpen}))
	check(e.gate(e.dev))
	check(change(ada, api.ResourceRequest{Archived: new(true)}))
	equal(t, e.refused(e.gate(e.dev), api.CodeArchived).Status, 403)
	equal(t, len(must(do(e, api.ListResources, e.op, api.ListRequest{})).Resources), 0)
}

func TestAProposalOnAClosedBoardIsKnownOnlyToItsParties(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	must(do(e, api.CreateBoard, e.op, api.BoardRequest{Name: "secret"}))
	e.update(api.ResourceRequest{Board: "secret"})
	id := e.propose(e.dev)
	hold := must(e.hold(e.owner, id, 0))
	e.reply(e.owner, id, "Why?")
	e.reply(e.dev, id, "Because.")

	e.refused(errOf(do(e, api.GetProposal, e.reviewer, api.ProposalRequest{ID: id})), api.CodeNotFound)
	e.refused(errOf(e.hold(e.reviewer, id, 0)), api.CodeNotFound)
	e.refused(e.lift(e.reviewer, hold), api.CodeNotFound)
	equal(t, len(must(do(e, api.ListProposals, e.reviewer, api.ListProposalsRequest{})).Proposals), 0)
	equal(t, len(must(do(e, api.GetStatus, e.reviewer, api.None{})).Holds), 0)

	outsider := e.only("outsider", "post:general")
	e.refused(errOf(do(e, api.GetResource, outsider, api.ByName{Name: "db"})), api.CodeNotFound)
	exists, absent := e.gate(outsider), errOf(do(e, api.Gate, outsider, api.GateRequest{Resource: "nothing"}))
	equal(t, api.CodeOf(exists), api.CodeOf(absent))
}
