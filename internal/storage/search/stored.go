package search

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

// stored is the index in its database, which may be missing or damaged. Only the indexer opens, replaces and updates it.
type stored struct {
	db     *store.DB
	logger *slog.Logger

	mu      sync.RWMutex // held to read for as long as a search uses index
	index   store.Index  // nil while it cannot be opened
	damaged atomic.Bool
}

func (s *stored) usable() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.index != nil && !s.damaged.Load()
}

// ready gives the index, having opened it if need be.
func (s *stored) ready(ctx context.Context) (store.Index, error) {
	if s.index != nil {
		return s.index, nil
	}
	index, err := s.db.OpenIndex(ctx)
	if err != nil {
		s.noteDamage(ctx, err, true)
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.index = index
	return index, nil
}

func (s *stored) discard() error {
	_ = s.close() // a damaged file may not close cleanly
	path := filepath.Join(s.db.Options().Dir, store.IndexFileName)
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	s.damaged.Store(false)
	return nil
}

func (s *stored) close() error {
	s.mu.Lock()
	index := s.index
	s.index = nil
	s.mu.Unlock()
	if index == nil {
		return nil
	}
	return index.Close()
}

func (s *stored) update(ctx context.Context, next func(store.Mark) (store.IndexBatch, error)) error {
	index, err := s.ready(ctx)
	if err != nil {
		return err
	}
	var readErr error // the main database's, which says nothing of the index
	err = index.Update(ctx, func(from store.Mark) (batch store.IndexBatch, _ error) {
		batch, readErr = next(from)
		return batch, readErr
	})
	if readErr == nil {
		s.noteDamage(ctx, err, true)
	}
	return err
}

func (s *stored) find(ctx context.Context, l store.Lookup, w store.Window) ([]int64, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.index == nil {
		return nil, unavailable("the server cannot open its search index", "Everything else works, and search returns by itself. If this lasts, ask an operator to read the server's output: its disk may be full.")
	}
	ids, err := s.index.Find(ctx, l, w)
	if s.noteDamage(ctx, err, false); s.damaged.Load() {
		return nil, unavailable("the search index was damaged, and is being rebuilt", "No post is lost. Search again shortly.")
	}
	return ids, err
}

// noteDamage has the file replaced if err shows that it is corrupt. Where the
// statement holds nothing of a caller's, even a plain SQL error can only be the file's fault.
func (s *stored) noteDamage(ctx context.Context, err error, ownStatement bool) {
	e, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return
	}
	code := e.Code() & 0xff
	corrupt := code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
	senseless := code == sqlite3.SQLITE_ERROR || code == sqlite3.SQLITE_CONSTRAINT
	if (corrupt || senseless && ownStatement) && !s.damaged.Swap(true) {
		s.logger.WarnContext(ctx, "the search index is damaged, and will be rebuilt", "error", err)
	}
}

func unavailable(detail, hint string) error {
	problem := api.Errorf(api.CodeUnavailable, "%s", detail).WithHint("%s", hint)
	problem.RetryAfter = api.Duration(time.Second)
	return problem
}

func (s *stored) compact(ctx context.Context) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.index == nil {
		return errors.New("the search index is not open")
	}
	return s.index.Compact(ctx)
}
