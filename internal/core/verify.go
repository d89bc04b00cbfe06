package core

import (
	"context"
	"errors"

	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

// PublicKey checks checkpoints. A signing key is one, and so is a backup's manifest.
type PublicKey interface{ VerifierKey(origin string) string }

// Verify checks the stored log and texts against the stored checkpoint and,
// unless saved is nil, against one that was saved earlier. It needs no running
// node, and sees one moment of the data even beside one.
func Verify(ctx context.Context, db *store.DB, key PublicKey, saved []byte, progress func(done, total int64)) (ledger.Report, error) {
	tx := db.Snapshot(ctx)
	defer tx.Close()
	head, err := tx.Head()
	if err != nil {
		return ledger.Report{}, err
	}
	if head.Origin == "" {
		return ledger.Report{}, errors.New("there is no log here")
	}
	verifier, err := ledger.NewVerifier(key.VerifierKey(head.Origin), head.Checkpoint, saved)
	if err != nil {
		return ledger.Report{}, err
	}
	for window := (store.Window{Limit: maxLimit}); ctx.Err() == nil; {
		events, err := tx.Events(store.EventFilter{}, window)
		if err != nil {
			return ledger.Report{}, err
		}
		if len(events) == 0 {
			return verifier.Finish()
		}
		for _, e := range events {
			if err := verifier.Add(e.Event, e.Hashes); err != nil {
				return ledger.Report{}, err
			}
		}
		last := events[len(events)-1]
		if window.From = last.ID; progress != nil {
			progress(last.Index+1, verifier.Size())
		}
	}
	return ledger.Report{}, ctx.Err()
}
