package ops_test

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
)

func TestAPersonGoesFirstAndFamiliesTakeTurns(t *testing.T) {
	w := newWorld(t)
	inject := w.atCommit()
	noisy, quiet := w.agent("noisy", "own:db"), w.agent("quiet", "own:db")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Owners: []string{"noisy", "quiet"}}))
	syncing, synced := make(chan struct{}), make(chan struct{})
	inject(func(commit func() error) error {
		close(syncing)
		<-synced
		return commit()
	})
	var wg sync.WaitGroup
	wg.Go(func() { w.post(w.op, "general", "This keeps the writer.") })
	<-syncing
	for i, by := range []engine.Call{noisy, noisy, noisy, quiet, w.op} {
		wg.Go(func() { bare(w, api.PlaceHold, by, api.HoldRequest{Resource: "db", Reason: "r"}) })
		for w.Stats().Queued <= int64(i) {
			runtime.Gosched()
		}
	}
	close(synced)
	wg.Wait()
	var order []string
	for _, h := range slices.Backward(must(do(w, api.ListHolds, w.op, api.ListHoldsRequest{})).Holds) {
		order = append(order, h.By)
	}
	equal(t, strings.Join(order, " "), "operator noisy quiet noisy noisy")
}

func TestALongWriteYieldsToAPersonsStop(t *testing.T) {
	w := newWorld(t)
	ada := w.agent("ada")
	w.Close()
	begun, attempts := make(chan struct{}), 0
	endless := &engine.Op[api.None, api.None, api.None]{
		Route:  api.Route[api.None, api.None]{Name: "endless"},
		Access: policy.AnyToken, Lane: engine.Ordinary, Budget: policy.ForChanges, WhileFrozen: true,
		Apply: func(wr *engine.Writer, _, _ api.None) (int64, error) {
			post, err := board.Publish(wr, board.Draft{
				Event: &event.FreezeEnded{}, Thread: policy.Thread{Board: "general"}, Kind: api.PostNotice, Texts: event.Texts{event.Notice("once")},
			})
			if attempts++; attempts == 1 {
				close(begun)
				for err == nil {
					_, err = wr.Tx.Post(post.ID)
				}
			}
			return post.ID, err
		},
		Show: func(*engine.View, api.None, api.None) (api.None, error) { return api.None{}, nil },
	}
	e := must(engine.New(ctx, w.db, w.opts.Options))
	check(e.Start(ctx, govern.Feature(new(govern.GateCounts), nil), engine.Feature{Operations: []engine.Operation{endless}}))
	ended := make(chan error)
	go func() { ended <- errOf(engine.Do(ctx, e, ada, endless.Route, api.None{})) }()
	<-begun
	must(engine.Do(ctx, e, w.op, api.StartFreeze, api.FreezeRequest{Reason: "r"}))
	check(<-ended)
	e.Close()

	w.restart()
	equal(t, attempts, 2)
	equal(t, w.count(event.Action(&event.FreezeEnded{})), 1)
	w.verify()
}

func TestTheGateSharesNoConnectionWithLists(t *testing.T) {
	w := newWorld(t)
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeOpen}))
	ada := w.agent("ada", "use:db")
	for full := false; !full; {
		soon, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		defer cancel()
		tx := w.db.Snapshot(soon)
		defer tx.Close()
		full = errOf(tx.Head()) != nil
	}
	must(do(w, api.Gate, ada, api.GateRequest{Resource: "db"}))
	bare(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "r"})
	w.refused(errOf(do(w, api.Gate, ada, api.GateRequest{Resource: "db"})), api.CodeFrozen)
}
