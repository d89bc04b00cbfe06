package oversight

import (
	"context"
	"errors"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

// checkLog verifies the stored log. That takes long, and a transaction of its own.
var checkLog = &engine.Op[api.CheckLogRequest, api.LogCheck, api.None]{
	Route: api.CheckLog, Access: policy.OperatorOnly, Budget: policy.ForReading,
	Show: func(v *engine.View, in api.CheckLogRequest, _ api.None) (api.LogCheck, error) {
		return api.LogCheck{}, ownCheckpoint(v, in.Checkpoint)
	},
	Around: func(ctx context.Context, run engine.Run[api.CheckLogRequest, api.LogCheck, api.None], in api.CheckLogRequest) (api.LogCheck, error) {
		if _, err := run.Do(ctx, in); err != nil {
			return api.LogCheck{}, err
		}
		var saved []byte
		if strings.TrimSpace(in.Checkpoint) != "" {
			saved = []byte(in.Checkpoint)
		}
		report, fault := Verify(ctx, run.Engine.DB, run.Engine, saved, nil)
		if fault != nil {
			return api.LogCheck{Fault: fault.Error()}, run.Engine.Ready(ctx) // a database that is away is no fault of the log
		}
		return api.LogCheck{Intact: true, Events: report.Size}, nil
	},
}

// ownCheckpoint refuses a text that this server did not sign, which says nothing about its log.
// One of another origin passes, since a restore changes that and must not hide what it lost.
func ownCheckpoint(v *engine.View, text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	head, err := v.Tx.Head()
	if err != nil {
		return err
	}
	_, err = ledger.OpenCheckpoint(text, v.Engine.VerifierKey(head.Origin))
	switch {
	case errors.Is(err, ledger.ErrNotCheckpoint):
		return api.Invalid("checkpoint", "holds text that is no checkpoint, so the log was not checked").
			WithHint("Give the whole of a saved one: three lines, an empty line and a signature.")
	case errors.Is(err, ledger.ErrOtherKey):
		return api.Invalid("checkpoint", "was signed with another key: it is another server's, or this one's key has been replaced. The log was not checked").
			WithHint("Give one that was saved from this server.")
	case errors.Is(err, ledger.ErrAltered):
		return api.Invalid("checkpoint", "has been changed since it was signed, so the log was not checked").
			WithHint("Give it exactly as it was saved.")
	}
	return err
}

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
	for window := (store.Window{Limit: engine.LongestPage}); ctx.Err() == nil; {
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
		window.From = last.ID
		if progress != nil {
			progress(last.Index+1, verifier.Size())
		}
	}
	return ledger.Report{}, ctx.Err()
}
