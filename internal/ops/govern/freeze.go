package govern

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

var getFreeze = &engine.Op[api.None, api.Freeze, api.None]{
	Route: api.GetFreeze, Access: policy.AnyToken, Budget: policy.ForReading,
	Show: func(v *engine.View, _, _ api.None) (api.Freeze, error) { return ShowFreeze(v) },
}

// startFreeze stops all agents. Freezing again gives a new reason.
var startFreeze = &engine.Op[api.FreezeRequest, api.Freeze, api.None]{
	Route: api.StartFreeze, Access: policy.OperatorOnly, Lane: engine.Urgent, Budget: policy.ForStops,
	Apply: func(w *engine.Writer, in api.FreezeRequest, _ api.None) (int64, error) {
		if err := policy.Required("reason", in.Reason); err != nil {
			return 0, err
		}
		return Freeze(w, in.Reason)
	},
	Show: func(v *engine.View, _ api.FreezeRequest, _ api.None) (api.Freeze, error) { return ShowFreeze(v) },
}

var endFreeze = &engine.Op[api.UnfreezeRequest, api.Freeze, api.None]{
	Route: api.EndFreeze, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Apply: func(w *engine.Writer, in api.UnfreezeRequest, _ api.None) (int64, error) {
		f, err := w.Tx.Freeze()
		if err != nil || !f.On() {
			return 0, err
		}
		post, err := board.Publish(w, board.Draft{
			Event: &event.FreezeEnded{}, Texts: event.Texts{event.Reason(in.Reason), event.Notice("The freeze has ended.")},
			Thread: policy.Thread{ID: f.Event, Board: policy.Alerts, Kind: api.PostAlert}, Kind: api.PostAlert, ToAll: api.ItemAlert,
		})
		if err != nil {
			return 0, err
		}
		w.Wake(freezeTopic)
		return post.ID, w.Tx.SetFreeze(0)
	},
	Show: func(v *engine.View, _ api.UnfreezeRequest, _ api.None) (api.Freeze, error) { return ShowFreeze(v) },
}

// Freeze stops all agents, and tells everyone why.
func Freeze(w *engine.Writer, why string) (int64, error) {
	post, err := board.Publish(w, board.Draft{
		Event:  &event.FreezeStarted{Posted: event.Posted{Board: policy.Alerts}},
		Texts:  event.Texts{event.Reason(why), event.Notice("All agents are frozen. They can still read, release their leases, report and ask.")},
		Thread: policy.Thread{Board: policy.Alerts}, Kind: api.PostAlert, ToAll: api.ItemAlert,
	})
	if err != nil {
		return 0, err
	}
	w.Wake(freezeTopic)
	return post.ID, w.Tx.SetFreeze(post.ID)
}

// ShowFreeze shows whether agents are frozen.
func ShowFreeze(v *engine.View) (api.Freeze, error) {
	f, err := v.Tx.Freeze()
	return api.Freeze{Frozen: f.On(), By: f.By, Reason: f.Reason, Since: f.At}, err
}
