package core

import (
	"cmp"
	"context"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

func showEvent(e store.Event) (api.Event, error) {
	out := api.Event{ID: e.ID, Index: e.Index, Time: e.Time, Actor: e.Actor, Token: e.Token, Action: e.Action, Target: e.Target, Details: e.Details}
	for _, t := range e.Texts {
		out.Texts = append(out.Texts, api.Text(t))
	}
	return out, nil
}

// ListEvents lists the log for an operator, or waits for it to grow.
func (c *Core) ListEvents(ctx context.Context, call Call, in api.LogRequest) (api.EventList, error) {
	return readUntil(ctx, c, call, api.ListEvents.Name, in.Wait, func(v *view) (out api.EventList, _ *watch, err error) {
		actor, err := policy.ParseFilter("actor", in.Actor)
		if err := cmp.Or(v.actor.NeedOperator(), err); err != nil {
			return out, nil, err
		}
		fold := func(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
		filter := store.EventFilter{Actor: actor, Action: fold(in.Action), Target: fold(in.Target), Newest: in.Newest}
		out.Events, out.Next, err = pageOf(source[store.Event]{
			fetch: func(w store.Window) ([]store.Event, error) { return v.tx.Events(filter, w) },
			id:    func(e store.Event) int64 { return e.ID },
		}, in.Page, showEvent)
		if len(out.Events) > 0 {
			return out, nil, err
		}
		return out, v.watch(time.Time{}, topicLog), err
	})
}

// GetCheckpoint gives the signed checkpoint. Anyone may keep one, and so be a witness.
func (c *Core) GetCheckpoint(ctx context.Context, call Call, _ api.None) (api.Checkpoint, error) {
	return read(ctx, c, call, api.GetCheckpoint.Name, func(v *view) (api.Checkpoint, error) {
		head, err := v.tx.Head()
		return api.Checkpoint(head.Checkpoint), err
	})
}

// GetLogKey gives the key that checks checkpoints.
func (c *Core) GetLogKey(ctx context.Context, call Call, _ api.None) (api.LogKey, error) {
	return read(ctx, c, call, api.GetLogKey.Name, func(v *view) (api.LogKey, error) {
		head, err := v.tx.Head()
		if err != nil {
			return api.LogKey{}, err
		}
		return api.LogKey{Origin: head.Origin, Key: c.key.VerifierKey(head.Origin)}, nil
	})
}

// treeSize gives the size that a proof is for: the present one unless asked.
func (v *view) treeSize(asked int64) (int64, error) {
	head, err := v.tx.Head()
	if err == nil && asked > head.Tree.Size {
		err = api.Invalid("size", "is beyond the log, which has %d events", head.Tree.Size)
	}
	return cmp.Or(asked, head.Tree.Size), err
}

// ProveInclusion proves that an event is in the log. Salted hashes give nothing away, so anyone may ask.
func (c *Core) ProveInclusion(ctx context.Context, call Call, in api.InclusionRequest) (api.InclusionProof, error) {
	return read(ctx, c, call, api.ProveInclusion.Name, func(v *view) (out api.InclusionProof, err error) {
		if out.Size, err = v.treeSize(in.Size); err != nil {
			return out, err
		}
		index, err := v.tx.LeafIndex(in.ID)
		if out.Index, err = found(index, err, "event", in.ID); err != nil {
			return out, err
		}
		if out.Index >= out.Size {
			return out, api.Invalid("size", "must be over %d to include this event", out.Index)
		}
		out.LeafHash, out.Hashes, err = ledger.ProveInclusion(v.tx.TreeHashes, out.Size, out.Index)
		return out, err
	})
}

// ProveConsistency proves that the log extends an earlier one.
func (c *Core) ProveConsistency(ctx context.Context, call Call, in api.ConsistencyRequest) (api.ConsistencyProof, error) {
	return read(ctx, c, call, api.ProveConsistency.Name, func(v *view) (out api.ConsistencyProof, err error) {
		if out.Size, err = v.treeSize(in.Size); err != nil {
			return out, err
		}
		if out.From = in.From; out.From < 1 || out.From > out.Size {
			return out, api.Invalid("from", "must be between 1 and %d", out.Size)
		}
		out.Hashes, err = ledger.ProveConsistency(v.tx.TreeHashes, out.Size, out.From)
		return out, err
	})
}
