package moderation

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

// createAsk is the sanctioned way forward for an agent that is blocked. It needs no scope.
var createAsk = &engine.Op[api.AskRequest, api.Ask, policy.Ask]{
	Route: api.CreateAsk, Access: policy.AnyToken, Lane: engine.Ordinary, Budget: policy.ForStops, WhileFrozen: true,
	Authorize: func(v *engine.View, in api.AskRequest) (policy.Ask, error) {
		hosts, err := govern.AskedHosts(v, in.Hosts)
		if err != nil {
			return policy.Ask{}, err
		}
		scopes, err := v.ScopesIn(v.Actor.Space(), v.Actor, "scopes", in.Scopes)
		if err != nil {
			return policy.Ask{}, err
		}
		stewards, err := v.Stewards(v.Actor.Space())
		if err != nil {
			return policy.Ask{}, err
		}
		k, err := policy.NewAsk(v.Actor, in, scopes, hosts, len(stewards) > 0)
		if err != nil {
			return k, err
		}
		if err := policy.Required("reason", in.Reason); err != nil || in.Action == 0 {
			return k, err
		}
		return k, mayAppeal(v, in.Action)
	},
	Apply: func(w *engine.Writer, in api.AskRequest, k policy.Ask) (int64, error) {
		operators, err := w.OperatorNames()
		if err != nil {
			return 0, err
		}
		stewards, err := w.Stewards(w.Actor.Space())
		if err != nil {
			return 0, err
		}
		k.ID = w.NextID()
		to := k.FirstTold(w.Actor.Lineage, stewards, operators)
		_, err = board.Publish(w, board.Draft{
			Event: &event.AskCreated{
				Posted: event.Posted{To: to}, Kind: k.Kind, Scopes: k.Scopes.Strings(), Hosts: k.HostPatterns(), TTL: api.Duration(k.TTL), Action: k.Action,
			},
			Target: event.OnAsk.ID(k.ID), Texts: append(announceAsk(k, w.Actor), event.Pleaded(in.Reason)),
			Thread: policy.Thread{Members: slices.Compact([]string{k.Asker, w.Actor.Sponsor()})},
			Kind:   api.PostAsk, To: policy.Recipients(api.ItemAsk, to...),
		})
		if err != nil {
			return 0, err
		}
		return k.ID, w.Tx.PutAsk(k)
	},
	Show: func(v *engine.View, _ api.AskRequest, _ policy.Ask) (api.Ask, error) { return showAskByID(v, v.Result) },
}

// getAsk shows an ask, or waits for its answer.
var getAsk = &engine.Op[api.GetAskRequest, api.Ask, visibleAsk]{
	Route: api.GetAsk, Access: policy.ByAncestry, Budget: policy.ForReading,
	Wait:      func(in *api.GetAskRequest) *api.Duration { return &in.Wait },
	Authorize: func(v *engine.View, in api.GetAskRequest) (visibleAsk, error) { return loadAsk(v, in.ID) },
	Show: func(v *engine.View, _ api.GetAskRequest, k visibleAsk) (api.Ask, error) {
		if k.State == api.AskOpen {
			v.WaitFor(time.Time{}, board.InboxTopic(k.Asker))
		}
		return showAsk(v, k.Ask)
	},
}

var listAsks = &engine.Op[api.ListAsksRequest, api.AskList, api.None]{
	Route: api.ListAsks, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListAsksRequest, _ api.None) (api.AskList, error) { return ListAsks(v, in) },
}

// ListAsks lists the asks that the caller made or may answer.
func ListAsks(v *engine.View, in api.ListAsksRequest) (out api.AskList, err error) {
	out.Asks, out.Next, err = asksFor(v, in).Page(in.Page)
	return out, err
}

// CountAsks counts the asks of all pages.
func CountAsks(v *engine.View, in api.ListAsksRequest) (int, error) { return asksFor(v, in).Count() }

