package search

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"example.org/commons/internal/storage/store"
)

const (
	// format changes with what a document holds, which has the index rebuilt.
	format = "2"
	// every is in real time. It gathers posts into batches, which cost far less for each.
	every = 250 * time.Millisecond

	batchPosts = 2000
	batchBytes = 8 << 20
	pagePosts  = 250
)

// Index follows the log, outside the write path, so that no post waits for it.
type Index struct {
	db     *store.DB
	index  store.Index
	logger *slog.Logger
	hurry  chan struct{}
	stop   context.CancelFunc
	done   sync.WaitGroup

	mu       sync.Mutex
	position int64         // every event up to this one is indexed
	moved    chan struct{} // closed when position is set
}

// Open opens or makes the index of db. With manual, it is fed only when Await asks.
func Open(ctx context.Context, db *store.DB, logger *slog.Logger, manual bool) (*Index, error) {
	index, err := db.OpenIndex(ctx)
	if err != nil {
		return nil, err
	}
	x := &Index{db: db, index: index, logger: logger, hurry: make(chan struct{}, 1), moved: make(chan struct{})}
	ctx, x.stop = context.WithCancel(context.WithoutCancel(ctx))
	x.done.Go(func() { x.follow(ctx, manual) })
	return x, nil
}

// Close stops feeding the index, and closes it.
func (x *Index) Close() error {
	x.stop()
	x.done.Wait()
	return x.index.Close()
}

// Find gives the ids of posts that may match, newest first.
func (x *Index) Find(ctx context.Context, q Query, w store.Window) ([]int64, error) {
	return x.index.Find(ctx, q.lookup(), w)
}

// Position gives the event up to which all is indexed.
func (x *Index) Position() int64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.position
}

// Await reports whether the index reached an event before ctx ended.
func (x *Index) Await(ctx context.Context, event int64) bool {
	for {
		x.mu.Lock()
		position, moved := x.position, x.moved
		x.mu.Unlock()
		if position >= event {
			return true
		}
		select {
		case x.hurry <- struct{}{}:
		default:
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return false
		}
	}
}

func (x *Index) follow(ctx context.Context, manual bool) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	if manual {
		ticker.Stop()
	}
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-x.hurry:
		}
		err := x.catchUp(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			x.logger.WarnContext(ctx, "the search index is falling behind", "error", err)
		}
		failing = err != nil
	}
}

func (x *Index) catchUp(ctx context.Context) error {
	for behind := true; behind; {
		var batch store.IndexBatch
		err := x.index.Update(ctx, func(from store.Mark) (_ store.IndexBatch, err error) {
			batch, behind, err = x.read(ctx, from)
			return batch, err
		})
		if err != nil {
			return err
		}
		x.mu.Lock()
		close(x.moved)
		x.position, x.moved = batch.To.Event, make(chan struct{})
		x.mu.Unlock()
	}
	return nil
}

// read gives what follows a mark, and whether there is more.
func (x *Index) read(ctx context.Context, from store.Mark) (b store.IndexBatch, more bool, err error) {
	tx := x.db.Snapshot(ctx)
	defer tx.Close()
	head, err := tx.Head()
	if err != nil {
		return b, false, err
	}
	// An index of another log, as after a restore, may hold anything.
	if source := format + " " + head.Origin; from.Source != source || from.Event > head.LastID {
		b.Clear, from = true, store.Mark{Source: source}
	}
	b.To = from
	for size := 0; b.To.Event < head.LastID; {
		if len(b.Documents) >= batchPosts || size >= batchBytes {
			return b, true, nil
		}
		documents, last, err := page(tx, b.To.Event)
		if err != nil {
			return b, false, err
		}
		if b.To.Event = last; len(documents) < pagePosts {
			b.To.Event = head.LastID
		}
		for _, d := range documents {
			b.Documents, size = append(b.Documents, d), size+len(d.Words)
		}
	}
	return b, false, nil
}

// page gives a document for each of the next changes, and the last one's event.
func page(tx *store.Tx, after int64) (documents []store.Document, last int64, err error) {
	changes, err := tx.Changes(0, store.Window{From: after, Limit: pagePosts})
	if err != nil || len(changes) == 0 {
		return nil, after, err
	}
	last = changes[len(changes)-1].ID
	fresh, err := tx.PostsBetween(after+1, last)
	if err != nil {
		return nil, after, err
	}
	withFiles, err := tx.PostsWithFiles(after+1, last)
	if err != nil {
		return nil, after, err
	}
	for _, c := range changes {
		var post store.Post
		if c.ID == c.Post && len(fresh) > 0 && fresh[0].ID == c.Post {
			post, fresh = fresh[0], fresh[1:]
		} else if post, err = tx.Post(c.Post); err != nil {
			return nil, after, err
		}
		var files []string
		if c.ID != c.Post || slices.Contains(withFiles, c.Post) {
			if files, err = tx.FileNames(c.Post); err != nil {
				return nil, after, err
			}
		}
		d := document(post, c.Thread, files)
		d.Again = c.ID != c.Post
		documents = append(documents, d)
	}
	return documents, last, nil
}
