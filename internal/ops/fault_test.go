package ops_test

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/ops"
)

type commitFault func(commit func() error) error

// atCommit restarts the node, and gives a function that sets what happens to its next commit.
func (w *world) atCommit() func(commitFault) {
	var next atomic.Pointer[commitFault]
	w.store.AroundCommit = func(commit func() error) error {
		if fault := next.Swap(nil); fault != nil {
			return (*fault)(commit)
		}
		return commit()
	}
	w.restart()
	return func(f commitFault) { next.Store(&f) }
}

func TestACommitThatFails(t *testing.T) {
	errInjected := errors.New("injected")
	for name, stored := range map[string]bool{"and is lost": false, "yet is stored": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			inject := w.atCommit()
			fault := func(commit func() error) error {
				if stored {
					check(commit())
				}
				return errInjected
			}
			ada := w.agent("ada", "use:db")
			must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeOpen}))
			gate := func() error { return errOf(do(w, api.Gate, ada, api.GateRequest{Resource: "db"})) }
			check(gate()) // which is now cached
			holds := func() int { return len(must(do(w, api.ListHolds, w.op, api.ListHoldsRequest{})).Holds) }
			hold := func() error {
				return errOf(do(w, api.PlaceHold, keyed(w.op, "k"), api.HoldRequest{Resource: "db", Reason: "r"}))
			}

			inject(fault)
			equal(t, w.refused(hold(), api.CodeOutcomeUnknown, "same idempotency key").Status, 503)
			equal(t, holds() == 1, stored)
			equal(t, gate() != nil, stored)
			w.post(ada, "general", "the writer goes on from the stored head")
			equal(t, gate() != nil, stored)

			check(hold())
			equal(t, holds(), 1)
			w.refused(gate(), api.CodeHeld)
			w.verify()
		})
	}
}

func TestAFullQueueSparesStopsAndRenewals(t *testing.T) {
	const room = 2
	w := newWorld(t, func(o *ops.Options) { o.Limits.Queue = room })
	inject := w.atCommit()
	ada, bob := w.agent("ada", "use:db"), w.agent("bob")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeLease}))
	lease := must(do(w, api.TakeLease, ada, api.LeaseRequest{Resource: "db"}))
	post := func() error { return errOf(do(w, api.CreatePost, ada, api.PostRequest{Board: "general", Body: "b"})) }

	syncing, synced, results := make(chan struct{}), make(chan struct{}), make(chan error, 16)
	inject(func(commit func() error) error {
		close(syncing)
		<-synced
		return commit()
	})
	calls := 0
	begin := func(all ...func() error) {
		for _, call := range all {
			calls++
			go func() { results <- call() }()
		}
	}
	untilQueued := func(n int64) {
		for w.Stats().Queued < n && len(results) == 0 {
			runtime.Gosched()
		}
	}
	begin(post)
	<-syncing
	begin(post, post)
	untilQueued(room)
	if e := w.refused(post(), api.CodeUnavailable); e.RetryAfter == 0 {
		t.Error("it does not say when to try again")
	}
	// More than their own lane holds.
	begin(
		func() error {
			return errOf(do(w, api.RenewLease, ada, api.RenewRequest{ID: lease.ID, TTL: api.Duration(time.Hour)}))
		},
		func() error { return errOf(do(w, api.PlaceHold, w.op, api.HoldRequest{Resource: "db", Reason: "r"})) },
		func() error { return errOf(do(w, api.Suspend, w.op, api.StandingRequest{Name: "bob", Reason: "r"})) },
	)
	untilQueued(2 * room)
	must(do(w, api.Gate, ada, api.GateRequest{Resource: "db"}))
	equal(t, len(results), 0) // no reply leaves before its commit
	close(synced)
	for range calls {
		check(<-results)
	}
	equal(t, w.Stats().Shed, 1)
	w.refused(errOf(do(w, api.Whoami, bob, api.None{})), api.CodeSuspended)
	posts := must(do(w, api.ListEvents, w.op, api.LogRequest{Action: "post.create"})).Events
	equal(t, len(posts), 3)
	if posts[1].ID < posts[0].ID+1+room {
		t.Errorf("posts %d and %d leave no room for the stops that were queued after them", posts[0].ID, posts[1].ID)
	}
}
