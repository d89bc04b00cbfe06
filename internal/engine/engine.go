// Package engine runs operations: it admits their callers, meters them, orders
// their writes in batches, keeps their receipts, logs their events, wakes those
// who wait, and does timed work.
//
// It knows no feature, and nothing of HTTP, MCP or SQL. An error is an
// *api.Error unless it is a fault of the server.
package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/jonboulle/clockwork"

	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/reserve"
	"example.org/commons/internal/storage/store"
)

// Options configures an Engine.
type Options struct {
	Key    ledger.Key
	Limits policy.Limits
	Clock  clockwork.Clock // the real one if nil; any other also stands in for the database's
	Logger *slog.Logger
	// Manual leaves timed work to calls of Tick.
	Manual bool
	// Verified says that the log has just been verified, perhaps with a key that Key is to replace.
	Verified bool
	// DiskSpace measures the disk, for the room that is kept for stops.
	DiskSpace DiskSpace
	// Reserve is kept filled, unless it is nil.
	Reserve *reserve.File
}

// Stats are counts for metrics. Queued and Waiting are of this moment, and the rest only rise.
type Stats struct {
	Queued, Waiting               int64
	Events, Batches, Failed, Shed int64
}

// Engine runs one node's operations.
type Engine struct {
	DB     *store.DB
	Limits policy.Limits
	Clock  clockwork.Clock
	Logger *slog.Logger

	key       ledger.Key
	testClock bool
	manual    bool
	node      string

	registry     registry
	queue        *queue
	hub          *hub
	meter        *meter
	payers       payers
	denials      *denials
	presence     presence
	room         room
	lost         lostStops
	followUpsDue chan struct{}
	counts       struct{ events, batches, failed, shed atomic.Int64 }

	stop       context.CancelFunc
	background sync.WaitGroup
	writing    sync.WaitGroup
	closing    sync.Once
}

// New makes an engine on db, which stays the caller's to close. It does nothing until Start.
func New(ctx context.Context, db *store.DB, opts Options) (*Engine, error) {
	limits := cmp.Or(opts.Limits, policy.DefaultLimits())
	e := &Engine{
		DB: db, Limits: limits, Clock: opts.Clock, Logger: cmp.Or(opts.Logger, slog.Default()),
		key: opts.Key, testClock: opts.Clock != nil, manual: opts.Manual, node: rand.Text(),
		queue: newQueue(limits.Queue), hub: newHub(limits.Waiters), meter: newMeter(), denials: newDenials(),
		followUpsDue: make(chan struct{}, 1),
	}
	if e.Clock == nil {
		e.Clock = clockwork.NewRealClock()
	}
	e.room = room{space: opts.DiskSpace, reserve: opts.Reserve}
	e.lost.any.Store(opts.Reserve != nil && opts.Reserve.Marked())
	if opts.Verified {
		return e, nil
	}
	head, err := e.Head(ctx)
	if err != nil {
		return nil, err
	}
	return e, e.CheckHead(head)
}

// Start begins to serve the features. It refuses an operation that is not fully declared.
func (e *Engine) Start(ctx context.Context, features ...Feature) error {
	for _, f := range append([]Feature{e.ownWork()}, features...) {
		if err := e.registry.add(f); err != nil {
			return err
		}
	}
	ctx, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	e.writing.Go(func() { e.runWriter(context.WithoutCancel(ctx)) })
	if e.DB.Shared() {
		e.background.Go(func() { e.listen(ctx) })
	}
	if !e.manual {
		e.runTimedWork(ctx)
	}
	return nil
}

// Head gives the end of the log.
func (e *Engine) Head(ctx context.Context) (store.Head, error) {
	return Look(ctx, e, func(v *View) (store.Head, error) { return v.Tx.Head() })
}

// CheckHead refuses a head that this node's key did not sign, so that nodes
// cannot mix keys and a server does not sign on top of a forgery.
func (e *Engine) CheckHead(head store.Head) error {
	if head.Tree.Size == 0 {
		return nil
	}
	// Ed25519 is deterministic, so the same key gives the same note.
	signed, err := e.key.Sign(head.Origin, head.Tree)
	if err != nil {
		return fmt.Errorf("sign the log's head: %w", err)
	}
	if signed != head.Checkpoint {
		return errors.New("the log's checkpoint was not made with this signing key: either it is the wrong key, or the log was changed")
	}
	return nil
}

// VerifierKey gives the public key that checks the checkpoints of a log.
func (e *Engine) VerifierKey(origin string) string { return e.key.VerifierKey(origin) }

// Close finishes the writes that are queued, and refuses any more.
func (e *Engine) Close() {
	e.closing.Do(func() {
		e.Drain()
		e.stop()
		e.background.Wait()
		if err := errors.Join(e.logDenials(context.Background(), true), e.SavePresence(context.Background())); err != nil {
			e.Logger.Warn("the last denials and sightings were not stored", "error", err)
		}
		e.queue.close()
		e.writing.Wait()
	})
}

// Stats gives the node's counts.
func (e *Engine) Stats() Stats {
	n := &e.counts
	return Stats{
		Queued: int64(e.queue.len()), Waiting: int64(e.hub.len()),
		Events: n.events.Load(), Batches: n.batches.Load(), Failed: n.failed.Load(), Shed: n.shed.Load(),
	}
}
