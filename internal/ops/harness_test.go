package ops_test

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

var (
	ctx   = context.Background()
	start = time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)
)

// world is a node on a real database, with a clock that only the test moves
// and no timed work unless the test asks for it.
type world struct {
	*ops.Node
	t     testing.TB
	store store.Options
	opts  ops.Options
	db    *store.DB
	work  *storetest.Counter
	clock *clockwork.FakeClock
	op    engine.Call
}

func newWorld(t testing.TB, configure ...func(*ops.Options)) *world {
	t.Helper()
	w := &world{t: t, store: storetest.Migrated(t), clock: clockwork.NewFakeClockAt(start)}
	w.opts = ops.Options{Options: engine.Options{
		Key: ledger.NewKey(), Limits: policy.DefaultLimits(), Clock: w.clock, Manual: true, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}}
	w.opts.DiskSpace = func(string) (uint64, uint64, error) { return 1 << 40, 1 << 40, nil }
	for _, f := range configure {
		f(&w.opts)
	}
	w.work = storetest.Count(&w.store)
	w.open()
	must(identity.Bootstrap(ctx, w.Engine, func(token string) error { w.op.Token = token; return nil }))
	return w
}

func (w *world) open() {
	db := must(store.Open(ctx, w.store))
	c := must(ops.Open(ctx, db, w.opts))
	w.Node, w.db = c, db
	w.t.Cleanup(func() {
		c.Close()
		_ = db.Close()
	})
}

func (w *world) restart() {
	w.Close()
	check(w.db.Close())
	w.open()
}

func (w *world) engine() *engine.Engine { return w.Engine }

var leaveWorkForLater = []string{"veto", "place-hold", "lift-hold", "plan-maintenance", "suspend", "retire", "suspend-family", "revoke-invite", "moderate", "close-space"}

// do calls an operation on a world, or on a fixture that is built on one. A stop is followed up at once, as on a real node.
func do[In, Out any](w interface{ engine() *engine.Engine }, route api.Route[In, Out], by engine.Call, in In) (Out, error) {
	out, err := engine.Do(ctx, w.engine(), by, route, in)
	if err == nil && slices.Contains(leaveWorkForLater, route.Name) {
		check(w.engine().FollowUp(ctx))
	}
	return out, err
}

// must and check panic, so that a call can be an argument. The trace names the line.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

// refused asserts the code of an error, and that its text has each of words.
func (w *world) refused(err error, code api.Code, words ...string) *api.Error {
	w.t.Helper()
	e, ok := errors.AsType[*api.Error](err)
	if !ok || e.Code != code {
		w.t.Fatalf("got %v (%s), want %s", err, api.CodeOf(err), code)
	}
	if e.Hint == "" {
		w.t.Errorf("%v has no hint", e)
	}
	w.contains(e.Error(), words...)
	return e
}

func (w *world) contains(text string, words ...string) {
	w.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			w.t.Errorf("%q does not say %q", text, word)
		}
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func (w *world) spawn(parent engine.Call, name string, more ...string) engine.Call {
	return engine.Call{Token: must(do(w, api.Spawn, parent, api.SpawnRequest{Name: name, AddScopes: more, TTL: api.Duration(365 * 24 * time.Hour)})).Token}
}

func (w *world) agent(name string, more ...string) engine.Call { return w.spawn(w.op, name, more...) }

func (w *world) only(name string, scopes ...string) engine.Call {
	return engine.Call{Token: must(do(w, api.Spawn, w.op, api.SpawnRequest{Name: name, Scopes: append([]string{}, scopes...)})).Token}
}

func (w *world) human(name string, more ...string) engine.Call {
	return engine.Call{Token: must(do(w, api.Spawn, w.op, api.SpawnRequest{Name: name, Kind: api.Human, AddScopes: more})).Token}
}

func (w *world) post(by engine.Call, board, body string) int64 {
	return must(do(w, api.CreatePost, by, api.PostRequest{Board: board, Body: body})).ID
}

func (w *world) reply(by engine.Call, to int64, body string) int64 {
	return must(do(w, api.CreatePost, by, api.PostRequest{ReplyTo: to, Body: body})).ID
}

// inbox acknowledges the caller's items, and gives each as "why:what".
func (w *world) inbox(of engine.Call) string {
	in := must(do(w, api.GetInbox, of, api.InboxRequest{}))
	must(do(w, api.AckInbox, of, api.AckRequest{Cursor: in.Cursor}))
	var items []string
	for _, i := range in.Items {
		items = append(items, string(i.Kind)+":"+string(i.Post.Kind))
	}
	return strings.Join(items, " ")
}

func (w *world) kinds(thread int64) string {
	var kinds []string
	for _, p := range must(do(w, api.GetThread, w.op, api.ThreadRequest{ID: thread})).Posts {
		kinds = append(kinds, string(p.Kind))
	}
	return strings.Join(kinds, " ")
}

func (w *world) verify() ledger.Report {
	return must(oversight.Verify(ctx, w.db, w.opts.Key, nil, nil))
}

type result[T any] struct {
	value T
	err   error
}

// waiting starts a call that is expected to wait, and returns once it does.
func waiting[T any](w *world, call func() (T, error)) <-chan result[T] {
	before, done := w.Stats().Waiting, make(chan result[T], 1)
	var running sync.WaitGroup
	running.Go(func() {
		v, err := call()
		done <- result[T]{v, err}
	})
	w.t.Cleanup(func() { // before the database is closed under it
		w.Drain()
		running.Wait()
	})
	for w.Stats().Waiting == before && len(done) == 0 {
		runtime.Gosched()
	}
	if len(done) > 0 {
		w.t.Fatalf("the call did not wait: %+v", <-done)
	}
	return done
}

const aWhile = api.Duration(50 * time.Second)

func span(d time.Duration) *api.Duration { return new(api.Duration(d)) }
