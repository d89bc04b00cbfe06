package moderation

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/storage/search"
	"example.org/commons/internal/storage/store"
)

// Scrubber removes what an erasure leaves outside the tables.
type Scrubber struct {
	index *search.Index
	files *board.Files
	due   atomic.Bool // an erasure may have left text in the WAL
}

// NewScrubber scrubs once, since the last run may have ended between an erasure and its scrub.
func NewScrubber(ctx context.Context, db *store.DB, index *search.Index, files *board.Files) *Scrubber {
	s := &Scrubber{index: index, files: files}
	s.due.Store(db.Scrub(ctx) != nil)
	return s
}

// afterErasure scrubs at once. What is in the way only delays that: the index
// catches up by itself, and timed work tries the rest again.
func (s *Scrubber) afterErasure(ctx context.Context, e *engine.Engine) {
	briefly, cancel := context.WithTimeout(ctx, 5*board.IndexPatience)
	defer cancel()
	indexErr := s.awaitIndex(briefly, e)
	s.due.Store(true)
	if err := errors.Join(indexErr, s.files.RemoveDoomed(ctx), s.scrub(ctx, e)); err != nil {
		e.Logger.WarnContext(ctx, "erased text may still be on disk, and will be scrubbed shortly", "error", err)
	}
}

// Finish is for timed work that has erased much. It returns once none of that is left on the disk, and otherwise fails.
func (s *Scrubber) Finish(ctx context.Context, e *engine.Engine) error {
	s.due.Store(true)
	if err := s.awaitIndex(ctx, e); err != nil {
		return err
	}
	if err := s.files.RemoveAllDoomed(ctx); err != nil {
		return err
	}
	// A busy server nearly always has some reader. Each try waits a moment for them, and leaves the writer free for longer.
	const tries, pause = 50, 100 * time.Millisecond
	err := e.DB.Scrub(ctx)
	for try := 1; err != nil && try < tries && ctx.Err() == nil; try++ {
		time.Sleep(pause)
		err = e.DB.Scrub(ctx)
	}
	return err
}

// CompactIndex follows Finish where nothing at all may be left. It is too slow for every erasure.
func (s *Scrubber) CompactIndex(ctx context.Context) error { return s.index.Compact(ctx) }

func (s *Scrubber) awaitIndex(ctx context.Context, e *engine.Engine) error {
	head, err := e.Head(ctx)
	if err != nil {
		return err
	}
	if !s.index.Await(ctx, head.LastID) {
		return errors.New("the search index is behind")
	}
	return nil
}

func (s *Scrubber) scrub(ctx context.Context, e *engine.Engine) error {
	if !s.due.Swap(false) {
		return nil
	}
	err := e.DB.Scrub(ctx)
	if err != nil {
		s.due.Store(true)
	}
	return err
}
