// Package ops puts the features on one engine. Each folder below is a feature,
// and may call only those before it: board, identity, govern, task, traffic, gateway, moderation, oversight, finding, space.
package ops

import (
	"context"
	"errors"
	"sync"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/finding"
	"example.org/commons/internal/ops/gateway"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/ops/moderation"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/ops/space"
	"example.org/commons/internal/ops/task"
	"example.org/commons/internal/ops/traffic"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/search"
	"example.org/commons/internal/storage/store"
)

// Options configures a Node.
type Options struct {
	engine.Options
	Files *files.Store // in the data folder if nil
	// Workloads is nil where there are no rules for them.
	Workloads identity.Verifier
	Gateway   gateway.Options
}

// Node is one node of Commons. Its operations are reached with engine.Do, or through its registry.
type Node struct {
	*engine.Engine
	Files    *board.Files
	Backups  *oversight.Backups
	Monitors *oversight.Monitors
	Gate     govern.GateCounts
	Traffic  *traffic.Recorder
	Gateway  *gateway.Gateway

	index   *search.Index
	closing sync.Once
}

// Open starts a node on db, which stays the caller's to close.
func Open(ctx context.Context, db *store.DB, opts Options) (*Node, error) {
	if opts.Files == nil {
		opts.Files = files.OnDisk(db.Options().FilesDir())
	}
	if opts.DiskSpace == nil {
		opts.DiskSpace = files.Space
	}
	e, err := engine.New(ctx, db, opts.Options)
	if err != nil {
		return nil, err
	}
	n := &Node{Engine: e, Files: board.NewFiles(e, opts.Files), Backups: oversight.NewBackups(e, opts.Files)}
	n.Monitors = oversight.NewMonitors(e.Clock.Now())
	n.Traffic = traffic.NewRecorder(e)
	n.Gateway = gateway.New(e, n.Traffic, &n.Gate, opts.Gateway)
	n.index = search.Open(ctx, db, e.Logger, opts.Manual)
	scrubber := moderation.NewScrubber(ctx, db, n.index, n.Files)
	err = e.Start(ctx,
		board.Feature(n.index, n.Files),
		identity.Feature(opts.Workloads),
		govern.Feature(&n.Gate, n.Gateway),
		task.Feature(),
		traffic.Feature(n.Traffic),
		n.Gateway.Feature(),
		moderation.Feature(scrubber),
		oversight.Feature(n.Monitors, opts.Gateway.Addresses),
		finding.Feature(n.Traffic, n.Files),
		space.Feature(scrubber),
	)
	if err != nil {
		return nil, errors.Join(err, n.index.Close())
	}
	return n, nil
}

// Close finishes the writes that are queued, and refuses any more.
func (n *Node) Close() {
	n.closing.Do(func() {
		n.Gateway.Close()
		if err := n.Traffic.Flush(context.Background()); err != nil {
			n.Logger.Warn("the last traffic was not stored", "error", err)
		}
		n.Engine.Close()
		if err := n.index.Close(); err != nil {
			n.Logger.Warn("the search index was not closed", "error", err)
		}
	})
}
