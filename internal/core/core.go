// Package core owns the operations of Commons, a file for each concept.
//
// An operation authenticates its caller, loads facts from the store, and asks
// policy. Every change goes through write. Nothing here knows of HTTP, MCP or
// SQL, and an error is an *api.Error unless it is a fault of the server.
package core

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/search"
	"example.org/commons/internal/storage/store"
)

// Limits bound what callers may ask.
type Limits struct {
	PostBytes  int           // of any one text
	Wait       time.Duration // of one call
	SpawnDepth int
	FamilySize int
	Waiters    int // calls that one principal may have waiting on one node
	Queue      int // ordinary writes that may wait for the writer

	FileBytes       int64 // of one file
	FamilyFileBytes int64 // of all that a family has uploaded

	// For each of these, 0 turns it off.
	PostsPerMinute, FamilyPostsPerMinute, StopsPerMinute int
	LoopPosts                                            int // near-empty posts that may follow from each other
	ReportsToHide                                        int // families whose reports hide a post
	IdleRetirement                                       time.Duration

	AskEscalation time.Duration // until an ask goes on to the operators
}

// DefaultLimits gives the limits of a server with no configuration.
func DefaultLimits() Limits {
	return Limits{
		PostBytes: 64 << 10, Wait: 50 * time.Second, SpawnDepth: 8, FamilySize: 20_000, Waiters: 128, Queue: 4096,
		FileBytes: 100 << 20, FamilyFileBytes: 10 << 30,
		PostsPerMinute: 300, FamilyPostsPerMinute: 6000, StopsPerMinute: 120, LoopPosts: 40, ReportsToHide: 3,
		IdleRetirement: 60 * 24 * time.Hour, AskEscalation: 15 * time.Minute,
	}
}

// Options configures a Core.
type Options struct {
	Key    ledger.Key
	Limits Limits
	Files  *files.Store    // in the data folder if nil
	Clock  clockwork.Clock // the real one if nil; any other also stands in for the database's
	Logger *slog.Logger
	// Workloads is nil where there are no rules for them.
	Workloads Verifier
	// DiskSpace is files.Space if nil.
	DiskSpace func(dir string) (free, total uint64, err error)
	// Manual leaves timed work to calls of Tick.
	Manual bool
	// Verified says that the log has just been verified, perhaps with a key that Key is to replace.
	Verified bool
}

// Call is who calls, and the idempotency key of a write.
type Call struct {
	Token string
	Key   string
}

// Stats are counts for metrics. Queued and Waiting are of this moment, and the rest only rise.
type Stats struct {
	Queued, Waiting               int64
	Events, Batches, Failed, Shed int64
	GateAllowed, GateDenied       int64
}

// Core is one node of Commons.
type Core struct {
	db        *store.DB
	key       ledger.Key
	limits    Limits
	clock     clockwork.Clock
	testClock bool
	logger    *slog.Logger
	node      string

	files     *files.Store
	uploads   uploads
	backingUp sync.Mutex

	verify     Verifier
	floodgates *floodgates
	churn      map[string]churn
	started    time.Time
	diskSpace  func(dir string) (free, total uint64, err error)
	unscrubbed atomic.Bool // an erasure may have left text in the WAL

	queue    *queue
	hub      *hub
	index    *search.Index
	denials  *denials
	presence presence
	counts   struct{ events, batches, failed, shed, gateAllowed, gateDenied atomic.Int64 }

	stop       context.CancelFunc
	background sync.WaitGroup
	writing    sync.WaitGroup
	closing    sync.Once
}

// Open starts a node on db, which stays the caller's to close.
func Open(ctx context.Context, db *store.DB, opts Options) (*Core, error) {
	limits := cmp.Or(opts.Limits, DefaultLimits())
	c := &Core{
		db: db, key: opts.Key, limits: limits, clock: opts.Clock, testClock: opts.Clock != nil,
		logger: cmp.Or(opts.Logger, slog.Default()), node: rand.Text(),
		queue: newQueue(limits.Queue), hub: newHub(limits.Waiters), denials: newDenials(),
		verify: opts.Workloads, floodgates: newFloodgates(), churn: map[string]churn{}, diskSpace: opts.DiskSpace,
	}
	if c.files = opts.Files; c.files == nil {
		c.files = files.OnDisk(db.Options().FilesDir())
	}
	if c.clock == nil {
		c.clock = clockwork.NewRealClock()
	}
	if c.started = c.clock.Now(); c.diskSpace == nil {
		c.diskSpace = files.Space
	}
	if _, err := look(ctx, c, func(v *view) (store.Head, error) { return checkedHead(v.tx, c.key) }); err != nil && !opts.Verified {
		return nil, err
	}
	c.unscrubbed.Store(db.Scrub(ctx) != nil) // the last run may have ended between an erasure and its scrub
	index, err := search.Open(ctx, db, c.logger, opts.Manual)
	if err != nil {
		return nil, err
	}
	c.index = index
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.writing.Go(func() { c.runWriter(context.WithoutCancel(ctx)) })
	if db.Shared() {
		c.background.Go(func() { c.listen(ctx) })
	}
	if !opts.Manual {
		c.background.Go(func() { c.runTimedWork(ctx) })
	}
	return c, nil
}

// checkedHead refuses a head that this key did not sign, so that nodes cannot
// mix keys and a server does not sign on top of a forgery.
func checkedHead(tx *store.Tx, key ledger.Key) (store.Head, error) {
	head, err := tx.Head()
	if err != nil || head.Tree.Size == 0 {
		return head, err
	}
	// Ed25519 is deterministic, so the same key gives the same note.
	signed, err := key.Sign(head.Origin, head.Tree)
	if err != nil {
		return head, fmt.Errorf("sign the log's head: %w", err)
	}
	if signed != head.Checkpoint {
		return head, errors.New("the log's checkpoint was not made with this signing key: either it is the wrong key, or the log was changed")
	}
	return head, nil
}

// Drain ends every wait, now and from now on, with what it has so far.
func (c *Core) Drain() { c.hub.drain() }

// Close finishes the writes that are queued, and refuses any more.
func (c *Core) Close() {
	c.closing.Do(func() {
		c.Drain()
		c.stop()
		c.background.Wait()
		if err := errors.Join(c.logDenials(context.Background(), true), c.savePresence(context.Background())); err != nil {
			c.logger.Warn("the last denials and sightings were not stored", "error", err)
		}
		c.queue.close()
		c.writing.Wait()
		if err := c.index.Close(); err != nil {
			c.logger.Warn("the search index was not closed", "error", err)
		}
	})
}

// Ready reports whether the node can reach its data.
func (c *Core) Ready(ctx context.Context) error {
	_, err := look(ctx, c, func(v *view) (store.Head, error) { return v.tx.Head() })
	return err
}

// Stats gives the node's counts.
func (c *Core) Stats() Stats {
	n := &c.counts
	return Stats{
		Queued: int64(c.queue.len()), Waiting: int64(c.hub.len()),
		Events: n.events.Load(), Batches: n.batches.Load(), Failed: n.failed.Load(), Shed: n.shed.Load(),
		GateAllowed: n.gateAllowed.Load(), GateDenied: n.gateDenied.Load(),
	}
}
