package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"example.org/commons/internal/config"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/storage/backup"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

// Copied sums up data that was copied and then verified.
type Copied struct {
	Rows  int64         `json:"rows"`
	Files int64         `json:"files"`
	Log   ledger.Report `json:"log"`
	Lost  []LostFile    `json:"lost,omitempty"`
}

// withSource runs f on one moment of the node's data.
func (n *node) withSource(ctx context.Context, f func(*backup.Source) error) error {
	tx := n.db.Snapshot(ctx)
	defer tx.Close()
	source, err := backup.Describe(ctx, tx, n.files, n.key.VerifierKey)
	if err != nil {
		return err
	}
	return f(source)
}

// openData opens the database and the file store of a Commons that exists.
// Unless advice is empty, no server may be running on its SQLite file.
func (n *node) openData(ctx context.Context, cfg config.Config, advice string) (err error) {
	if err := needData(cfg); err != nil {
		return err
	}
	if advice != "" && cfg.Database == "" {
		if err := n.lockFolder(cfg, advice); err != nil {
			return err
		}
	}
	if err := n.openStore(ctx, cfg); err != nil {
		return err
	}
	n.files, err = openFiles(ctx, cfg)
	return err
}

// Backup writes a backup straight from the data. A server may be running.
func Backup(ctx context.Context, cfg config.Config, w io.Writer) (err error) {
	n := &node{}
	defer func() { err = errors.Join(err, n.close()) }()
	if err := n.openData(ctx, cfg, ""); err != nil {
		return err
	}
	return n.withSource(ctx, func(s *backup.Source) error { return s.Write(ctx, w) })
}

// MayHoldBackup refuses a path where a backup would replace anything but an earlier one.
func MayHoldBackup(path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil //nolint:nilerr // Writing there will say what is wrong.
	}
	earlier, err := backup.Open(path)
	if err != nil {
		return fmt.Errorf("%s exists and is not a backup that this version can read, so it is not replaced. Name another file", path)
	}
	return earlier.Close()
}

// CheckBackup proves that a backup can be restored, by unpacking its tables beside it.
func CheckBackup(ctx context.Context, path string, progress backup.Progress) (_ Copied, err error) {
	u, err := unpack(ctx, path, filepath.Dir(path), progress)
	if err != nil {
		return Copied{}, err
	}
	defer func() { err = errors.Join(err, u.close()) }()
	return u.Copied, u.archive.CheckFiles(ctx, u.objects, progress)
}

// unpacked is a backup whose tables are in a scratch folder, and whose log has been verified.
type unpacked struct {
	Copied
	archive *backup.Archive
	dir     string
	db      *store.DB
	objects []string
}

func unpack(ctx context.Context, path, parent string, progress backup.Progress) (_ *unpacked, err error) {
	u := &unpacked{}
	if u.archive, err = backup.Open(path); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("checking the backup: %w", err), u.close())
		}
	}()
	if u.dir, err = os.MkdirTemp(parent, ".unpacking-"); err != nil {
		return nil, err
	}
	if err := writeSecret(filepath.Join(u.dir, databaseName), nil); err != nil {
		return nil, err
	}
	if err := u.archive.Unpack(ctx, store.Options{Dir: u.dir}, progress); err != nil {
		return nil, err
	}
	if u.db, err = store.Open(ctx, store.Options{Dir: u.dir}); err != nil {
		return nil, err
	}
	u.Rows, u.Files = u.archive.Rows, u.archive.Files
	if u.Log, err = oversight.Verify(ctx, u.db, u.archive, []byte(u.archive.Checkpoint), verifying(progress)); err != nil {
		return nil, err
	}
	tx := u.db.Snapshot(ctx)
	defer tx.Close()
	return u, u.findObjects(tx)
}

func verifying(progress backup.Progress) func(done, total int64) {
	return func(done, total int64) { progress("Verifying events", done, total) }
}

func (u *unpacked) closeDB() (err error) {
	if u.db != nil {
		err, u.db = u.db.Close(), nil
	}
	return err
}

func (u *unpacked) close() error {
	return errors.Join(u.closeDB(), os.RemoveAll(u.dir), u.archive.Close())
}
