package core

import (
	"cmp"
	"context"
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

func (v *view) showLoadedBoard(b policy.Board) (api.Board, error) {
	follows, err := v.tx.BoardFollows(v.actor.Name())
	return api.Board{
		ID: b.ID, Name: b.Name, Description: b.Description, Archived: b.Archived,
		Slow: api.Duration(b.Slow), Charter: b.Charter, Pins: b.Pins, Attention: follows.To(b.Name),
	}, err
}

// board loads a board that the caller can read.
func (v *view) board(field, name string) (policy.Board, error) {
	name, err := policy.ParseName(field, name)
	if err != nil {
		return policy.Board{}, err
	}
	v.target = target("board", name)
	if v.actor.Can(policy.Read, name) {
		if b, err := v.tx.Board(name); !errors.Is(err, store.ErrNotFound) {
			return b, err
		}
	}
	readable, err := v.readableBoards()
	if err != nil {
		return policy.Board{}, err
	}
	return policy.Board{}, policy.Suggest(policy.NotFoundIn(field, "board", name), name, readable)
}

func (v *view) readableBoards() ([]string, error) {
	boards, err := v.tx.Boards()
	var names []string
	for _, b := range boards {
		if v.actor.Can(policy.Read, b.Name) {
			names = append(names, b.Name)
		}
	}
	return names, err
}

// putBoard logs and stores a board, which is new if it has no id.
func (w *writer) putBoard(b policy.Board) (_ policy.Board, err error) {
	e := entry{
		action: "board.update", target: target("board", b.Name), details: details{Archived: b.Archived},
		texts: []text{{store.TextDescription, "description", b.Description}},
	}
	if b.ID == 0 {
		e.action, b.ID = "board.create", w.nextID()
	}
	if b.Described, err = w.log(e); err != nil {
		return b, err
	}
	return b, w.tx.PutBoard(b)
}

func (v *view) showBoard(name string) (api.Board, error) {
	b, err := v.tx.Board(name)
	if err != nil {
		return api.Board{}, err
	}
	return v.showLoadedBoard(b)
}

// CreateBoard makes a board.
func (c *Core) CreateBoard(ctx context.Context, call Call, in api.BoardRequest) (api.Board, error) {
	return write(ctx, c, call, api.CreateBoard, in, ordinary, func(w *writer) (api.Board, error) {
		name, err := policy.ParseNewName("name", in.Name)
		if err != nil {
			return api.Board{}, err
		}
		w.target = target("board", name)
		if err := w.actor.Need(policy.Moderate, name); err != nil {
			return api.Board{}, err
		}
		_, err = w.once(func() (int64, error) {
			_, err := w.tx.Board(name)
			if err := free(err, "board", name); err != nil {
				return 0, err
			}
			b, err := w.putBoard(policy.Board{Name: name, Description: in.Description})
			return b.ID, err
		})
		if err != nil {
			return api.Board{}, err
		}
		return w.showBoard(name)
	})
}

// UpdateBoard changes or archives a board.
func (c *Core) UpdateBoard(ctx context.Context, call Call, in api.UpdateBoardRequest) (api.Board, error) {
	return write(ctx, c, call, api.UpdateBoard, in, ordinary, func(w *writer) (api.Board, error) {
		b, err := w.board("name", in.Name)
		if err := cmp.Or(err, w.actor.Need(policy.Moderate, b.Name)); err != nil {
			return api.Board{}, err
		}
		if _, err := w.once(func() (int64, error) { return w.reviseBoard(b, in) }); err != nil {
			return api.Board{}, err
		}
		return w.showBoard(b.Name)
	})
}

func (w *writer) reviseBoard(b policy.Board, in api.UpdateBoardRequest) (int64, error) {
	next := b
	policy.Set(&next.Description, in.Description)
	policy.Set(&next.Archived, in.Archived)
	resources, err := w.tx.Resources()
	if err := cmp.Or(err, b.MayBecome(w.actor, next, resources)); err != nil {
		return 0, err
	}
	next, err = w.putBoard(next)
	return next.Described, err
}

// ListBoards lists the boards that the caller can read.
func (c *Core) ListBoards(ctx context.Context, call Call, in api.ListRequest) (api.BoardList, error) {
	return read(ctx, c, call, api.ListBoards.Name, func(v *view) (api.BoardList, error) { return v.listBoards(in) })
}

func (v *view) listBoards(in api.ListRequest) (out api.BoardList, err error) {
	boards, err := v.tx.Boards()
	if err != nil {
		return out, err
	}
	out.Boards, out.Next, err = pageOf(inMemory(boards, func(b policy.Board) int64 { return b.ID }, func(b policy.Board) bool {
		return v.actor.Can(policy.Read, b.Name) && (in.Archived || !b.Archived)
	}), in.Page, v.showLoadedBoard)
	return out, err
}
