package board

import (
	"cmp"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// setFollow follows or mutes a thread or a board, from its own event on.
var setFollow = &engine.Op[api.FollowRequest, api.Follow, api.Follow]{
	Route: api.SetFollow, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges, WhileFrozen: true,
	Authorize: func(v *engine.View, in api.FollowRequest) (api.Follow, error) {
		f := api.Follow{Attention: cmp.Or(in.Attention, api.Following)}
		if (in.Thread == 0) == (strings.TrimSpace(in.Board) == "") {
			return f, api.Invalid("thread", "or board must be given, and not both")
		}
		if in.Thread != 0 {
			t, err := threadOf(v, "thread", in.Thread)
			f.Thread = t.ID
			return f, err
		}
		b, err := Named(v, "board", in.Board)
		f.Board = b.Name
		return f, err
	},
	Apply: func(w *engine.Writer, _ api.FollowRequest, f api.Follow) (int64, error) {
		id, err := w.Log(engine.Entry{Event: &event.AttentionSet{Attention: f.Attention}, Target: w.Target})
		if err != nil {
			return 0, err
		}
		if f.Thread != 0 {
			return id, followThread(w, f, id)
		}
		return id, w.Tx.FollowBoard(f.Board, w.Actor.Name(), f.Attention, id)
	},
	Show: func(_ *engine.View, _ api.FollowRequest, f api.Follow) (api.Follow, error) { return f, nil },
}

func followThread(w *engine.Writer, f api.Follow, since int64) error {
	me := w.Actor.Name()
	followers, crowded, err := w.Tx.Followers(f.Thread)
	if err != nil {
		return err
	}
	if crowded && f.Attention == api.Normal {
		if err := w.Tx.KeepCrowdItems(f.Thread, me); err != nil {
			return err
		}
	}
	if crowded {
		w.Wake(InboxTopic(me))
		return w.Tx.Follow(f.Thread, me, f.Attention, since)
	}
	if err := w.Tx.Follow(f.Thread, me, f.Attention, 0); err != nil {
		return err
	}
	return crowdIfFull(w, f.Thread, append(followerNames(followers), me), since)
}
