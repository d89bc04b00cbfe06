package core

import (
	"context"
	"io"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/storage/backup"
)

// Backup streams a backup for an operator, to the writer that begin gives once nothing stands in the way.
func (c *Core) Backup(ctx context.Context, call Call, begin func() io.Writer) error {
	_, err := write(ctx, c, Call{Token: call.Token}, api.Backup, api.None{}, ordinary, func(w *writer) (api.Bytes, error) {
		if err := w.actor.NeedOperator(); err != nil {
			return nil, err
		}
		_, err := w.once(func() (int64, error) { return w.log(entry{action: "backup.take"}) })
		return nil, err
	})
	if api.CodeOf(err) == api.CodeDiskFull { // when a backup is most wanted
		_, err = read(ctx, c, call, api.Backup.Name, func(v *view) (api.None, error) { return api.None{}, v.actor.NeedOperator() })
	}
	if err != nil {
		return err
	}
	// Each holds one of the few reading connections, which the gate needs too.
	if !c.backingUp.TryLock() {
		e := api.Errorf(api.CodeTooFast, "this node is writing another backup").WithHint("Let it end first.")
		e.RetryAfter = api.Duration(5 * time.Second)
		return e
	}
	defer c.backingUp.Unlock()
	tx := c.db.Snapshot(ctx)
	defer tx.Close()
	source, err := backup.Describe(ctx, tx, c.files, c.key.VerifierKey)
	if err != nil {
		return c.explain(ctx, err)
	}
	return source.Write(ctx, begin())
}
