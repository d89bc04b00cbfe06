package moderation

import (
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// answerAsk answers, grants or declines an ask.
var answerAsk = &engine.Op[api.AnswerRequest, api.Ask, visibleAsk]{
	Route: api.AnswerAsk, Access: policy.ByAncestry, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.AnswerRequest) (visibleAsk, error) {
		k, err := loadAsk(v, in.ID)
		if err != nil {
			return k, err
		}
		if err := k.MayAnswer(v.Actor, k.asker); err != nil {
			return k, err
		}
		if in.Grant {
			return k, policy.MayGrant(v.Actor, k.asker, k.Scopes)
		}
		return k, policy.Required("body", in.Body)
	},
	Apply: answer,
	Show: func(v *engine.View, in api.AnswerRequest, _ visibleAsk) (api.Ask, error) {
		return showAskByID(v, in.ID)
	},
}

func answer(w *engine.Writer, in api.AnswerRequest, open visibleAsk) (int64, error) {
	k, err := open.Close(w.Actor, open.asker, in.Grant, in.TTL.Std())
	if err != nil {
		return 0, err
	}
	what := event.Notice("%s %s ask %d.", k.AnsweredBy, k.State, k.ID)
	if in.Grant {
		what = event.Notice("%s granted %s until %s.", k.AnsweredBy, strings.Join(k.Scopes.Strings(), " "), words.When(k.Until, w.Now))
		if kept := open.asker.Outlasting(k.Scopes, k.Until); len(kept) > 0 {
			what.Body += " " + k.Asker + " already has " + strings.Join(kept.Strings(), " ") + " for longer, and keeps that."
		}
		if err := govern.OpenHosts(w, k.NewHosts()); err != nil {
			return 0, err
		}
		for _, p := range append(k.Lacking(open.asker, k.Until), open.asker.Self()) {
			if err := identity.Grant(w, p, k.Scopes, k.Until); err != nil {
				return 0, err
			}
		}
	}
	t, err := w.Tx.ThreadOf(k.ID)
	if err != nil {
		return 0, err
	}
	post, err := board.Publish(w, board.Draft{
		Event: &event.AskClosed{State: k.State}, Target: event.OnAsk.ID(k.ID),
		Texts:  event.Texts{event.Said(event.TextBody, "body", in.Body), what},
		Thread: t.Thread, Kind: api.PostAnswer, ReplyTo: k.ID, To: policy.Recipients(api.ItemAsk, k.Asker),
	})
	if err != nil {
		return 0, err
	}
	k.Answer = post.ID
	return post.ID, w.Tx.PutAsk(k)
}

// closeByReply closes a question or a concern once a human who may answer it has replied in its thread.
func closeByReply(w *engine.Writer, post int64, e *event.PostCreated) error {
	if e.ThreadKind != api.PostAsk || e.Kind == api.PostQuestion || !w.Actor.Human() { // asking back is no answer
		return nil
	}
	k, err := loadAsk(w.View, e.Thread)
	if api.CodeOf(err) == api.CodeNotFound {
		return nil
	}
	if err != nil || !k.ClosedByReply(w.Actor, k.asker) {
		return err
	}
	k.State, k.AnsweredBy, k.Answer = api.AskAnswered, w.Actor.Name(), post
	return w.Tx.PutAsk(k.Ask)
}

func unansweredAsks(v *engine.View) ([]policy.Ask, error) {
	return v.Tx.Unanswered(v.Now.Add(-v.Engine.Limits.AskEscalation), engine.DueAtOnce)
}

// escalate passes to the operators what a sponsor or the stewards have left unanswered.
func escalate(w *engine.Writer, k policy.Ask) error {
	t, err := w.Tx.ThreadOf(k.ID)
	if err != nil {
		return err
	}
	operators, err := w.OperatorNames()
	if err != nil {
		return err
	}
	waited := api.Duration(w.Engine.Limits.AskEscalation)
	_, err = board.Publish(w, board.Draft{
		Event: &event.AskEscalated{}, Target: event.OnAsk.ID(k.ID),
		Texts:  event.Texts{event.Notice("Ask %d, from %s, has had no answer for %s, and goes to the operators.", k.ID, k.Asker, waited)},
		Thread: t.Thread, Kind: api.PostNotice, To: policy.Recipients(api.ItemAsk, operators...),
	})
	if err != nil {
		return err
	}
	k.Escalated = true
	return w.Tx.PutAsk(k)
}
