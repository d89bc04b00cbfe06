package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/gateway"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/reserve"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/surface/federation"
)

// node is the operations with what they stand on. Parts that are not open are nil.
type node struct {
	lock    *flock.Flock
	key     ledger.Key
	db      *store.DB
	files   *files.Store
	reserve *reserve.File
	ops     *ops.Node
}

// openNode opens the data for a server, and makes what a first start needs. openOps must follow.
func openNode(ctx context.Context, cfg config.Config, opts Options) (_ *node, err error) {
	n := &node{reserve: reserve.In(cfg.Data)}
	defer func() {
		if err != nil {
			err = errors.Join(err, n.close())
		}
	}()
	if cfg.Database == "" {
		if err := n.prepareFolder(cfg); err != nil {
			return nil, err
		}
		// SQLite needs a little room even to be read.
		if free, _, err := files.Space(cfg.Data); err == nil && free < reserve.Part {
			n.reserve.GiveUp()
		}
	}
	if err := n.openStore(ctx, cfg); err != nil {
		return nil, err
	}
	if n.files, err = openFiles(ctx, cfg); err != nil {
		return nil, err
	}
	if cfg.Database != "" && cfg.S3.URL == "" && opts.Logger != nil {
		opts.Logger.InfoContext(ctx, "files are kept in the data folder; several nodes must share it, or set s3.url", "data", cfg.Data)
	}
	if n.lock != nil { // no other process can be receiving one
		if err := n.files.DropSpools(0); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// prepareFolder locks the data folder, and makes what a new one lacks.
func (n *node) prepareFolder(cfg config.Config) error {
	if err := makeFolder(cfg.Data); err != nil {
		return err
	}
	if err := n.lockFolder(cfg, "Stop it, or name another folder with --data"); err != nil {
		return err
	}
	database := filepath.Join(cfg.Data, databaseName)
	if !missing(database) {
		return nil
	}
	if !missing(filepath.Join(cfg.Data, movedName)) {
		return fmt.Errorf("the data in %s was moved to PostgreSQL. Name that with --database", cfg.Data)
	}
	if missing(keyFile(cfg)) {
		if err := Keygen(keyFile(cfg)); err != nil {
			return err
		}
	}
	// SQLite would make a file that all can read, and the folder may be an open one.
	return writeSecret(database, nil)
}

// lockFolder makes this process the only writer of the SQLite file, which the
// store's cache relies on. Nodes on PostgreSQL need no such lock.
func (n *node) lockFolder(cfg config.Config, advice string) error {
	n.lock = flock.New(filepath.Join(cfg.Data, lockName))
	locked, err := n.lock.TryLock()
	if err != nil {
		return fmt.Errorf("locking the data folder: %w", err)
	}
	if !locked {
		return fmt.Errorf("a server is already using %s. %s", cfg.Data, advice)
	}
	return nil
}

func checkDatabaseURL(cfg config.Config) error {
	if cfg.Database != "" && !strings.HasPrefix(cfg.Database, "postgres://") && !strings.HasPrefix(cfg.Database, "postgresql://") {
		return errors.New("the database must be a URL that starts with postgres://. For SQLite, leave it out and name a folder with --data")
	}
	return nil
}

func (n *node) openStore(ctx context.Context, cfg config.Config) (err error) {
	if err := checkDatabaseURL(cfg); err != nil {
		return err
	}
	if n.key, err = readKey(cfg); err != nil {
		return err
	}
	n.db, err = store.Open(ctx, store.Options{Dir: cfg.Data, URL: cfg.Database})
	return err
}

func openFiles(ctx context.Context, cfg config.Config) (*files.Store, error) {
	dir := store.Options{Dir: cfg.Data}.FilesDir()
	if cfg.S3 == (config.S3{}) {
		return files.OnDisk(dir), nil
	}
	return files.InS3(ctx, dir, files.S3(cfg.S3))
}

// needData keeps a command that is given the wrong folder from starting a new Commons there.
func needData(cfg config.Config) error {
	if cfg.Database == "" && missing(filepath.Join(cfg.Data, databaseName)) {
		return fmt.Errorf("%s holds no Commons data. Name the server's folder with --data", cfg.Data)
	}
	return nil
}

func (n *node) openOps(ctx context.Context, cfg config.Config, opts Options, g gateway.Options) (err error) {
	workloads, err := federation.Workloads(cfg.Workloads, opts.now, opts.Logger)
	if err != nil {
		return err
	}
	n.ops, err = ops.Open(ctx, n.db, ops.Options{
		Options: engine.Options{Key: n.key, Limits: limits(cfg), Clock: opts.Clock, Logger: opts.Logger, Reserve: n.reserve, DiskSpace: opts.DiskSpace},
		Files:   n.files, Workloads: workloads, Gateway: g,
	})
	return err
}

func (n *node) close() (err error) {
	if n == nil {
		return nil
	}
	if n.ops != nil {
		n.ops.Close()
	}
	if n.db != nil {
		err = n.db.Close()
	}
	if n.lock != nil {
		err = errors.Join(err, n.lock.Unlock())
	}
	return err
}

// Recover issues a token for the named operator, or else for the first, and
// saves it in the file that it returns. On SQLite, no server may be running.
func Recover(ctx context.Context, cfg config.Config, opts Options, name string) (token api.Token, file string, err error) {
	n := &node{}
	defer func() { err = errors.Join(err, n.close()) }()
	if err := needData(cfg); err != nil {
		return token, "", err
	}
	if cfg.Database == "" {
		if err := n.lockFolder(cfg, "Stop it, run this again, and start it"); err != nil {
			return token, "", err
		}
	}
	if err := n.openStore(ctx, cfg); err != nil {
		return token, "", err
	}
	if err := n.openOps(ctx, cfg, opts, gateway.Options{}); err != nil {
		return token, "", err
	}
	if token, err = identity.Recover(ctx, n.ops.Engine, name); err != nil {
		return token, "", err
	}
	return token, tokenFile(cfg), saveToken(cfg, token.Token)
}

// Verify checks the stored log, and that it extends the saved checkpoint if
// there is one. A server may be running.
func Verify(ctx context.Context, cfg config.Config, saved []byte, progress func(done, total int64)) (_ ledger.Report, err error) {
	n := &node{}
	defer func() { err = errors.Join(err, n.close()) }()
	if err := needData(cfg); err != nil {
		return ledger.Report{}, err
	}
	if err := n.openStore(ctx, cfg); err != nil {
		return ledger.Report{}, err
	}
	return oversight.Verify(ctx, n.db, n.key, saved, progress)
}
