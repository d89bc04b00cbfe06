package core

import (
	"cmp"
	"context"
	"strings"

	"example.org/commons/api"
)

// SetFollow follows or mutes a thread or a board, from its own event on.
func (c *Core) SetFollow(ctx context.Context, call Call, in api.FollowRequest) (api.Follow, error) {
	return write(ctx, c, call, api.SetFollow, in, whileFrozen|posting, func(w *writer) (api.Follow, error) {
		out := api.Follow{Attention: cmp.Or(in.Attention, api.Following)}
		if (in.Thread == 0) == (strings.TrimSpace(in.Board) == "") {
			return out, api.Invalid("thread", "or board must be given, and not both")
		}
		if in.Thread != 0 {
			t, err := w.thread("thread", in.Thread)
			if out.Thread = t.ID; err != nil {
				return out, err
			}
		} else {
			b, err := w.board("board", in.Board)
			if out.Board = b.Name; err != nil {
				return out, err
			}
		}
		_, err := w.once(func() (int64, error) {
			id, err := w.log(entry{action: "attention." + string(out.Attention), target: w.target})
			switch {
			case err != nil:
				return 0, err
			case out.Thread != 0:
				return id, w.tx.Follow(out.Thread, w.actor.Name(), out.Attention)
			default:
				return id, w.tx.FollowBoard(out.Board, w.actor.Name(), out.Attention, id)
			}
		})
		return out, err
	})
}
