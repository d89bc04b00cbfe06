package moderation

import (
	"cmp"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
)

// offender finds whom an action is against: the one named, or else a post's author.
func offender(v *engine.View, in api.ActionRequest) (policy.Lineage, error) {
	if strings.TrimSpace(in.Name) != "" || in.Post == 0 {
		return identity.Named(v, "name", in.Name)
	}
	p, err := board.Locate(v, in.Post)
	if err == nil && p.Authored.Author == nil {
		return nil, api.Invalid("post", "was written by no principal")
	}
	return p.Authored.Author, err
}

func actionAgainst(v *engine.View, in api.ActionRequest) (policy.Action, policy.Lineage, error) {
	l, err := offender(v, in)
	if err != nil {
		return policy.Action{}, nil, err
	}
	v.Target = event.OnPrincipal.Named(l.Name())
	return policy.Action{Action: api.Action{Action: in.Action, Target: string(v.Target), Subject: l.Name()}}, l, nil
}

func suspending(v *engine.View, in api.ActionRequest) (order, error) {
	x, l, err := actionAgainst(v, in)
	if err != nil {
		return order{}, err
	}
	return order{x, func(w *engine.Writer, _ int64) error {
		_, err := identity.ChangeState(w, l, api.Suspended, in.Reason)
		return err
	}}, policy.MayOversee(v.Actor, l)
}

func silencing(v *engine.View, in api.ActionRequest) (order, error) {
	x, l, err := actionAgainst(v, in)
	if err != nil {
		return order{}, err
	}
	if x.Board, err = policy.ParseFilter("board", in.Board); err != nil {
		return order{}, err
	}
	if x.Board != "" {
		if x.Board, err = v.Within(l.Space()).BoardMeant(x.Board); err != nil {
			return order{}, err
		}
	}
	if in.Action == api.ActSilence {
		x.Duration = cmp.Or(in.Duration, api.Duration(policy.SilenceFor))
	}
	return order{x, func(w *engine.Writer, id int64) error {
		if err := changesSilence(w.View, l, in.Action, x.Board); err != nil {
			return err
		}
		silence := policy.Silence{Action: id, By: w.Actor.Name(), Board: x.Board, Until: w.Now.Add(x.Duration.Std())}
		return identity.Update(w, l.Self().WithSilence(silence, w.Now))
	}}, policy.MaySilence(v.Actor, l, x.Board)
}

// changesSilence refuses a silence, or its end, that would not do what it says.
func changesSilence(v *engine.View, l policy.Lineage, act api.ActionKind, on string) error {
	if act == api.ActUnsilence {
		return policy.Unsilenceable(l, on, v.Now)
	}
	boards, err := v.Tx.BoardNames()
	if err != nil {
		return err
	}
	if on != "" && !boards[on] {
		return policy.NotFoundIn("board", "board", on)
	}
	return policy.NotRetired(l)
}
