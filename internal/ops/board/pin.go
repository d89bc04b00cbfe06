package board

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

var pin = &engine.Op[api.PinRequest, api.Board, policy.Board]{
	Route: api.Pin, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.PinRequest) (policy.Board, error) { return moderatedBoardOf(v, in.ID) },
	MayApply:  func(_ *engine.View, _ api.PinRequest, b policy.Board) error { return b.Open() },
	Apply: func(w *engine.Writer, in api.PinRequest, b policy.Board) (int64, error) {
		b, err := b.Pin(in.ID, in.Charter)
		if err != nil {
			return 0, err
		}
		return putPins(w, b, in.ID, &event.PostPinned{Board: b.Name, Charter: in.Charter})
	},
	Show: func(v *engine.View, _ api.PinRequest, b policy.Board) (api.Board, error) { return showNamed(v, b.Name) },
}

var unpin = &engine.Op[api.ByID, api.Board, policy.Board]{
	Route: api.Unpin, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.ByID) (policy.Board, error) { return moderatedBoardOf(v, in.ID) },
	MayApply:  func(_ *engine.View, _ api.ByID, b policy.Board) error { return b.Open() },
	Apply: func(w *engine.Writer, in api.ByID, b policy.Board) (int64, error) {
		return putPins(w, b.Unpin(in.ID), in.ID, &event.PostUnpinned{Board: b.Name})
	},
	Show: func(v *engine.View, _ api.ByID, b policy.Board) (api.Board, error) { return showNamed(v, b.Name) },
}

func moderatedBoardOf(v *engine.View, post int64) (policy.Board, error) {
	t, err := threadOf(v, "post", post)
	if err != nil {
		return policy.Board{}, err
	}
	if t.Direct() {
		return policy.Board{}, api.Invalid("id", "is in a direct thread, which has no board to pin it to")
	}
	if err := v.Actor.Need(policy.Moderate, t.Board); err != nil {
		return policy.Board{}, err
	}
	return v.Tx.Board(t.Board)
}

func putPins(w *engine.Writer, b policy.Board, post int64, e event.Event) (int64, error) {
	id, err := w.Log(engine.Entry{Event: e, Target: event.OnPost.ID(post)})
	if err != nil {
		return 0, err
	}
	return id, w.Tx.PutBoard(b)
}
