package ops_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

func (e *estate) take(by engine.Call, in api.LeaseRequest) (api.Lease, error) {
	in.Resource = "db"
	return do(e, api.TakeLease, by, in)
}

func (e *estate) release(by engine.Call, l api.Lease) {
	must(do(e, api.ReleaseLease, by, api.ReleaseRequest{ID: l.ID}))
}

func TestOfFiftyWhoAskOneGetsTheLease(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease})
	results := make([]result[api.Lease], 50)
	var agents []engine.Call
	for i := range results {
		agents = append(agents, e.agent(fmt.Sprint("a", i), "use:db"))
	}
	var wg sync.WaitGroup
	for i, agent := range agents {
		wg.Go(func() { results[i].value, results[i].err = e.take(agent, api.LeaseRequest{}) })
	}
	wg.Wait()
	leases := must(do(e, api.ListLeases, e.op, api.ListLeasesRequest{})).Leases
	equal(t, len(leases), 1)
	for _, r := range results {
		if r.value.ID != leases[0].ID {
			refusal := e.refused(r.err, api.CodeLeased)
			equal(t, refusal.By, leases[0].Holder)
			equal(t, refusal.Until, leases[0].ExpiresAt)
		}
	}
}

func TestLeasesOnPaths(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease, Capacity: new(2)})
	ada, bob := e.agent("ada", "use:db"), e.agent("bob", "use:db")
	must(e.take(e.dev, api.LeaseRequest{Paths: []string{`.\src\store\`}}))
	e.refused(errOf(e.take(ada, api.LeaseRequest{Paths: []string{"/src/store/db.go"}, Shared: true})), api.CodeLeased, `"src/store"`, "dev")
	e.refused(errOf(e.take(ada, api.LeaseRequest{})), api.CodeLeased)
	must(e.take(ada, api.LeaseRequest{Paths: []string{"src/store2"}}))

	at := func(path string) error {
		return errOf(do(e, api.Gate, e.dev, api.GateRequest{Resource: "db", Path: path}))
	}
	check(at("src/store/db.go"))
	e.refused(at("src/store/../store2/x"), api.CodeLeased, "ada")
	equal(t, e.refused(at("../src/store"), api.CodeInvalid).Status, 403)
	e.refused(at(""), api.CodeLeased)

	docs := api.LeaseRequest{Paths: []string{"docs"}, Shared: true}
	must(e.take(ada, docs))
	must(e.take(e.dev, docs))
	e.refused(errOf(e.take(bob, docs)), api.CodeLeased, "all 2 places")
	e.clock.Advance(5 * time.Minute)
	must(e.take(bob, api.LeaseRequest{}))
}

func TestWaitersAreServedInOrder(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease})
	ada, bob, late := e.agent("ada", "use:db"), e.agent("bob", "use:db"), e.agent("late", "use:db")
	first := must(e.take(e.dev, api.LeaseRequest{}))
	queue := func(by engine.Call) <-chan result[api.Lease] {
		return waiting(e.world, func() (api.Lease, error) { return e.take(by, api.LeaseRequest{Wait: aWhile}) })
	}
	adas, bobs := queue(ada), queue(bob)
	equal(t, fmt.Sprint(must(do(e, api.GetResource, e.op, api.ByName{Name: "db"})).Queue), "[ada bob]")
	e.release(e.dev, first)
	second := must(await(adas))

	// Bob's call ends, and he keeps his place for a minute.
	e.Drain()
	equal(t, e.refused((<-bobs).err, api.CodeLeased, "ada").Position, 1)
	e.release(ada, second)
	e.refused(errOf(e.take(late, api.LeaseRequest{})), api.CodeLeased, "bob is ahead")
	e.clock.Advance(time.Minute - time.Second)
	e.refused(errOf(e.take(late, api.LeaseRequest{})), api.CodeLeased, "bob is ahead")
	e.clock.Advance(time.Second + aWhile.Std())
	must(e.take(late, api.LeaseRequest{}))
	check(e.Tick(ctx))
}

func TestAWaiterGetsALeaseThatLapses(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease})
	ada := e.agent("ada", "use:db")
	dead := must(e.take(e.dev, api.LeaseRequest{TTL: api.Duration(10 * time.Second)}))
	next := waiting(e.world, func() (api.Lease, error) { return e.take(ada, api.LeaseRequest{Wait: aWhile}) })
	check(e.clock.BlockUntilContext(ctx, 1))
	e.clock.Advance(10 * time.Second)
	equal(t, must(await(next)).ID > dead.ID, true)
	e.refused(errOf(do(e, api.RenewLease, e.dev, api.RenewRequest{ID: dead.ID})), api.CodeLeaseEnded)
}

func TestALeaseIsOnlyAsGoodAsTheModeNeeds(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease})
	lease := must(e.take(e.dev, api.LeaseRequest{}))
	e.refused(errOf(do(e, api.ReleaseLease, e.owner, api.ReleaseRequest{ID: lease.ID})), api.CodeForbidden)
	check(e.gate(e.dev))
	e.update(api.ResourceRequest{Mode: api.ModeProposal})
	e.refused(e.gate(e.dev), api.CodeNoLease)
	equal(t, must(do(e, api.ReleaseLease, e.op, api.ReleaseRequest{ID: lease.ID})).Outcome, api.OutcomeInterrupted)
	e.refused(errOf(e.take(e.dev, api.LeaseRequest{})), api.CodeForbidden, "cleared proposal")
}

func TestTheClockNeverRunsBackwards(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease})
	must(e.take(e.dev, api.LeaseRequest{}))
	e.clock.Advance(time.Hour)
	e.post(e.op, "general", "later")
	e.clock.Advance(-time.Hour)
	e.restart()
	e.refused(e.gate(e.dev), api.CodeNoLease)
}
