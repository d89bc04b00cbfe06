package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/commons/internal/config"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/storage/backup"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

// Restored is the result of a restore.
type Restored struct {
	Copied
	oversight.Restored
	// NewKey is the file of a key that was made, since the one that signed the backup was not at hand.
	NewKey string `json:"new_key,omitempty"`
}

// Restore makes a Commons from a backup, in a folder or database that has none.
// The restore rule is applied in a scratch folder, so no crash leaves data that
// could be served without it.
func Restore(ctx context.Context, cfg config.Config, opts Options, path string, progress backup.Progress) (r Restored, err error) {
	n := &node{}
	defer func() { err = errors.Join(err, n.close()) }()
	if err := n.prepareRestore(ctx, cfg); err != nil {
		return r, err
	}
	u, err := unpack(ctx, path, cfg.Data, progress)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, u.close()) }()

	if cfg.SigningKey == "" && missing(keyFile(cfg)) {
		n.key, r.NewKey = ledger.NewKey(), keyFile(cfg)
	} else if n.key, err = readKey(cfg); err != nil {
		return r, err
	} else if n.key.VerifierKey(u.Log.Origin) != u.archive.Key {
		return r, fmt.Errorf("the backup was not signed with %s. Name its key with --signing-key or, if that is lost, restore to a new folder with no key", keyFile(cfg))
	}
	if err := u.archive.UnpackFiles(ctx, u.objects, n.files, progress); err != nil {
		return r, err
	}
	r.Copied = u.Copied
	if r.Restored, r.Log, err = applyRule(ctx, u.db, n.key, opts, progress); err != nil {
		return r, err
	}
	if r.NewKey != "" {
		if err := writeSecret(r.NewKey, n.key.PEM()); err != nil {
			return r, err
		}
	}
	if err = u.install(ctx, cfg, n, progress); err != nil && r.NewKey != "" && !errors.Is(err, store.ErrOutcomeUnknown) && missing(filepath.Join(cfg.Data, databaseName)) {
		err = errors.Join(err, os.Remove(r.NewKey)) // it would stand in the way of the next try
	}
	return r, err
}

func (n *node) prepareRestore(ctx context.Context, cfg config.Config) (err error) {
	if err := errors.Join(checkDatabaseURL(cfg), makeFolder(cfg.Data)); err != nil {
		return err
	}
	if cfg.Database == "" {
		if err := n.lockFolder(cfg, "Restore to a new folder"); err != nil {
			return err
		}
		entries, err := os.ReadDir(cfg.Data)
		if err != nil {
			return err
		}
		// A journal or an index that was left behind would not match the restored data.
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.Contains(e.Name(), ".db") }); i >= 0 {
			return fmt.Errorf("%s holds %s, and a restore replaces nothing. Restore to a new folder, with a copy of %s in it", cfg.Data, entries[i].Name(), keyName)
		}
	}
	n.files, err = openFiles(ctx, cfg)
	return err
}

// install puts the scratch database in its place, in one step.
func (u *unpacked) install(ctx context.Context, cfg config.Config, n *node, progress backup.Progress) error {
	if cfg.Database != "" {
		scratch := &node{db: u.db, key: n.key, files: n.files}
		return scratch.withSource(ctx, func(s *backup.Source) error { return fillDatabase(ctx, s, cfg.Database, progress) })
	}
	if err := u.closeDB(); err != nil {
		return err
	}
	if err := moveDatabase(filepath.Join(u.dir, databaseName), filepath.Join(cfg.Data, databaseName)); err != nil {
		return err
	}
	return files.SyncFolder(cfg.Data)
}

// moveDatabase renames a closed SQLite file, unless a part of it is still in its journal.
func moveDatabase(from, to string) error {
	if !missing(from + "-wal") {
		return fmt.Errorf("%s is still open in another program", from)
	}
	return os.Rename(from, to)
}

func fillDatabase(ctx context.Context, s *backup.Source, url string, progress backup.Progress) error {
	err := s.CopyTables(ctx, store.Options{URL: url}, progress)
	if errors.Is(err, store.ErrNotEmpty) {
		return fmt.Errorf("%w, and nothing was changed there. Name an empty one", err)
	}
	return err
}

// applyRule applies the restore rule to a log that has been verified, and verifies the result.
func applyRule(ctx context.Context, db *store.DB, key ledger.Key, opts Options, progress backup.Progress) (oversight.Restored, ledger.Report, error) {
	c, err := ops.Open(ctx, db, ops.Options{Options: engine.Options{Key: key, Clock: opts.Clock, Logger: opts.Logger, Manual: true, Verified: true}})
	if err != nil {
		return oversight.Restored{}, ledger.Report{}, err
	}
	restored, err := oversight.AfterRestore(ctx, c.Engine)
	c.Close()
	if err != nil {
		return restored, ledger.Report{}, err
	}
	report, err := oversight.Verify(ctx, db, key, nil, verifying(progress))
	return restored, report, err
}

// AfterRestore applies the restore rule to data that something else has put back in time.
func AfterRestore(ctx context.Context, cfg config.Config, opts Options, progress backup.Progress) (r Restored, err error) {
	n := &node{}
	defer func() { err = errors.Join(err, n.close()) }()
	if err := n.openData(ctx, cfg, "Stop it, run this again, and start it"); err != nil {
		return r, err
	}
	if _, err := oversight.Verify(ctx, n.db, n.key, nil, verifying(progress)); err != nil {
		return r, err
	}
	if r.Restored, r.Log, err = applyRule(ctx, n.db, n.key, opts, progress); err != nil {
		return r, err
	}
	return r, n.withSource(ctx, func(s *backup.Source) error {
		r.Rows, r.Files = s.Rows, s.Files
		if err := s.CheckFiles(ctx, progress); err != nil {
			return fmt.Errorf("the restore rule is applied and agents are frozen, but %w. Name the server's --config or --data, or restore the files too", err)
		}
		return nil
	})
}
