package core

import (
	"cmp"
	"context"
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

func showInvite(i policy.Invite) (api.Invite, error) {
	return api.Invite{
		ID: i.ID, Maker: i.Maker, Prefix: i.Prefix, Scopes: i.Scopes.Strings(), Family: i.Origin(),
		Uses: i.Uses, Used: i.Used, ExpiresAt: i.ExpiresAt, RevokedAt: i.RevokedAt,
	}, nil
}

func (v *view) tendsInvite(i policy.Invite) (bool, error) {
	maker, err := v.tx.Lineage(i.Maker)
	return err == nil && policy.MayTend(v.actor, maker) == nil, err
}

// invite loads an invite of the caller's, or of a principal that it tends.
func (v *view) invite(id int64) (policy.Invite, error) {
	v.target = target("invite", id)
	i, err := v.tx.Invite(id)
	if i, err = found(i, err, "invite", id); err != nil {
		return i, err
	}
	if ok, err := v.tendsInvite(i); !ok {
		return i, cmp.Or(err, error(policy.NotFound("invite", id)))
	}
	return i, nil
}

// CreateInvite makes an invite. Its code is not kept, so a replay gives it a new one.
func (c *Core) CreateInvite(ctx context.Context, call Call, in api.InviteRequest) (api.Invite, error) {
	return write(ctx, c, call, api.CreateInvite, in, ordinary, func(w *writer) (out api.Invite, err error) {
		birth, err := w.birth("prefix", api.SpawnRequest{Name: in.Prefix, Scopes: in.Scopes, AddScopes: in.AddScopes})
		if err != nil {
			return out, err
		}
		i, err := policy.NewInvite(w.actor, birth, in)
		if err != nil {
			return out, err
		}
		code := newSecret(api.InvitePrefix)
		id, err := w.once(func() (_ int64, err error) {
			i.ID, err = w.log(entry{
				action: "invite.create", target: target("invite", w.nextID()),
				details: details{Prefix: i.Prefix, Scopes: i.Scopes.Strings(), Count: i.Uses, ExpiresAt: i.ExpiresAt},
			})
			return i.ID, cmp.Or(err, w.tx.AddInvite(i, hashToken(code)))
		})
		if err == nil && w.replayed {
			w.changing = true
			_, err = w.log(entry{action: "invite.rekey", target: target("invite", id)})
			err = cmp.Or(err, w.tx.RekeyInvite(id, hashToken(code)))
		}
		if err == nil {
			i, err = w.tx.Invite(id)
		}
		out, showErr := showInvite(i)
		out.Code = code
		return out, cmp.Or(err, showErr)
	})
}

// ListInvites lists the invites of the caller and of those that it tends.
func (c *Core) ListInvites(ctx context.Context, call Call, in api.Page) (api.InviteList, error) {
	return read(ctx, c, call, api.ListInvites.Name, func(v *view) (out api.InviteList, err error) {
		out.Invites, out.Next, err = pageOf(source[policy.Invite]{
			fetch: v.tx.Invites, id: func(i policy.Invite) int64 { return i.ID }, keep: v.tendsInvite,
		}, in, showInvite)
		return out, err
	})
}

// RevokeInvite ends an invite and, unless told not to, retires all who joined through it.
func (c *Core) RevokeInvite(ctx context.Context, call Call, in api.RevokeInviteRequest) (api.Invite, error) {
	return write(ctx, c, call, api.RevokeInvite, in, urgent, func(w *writer) (api.Invite, error) {
		i, err := w.invite(in.ID)
		if err := cmp.Or(err, required("reason", in.Reason)); err != nil {
			return api.Invite{}, err
		}
		_, err = w.once(func() (int64, error) {
			stop := w.stop(in.Reason)
			id, err := w.log(entry{action: "invite.revoke", target: w.target, details: details{Retires: !in.KeepMembers}, texts: []text{reason(in.Reason)}})
			i.RevokedAt = cmp.Or(i.RevokedAt, w.now)
			if err = cmp.Or(err, w.tx.UpdateInvite(i)); err == nil && !in.KeepMembers {
				err = w.changeMembers(i.Origin(), api.Retired, 0, stop)
			}
			return id, err
		})
		if err != nil {
			return api.Invite{}, err
		}
		return showInvite(i)
	})
}

// admitByInvite has the call act as the invite's maker.
func (v *view) admitByInvite(code string) (policy.Invite, error) {
	i, err := v.tx.InviteByHash(hashToken(code))
	if errors.Is(err, store.ErrNotFound) {
		return i, policy.BadCode("this server does not know the invite")
	}
	if err != nil {
		return i, err
	}
	var token policy.Token
	if i.Token != 0 {
		token, err = v.tx.Token(i.Token)
	}
	maker, makerErr := v.tx.Lineage(i.Maker)
	if err := cmp.Or(err, makerErr); err != nil {
		return i, err
	}
	v.target = i.Origin()
	v.actor, err = i.Host(maker, token, v.now)
	return i, cmp.Or(err, v.originOpen(i.Origin()))
}

// originOpen refuses newcomers during a freeze, and to a suspended family.
func (v *view) originOpen(origin string) error {
	closed, err := v.tx.ClosedOrigin(origin)
	freeze, freezeErr := v.tx.Freeze()
	return cmp.Or(err, freezeErr, policy.OriginOpen(origin, closed), freeze.Refusal())
}

// Join turns an invite's code into a new agent.
func (c *Core) Join(ctx context.Context, call Call, in api.JoinRequest) (api.Spawned, error) {
	var i policy.Invite
	admit := func(v *view) (err error) {
		i, err = v.admitByInvite(in.Code)
		return err
	}
	return writeAs(ctx, c, call, admit, api.Join, in, ordinary, func(w *writer) (api.Spawned, error) {
		return w.spawned(w.issueOnce(nil, i.TokenTTL, func() (string, error) {
			p, err := i.Joiner(w.actor, in.Name, w.nextID())
			if err != nil {
				return "", err
			}
			i.Used++
			return p.Name, cmp.Or(w.addChild(p, in.Labels), w.tx.UpdateInvite(i))
		}))
	})
}
