package ops_test

import (
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/storage/reserve"
)

func TestAFillingDiskRefusesInOrder(t *testing.T) {
	var free atomic.Uint64
	free.Store(1 << 40)
	w := newWorld(t, func(o *ops.Options) {
		o.DiskSpace = func(string) (uint64, uint64, error) { return free.Load(), 1 << 40, nil }
	})
	ada := w.agent("ada", "use:db", "review:db")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeLease, Owners: []string{"ada"}}))
	lease := must(do(w, api.TakeLease, ada, api.LeaseRequest{Resource: "db"}))
	post, hold := api.PostRequest{Board: "general", Body: "b"}, api.HoldRequest{Resource: "db", Reason: "r"}

	free.Store(100 << 20)
	w.refused(errOf(w.Files.Upload(ctx, ada, api.UploadRequest{Name: "n"}, strings.NewReader("x"))), api.CodeDiskFull, "no room for this file")
	first := must(do(w, api.CreatePost, keyed(ada, "k"), post))
	if w.db.Shared() { // its disk is not the node's
		return
	}

	free.Store(50 << 20)
	equal(t, w.refused(errOf(do(w, api.CreatePost, ada, post)), api.CodeDiskFull, "kept for people's stops").Status, 503)
	w.refused(errOf(do(w, api.CreatePost, w.op, post)), api.CodeDiskFull)
	w.refused(errOf(do(w, api.PlaceHold, ada, hold)), api.CodeDiskFull)
	w.refused(errOf(do(w, api.RenewLease, ada, api.RenewRequest{ID: lease.ID})), api.CodeDiskFull)
	equal(t, must(do(w, api.CreatePost, keyed(ada, "k"), post)).ID, first.ID)
	must(do(w, api.ReleaseLease, ada, api.ReleaseRequest{ID: lease.ID}))

	// Denials wait for room, or being refused would be a way to use it up.
	denials := func() int {
		check(w.Tick(ctx))
		return len(must(do(w, api.ListEvents, w.op, api.LogRequest{Action: "denied"})).Events)
	}
	w.refused(errOf(do(w, api.Gate, ada, api.GateRequest{Resource: "db"})), api.CodeNoLease)
	equal(t, denials(), 0)

	free.Store(0)
	must(do(w, api.PlaceHold, w.op, hold))
	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActErase, Post: first.ID, Reason: "r"}))
	free.Store(1 << 40)
	equal(t, denials(), 1)
}

func TestALostStopStopsEveryAgent(t *testing.T) {
	w := newWorld(t, func(o *ops.Options) { o.Reserve = reserve.In(t.TempDir()) })
	var full atomic.Bool
	w.store.AroundCommit = func(commit func() error) error {
		if full.Load() {
			return syscall.ENOSPC
		}
		return commit()
	}
	w.restart()
	ada, eve := w.agent("ada", "use:db", "review:db"), w.human("eve")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeLease, Owners: []string{"ada"}}))
	lease := must(do(w, api.TakeLease, ada, api.LeaseRequest{Resource: "db"}))
	gate := func() error { return errOf(do(w, api.Gate, ada, api.GateRequest{Resource: "db"})) }
	hold := api.HoldRequest{Resource: "db", Reason: "r"}
	watch := waiting(w, func() (api.Lease, error) {
		return do(w, api.WatchLease, ada, api.WatchRequest{ID: lease.ID, Wait: aWhile})
	})

	// Neither an agent's stop counts, nor one that would have been refused.
	full.Store(true)
	w.refused(errOf(do(w, api.PlaceHold, ada, hold)), api.CodeDiskFull)
	equal(t, w.refused(errOf(do(w, api.StartFreeze, eve, api.FreezeRequest{Reason: "r"})), api.CodeMissingScope).Status, 403)
	check(gate())
	check(w.Ready(ctx))

	w.refused(errOf(do(w, api.PlaceHold, w.op, hold)), api.CodeDiskFull, "your stop was not recorded")
	w.refused((<-watch).err, api.CodeFrozen)
	equal(t, w.Tick(ctx) != nil, true)
	equal(t, w.refused(gate(), api.CodeFrozen, "could not record").Status, 403)
	w.refused(errOf(do(w, api.Claim, ada, api.ClaimRequest{Resource: "db", Paths: []string{"a"}})), api.CodeFrozen)
	equal(t, w.Ready(ctx) != nil, true)

	full.Store(false)
	check(w.Tick(ctx))
	check(w.Ready(ctx))
	w.refused(gate(), api.CodeFrozen, "all agents are frozen", "place-hold by operator")
	must(do(w, api.EndFreeze, w.op, api.UnfreezeRequest{}))
	check(gate())
	w.restart()
	check(gate())

	// The node remembers across a restart.
	full.Store(true)
	w.refused(errOf(do(w, api.PlaceHold, w.op, hold)), api.CodeDiskFull)
	w.restart()
	w.refused(gate(), api.CodeFrozen, "could not record")
	full.Store(false)
	check(w.Tick(ctx))
	w.refused(gate(), api.CodeFrozen, "all agents are frozen")
	w.verify()
}
