package identity

import (
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

type joining struct {
	policy.Invite
	space policy.Space
	token issued
}

// join turns an invite's code into a new agent. The call acts as the invite's maker.
var join = &engine.Op[api.JoinRequest, api.Spawned, *joining]{
	Route: api.Join, Access: policy.ByCode, Lane: engine.Ordinary, Budget: policy.ForOnceOnly,
	Authorize: func(v *engine.View, in api.JoinRequest) (*joining, error) {
		i, err := v.Tx.InviteByHash(engine.HashSecret(in.Code))
		if errors.Is(err, store.ErrNotFound) {
			return nil, policy.BadCode("this server does not know the invite")
		}
		if err != nil {
			return nil, err
		}
		v.Target = event.OnInvite.ID(i.ID)
		host, err := hostOf(v, i)
		if err != nil {
			return nil, err
		}
		v.ActAs(host, i.Origin())
		space, err := spaceToJoin(v, i.Origin(), i.Space)
		return &joining{Invite: i, space: space}, err
	},
	Apply: func(w *engine.Writer, in api.JoinRequest, j *joining) (int64, error) {
		p, err := j.Joiner(w.Actor, j.space, in.Name, w.NextID())
		if err != nil {
			return 0, err
		}
		joiner := append(policy.Lineage{p}, w.Actor.Lineage...).At(w.Now)
		if err := w.ScreenAs(joiner, newcomersTexts(p, in.Labels)); err != nil {
			return 0, err
		}
		if err := addChild(w, p, in.Labels); err != nil {
			return 0, err
		}
		j.Used++
		if err := w.Tx.UpdateInvite(j.Invite); err != nil {
			return 0, err
		}
		return j.token.issue(w, p.Name, byCaller(w, nil, j.TokenTTL))
	},
	Reissue: func(w *engine.Writer, _ api.JoinRequest, j *joining, first int64) (int64, error) {
		return j.token.reissue(w, first, byCaller(w, nil, j.TokenTTL))
	},
	Show: func(v *engine.View, _ api.JoinRequest, j *joining) (api.Spawned, error) { return j.token.showHolder(v) },
}

func hostOf(v *engine.View, i policy.Invite) (policy.Actor, error) {
	maker, token, err := inviterOf(v, i)
	if err != nil {
		return policy.Actor{}, err
	}
	return i.Host(maker, token, v.Now)
}

// inviterOf loads who made an invite and, if that is an agent, with which token.
func inviterOf(v *engine.View, i policy.Invite) (maker policy.Lineage, token policy.Token, err error) {
	if maker, err = v.Tx.Lineage(i.Maker); err != nil || i.Token == 0 {
		return maker, token, err
	}
	token, err = v.Tx.Token(i.Token)
	return maker, token, err
}

// spaceToJoin loads a space, or for "" the zero value. It refuses newcomers to one that has closed, to a suspended family, and during a freeze.
func spaceToJoin(v *engine.View, origin, name string) (policy.Space, error) {
	space, err := v.Tx.Space(name)
	if errors.Is(err, store.ErrNotFound) {
		return space, policy.BadCode("the space " + name + " is yet to be made").WithHint("An operator must make it, or correct the config file.")
	}
	if err != nil {
		return space, err
	}
	if space.Ended(v.Now) {
		return space, policy.BadCode("the space " + name + " has closed").WithHint("Stop work. The run is over.")
	}
	closed, err := v.Tx.ClosedOrigin(origin)
	if err != nil {
		return space, err
	}
	if err := policy.OriginOpen(origin, closed); err != nil {
		return space, err
	}
	freeze, err := v.Tx.Freeze()
	if err != nil {
		return space, err
	}
	return space, freeze.Or(&space).Refusal()
}
