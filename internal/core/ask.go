package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

func (v *view) showAsk(k policy.Ask) (api.Ask, error) {
	asker, err := v.tx.Lineage(k.Asker)
	if err != nil {
		return api.Ask{}, err
	}
	out := api.Ask{
		ID: k.ID, Kind: k.Kind, State: k.State, Asker: k.Asker, Sponsor: asker.Sponsor(), Reason: k.Reason,
		Scopes: k.Scopes.Strings(), TTL: api.Duration(k.TTL), Action: k.Action, Escalated: k.Escalated,
		AnsweredBy: k.AnsweredBy, Answer: k.AnswerText, ExpiresAt: k.Until, CreatedAt: k.CreatedAt,
	}
	if k.State == api.AskOpen {
		out.AlsoTo = k.Lacking(asker, v.now.Add(k.TTL)).Names()
	}
	return out, nil
}

// ask loads an ask that the caller can see, with its asker.
func (v *view) ask(id int64) (policy.Ask, policy.Lineage, error) {
	v.target = target("ask", id)
	k, err := v.tx.Ask(id)
	if k, err = found(k, err, "ask", id); err != nil {
		return k, nil, err
	}
	asker, err := v.tx.Lineage(k.Asker)
	if err == nil && !k.Visible(v.actor, asker) {
		err = policy.NotFound("ask", id)
	}
	return k, asker, err
}

func (v *view) showAskByID(id int64) (api.Ask, error) {
	k, _, err := v.ask(id)
	if err != nil {
		return api.Ask{}, err
	}
	return v.showAsk(k)
}

// CreateAsk is the sanctioned way forward for an agent that is blocked. It needs no scope.
func (c *Core) CreateAsk(ctx context.Context, call Call, in api.AskRequest) (api.Ask, error) {
	return write(ctx, c, call, api.CreateAsk, in, whileFrozen|stopping, func(w *writer) (api.Ask, error) {
		k, err := policy.NewAsk(w.actor, in)
		if err := cmp.Or(err, required("reason", in.Reason), w.mayAppeal(in.Action)); err != nil {
			return api.Ask{}, err
		}
		id, err := w.once(func() (int64, error) { return w.addAsk(k, in.Reason) })
		if err != nil {
			return api.Ask{}, err
		}
		return w.showAskByID(id)
	})
}

func (v *view) mayAppeal(action int64) error {
	if action == 0 {
		return nil
	}
	x, err := v.tx.Action(action)
	if x.ID = action; err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	subject, err := v.subjectOf(x)
	return cmp.Or(err, x.MayAppeal(v.actor, subject))
}

func (w *writer) addAsk(k policy.Ask, why string) (int64, error) {
	k.ID = w.nextID()
	what := fmt.Sprintf("%s has a %s for a human. Answer with: commons answer %d BODY", k.Asker, k.Kind, k.ID)
	switch k.Kind {
	case api.AskAppeal:
		what = fmt.Sprintf("%s appeals action %d. An operator answers with: commons answer %d BODY", k.Asker, k.Action, k.ID)
	case api.AskScope:
		what = fmt.Sprintf("%s asks for %s for %s.", k.Asker, strings.Join(k.Scopes.Strings(), " "), api.Duration(k.TTL))
		if also := k.Lacking(w.actor.Lineage, w.now.Add(k.TTL)).Names(); len(also) > 0 {
			what += fmt.Sprintf(" A grant would also go to %s, above it.", words.List(also, "and"))
		}
		what += fmt.Sprintf(" Grant it with: commons answer %d --grant", k.ID)
	}
	members := slices.Compact([]string{k.Asker, w.actor.Sponsor()})
	to := slices.Clone(members[1:])
	if k.Escalated {
		operators, err := w.operatorNames()
		if to = append(to, operators...); err != nil {
			return 0, err
		}
	}
	_, err := w.publish(draft{
		entry: entry{
			action: "ask.create", target: target("ask", k.ID), texts: []text{reason(why), notice("%s", what)},
			details: details{Ask: k.Kind, Scopes: k.Scopes.Strings(), Duration: api.Duration(k.TTL), Action: k.Action, To: to},
		},
		thread: policy.Thread{Members: members}, kind: api.PostAsk, to: recipients(api.ItemAsk, to...),
	})
	return k.ID, cmp.Or(err, w.tx.PutAsk(k))
}

// AnswerAsk answers, grants or declines an ask.
func (c *Core) AnswerAsk(ctx context.Context, call Call, in api.AnswerRequest) (api.Ask, error) {
	return write(ctx, c, call, api.AnswerAsk, in, ordinary, func(w *writer) (api.Ask, error) {
		k, asker, err := w.ask(in.ID)
		if err == nil {
			err = k.MayAnswer(w.actor, asker)
		}
		if err == nil && !in.Grant {
			err = required("body", in.Body)
		}
		if err == nil {
			_, err = w.once(func() (int64, error) { return w.answer(k, asker, in) })
		}
		if err != nil {
			return api.Ask{}, err
		}
		return w.showAskByID(k.ID)
	})
}

