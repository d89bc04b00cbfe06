package oversight

import (
	"context"
	"io"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/backup"
	"example.org/commons/internal/storage/files"
)

var takeBackup = &engine.Op[api.None, api.Bytes, api.None]{
	Route: api.Backup, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges, Repeatable: true, Bytes: true,
	Apply: func(w *engine.Writer, _, _ api.None) (int64, error) {
		return w.Log(engine.Entry{Event: &event.BackupTaken{}})
	},
}

// Backups carries the bytes of backups.
type Backups struct {
	engine  *engine.Engine
	files   *files.Store
	writing sync.Mutex
}

// NewBackups backs up an engine's data, and the contents of its files.
func NewBackups(e *engine.Engine, contents *files.Store) *Backups {
	return &Backups{engine: e, files: contents}
}

// Write streams a backup for an operator, to the writer that begin gives once nothing stands in the way.
func (b *Backups) Write(ctx context.Context, call engine.Call, begin func() io.Writer) error {
	run := takeBackup.For(b.engine, call)
	_, err := run.Do(ctx, api.None{})
	if api.CodeOf(err) == api.CodeDiskFull { // when a backup is most wanted
		_, err = run.Check(ctx, api.None{}, nil)
	}
	if err != nil {
		return err
	}
	// Each holds one of the few reading connections.
	if !b.writing.TryLock() {
		e := api.Errorf(api.CodeTooFast, "this node is writing another backup").WithHint("Let it end first.")
		e.RetryAfter = api.Duration(5 * time.Second)
		return e
	}
	defer b.writing.Unlock()
	tx := b.engine.DB.Snapshot(ctx)
	defer tx.Close()
	source, err := backup.Describe(ctx, tx, b.files, b.engine.VerifierKey)
	if err != nil {
		return b.engine.Explain(ctx, err)
	}
	return source.Write(ctx, begin())
}
