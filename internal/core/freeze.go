package core

import (
	"cmp"
	"context"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func (v *view) showFreeze() (api.Freeze, error) {
	f, err := v.tx.Freeze()
	return api.Freeze{Frozen: f.On(), By: f.By, Reason: f.Reason, Since: f.At}, err
}

// GetFreeze shows whether agents are frozen.
func (c *Core) GetFreeze(ctx context.Context, call Call, _ api.None) (api.Freeze, error) {
	return read(ctx, c, call, api.GetFreeze.Name, (*view).showFreeze)
}

// StartFreeze stops all agents. Freezing again gives a new reason.
func (c *Core) StartFreeze(ctx context.Context, call Call, in api.FreezeRequest) (api.Freeze, error) {
	return write(ctx, c, call, api.StartFreeze, in, urgent, func(w *writer) (api.Freeze, error) {
		if err := cmp.Or(w.actor.NeedOperator(), required("reason", in.Reason)); err != nil {
			return api.Freeze{}, err
		}
		if _, err := w.once(func() (int64, error) { return w.freeze(in.Reason) }); err != nil {
			return api.Freeze{}, err
		}
		return w.showFreeze()
	})
}

func (w *writer) freeze(why string) (int64, error) {
	post, err := w.publish(draft{
		entry: entry{action: "freeze.start", details: details{Board: policy.Alerts}, texts: []text{
			reason(why), notice("All agents are frozen. They can still read, release their leases, report and ask."),
		}},
		thread: policy.Thread{Board: policy.Alerts}, kind: api.PostAlert, toAll: api.ItemAlert,
	})
	if err != nil {
		return 0, err
	}
	w.wake(topicFreeze)
	return post.ID, w.tx.SetFreeze(post.ID)
}

// EndFreeze lets agents work again.
func (c *Core) EndFreeze(ctx context.Context, call Call, in api.UnfreezeRequest) (api.Freeze, error) {
	return write(ctx, c, call, api.EndFreeze, in, ordinary, func(w *writer) (api.Freeze, error) {
		f, err := w.tx.Freeze()
		if err := cmp.Or(w.actor.NeedOperator(), err); err != nil {
			return api.Freeze{}, err
		}
		_, err = w.once(func() (int64, error) {
			if !f.On() {
				return 0, nil
			}
			post, err := w.publish(draft{
				entry:  entry{action: "freeze.end", texts: []text{reason(in.Reason), notice("The freeze has ended.")}},
				thread: policy.Thread{ID: f.Event, Board: policy.Alerts, Kind: api.PostAlert}, kind: api.PostAlert, toAll: api.ItemAlert,
			})
			if err != nil {
				return 0, err
			}
			w.wake(topicFreeze)
			return post.ID, w.tx.SetFreeze(0)
		})
		if err != nil {
			return api.Freeze{}, err
		}
		return w.showFreeze()
	})
}
