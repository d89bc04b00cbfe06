package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"example.org/commons/internal/config"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/storage/backup"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/store"
)

// Move copies a stopped server's SQLite data to an empty PostgreSQL database, and
// the files in its folder to S3 if that is configured. Nothing is lost, so the
// restore rule does not apply. The SQLite file is then set aside, since serving
// both would fork the log.
func Move(ctx context.Context, cfg config.Config, to string, progress backup.Progress) (c Copied, err error) {
	n := &node{}
	defer func() { err = errors.Join(err, n.close()) }()
	if cfg.Database != "" && cfg.Database != to {
		return c, errors.New("move starts from SQLite, and another database is configured. Between PostgreSQL servers, use pg_dump")
	}
	if cfg.Database = ""; checkDatabaseURL(config.Config{Database: to}) != nil || to == "" {
		return c, errors.New("--to must be a URL that starts with postgres://")
	}
	if err := n.openData(ctx, cfg, "Stop it first, so that no write is left behind"); err != nil {
		return c, err
	}
	before, err := oversight.Verify(ctx, n.db, n.key, nil, verifying(progress))
	if err != nil {
		return c, err
	}
	if err := n.gatherFiles(ctx, cfg, progress); err != nil {
		return c, err
	}
	err = n.withSource(ctx, func(s *backup.Source) error {
		c.Rows, c.Files = s.Rows, s.Files
		return fillDatabase(ctx, s, to, progress)
	})
	if err != nil {
		return c, err
	}
	err, n.db = n.db.Close(), nil
	if err = errors.Join(err, moveDatabase(filepath.Join(cfg.Data, databaseName), filepath.Join(cfg.Data, movedName)), files.SyncFolder(cfg.Data)); err != nil {
		return c, fmt.Errorf("the data is in PostgreSQL, and the SQLite file must not be served again, but it was not set aside: %w", err)
	}
	if n.db, err = store.Open(ctx, store.Options{URL: to}); err != nil {
		return c, err
	}
	c.Log, err = oversight.Verify(ctx, n.db, n.key, []byte(before.Checkpoint), verifying(progress))
	return c, err
}

// gatherFiles sees that the configured store has every file, from the data folder where it lacks one.
func (n *node) gatherFiles(ctx context.Context, cfg config.Config, progress backup.Progress) error {
	return n.withSource(ctx, func(s *backup.Source) error {
		return s.GatherFiles(ctx, files.OnDisk(store.Options{Dir: cfg.Data}.FilesDir()), progress)
	})
}
