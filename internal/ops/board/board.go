package board

import (
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var createBoard = &engine.Op[api.BoardRequest, api.Board, string]{
	Route: api.CreateBoard, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.BoardRequest) (string, error) {
		name, err := v.NewName("name", in.Name)
		if err != nil {
			return "", err
		}
		v.Target = event.OnBoard.Named(name)
		return name, v.Actor.Need(policy.Moderate, name)
	},
	Apply: func(w *engine.Writer, in api.BoardRequest, name string) (int64, error) {
		_, err := w.Tx.Board(name)
		if err := engine.NameFree(err, "board", name); err != nil {
			return 0, err
		}
		return Put(w, policy.Board{}, policy.Board{Name: name, Description: in.Description})
	},
	Show: func(v *engine.View, _ api.BoardRequest, name string) (api.Board, error) { return showNamed(v, name) },
}

var updateBoard = &engine.Op[api.UpdateBoardRequest, api.Board, policy.Board]{
	Route: api.UpdateBoard, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.UpdateBoardRequest) (policy.Board, error) {
		b, err := Named(v, "name", in.Name)
		if err != nil {
			return b, err
		}
		return b, v.Actor.Need(policy.Moderate, b.Name)
	},
	Apply: Revise,
	Show: func(v *engine.View, _ api.UpdateBoardRequest, b policy.Board) (api.Board, error) {
		return showNamed(v, b.Name)
	},
}

var listBoards = &engine.Op[api.ListRequest, api.BoardList, api.None]{
	Route: api.ListBoards, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListRequest, _ api.None) (api.BoardList, error) { return List(v, in) },
}

// List lists the boards that the caller can read.
func List(v *engine.View, in api.ListRequest) (out api.BoardList, err error) {
	boards, err := v.Tx.Boards()
	if err != nil {
		return out, err
	}
	id := func(b policy.Board) int64 { return b.ID }
	out.Boards, out.Next, err = engine.List[policy.Board, api.Board]{
		Fetch: engine.Loaded(boards, id),
		ID:    id,
		Keep: func(b policy.Board) (bool, error) {
			return v.Actor.Can(policy.Read, b.Name) && (in.Archived || !b.Archived), nil
		},
		Show: func(b policy.Board) (api.Board, error) { return show(v, b) },
	}.Page(in.Page)
	return out, err
}

// Named loads a board that the caller can read. field is the input that names it.
func Named(v *engine.View, field, name string) (policy.Board, error) {
	name, err := policy.ParseName(field, name)
	if err != nil {
		return policy.Board{}, err
	}
	meant, err := v.BoardMeant(name)
	if err != nil {
		return policy.Board{}, err
	}
	v.Target = event.OnBoard.Named(meant)
	if v.Actor.Can(policy.Read, meant) {
		if b, err := v.Tx.Board(meant); !errors.Is(err, store.ErrNotFound) {
			return b, err
		}
	}
	readable, err := readableBoards(v)
	if err != nil {
		return policy.Board{}, err
	}
	return policy.Board{}, policy.Suggest(policy.NotFoundIn(field, "board", name), policy.Within(v.Actor.Space(), name), readable)
}

func readableBoards(v *engine.View) (names []string, err error) {
	boards, err := v.Tx.Boards()
	if err != nil {
		return nil, err
	}
	for _, b := range boards {
		if v.Actor.Can(policy.Read, b.Name) {
			names = append(names, b.Name)
		}
	}
	return names, nil
}

// Revise stores a board with what the request sets. The board is new if it has no id.
func Revise(w *engine.Writer, in api.UpdateBoardRequest, b policy.Board) (int64, error) {
	resources, err := w.Tx.Resources()
	if err != nil {
		return 0, err
	}
	revised := b.Revised(w.Actor, in)
	if err := b.MayBecome(w.Actor, revised, resources); err != nil {
		return 0, err
	}
	return Put(w, b, revised)
}

// Put logs and stores a board, which is new if it has no id.
func Put(w *engine.Writer, before, b policy.Board) (_ int64, err error) {
	if !b.Archived {
		if err := w.SpaceOpen(b.Name); err != nil {
			return 0, err
		}
	}
	entry := engine.Entry{
		Event:  &event.BoardUpdated{Archived: b.Archived, Retain: api.Duration(b.Retain)},
		Target: event.OnBoard.Named(b.Name),
		Texts:  event.Texts{event.Revised(event.TextDescription, "description", before.Description, b.Description)},
	}
	if b.ID == 0 {
		b.ID = w.NextID()
		entry.Event = &event.BoardCreated{Archived: b.Archived, Retain: api.Duration(b.Retain)}
		entry.Texts = append(entry.Texts, event.Names("name", b.Name))
	}
	if b.Described, err = w.Log(entry); err != nil {
		return 0, err
	}
	return b.Described, w.Tx.PutBoard(b)
}

func showNamed(v *engine.View, name string) (api.Board, error) {
	b, err := v.Tx.Board(name)
	if err != nil {
		return api.Board{}, err
	}
	return show(v, b)
}

func show(v *engine.View, b policy.Board) (api.Board, error) {
	follows, err := v.Tx.BoardFollows(v.Actor.Name())
	return api.Board{
		ID: b.ID, Name: b.Name, Description: b.Description, Archived: b.Archived,
		Slow: api.Duration(b.Slow), Retain: api.Duration(b.Retain), Charter: b.Charter, Pins: b.Pins, Attention: follows.To(b.Name),
	}, err
}
