package core

import (
	"cmp"
	"context"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// GetReceipts shows who has acknowledged a post, of those whose inboxes it reached.
func (c *Core) GetReceipts(ctx context.Context, call Call, in api.ByID) (api.Receipts, error) {
	const mostNames = 200
	return read(ctx, c, call, api.GetReceipts.Name, func(v *view) (api.Receipts, error) {
		out := api.Receipts{Acknowledged: []string{}, Pending: []string{}}
		p, err := v.placed(in.ID)
		if err := cmp.Or(err, p.rule.MaySeeReceipts(v.actor)); err != nil {
			return out, err
		}
		reached, reachErr := v.reachOf(p)
		readers, err := v.tx.Readers(p.ID)
		if err := cmp.Or(reachErr, err); err != nil {
			return out, err
		}
		for _, r := range readers {
			if ok, err := reached(r); err != nil {
				return out, err
			} else if !ok {
				continue
			}
			names, count := &out.Pending, &out.PendingCount
			if r.Acked {
				names, count = &out.Acknowledged, &out.AcknowledgedCount
			}
			if *count++; *count <= mostNames {
				*names = append(*names, r.Name)
			}
		}
		return out, nil
	})
}

// reachOf gives a test of whether a post is, or was, in a reader's inbox.
func (v *view) reachOf(p placed) (func(store.Reader) (bool, error), error) {
	var broadcast *policy.Broadcast
	for _, audience := range []string{store.Everyone, p.in.Board} {
		items, err := v.tx.Broadcasts(audience, store.Window{From: p.ID - 1, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(items) > 0 && items[0].Post == p.ID {
			broadcast = &items[0]
		}
	}
	resources, err := v.resources(p.in.Resources)
	return func(r store.Reader) (bool, error) {
		if r.Delivered || broadcast == nil {
			return r.Delivered, nil
		}
		l, err := v.tx.Lineage(r.Name)
		follows, followsErr := v.tx.BoardFollows(r.Name)
		if err := cmp.Or(err, followsErr); err != nil {
			return false, err
		}
		return p.in.Readable(l.At(v.now), resources) && broadcast.Reaches(l.Self(), follows), nil
	}, err
}
