package ops_test

import (
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

func (w *world) count(action string) int {
	return len(must(do(w, api.ListEvents, w.op, api.LogRequest{Action: action, Page: api.Page{Limit: 1000}})).Events)
}

func TestEachTwinIsToldOnceThoughTheNodeRestarts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, unlimited)
	owner, ids := w.copiesOn(50)
	for _, id := range ids[:5] {
		bare(w, api.Veto, owner, api.EndRequest{ID: id, Reason: "r"})
	}
	// The veto binds before anyone is told.
	w.contains(bare(w, api.GetProposal, owner, api.ProposalRequest{ID: ids[49]}).Summary, "twin of the vetoed")
	equal(t, w.kinds(ids[49]), "proposal")
	w.restart()
	check(w.Tick(ctx))
	for _, id := range ids[5:] {
		equal(t, w.kinds(id), "proposal notice")
	}

	var holds []int64
	for _, id := range ids[5:8] {
		holds = append(holds, must(do(w, api.PlaceHold, owner, api.HoldRequest{Proposal: id, Reason: "r"})).ID)
	}
	equal(t, w.kinds(ids[49]), "proposal notice notice")
	for _, id := range holds {
		bare(w, api.LiftHold, owner, api.LiftRequest{ID: id})
	}
	check(w.Tick(ctx))
	equal(t, w.kinds(ids[49]), "proposal notice notice notice")
}

func TestAHoldOnABusyResourceReachesAllItConcerns(t *testing.T) {
	t.Parallel()
	w := newWorld(t, unlimited)
	must(do(w, api.CreateBoard, w.op, api.BoardRequest{Name: "closed"}))
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeLease, Board: "closed"}))
	_, agents := w.fleet(100, "use:db")
	times(99, func(i int) { bare(w, api.TakeLease, agents[i], api.LeaseRequest{Resource: "db", Shared: true}) })
	hold := bare(w, api.PlaceHold, w.op, api.HoldRequest{Resource: "db", Reason: "the disk is failing"})
	w.refused(errOf(do(w, api.Gate, agents[98], api.GateRequest{Resource: "db"})), api.CodeHeld)
	check(w.Tick(ctx))
	for _, a := range agents[:99] {
		equal(t, w.inbox(a), "verdict:notice")
	}
	equal(t, w.inbox(agents[99]), "")
	equal(t, must(do(w, api.GetPost, agents[98], api.ByID{ID: hold.ID})).Body, "the disk is failing")
	must(do(w, api.LiftHold, w.op, api.LiftRequest{ID: hold.ID}))
	equal(t, w.inbox(agents[0])+" "+w.inbox(agents[98]), "verdict:lift verdict:lift")
}

func TestTheWorkOfTheStoppedEndsInSlices(t *testing.T) {
	t.Parallel()
	w := newWorld(t, unlimited)
	holder, other := w.claimsOn(100)
	bare(w, api.Suspend, w.op, api.StandingRequest{Name: "holder", Reason: "r"})
	w.refused(errOf(do(w, api.Gate, holder, api.GateRequest{Resource: "repo", Path: "old/1"})), api.CodeSuspended)
	w.restart()
	check(w.Tick(ctx))
	equal(t, w.count("lease.end"), 100)
	must(do(w, api.TakeLease, other, api.LeaseRequest{Resource: "repo"}))
}

func TestALargeFamilysStopBindsBeforeItIsInEveryRow(t *testing.T) {
	t.Parallel()
	w := newWorld(t, unlimited)
	invite, agents := w.fleet(150, "spawn")
	agents = append(agents, w.spawn(agents[149], "below"))
	family := api.FamilyRequest{Family: invite.Family, Reason: "incident"}
	all := func(want api.Code) {
		t.Helper()
		for _, a := range agents {
			equal(t, api.CodeOf(w.Authenticate(ctx, a)), want)
		}
	}
	all("")
	woken := waiting(w, func() (api.Inbox, error) { return do(w, api.GetInbox, agents[150], api.InboxRequest{Wait: aWhile}) })
	bare(w, api.SuspendFamily, w.op, family)
	w.refused((<-woken).err, api.CodeSuspended, "incident")
	all(api.CodeSuspended)
	w.refused(errOf(do(w, api.Reinstate, w.op, api.StandingRequest{Name: "batch-1", Reason: "r"})), api.CodeUnavailable)
	bare(w, api.ReinstateFamily, w.op, family)
	check(w.Tick(ctx))
	all("")

	bare(w, api.RevokeInvite, w.op, api.RevokeInviteRequest{ID: invite.ID, Reason: "over"})
	bare(w, api.SuspendFamily, w.op, family)
	bare(w, api.ReinstateFamily, w.op, family) // which brings nobody back from retirement
	w.restart()
	all(api.CodeUnauthenticated)
	check(w.Tick(ctx))
	all(api.CodeUnauthenticated)
	equal(t, len(must(do(w, api.ListPrincipals, w.op, api.ListPrincipalsRequest{Kind: api.Agent})).Principals), 0)
	equal(t, len(must(engine.Look(ctx, w.Engine, func(v *engine.View) (policy.FamilyStops, error) { return v.Tx.FamilyStops() }))), 0)
}
