//go:build linux

package faults

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

// TestLinearizable checks the histories of eight clients on three nodes against
// the model, while nodes are killed and PostgreSQL crashes.
func TestLinearizable(t *testing.T) {
	pg := newPostgres(t)
	w := newWorkload(t, sound(), pg.URL("postgres"))
	crashes := rounds(2, 20)
	var over atomic.Bool
	var faults sync.WaitGroup
	defer faults.Wait()
	faults.Go(func() {
		defer over.Store(true)
		progress := func() bool {
			for goal := w.done.Load() + 100; w.done.Load() < goal && !t.Failed(); {
				time.Sleep(time.Millisecond)
			}
			return !t.Failed()
		}
		for range crashes {
			for _, n := range w.nodes {
				if !progress() {
					return
				}
				n.kill()
				n.start()
			}
			progress()
			pg.Crash()
			pg.Start()
		}
		progress()
	})
	counts, episodes := map[string]int{}, 0
	for ; !over.Load(); episodes++ {
		history := w.episode(episodes)
		if !porcupine.CheckOperations(model(), history) {
			t.Fatalf("no order explains episode %d:\n%s", episodes, describe(history))
		}
		for _, op := range history {
			counts[fmt.Sprint(op.Input.(request).op, ":", op.Output)]++
		}
	}
	for _, kind := range strings.Fields("lease:yes lease:no release:yes hold:yes veto:yes revoke:yes gate:yes gate:no gate:revoked") {
		if counts[kind] == 0 {
			t.Errorf("no history has %s", kind)
		}
	}
	must(commons(t, nil, append([]string{"log", "verify"}, w.nodes[0].dataFlags()...)...))
	t.Logf("%d operations in %d histories, %d nodes killed, %d crashes of PostgreSQL, %d writes cut off and retried\n%v",
		w.done.Load(), episodes, crashes*len(w.nodes), crashes, w.uncertain.Load(), counts)
}

func TestLinearizableFindsAPlantedBug(t *testing.T) {
	t.Parallel()
	url := storetest.PostgresURL(t)
	w := newWorkload(t, planted(t), url)
	for episode := range 50 {
		if !porcupine.CheckOperations(model(), w.episode(episode)) {
			t.Logf("history %d shows it", episode+1)
			return
		}
	}
	t.Error("nodes with a stale cache passed")
}

type workload struct {
	cluster
	operator string
	agents   [clients]string
	done     atomic.Int64
}

// newWorkload starts three nodes at once on an empty database.
func newWorkload(t *testing.T, program, url string) *workload {
	w, data := &workload{}, store.Options{Dir: t.TempDir(), URL: url}
	var starting sync.WaitGroup
	for range 3 {
		n := newNode(t, program, data)
		w.nodes = append(w.nodes, n)
		starting.Go(func() { n.start() })
	}
	starting.Wait()
	w.operator = tokenIn(data.Dir)
	return w
}

// episode is one history, on a resource and with agents of its own.
func (w *workload) episode(number int) []porcupine.Operation {
	e := &episode{workload: w, resource: fmt.Sprint("resource-", number), began: time.Now()}
	do(&w.cluster, w.operator, api.CreateResource, api.ResourceRequest{Name: e.resource, Mode: api.ModeLease, Approvals: new(0), ReviewWindow: new(api.Duration)})
	each := func(f func(int)) {
		var all sync.WaitGroup
		for i := range clients {
			all.Go(func() { f(i) })
		}
		all.Wait()
	}
	each(func(i int) {
		name := fmt.Sprintf("agent-%d-%d", number, i)
		w.agents[i] = w.agent(w.operator, name, "use:*")
		e.tokens[i] = do(&w.cluster, w.operator, api.IssueToken, api.TokenRequest{Name: name})
		e.proposals[i] = do(&w.cluster, w.agents[i], api.Propose, api.ProposeRequest{Resources: []string{e.resource}, Title: "t", Plan: "p"}).ID
	})
	each(func(i int) { e.play(i, rand.New(rand.NewPCG(uint64(number), uint64(i)))) })
	return e.history
}

type episode struct {
	*workload
	resource  string
	tokens    [clients]api.Token
	proposals [clients]int64
	began     time.Time
	lastLease atomic.Int64 // the client that took it, which is the one worth stopping

	mu      sync.Mutex
	history []porcupine.Operation
}

func record[In, Out any](e *episode, client int, r request, token string, route api.Route[In, Out], in In) Out {
	op := porcupine.Operation{ClientId: client, Input: r, Output: yes, Call: int64(time.Since(e.began))}
	out, uncertain, err := insist(&e.cluster, token, route, in)
	op.Return = int64(time.Since(e.began))
	switch {
	case api.CodeOf(err) == api.CodeUnauthenticated && uncertain:
		op.Output = revokedOnRetry
	case api.CodeOf(err) == api.CodeUnauthenticated:
		op.Output = revoked
	case err != nil:
		op.Output, op.Metadata = no, err
	}
	e.done.Add(1)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.history = append(e.history, op)
	return out
}

func (e *episode) play(me int, random *rand.Rand) {
	gate := func(who int) {
		record(e, me, request{"gate", who}, e.tokens[who].Token, api.Gate, api.GateRequest{Resource: e.resource})
	}
	for range 12 {
		target := int(e.lastLease.Load())
		switch roll := random.IntN(100); {
		case roll < 60:
			r, in := request{"lease", me}, api.LeaseRequest{Resource: e.resource, TTL: api.Duration(time.Hour)}
			if roll < 25 {
				r.op, in.Proposal = "lease-proposal", e.proposals[me]
			}
			if lease := record(e, me, r, e.tokens[me].Token, api.TakeLease, in); lease.ID != 0 {
				e.lastLease.Store(int64(me))
				gate(me)
				record(e, me, request{"release", me}, e.agents[me], api.ReleaseLease, api.ReleaseRequest{ID: lease.ID})
				gate(me)
			}
		case roll < 66:
			hold := record(e, me, request{op: "hold"}, e.operator, api.PlaceHold, api.HoldRequest{Resource: e.resource, Reason: "r"})
			gate(target)
			record(e, me, request{op: "lift"}, e.operator, api.LiftHold, api.LiftRequest{ID: hold.ID})
		case roll < 72:
			record(e, me, request{"veto", target}, e.operator, api.Veto, api.EndRequest{ID: e.proposals[target], Reason: "r"})
			gate(target)
			record(e, me, request{"close", target}, e.operator, api.CloseProposal, api.CloseRequest{ID: e.proposals[target]})
		case roll < 75:
			record(e, me, request{"revoke", target}, e.operator, api.RevokeToken, api.ByID{ID: e.tokens[target].ID})
			gate(target)
		default:
			gate(target)
		}
	}
}

func describe(history []porcupine.Operation) string {
	slices.SortFunc(history, func(a, b porcupine.Operation) int { return cmp.Compare(a.Return, b.Return) })
	var b strings.Builder
	for _, op := range history {
		fmt.Fprintf(&b, "%d..%d µs, client %d: %v %v %.90v\n", op.Call/1000, op.Return/1000, op.ClientId, op.Input, op.Output, op.Metadata)
	}
	return b.String()
}
