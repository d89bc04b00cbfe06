package core

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// sanction is an action that has been authorized, and how to carry it out once it is logged as id.
type sanction struct {
	policy.Action
	apply func(id int64) error
}

// Moderate carries out a moderator's act, logs it, and tells whom it concerns.
func (c *Core) Moderate(ctx context.Context, call Call, in api.ActionRequest) (api.Action, error) {
	out, err := write(ctx, c, call, api.Moderate, in, urgent|stopping, func(w *writer) (api.Action, error) {
		s, err := w.sanction(in)
		if err := cmp.Or(err, required("reason", in.Reason)); err != nil {
			return api.Action{}, err
		}
		id, err := w.once(func() (int64, error) {
			last, err := w.tx.LastAction(s.Target, s.Board, policy.Opposites(in.Action))
			if err := cmp.Or(err, last.MayFollow(w.actor)); err != nil {
				return 0, err
			}
			s.Reason = in.Reason
			id, err := w.logAction(s.Action, entry{})
			if err != nil {
				return 0, err
			}
			return id, s.apply(id)
		})
		if err != nil {
			return api.Action{}, err
		}
		x, err := w.tx.Action(id)
		return x.Action, err
	})
	if err == nil && in.Action == api.ActErase {
		c.scrubSoon(ctx)
	}
	return out, err
}

func (w *writer) sanction(in api.ActionRequest) (sanction, error) {
	switch in.Action {
	case api.ActHide, api.ActRestore:
		return w.hiding(in)
	case api.ActLock, api.ActUnlock, api.ActSlow:
		return w.pacing(in)
	case api.ActSilence, api.ActUnsilence, api.ActSuspend:
		return w.silencing(in)
	case api.ActErase:
		return w.erasing(in)
	default:
		return sanction{}, api.Invalid("action", "is not one that moderators have")
	}
}

func (p placed) action(kind api.ActionKind) policy.Action {
	x := policy.Action{Action: api.Action{Action: kind, Target: target("post", p.ID), Board: p.in.Board}}
	if p.rule.Author != nil {
		x.Subject = p.rule.Author.Name()
	}
	return x
}

// moderated loads a post on a board that the caller moderates.
func (v *view) moderated(id int64) (placed, error) {
	if id == 0 {
		return placed{}, api.Invalid("post", "must say what to act on")
	}
	p, err := v.placed(id)
	return p, cmp.Or(err, v.actor.NeedModerate(p.in.Board))
}

// termsMayGo refuses to take the text from a revision of a proposal that can still run.
func (v *view) termsMayGo(p store.Post) error {
	if p.Kind != api.PostProposal && p.Kind != api.PostAmend {
		return nil
	}
	c, err := v.caseByID(p.Thread)
	if err != nil || c.Version != p.ID && !p.HasFiles { // an earlier revision's files may still be pinned
		return err
	}
	return c.KeepsItsTerms()
}

func (w *writer) hiding(in api.ActionRequest) (sanction, error) {
	p, err := w.moderated(in.Post)
	hide := in.Action == api.ActHide
	if err == nil && hide {
		err = cmp.Or(p.rule.MayHide(w.actor), w.termsMayGo(p.Post))
	}
	x := p.action(in.Action)
	if !hide && !p.Hidden {
		x.Subject = "" // it never knew of the reports
	}
	if err == nil && !hide {
		err = p.rule.MayRestore(w.actor)
	}
	return sanction{x, func(id int64) error { return cmp.Or(w.setHidden(p, hide, id), w.tx.CloseReports(p.ID)) }}, err
}

func (w *writer) setHidden(p placed, hidden bool, event int64) error {
	return cmp.Or(w.tx.SetHidden(p.Post, hidden), w.tx.AddChange(event, p.ID, false))
}

func (w *writer) pacing(in api.ActionRequest) (sanction, error) {
	if in.Action == api.ActSlow && in.Post == 0 {
		b, err := w.board("board", in.Board)
		b.Slow = in.Duration.Std()
		x := api.Action{Action: in.Action, Target: target("board", b.Name), Board: b.Name, Duration: in.Duration}
		return sanction{policy.Action{Action: x}, func(int64) error { return w.tx.PutBoard(b) }}, cmp.Or(err, w.actor.NeedModerate(b.Name))
	}
	p, err := w.moderated(in.Post)
	if err == nil {
		p, err = w.placed(p.in.ID)
	}
	x, pace := p.action(in.Action), p.in.Pace
	if x.Target = target("thread", p.ID); in.Action == api.ActSlow {
		x.Duration, pace.Slow = in.Duration, in.Duration.Std()
	} else {
		pace.Locked = in.Action == api.ActLock
	}
	return sanction{x, func(int64) error { return w.tx.SetPace(p.ID, pace) }}, err
}

