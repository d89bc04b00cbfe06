package identity

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

type handover struct {
	from, to policy.Lineage
	children int
}

// transfer gives a human's agents and invites to another sponsor. Their tokens and leases go on.
var transfer = &engine.Op[api.TransferRequest, api.Transferred, *handover]{
	Route: api.Transfer, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.TransferRequest) (*handover, error) {
		from, err := Named(v, "name", in.Name)
		if err != nil {
			return nil, err
		}
		to, err := Named(v, "to", in.To)
		return &handover{from: from, to: to}, err
	},
	Apply: func(w *engine.Writer, _ api.TransferRequest, h *handover) (int64, error) {
		children, err := w.Tx.Principals(store.PrincipalFilter{Parent: h.from.Name()}, engine.Everything)
		if err != nil {
			return 0, err
		}
		if err := policy.MayTakeOver(h.to, h.from, children, w.Now); err != nil {
			return 0, err
		}
		h.children = len(children)
		id, err := w.Log(engine.Entry{
			Event: &event.AgentsTransferred{To: h.to.Name(), Count: h.children}, Target: event.OnPrincipal.Named(h.from.Name()),
		})
		if err != nil {
			return 0, err
		}
		w.Wake(engine.StandingTopic(h.from.Name())) // those that wait have new ancestors
		return id, w.Tx.Reparent(h.from.Name(), h.to.Name())
	},
	Show: func(_ *engine.View, _ api.TransferRequest, h *handover) (api.Transferred, error) {
		return api.Transferred{Children: h.children}, nil
	},
}
