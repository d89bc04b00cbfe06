package board

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// getAcknowledgements shows who has acknowledged a post, of those whose inboxes it reached.
var getAcknowledgements = &engine.Op[api.ByID, api.Receipts, Located]{
	Route: api.GetReceipts, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByID) (Located, error) {
		p, err := Locate(v, in.ID)
		if err != nil {
			return p, err
		}
		return p, p.Authored.MaySeeAcknowledgements(v.Actor, p.In.Thread)
	},
	Show: func(v *engine.View, _ api.ByID, p Located) (api.Receipts, error) {
		const mostNames = 200
		out := api.Receipts{Acknowledged: []string{}, Pending: []string{}}
		readers, err := readersOf(v, p)
		readers = slices.DeleteFunc(readers, func(r store.Reader) bool { return v.Actor.VeilOn().HidesName(r.Name) })
		for _, r := range readers {
			names, count := &out.Pending, &out.PendingCount
			if r.Acked {
				names, count = &out.Acknowledged, &out.AcknowledgedCount
			}
			*count++
			if *count <= mostNames {
				*names = append(*names, r.Name)
			}
		}
		return out, err
	},
}

// readersOf gives those in whose inboxes a post is, or was.
func readersOf(v *engine.View, p Located) (reached []store.Reader, err error) {
	everyone, err := v.Tx.Readers(p.ID, p.In.ID)
	if err != nil {
		return nil, err
	}
	item, isBroadcast, err := broadcastOf(v, p)
	if err != nil {
		return nil, err
	}
	for _, r := range everyone {
		if isBroadcast && !r.Delivered {
			if r.Delivered, err = broadcastReaches(v, item, r.Name); err != nil {
				return nil, err
			}
		}
		if r.Delivered {
			reached = append(reached, r)
		}
	}
	return reached, nil
}

func broadcastOf(v *engine.View, p Located) (_ store.Item, found bool, err error) {
	for _, audience := range []string{policy.Everyone, p.In.Board, store.CrowdAudience(p.In.ID)} {
		items, err := v.Tx.Broadcasts(audience, false, store.Window{From: p.ID - 1, Limit: 1})
		if err != nil {
			return store.Item{}, false, err
		}
		if len(items) > 0 && items[0].Post == p.ID {
			items[0].Crowd = audience == store.CrowdAudience(p.In.ID)
			return items[0], true, nil
		}
	}
	return store.Item{}, false, nil
}

func broadcastReaches(v *engine.View, item store.Item, name string) (bool, error) {
	if item.Crowd {
		crowds, err := v.Tx.Crowds(name)
		i := slices.IndexFunc(crowds, func(c store.Crowd) bool { return c.Thread == item.Thread.ID && c.Since < item.Post })
		if i < 0 {
			return false, err
		}
		item.Muted = crowds[i].Muted
	}
	l, err := v.Tx.Lineage(name)
	if err != nil {
		return false, err
	}
	follows, err := v.Tx.BoardFollows(name)
	if err != nil || !item.Reaches(l.Self(), follows) {
		return false, err
	}
	return Readable(v.As(l.At(v.Now)), item.Thread)
}
