package search

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"example.org/commons/internal/storage/store"
)

// every is in real time. It gathers posts into batches, which cost far less for each.
const every = 250 * time.Millisecond

// Index follows the log, outside the write path, so that no post waits for it.
type Index struct {
	db     *store.DB
	stored stored
	logger *slog.Logger
	hurry  chan struct{}
	stop   context.CancelFunc
	done   sync.WaitGroup
	burst  atomic.Bool

	mu       sync.Mutex
	progress progress
	changed  chan struct{} // closed when progress changes
}

// progress is how far the index has come. A round takes it to where the log ended as the round began.
type progress struct {
	position      int64 // every event up to this one is indexed
	round, failed int64 // the last round to begin, and the last to fail
}

// Open starts to follow db's log. With manual, the index is fed only when Await
// asks. One that cannot be opened is tried again in each round, and stops nothing but search.
func Open(ctx context.Context, db *store.DB, logger *slog.Logger, manual bool) *Index {
	x := &Index{db: db, stored: stored{db: db, logger: logger}, logger: logger, hurry: make(chan struct{}, 1), changed: make(chan struct{})}
	_, _ = x.stored.ready(ctx) // the first round reports a failure
	ctx, x.stop = context.WithCancel(context.WithoutCancel(ctx))
	x.done.Go(func() { x.follow(ctx, manual) })
	return x
}

// Close stops feeding the index, and closes it.
func (x *Index) Close() error {
	x.stop()
	x.done.Wait()
	return x.stored.close()
}

// Find gives the ids of posts that may match, newest first.
func (x *Index) Find(ctx context.Context, q Query, w store.Window) ([]int64, error) {
	return x.stored.find(ctx, q.lookup(), w)
}

// Compact rewrites the index, so that not even a part of an erased word is left. It takes as long as the index is large.
func (x *Index) Compact(ctx context.Context) error { return x.stored.compact(ctx) }

// InBurst reports whether posts come so fast that the indexer should be left to yield.
func (x *Index) InBurst() bool { return x.burst.Load() }

// Holds reports whether all up to an event can be found.
func (x *Index) Holds(event int64) bool {
	usable := x.stored.usable() // first, since position is reset before a damaged index is replaced
	now, _ := x.look()
	return usable && now.position >= event
}

// Await has the index catch up now, burst or not. It reports whether it reached an event before it failed or ctx ended.
func (x *Index) Await(ctx context.Context, event int64) bool {
	before, _ := x.look()
	for {
		now, changed := x.look()
		if x.Holds(event) {
			return true
		}
		if now.failed > before.round {
			return false
		}
		select {
		case x.hurry <- struct{}{}:
		default:
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

func (x *Index) look() (progress, <-chan struct{}) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.progress, x.changed
}

func (x *Index) change(f func(*progress)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	f(&x.progress)
	close(x.changed)
	x.changed = make(chan struct{})
}

func (x *Index) follow(ctx context.Context, manual bool) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	if manual {
		ticker.Stop()
	}
	var pace pace
	for failing := false; ; {
		awaited := false
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-x.hurry:
			awaited = true
		}
		head, err := x.head(ctx)
		now := time.Now()
		yields := err == nil && pace.yields(now, head)
		x.burst.Store(pace.inBurst(now))
		if yields && !awaited {
			continue
		}
		x.change(func(p *progress) { p.round++ })
		if err == nil {
			err = x.catchUp(ctx, head)
		}
		if err == nil {
			pace.indexedUpTo(now)
		} else {
			x.change(func(p *progress) { p.failed = p.round })
		}
		if err != nil && !failing && ctx.Err() == nil {
			x.logger.WarnContext(ctx, "the search index cannot be kept up, and will be tried again", "error", err)
		}
		failing = err != nil
	}
}

func (x *Index) head(ctx context.Context) (int64, error) {
	tx := x.db.Snapshot(ctx)
	defer tx.Close()
	head, err := tx.Head()
	return head.LastID, err
}

// catchUp takes the index at least as far as an event. One that proves damaged on the way is begun again, once.
func (x *Index) catchUp(ctx context.Context, event int64) (err error) {
	defer func() {
		if p := recover(); p != nil { // search may fail, but not the server
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	err = x.feed(ctx, event)
	if x.stored.damaged.Load() {
		return x.feed(ctx, event)
	}
	return err
}

func (x *Index) feed(ctx context.Context, event int64) error {
	if x.stored.damaged.Load() {
		x.change(func(p *progress) { p.position = 0 })
		if err := x.stored.discard(); err != nil {
			return err
		}
	}
	for {
		var batch store.IndexBatch
		more := false
		err := x.stored.update(ctx, func(from store.Mark) (_ store.IndexBatch, err error) {
			batch, more, err = x.read(ctx, from)
			return batch, err
		})
		if err != nil {
			return err
		}
		x.change(func(p *progress) { p.position = batch.To.Event })
		if !more || batch.To.Event >= event {
			return nil
		}
	}
}