func (w *writer) answer(k policy.Ask, asker policy.Lineage, in api.AnswerRequest) (int64, error) {
	k, err := k.Close(w.actor, asker, in.Grant, in.TTL.Std())
	t, threadErr := w.tx.ThreadOf(k.ID)
	if err := cmp.Or(err, threadErr); err != nil {
		return 0, err
	}
	what := fmt.Sprintf("%s %s ask %d.", k.AnsweredBy, k.State, k.ID)
	if in.Grant {
		what = fmt.Sprintf("%s granted %s until %s.", k.AnsweredBy, strings.Join(k.Scopes.Strings(), " "), words.When(k.Until, w.now))
		for _, p := range append(k.Lacking(asker, k.Until), asker.Self()) {
			p.Grants = policy.AddGrants(p.Grants, k.Scopes, k.Until, w.now)
			if _, err := w.putGrants(p, details{Scopes: k.Scopes.Strings(), ExpiresAt: k.Until}); err != nil {
				return 0, err
			}
		}
	}
	post, err := w.publish(draft{
		entry:  entry{action: "ask." + string(k.State), target: target("ask", k.ID), texts: []text{{store.TextBody, "body", in.Body}, notice("%s", what)}},
		thread: t.Thread, kind: api.PostAnswer, replyTo: k.ID, to: recipients(api.ItemAsk, k.Asker),
	})
	k.Answer = post.ID
	return post.ID, cmp.Or(err, w.tx.PutAsk(k))
}

// noteReply closes a question or a concern once a human who may answer it has replied in its thread.
func (w *writer) noteReply(t policy.Thread, post int64) error {
	if t.Kind != api.PostAsk || !w.actor.Human() {
		return nil
	}
	k, asker, err := w.ask(t.ID)
	if api.CodeOf(err) == api.CodeNotFound || err == nil && !k.ClosedByReply(w.actor, asker) {
		return nil
	}
	k.State, k.AnsweredBy, k.Answer = api.AskAnswered, w.actor.Name(), post
	return cmp.Or(err, w.tx.PutAsk(k))
}

// GetAsk shows an ask, or waits for its answer.
func (c *Core) GetAsk(ctx context.Context, call Call, in api.GetAskRequest) (api.Ask, error) {
	return readUntil(ctx, c, call, api.GetAsk.Name, in.Wait, func(v *view) (api.Ask, *watch, error) {
		out, err := v.showAskByID(in.ID)
		if out.State != api.AskOpen {
			return out, nil, err
		}
		return out, v.watch(time.Time{}, topicInbox(out.Asker)), err
	})
}

// ListAsks lists the asks that the caller made or may answer.
func (c *Core) ListAsks(ctx context.Context, call Call, in api.ListAsksRequest) (api.AskList, error) {
	return read(ctx, c, call, api.ListAsks.Name, func(v *view) (api.AskList, error) { return v.listAsks(in) })
}

func (v *view) listAsks(in api.ListAsksRequest) (out api.AskList, err error) {
	out.Asks, out.Next, err = pageOf(source[policy.Ask]{
		fetch: func(w store.Window) ([]policy.Ask, error) { return v.tx.Asks(in.All, w) },
		id:    func(k policy.Ask) int64 { return k.ID },
		keep: func(k policy.Ask) (bool, error) {
			asker, err := v.tx.Lineage(k.Asker)
			return err == nil && k.Visible(v.actor, asker), err
		},
	}, in.Page, v.showAsk)
	return out, err
}

// escalateAsks passes to the operators what a sponsor has left unanswered.
func (c *Core) escalateAsks(ctx context.Context) error {
	return sweep(ctx, c,
		func(v *view) ([]policy.Ask, error) {
			return v.tx.Unanswered(v.now.Add(-c.limits.AskEscalation), dueAtOnce)
		},
		func(w *writer, k policy.Ask) error {
			t, err := w.tx.ThreadOf(k.ID)
			operators, operatorsErr := w.operatorNames()
			if err := cmp.Or(err, operatorsErr); err != nil {
				return err
			}
			_, err = w.publish(draft{
				entry: entry{action: "ask.escalate", target: target("ask", k.ID), texts: []text{
					notice("Ask %d, from %s, has had no answer for %s, and goes to the operators.", k.ID, k.Asker, api.Duration(c.limits.AskEscalation)),
				}},
				thread: t.Thread, kind: api.PostNotice, to: recipients(api.ItemAsk, operators...),
			})
			k.Escalated = true
			return cmp.Or(err, w.tx.PutAsk(k))
		})
}
