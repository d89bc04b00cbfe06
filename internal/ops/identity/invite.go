package identity

import (
	"cmp"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

type newInvite struct {
	policy.Invite
	code string
}

// createInvite makes an invite. Its code is not kept, so a replay gives it a new one.
var createInvite = &engine.Op[api.InviteRequest, api.Invite, newInvite]{
	Route: api.CreateInvite, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.InviteRequest) (newInvite, error) {
		space, err := policy.ParseSpaceName("space", in.Space)
		if err != nil {
			return newInvite{}, err
		}
		if space != "" || v.Actor.Space() != "" {
			in.Prefix = policy.UnlessBlank(in.Prefix, policy.UsualPrefix)
		}
		b, err := birth(v, "prefix", space, api.SpawnRequest{Name: policy.UnlessBlank(in.Prefix, policy.UsualPrefix), Scopes: in.Scopes, AddScopes: in.AddScopes})
		if err != nil {
			return newInvite{}, err
		}
		// Only one who may invite is told what the request lacks.
		if err := policy.Required("prefix", in.Prefix); err != nil {
			return newInvite{}, err
		}
		i, err := policy.NewInvite(v.Actor, b, in)
		return newInvite{Invite: i, code: engine.NewSecret(api.InvitePrefix)}, err
	},
	Apply: func(w *engine.Writer, in api.InviteRequest, i newInvite) (_ int64, err error) {
		if err := screenScopes(w, in.Scopes, in.AddScopes); err != nil {
			return 0, err
		}
		i.ID, err = w.Log(engine.Entry{
			Event:  &event.InviteCreated{Prefix: i.Prefix, Scopes: i.Scopes.Strings(), Uses: i.Uses, ExpiresAt: i.ExpiresAt, Each: i.Each},
			Target: event.OnInvite.ID(w.NextID()), Space: i.Space,
			Texts: event.Texts{event.Names("prefix", i.Prefix)},
		})
		if err != nil {
			return 0, err
		}
		return i.ID, w.Tx.AddInvite(i.Invite, engine.HashSecret(i.code))
	},
	Reissue: func(w *engine.Writer, _ api.InviteRequest, again newInvite, id int64) (int64, error) {
		i, maker, err := loadInvite(w.View, id)
		if err != nil {
			return 0, err
		}
		if err := i.MayRekey(w.Actor, maker); err != nil {
			return 0, err
		}
		if _, err := w.Log(engine.Entry{Event: &event.InviteRekeyed{}, Target: event.OnInvite.ID(id)}); err != nil {
			return 0, err
		}
		return id, w.Tx.RekeyInvite(id, engine.HashSecret(again.code))
	},
	Show: func(v *engine.View, _ api.InviteRequest, made newInvite) (api.Invite, error) {
		i, err := v.Tx.Invite(v.Result)
		if err != nil {
			return api.Invite{}, err
		}
		out, err := showInvite(v, i)
		out.Code = made.code
		return out, err
	},
}

var listInvites = &engine.Op[api.Page, api.InviteList, api.None]{
	Route: api.ListInvites, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.Page, _ api.None) (out api.InviteList, err error) {
		out.Invites, out.Next, err = engine.List[policy.Invite, api.Invite]{
			Fetch: fetchInvites(v),
			ID:    func(i policy.Invite) int64 { return i.ID },
			Keep:  func(i policy.Invite) (bool, error) { return seesInvitesOf(v, i.Maker, i.Space) },
			Show:  func(i policy.Invite) (api.Invite, error) { return showInvite(v, i) },
		}.Page(in)
		return out, err
	},
}

func seesInvitesOf(v *engine.View, name, space string) (bool, error) {
	maker, err := v.Tx.Lineage(name)
	return err == nil && policy.MayManageInvites(v.Actor, maker, space) == nil, err
}

// fetchInvites reads all invites, but for long stretches that the caller cannot see.
func fetchInvites(v *engine.View) engine.Fetch[policy.Invite] {
	of := func(maker string) engine.Fetch[policy.Invite] {
		return func(w store.Window) ([]policy.Invite, error) { return v.Tx.Invites(maker, w) }
	}
	visible := func() (parts []engine.Fetch[policy.Invite], err error) {
		for _, space := range v.Actor.Stewarded() {
			parts = append(parts, func(w store.Window) ([]policy.Invite, error) { return v.Tx.InvitesInto(space, w) })
		}
		makers, err := v.Tx.InviteMakers()
		for _, maker := range makers {
			sees, err := seesInvitesOf(v, maker, "")
			if err != nil {
				return nil, err
			}
			if sees {
				parts = append(parts, of(maker))
			}
		}
		return parts, err
	}
	return engine.Narrowing(of(""), visible, func(i policy.Invite) int64 { return i.ID })
}

// revokeInvite ends an invite and, unless told not to, retires all who joined through it.
var revokeInvite = &engine.Op[api.RevokeInviteRequest, api.Invite, policy.Invite]{
	Route: api.RevokeInvite, Access: policy.ByAncestry, Lane: engine.Urgent, Budget: policy.ForStops,
	Authorize: func(v *engine.View, in api.RevokeInviteRequest) (policy.Invite, error) {
		i, err := managedInvite(v, in.ID)
		if err != nil {
			return i, err
		}
		return i, policy.Required("reason", in.Reason)
	},
	Apply: func(w *engine.Writer, in api.RevokeInviteRequest, i policy.Invite) (int64, error) {
		stop, revoked := w.Stop(), &event.InviteRevoked{Retires: !in.KeepMembers}
		id, err := w.Log(engine.Entry{Event: revoked, Target: event.OnInvite.ID(i.ID), Texts: event.Texts{event.Reason(in.Reason)}})
		if err != nil {
			return 0, err
		}
		i.RevokedAt = cmp.Or(i.RevokedAt, w.Now)
		if err := w.Tx.UpdateInvite(i); err != nil || in.KeepMembers {
			return id, err
		}
		return id, changeMembers(w, policy.FamilyStop{Origin: i.Origin(), State: api.Retired, Stop: stop}, revoked)
	},
	Show: func(v *engine.View, in api.RevokeInviteRequest, _ policy.Invite) (api.Invite, error) {
		i, err := v.Tx.Invite(in.ID)
		if err != nil {
			return api.Invite{}, err
		}
		return showInvite(v, i)
	},
}

func loadInvite(v *engine.View, id int64) (policy.Invite, policy.Lineage, error) {
	v.Target = event.OnInvite.ID(id)
	i, err := v.Tx.Invite(id)
	if err != nil {
		return i, nil, engine.Missing(err, "invite", id)
	}
	maker, err := v.Tx.Lineage(i.Maker)
	return i, maker, err
}

// managedInvite loads an invite that the caller may revoke. Only its maker and those above learn that it exists.
func managedInvite(v *engine.View, id int64) (policy.Invite, error) {
	i, maker, err := loadInvite(v, id)
	if err != nil {
		return i, err
	}
	if !v.Actor.InLineOf(maker) && !v.Actor.Stewards(i.Space) {
		return i, policy.NotFound("invite", id)
	}
	return i, policy.MayManageInvites(v.Actor, maker, i.Space)
}
