package oversight

import (
	"cmp"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

// listEvents lists the log, or waits for it to grow.
var listEvents = &engine.Op[api.LogRequest, api.EventList, string]{
	Route: api.ListEvents, Access: policy.InCharge, Budget: policy.ForReading, BySpace: true,
	Wait:      func(in *api.LogRequest) *api.Duration { return &in.Wait },
	Authorize: purview[api.LogRequest],
	Show: func(v *engine.View, in api.LogRequest, space string) (out api.EventList, err error) {
		fold := func(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
		filter := store.EventFilter{Action: fold(in.Action), Target: fold(in.Target), Newest: in.Newest, Space: space}
		if filter.Actor, err = policy.ParseFilter("actor", in.Actor); err != nil {
			return out, err
		}
		if filter.About, err = subjectsMeant(v, fold(in.About)); err != nil {
			return out, err
		}
		out.Events, out.Next, err = engine.List[store.Event, api.Event]{
			Fetch: func(w store.Window) ([]store.Event, error) { return v.Tx.Events(filter, w) },
			ID:    func(e store.Event) int64 { return e.ID },
			Show:  engine.Always(showEvent),
		}.Page(in.Page)
		if len(out.Events) == 0 {
			v.WaitFor(time.Time{}, engine.LogTopic)
		}
		return out, err
	},
}

// purview gives the one space that a call covers, or "" for everything.
func purview[In any](v *engine.View, _ In) (string, error) { return v.Actor.Purview() }

// getCheckpoint gives the signed checkpoint. Anyone may keep one, and so be a witness.
var getCheckpoint = &engine.Op[api.None, api.Checkpoint, api.None]{
	Route: api.GetCheckpoint, Access: policy.AnyToken, Budget: policy.ForReading,
	Show: func(v *engine.View, _, _ api.None) (api.Checkpoint, error) {
		head, err := v.Tx.Head()
		return api.Checkpoint(head.Checkpoint), err
	},
}

var getLogKey = &engine.Op[api.None, api.LogKey, api.None]{
	Route: api.GetLogKey, Access: policy.AnyToken, Budget: policy.ForReading,
	Show: func(v *engine.View, _, _ api.None) (api.LogKey, error) {
		head, err := v.Tx.Head()
		if err != nil {
			return api.LogKey{}, err
		}
		return api.LogKey{Origin: head.Origin, Key: v.Engine.VerifierKey(head.Origin)}, nil
	},
}

// proveInclusion proves that an event is in the log. Salted hashes give nothing away, so anyone may ask.
var proveInclusion = &engine.Op[api.InclusionRequest, api.InclusionProof, api.None]{
	Route: api.ProveInclusion, Access: policy.AnyToken, Budget: policy.ForReading,
	Show: func(v *engine.View, in api.InclusionRequest, _ api.None) (out api.InclusionProof, err error) {
		if out.Size, err = treeSize(v, in.Size); err != nil {
			return out, err
		}
		if out.Index, err = v.Tx.LeafIndex(in.ID); err != nil {
			return out, engine.Missing(err, "event", in.ID)
		}
		if out.Index >= out.Size {
			return out, api.Invalid("size", "must be over %d to include this event", out.Index)
		}
		out.LeafHash, out.Hashes, err = ledger.ProveInclusion(v.Tx.TreeHashes, out.Size, out.Index)
		return out, err
	},
}

var proveConsistency = &engine.Op[api.ConsistencyRequest, api.ConsistencyProof, api.None]{
	Route: api.ProveConsistency, Access: policy.AnyToken, Budget: policy.ForReading,
	Show: func(v *engine.View, in api.ConsistencyRequest, _ api.None) (out api.ConsistencyProof, err error) {
		if out.Size, err = treeSize(v, in.Size); err != nil {
			return out, err
		}
		if in.From < 1 || in.From > out.Size {
			return out, api.Invalid("from", "must be between 1 and %d", out.Size)
		}
		out.From = in.From
		out.Hashes, err = ledger.ProveConsistency(v.Tx.TreeHashes, out.Size, out.From)
		return out, err
	},
}

// treeSize gives the size that a proof is for: the present one unless asked.
func treeSize(v *engine.View, asked int64) (int64, error) {
	head, err := v.Tx.Head()
	if err != nil {
		return 0, err
	}
	if asked > head.Tree.Size {
		return 0, api.Invalid("size", "is beyond the log, which has %d events", head.Tree.Size)
	}
	return cmp.Or(asked, head.Tree.Size), nil
}

func showEvent(e store.Event) api.Event {
	out := api.Event{ID: e.ID, Index: e.Index, Time: e.Time, Actor: e.Actor, Token: e.Token, Action: e.Action, Target: e.Target, Details: e.Details}
	for _, t := range e.Texts {
		out.Texts = append(out.Texts, api.Text(t))
	}
	return out
}
