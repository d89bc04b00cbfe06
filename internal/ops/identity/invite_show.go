package identity

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

func showInvite(v *engine.View, i policy.Invite) (api.Invite, error) {
	c, err := inviteCase(v, i)
	if err != nil {
		return api.Invite{}, err
	}
	out := api.Invite{
		ID: i.ID, Maker: i.Maker, Prefix: i.Prefix, Scopes: i.Scopes.Strings(), Family: i.Origin(), Space: i.Space, Families: api.FamiliesOne,
		Uses: i.Uses, Used: i.Used, ExpiresAt: i.ExpiresAt, RevokedAt: i.RevokedAt,
		Suspension: policy.ClosedOrigins{i.Origin(): c.Closed}.Of(i.Origin()),
	}
	if i.Each {
		out.Families = api.FamiliesEach
	}
	if out.State, out.Why = c.State(v.Now); out.State != api.InviteUsable {
		return out, nil
	}
	err = roomForJoiner(v, c)
	if why := policy.Detail(err); why != "" {
		out.State, out.Why = api.InviteNoRoom, why
		return out, nil
	}
	return out, err
}

func inviteCase(v *engine.View, i policy.Invite) (c policy.InviteCase, err error) {
	c.Invite = i
	if c.MakersLine, c.MakersToken, err = inviterOf(v, i); err != nil {
		return c, err
	}
	if c.Into, err = v.Tx.Space(i.Space); err != nil {
		return c, err
	}
	if c.Closed, err = v.Tx.ClosedOrigin(i.Origin()); err != nil {
		return c, err
	}
	c.Freeze, err = v.Tx.Freeze()
	return c, err
}

func roomForJoiner(v *engine.View, c policy.InviteCase) error {
	host, err := c.Host(c.MakersLine, c.MakersToken, v.Now)
	if err != nil {
		return err
	}
	joiner, err := c.Joiner(host, c.Into, "", c.ID)
	if err != nil {
		return err
	}
	return roomFor(v, joiner)
}
