package ops_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

func (e *estate) clearedFor(attempts int) int64 {
	id := must(do(e, api.Propose, e.dev, api.ProposeRequest{Resources: []string{"db"}, Title: "t", Plan: "p", Attempts: attempts})).ID
	check(e.approve(e.owner, id))
	e.clock.Advance(time.Minute)
	return id
}

func (e *estate) report(by engine.Call, lease int64, outcome api.Outcome) error {
	return errOf(do(e, api.ReleaseLease, by, api.ReleaseRequest{ID: lease, Outcome: outcome}))
}

func (e *estate) fail(id int64) int64 {
	lease := must(e.lease(e.dev, id)).ID
	check(e.report(e.dev, lease, api.OutcomeFailed))
	return lease
}

func TestAProposalRunsAsOftenAsItsReviewersWereTold(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := e.clearedFor(3)
	e.contains(e.item(e.owner, api.PostProposal).Notice, "up to 3 attempts")
	first := e.fail(id)
	e.is(id, api.StateCleared)
	e.contains(e.get(id).Summary, "failed 1 of its 3 attempts")
	e.refused(e.gate(e.dev), api.CodeNoLease)
	e.refused(e.report(e.dev, first, api.OutcomeFailed), api.CodeLeaseEnded)

	ada := e.agent("ada", "use:db") // between attempts it blocks nothing
	_, other := e.running(ada)
	check(e.report(ada, other, api.OutcomeDone))

	e.restart()
	e.fail(id)
	e.fail(id)
	e.is(id, api.StateFailed)
	e.refused(errOf(e.lease(e.dev, id)), api.CodeConflict)

	once := e.clearedFor(0)
	e.fail(once)
	e.is(once, api.StateFailed)
}

func TestStopsBindBetweenAttempts(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := e.clearedFor(5)
	e.fail(id)
	hold := must(e.hold(e.reviewer, id, 0))
	e.refused(errOf(e.lease(e.dev, id)), api.CodeHeld)
	check(e.lift(e.reviewer, hold))

	must(do(e, api.Amend, e.dev, api.AmendRequest{ID: id, Attempts: 10}))
	e.refused(errOf(e.lease(e.dev, id)), api.CodeNotCleared)
	revisions := must(do(e, api.ListRevisions, e.owner, api.RevisionsRequest{ID: id})).Revisions
	equal(t, [2]int{revisions[0].Attempts, revisions[1].Attempts}, [2]int{10, 5})
	check(e.approve(e.owner, id))
	e.clock.Advance(time.Minute)

	check(e.report(e.op, must(e.lease(e.dev, id)).ID, api.OutcomeFailed))
	e.is(id, api.StateFailed)

	id = e.clearedFor(2)
	e.fail(id)
	check(e.veto(e.owner, id))
	equal(t, e.get(id).Blocking, false)
	e.refused(errOf(e.lease(e.dev, id)), api.CodeVetoed)
}

func TestAnotherAttemptKeepsForADayAfterTheFailure(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := e.clearedFor(2)
	e.clock.Advance(23 * time.Hour)
	lease := must(e.lease(e.dev, id)).ID
	e.clock.Advance(2 * time.Hour)
	check(e.report(e.dev, lease, api.OutcomeFailed))
	e.clock.Advance(23 * time.Hour)
	e.is(id, api.StateCleared)
	e.clock.Advance(time.Hour)
	check(e.Tick(ctx))
	e.contains(e.get(id).Summary, "expired after 1 failed attempt")
}

func TestAPlanCanBeReportedAsNeverRun(t *testing.T) {
	e := newRouted(t)
	id, lease := e.running(e.dev)
	check(e.report(e.dev, lease, api.OutcomeNotRun))
	e.is(id, api.StateWithdrawn)
	e.contains(e.get(id).Summary, "it was never run")
	equal(t, e.get(id).Blocking, false)

	id, lease = e.running(e.dev)
	check(e.request(e.dev, "PUT a.db.test/rows"))
	check(e.Traffic.Flush(ctx))
	e.refused(e.report(e.dev, lease, api.OutcomeNotRun), api.CodeConflict, "1 write passed")
	check(e.report(e.dev, lease, api.OutcomeDone))
	e.is(id, api.StateDone)

	id = e.clearedFor(2)
	e.fail(id)
	check(e.report(e.dev, must(e.lease(e.dev, id)).ID, api.OutcomeNotRun))
	e.is(id, api.StateFailed)

	id = e.vetoedAtWork()
	closed := must(do(e, api.CloseProposal, e.owner, api.CloseRequest{ID: id, Outcome: api.OutcomeNotRun}))
	equal(t, closed.State, api.StateVetoed)
	e.contains(closed.Summary, "it was never run")
}
