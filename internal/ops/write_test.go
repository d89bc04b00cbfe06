package ops_test

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

func keyed(call engine.Call, key string) engine.Call {
	call.Key = key
	return call
}

func TestOneKeyMakesOnePost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := keyed(w.agent("ada"), "k")
	ids := make([]int64, 8)
	var wg sync.WaitGroup
	for i := range ids {
		wg.Go(func() { ids[i] = w.post(ada, "general", "hello") })
	}
	wg.Wait()
	w.restart()
	for _, id := range ids {
		equal(t, id, w.post(ada, "general", "hello"))
	}
	w.refused(errOf(do(w, api.CreatePost, ada, api.PostRequest{Board: "general", Body: "other"})), api.CodeKeyReused)
	equal(t, w.post(keyed(w.op, "k"), "general", "hello") != ids[0], true)

	must(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "ada", Remove: []string{"post:general"}, Add: []string{"read:general"}}))
	w.refused(errOf(do(w, api.CreatePost, ada, api.PostRequest{Board: "general", Body: "hello"})), api.CodeMissingScope)
}

func TestAKeyIsKeptForADay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	op := keyed(w.op, "k")
	first := w.post(op, "general", "hello")
	pass := func(d time.Duration) {
		w.clock.Advance(d)
		for range 16 {
			w.clock.Advance(10 * time.Minute)
			check(w.Tick(ctx))
		}
	}
	pass(21 * time.Hour)
	equal(t, w.post(op, "general", "hello"), first)
	pass(time.Hour)
	equal(t, w.post(op, "general", "hello") != first, true)
}

func TestAReplayShowsThePresentState(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	id := e.propose(keyed(e.dev, "p"))
	check(e.approve(e.owner, id))
	e.clock.Advance(time.Minute)
	lease := must(e.lease(keyed(e.dev, "l"), id))
	check(e.veto(keyed(e.owner, "v"), id))

	check(e.veto(keyed(e.owner, "v"), id))
	equal(t, e.propose(keyed(e.dev, "p")), id)
	again := must(e.lease(keyed(e.dev, "l"), id))
	equal(t, fmt.Sprint(again.ID, again.Live), fmt.Sprint(lease.ID, false))
	equal(t, e.kinds(id), "proposal approve lease veto")
}

func TestAReplayedTokenReplacesTheFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var earlier []engine.Call
	for range 3 {
		latest := w.spawn(keyed(w.op, "k"), "ada")
		check(w.Authenticate(ctx, latest))
		for _, call := range earlier {
			w.refused(w.Authenticate(ctx, call), api.CodeUnauthenticated, "revoked")
		}
		earlier = append(earlier, latest)
	}
}

func TestRepeatedDenialsAreFolded(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	denials := func() (events, total int) {
		check(e.Tick(ctx))
		for _, event := range must(do(e, api.ListEvents, e.op, api.LogRequest{Action: "denied", Actor: "dev"})).Events {
			var details struct{ Count int }
			check(json.Unmarshal(event.Details, &details))
			events, total = events+1, total+details.Count
		}
		return events, total
	}
	e.refused(e.gate(e.dev), api.CodeNoLease)
	equal(t, fmt.Sprint(denials()), "1 1")
	for range 100 {
		e.refused(e.gate(e.dev), api.CodeNoLease)
	}
	equal(t, fmt.Sprint(denials()), "1 1")
	e.clock.Advance(time.Minute)
	equal(t, fmt.Sprint(denials()), "2 101")

	for i := range 500 {
		e.refused(errOf(do(e, api.Gate, e.dev, api.GateRequest{Resource: fmt.Sprint("guess-", i)})), api.CodeNotFound)
	}
	equal(t, fmt.Sprint(denials()), "22 601")
}

func TestProofsCheckAgainstCheckpoints(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.agent("ada")
	key := must(do(w, api.GetLogKey, ada, api.None{})).Key
	checkpoint := func() ledger.Checkpoint {
		return must(ledger.OpenCheckpoint(string(must(do(w, api.GetCheckpoint, ada, api.None{}))), key))
	}
	id, earlier := w.post(ada, "general", "first"), checkpoint()
	for i := range 20 {
		w.reply(ada, id, fmt.Sprint(i))
	}
	inclusion := must(do(w, api.ProveInclusion, ada, api.InclusionRequest{ID: id}))
	check(ledger.CheckInclusion(checkpoint(), inclusion.Index, inclusion.LeafHash, inclusion.Hashes))
	check(ledger.CheckConsistency(earlier, checkpoint(), must(do(w, api.ProveConsistency, ada, api.ConsistencyRequest{From: earlier.Size})).Hashes))
	w.refused(errOf(do(w, api.ProveConsistency, ada, api.ConsistencyRequest{From: 1, Size: 1000})), api.CodeInvalid)
	w.refused(errOf(do(w, api.ListEvents, ada, api.LogRequest{})), api.CodeMissingScope)

	w.opts.Key = ledger.NewKey()
	w.contains(errOf(ops.Open(ctx, w.db, w.opts)).Error(), "wrong key")
}

func TestAKeyHoldsOnceItsReceiptIsFiled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	post := func(i int) int64 { return w.post(keyed(w.op, fmt.Sprint(i)), "general", "hello") }
	var ids []int64
	for i := range 10 {
		ids = append(ids, post(i))
	}
	check(w.FileReceipts(ctx, 6))
	w.restart()
	for i, id := range ids {
		equal(t, post(i), id)
	}
	w.clock.Advance(24 * time.Hour)
	for range store.KeyParts {
		w.clock.Advance(10 * time.Second)
		check(w.DropOldReceipts(ctx))
	}
	for i, id := range ids {
		equal(t, post(i) != id, true)
	}
}
