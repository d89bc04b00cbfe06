package ops_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Only some waiters are woken at each release. None may be left asleep, and the clock never helps.
func TestEveryWaiterGetsItsTurn(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w, random := newWorld(t, unlimited), rand.New(rand.NewPCG(seed, 0))
			must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "repo", Mode: api.ModeLease, Capacity: new(int(seed % 3))}))
			first := must(do(w, api.TakeLease, w.op, api.LeaseRequest{Resource: "repo"}))
			_, agents := w.fleet(24, "use:repo")
			granted := make(chan result[api.Lease], len(agents))
			for _, a := range agents {
				paths := [][]string{nil, {"a"}, {"a/b"}, {"a/c"}, {"d"}, {"a/b", "d"}, {"e"}}[random.IntN(7)]
				in := api.LeaseRequest{Resource: "repo", Paths: paths, Shared: random.IntN(2) == 0, Wait: aWhile}
				wait := waiting(w, func() (api.Lease, error) { return do(w, api.TakeLease, a, in) })
				go func() { granted <- <-wait }()
			}
			held := []api.Lease{first}
			for range agents {
				// Whoever could have a lease must get it before anything else is released.
				for !w.someoneCouldGo() && len(granted) == 0 && len(held) > 0 {
					i := random.IntN(len(held))
					must(do(w, api.ReleaseLease, w.op, api.ReleaseRequest{ID: held[i].ID}))
					held = slices.Delete(held, i, i+1)
				}
				got := <-granted
				held = append(held, must(got.value, got.err))
			}
		})
	}
}

// someoneCouldGo asks the rule about each waiter, with all that stands on the resource.
func (w *world) someoneCouldGo() bool {
	return must(engine.Look(ctx, w.Engine, func(v *engine.View) (bool, error) {
		check(v.Tx.Pin())
		s := must(v.Tx.ResourceState("repo", v.Now))
		s.Leases, s.Queue = must(v.Tx.Leases(store.LeaseFilter{}, engine.Everything)), must(v.Tx.Queue("repo", 0, engine.Everything))
		return slices.ContainsFunc(s.Queue, func(waiter policy.Waiter) bool {
			return errOf(policy.NewLease(waiter.Coverage, []policy.ResourceState{s}, nil, 0, v.Now)) == nil
		}), nil
	}))
}

func TestAWatchEndsWhenAHeldProposalTakesItsCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob := w.agent("ada", "use:db"), w.agent("bob", "use:db")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Approvals: new(0), ReviewWindow: span(0)}))
	propose := func(by engine.Call, command string) int64 {
		return must(do(w, api.Propose, by, api.ProposeRequest{Resources: []string{"db"}, Title: "t", Plan: "p", Command: []string{command}})).ID
	}
	held := propose(ada, "up")
	lease := must(do(w, api.TakeLease, bob, api.LeaseRequest{Proposal: propose(bob, "down")}))
	must(do(w, api.PlaceHold, w.op, api.HoldRequest{Proposal: held, Reason: "r"}))
	watch := waiting(w, func() (api.Lease, error) {
		return do(w, api.WatchLease, bob, api.WatchRequest{ID: lease.ID, Wait: aWhile})
	})
	must(do(w, api.Amend, ada, api.AmendRequest{ID: held, Command: []string{"down"}}))
	w.refused((<-watch).err, api.CodeHeld)
}
