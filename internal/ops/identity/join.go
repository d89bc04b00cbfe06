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
		return &joining{Invite: i}, originOpen(v, i.Origin())
	},
	Apply: func(w *engine.Writer, in api.JoinRequest, j *joining) (int64, error) {
		p, err := j.Joiner(w.Actor, in.Name, w.NextID())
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
	maker, err := v.Tx.Lineage(i.Maker)
	if err != nil {
		return policy.Actor{}, err
	}
	var token policy.Token
	if i.Token != 0 {
		if token, err = v.Tx.Token(i.Token); err != nil {
			return policy.Actor{}, err
		}
	}
	return i.Host(maker, token, v.Now)
}

// originOpen refuses newcomers to a suspended family, and during a freeze.
func originOpen(v *engine.View, origin string) error {
	closed, err := v.Tx.ClosedOrigin(origin)
	if err != nil {
		return err
	}
	if err := policy.OriginOpen(origin, closed); err != nil {
		return err
	}
	freeze, err := v.Tx.Freeze()
	if err != nil {
		return err
	}
	return freeze.Refusal()
}
