package moderation

import (
	"context"
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
)

// order is an action that has been authorized, and how to carry it out once it is logged as id.
type order struct {
	policy.Action
	carryOut func(w *engine.Writer, id int64) error
}

// moderate carries out a moderator's act, logs it, and tells whom it concerns.
func moderate(scrubber *Scrubber) engine.Operation {
	return &engine.Op[api.ActionRequest, api.Action, order]{
		Route: api.Moderate, Access: policy.ByScope, Lane: engine.Urgent, Budget: policy.ForStops,
		Authorize: func(v *engine.View, in api.ActionRequest) (order, error) {
			o, err := orderFor(v, in)
			if err != nil {
				return o, err
			}
			last, err := v.Tx.LastAction(o.Target, o.Board, policy.Opposites(in.Action))
			if err != nil {
				return o, err
			}
			if err := last.MayFollow(v.Actor); err != nil {
				return o, err
			}
			return o, policy.Required("reason", in.Reason)
		},
		Apply: func(w *engine.Writer, in api.ActionRequest, o order) (int64, error) {
			if err := sameVersion(w.View, in); err != nil {
				return 0, err
			}
			id, err := logAction(w, o.Action, event.Reason(in.Reason), false)
			if err != nil {
				return 0, err
			}
			return id, o.carryOut(w, id)
		},
		Show: func(v *engine.View, _ api.ActionRequest, _ order) (api.Action, error) {
			x, err := v.Tx.Action(v.Result)
			return x.Action, err
		},
		Around: func(ctx context.Context, run engine.Run[api.ActionRequest, api.Action, order], in api.ActionRequest) (api.Action, error) {
			out, err := run.Do(ctx, in)
			if err == nil && in.Action == api.ActErase {
				scrubber.afterErasure(ctx, run.Engine)
			}
			return out, err
		},
	}
}

// listActions lists the actions that the caller took, may review, or was the subject of.
var listActions = &engine.Op[api.Page, api.ActionList, api.None]{
	Route: api.ListActions, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.Page, _ api.None) (out api.ActionList, err error) {
		out.Actions, out.Next, err = engine.List[policy.Action, api.Action]{
			Fetch: v.Tx.Actions,
			ID:    func(x policy.Action) int64 { return x.ID },
			Keep: func(x policy.Action) (bool, error) {
				subject, err := subjectOf(v, x)
				return err == nil && x.Visible(v.Actor, subject), err
			},
			Show: func(x policy.Action) (api.Action, error) { return x.Action, nil },
		}.Page(in)
		return out, err
	},
}

func orderFor(v *engine.View, in api.ActionRequest) (order, error) {
	switch in.Action {
	case api.ActHide:
		return hiding(v, in)
	case api.ActRestore:
		return restoring(v, in)
	case api.ActLock, api.ActUnlock, api.ActSlow:
		return pacing(v, in)
	case api.ActSilence, api.ActUnsilence:
		return silencing(v, in)
	case api.ActSuspend:
		return suspending(v, in)
	case api.ActErase:
		return erasing(v, in)
	default:
		return order{}, api.Invalid("action", "is not one that moderators have")
	}
}

func subjectOf(v *engine.View, x policy.Action) (policy.Lineage, error) {
	if x.Subject == "" {
		return nil, nil
	}
	return v.Tx.Lineage(x.Subject)
}

// logAction records an action as a direct thread from its author to its subject,
// who thereby learns the reason. A sponsor is told too when its agent is stopped.
func logAction(w *engine.Writer, x policy.Action, why event.Text, byServer bool) (int64, error) {
	by := w.Decider(byServer)
	x.ID, x.CreatedAt, x.By, x.Rank = w.NextID(), w.Now, by.By, by.Rank
	subject, err := subjectOf(w.View, x)
	if err != nil {
		return 0, err
	}
	e := &event.Moderated{Act: x.Action.Action, Posted: event.Posted{Board: x.Board}, Subject: x.Subject, Duration: x.Duration}
	if subject == nil {
		_, err = w.Log(engine.Entry{Event: e, Target: event.Target(x.Target), Texts: event.Texts{why}, ByServer: byServer})
	} else {
		to := x.Told(subject)
		_, err = board.Publish(w, board.Draft{
			Event: e, Target: event.Target(x.Target), ByServer: byServer,
			Texts:  event.Texts{why, event.Notice("Action %d by %s: %s.", x.ID, x.By, describe(x)), event.Next(next.Appeal(x.ID), "To appeal")},
			Thread: policy.Thread{Members: to}, Kind: api.PostModeration, To: policy.Recipients(api.ItemAlert, to...),
		})
	}
	if err != nil {
		return 0, err
	}
	return x.ID, w.Tx.AddAction(x)
}

func describe(x policy.Action) string {
	kind, name := event.Target(x.Target).Split()
	what := fmt.Sprintf("%s %s %s", x.Action.Action, kind, name)
	if x.Board != "" {
		what += " on " + x.Board
	}
	if x.Duration > 0 {
		what += " (" + x.Duration.String() + ")"
	}
	return what
}