// offender finds whom an action is against: the one named, or else a post's author.
func (v *view) offender(in api.ActionRequest) (policy.Lineage, error) {
	if strings.TrimSpace(in.Name) != "" || in.Post == 0 {
		return v.principal("name", in.Name)
	}
	p, err := v.placed(in.Post)
	if err == nil && p.rule.Author == nil {
		err = api.Invalid("post", "was written by no principal")
	}
	return p.rule.Author, err
}

func (w *writer) silencing(in api.ActionRequest) (s sanction, err error) {
	l, err := w.offender(in)
	board, boardErr := policy.ParseFilter("board", in.Board)
	if err := cmp.Or(err, boardErr); err != nil {
		return s, err
	}
	w.target = target("principal", l.Name())
	s.Action.Action = api.Action{Action: in.Action, Target: w.target, Subject: l.Name()}
	if in.Action == api.ActSuspend {
		s.apply = func(int64) error {
			_, err := w.changeState(l, api.Suspended, in.Reason)
			return err
		}
		return s, policy.MayOversee(w.actor, l)
	}
	if s.Board = board; in.Action == api.ActSilence {
		s.Duration = cmp.Or(in.Duration, api.Duration(policy.SilenceFor))
	}
	s.apply = func(id int64) error {
		_, err := w.updatePrincipal(l.Self().WithSilence(policy.Silence{Action: id, By: w.actor.Name(), Board: board, Until: w.now.Add(s.Duration.Std())}, w.now))
		return err
	}
	return s, policy.MaySilence(w.actor, l, board)
}

func (v *view) subjectOf(x policy.Action) (policy.Lineage, error) {
	if x.Subject == "" {
		return nil, nil
	}
	return v.tx.Lineage(x.Subject)
}

// logAction records an action as a direct thread from its author to its subject,
// who thereby learns the reason. A sponsor is told too when its agent is stopped.
func (w *writer) logAction(x policy.Action, e entry) (_ int64, err error) {
	x.ID, x.CreatedAt = w.nextID(), w.now
	x.By, _ = w.author(e)
	if !e.system {
		x.Rank = w.actor.Rank()
	}
	e.action, e.target, e.texts = "moderation."+string(x.Action.Action), x.Target, []text{reason(x.Reason)}
	e.details = details{Board: x.Board, Principal: x.Subject, Duration: x.Duration}
	subject, err := w.subjectOf(x)
	switch {
	case err != nil:
	case subject == nil:
		_, err = w.log(e)
	default:
		to := x.Told(subject)
		e.texts = append(e.texts, notice("Action %d by %s: %s. To appeal: commons ask --action %[1]d REASON", x.ID, x.By, describeAction(x)))
		_, err = w.publish(draft{entry: e, thread: policy.Thread{Members: to}, kind: api.PostModeration, to: recipients(api.ItemAlert, to...)})
	}
	return x.ID, cmp.Or(err, w.tx.AddAction(x))
}

func describeAction(x policy.Action) string {
	what := fmt.Sprintf("%s %s", x.Action.Action, strings.Replace(x.Target, ":", " ", 1))
	if x.Board != "" {
		what += " on " + x.Board
	}
	if x.Duration > 0 {
		what += " (" + x.Duration.String() + ")"
	}
	return what
}

// ListActions lists the actions that the caller took, may review, or was the subject of.
func (c *Core) ListActions(ctx context.Context, call Call, in api.Page) (api.ActionList, error) {
	return read(ctx, c, call, api.ListActions.Name, func(v *view) (out api.ActionList, err error) {
		out.Actions, out.Next, err = pageOf(source[policy.Action]{
			fetch: v.tx.Actions,
			id:    func(x policy.Action) int64 { return x.ID },
			keep: func(x policy.Action) (bool, error) {
				subject, err := v.subjectOf(x)
				return err == nil && x.Visible(v.actor, subject), err
			},
		}, in, func(x policy.Action) (api.Action, error) { return x.Action, nil })
		return out, err
	})
}