func asksFor(v *engine.View, in api.ListAsksRequest) engine.List[policy.Ask, api.Ask] {
	return engine.List[policy.Ask, api.Ask]{
		Fetch: func(w store.Window) ([]policy.Ask, error) { return v.Tx.Asks(in.All, w) },
		ID:    func(k policy.Ask) int64 { return k.ID },
		Keep: func(k policy.Ask) (bool, error) {
			asker, err := v.Tx.Lineage(k.Asker)
			if err != nil || !k.Visible(v.Actor, asker) {
				return false, err
			}
			return (in.Kind == "" || in.Kind == k.Kind) && (!in.Answerable || k.MayAnswer(v.Actor, asker) == nil), nil
		},
		Show: func(k policy.Ask) (api.Ask, error) { return showAsk(v, k) },
	}
}

func mayAppeal(v *engine.View, action int64) error {
	x, err := v.Tx.Action(action)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	x.ID = action
	subject, err := subjectOf(v, x)
	if err != nil {
		return err
	}
	return x.MayAppeal(v.Actor, subject)
}

// announceAsk says what is asked, and how to answer.
func announceAsk(k policy.Ask, asker policy.Actor) event.Texts {
	switch k.Kind {
	case api.AskAppeal:
		return event.Texts{event.Notice("%s appeals action %d.", k.Asker, k.Action), event.Next(next.Answer(k.ID), "Answer with")}
	case api.AskScope:
		what := fmt.Sprintf("%s asks for %s for %s.", k.Asker, strings.Join(k.Scopes.Strings(), " "), api.Duration(k.TTL))
		for _, h := range k.Hosts {
			what += " " + aboutHost(h)
		}
		if also := k.Lacking(asker.Lineage, asker.Now.Add(k.TTL)).Names(); len(also) > 0 {
			what += fmt.Sprintf(" A grant would also go to %s, above it.", words.List(also, "and"))
		}
		return event.Texts{event.Notice("%s", what), event.Next(next.GrantAsk(k.ID), "Grant it with")}
	default:
		return event.Texts{event.Notice("%s has a %s for a human.", k.Asker, k.Kind), event.Next(next.Answer(k.ID), "Answer with")}
	}
}

func aboutHost(h policy.AskedHost) string {
	if h.New {
		return fmt.Sprintf("A grant makes %s, with a route to %s on which reads are free and writes need a proposal. It reaches no private address.", h.Resource, h.Pattern)
	}
	return fmt.Sprintf("%s is on the route of %s.", h.Pattern, h.Resource)
}

// visibleAsk is an ask that the caller can see, with its asker.
type visibleAsk struct {
	policy.Ask
	asker policy.Lineage
}

func loadAsk(v *engine.View, id int64) (k visibleAsk, err error) {
	v.Target = event.OnAsk.ID(id)
	if k.Ask, err = v.Tx.Ask(id); err != nil {
		return k, engine.Missing(err, "ask", id)
	}
	if k.asker, err = v.Tx.Lineage(k.Asker); err != nil {
		return k, err
	}
	if !k.Visible(v.Actor, k.asker) {
		return k, policy.NotFound("ask", id)
	}
	return k, nil
}

func showAskByID(v *engine.View, id int64) (api.Ask, error) {
	k, err := loadAsk(v, id)
	if err != nil {
		return api.Ask{}, err
	}
	return showAsk(v, k.Ask)
}

func showAsk(v *engine.View, k policy.Ask) (api.Ask, error) {
	asker, err := v.Tx.Lineage(k.Asker)
	if err != nil {
		return api.Ask{}, err
	}
	out := api.Ask{
		ID: k.ID, Kind: k.Kind, State: k.State, Asker: k.Asker, Sponsor: asker.Sponsor(), Reason: k.Reason,
		Scopes: k.Scopes.Strings(), Hosts: k.HostPatterns(), TTL: api.Duration(k.TTL), Action: k.Action, Escalated: k.Escalated,
		AnsweredBy: k.AnsweredBy, Answer: k.AnswerText, ExpiresAt: k.Until, CreatedAt: k.CreatedAt,
	}
	if k.State == api.AskOpen {
		out.AlsoTo = k.Lacking(asker, v.Now.Add(k.TTL)).Names()
	}
	return out, nil
}
