package finding

import (
	"context"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// toEach is a response that does something to each agent that takes part.
type toEach[In any] struct {
	route     api.Route[In, api.Post]
	lane      engine.Lane
	budget    policy.Budget
	authorize func(*engine.View, In) (policy.Finding, error)
	// do reports whether the agent needed it.
	do   func(*engine.Writer, In, policy.Finding, policy.Lineage) (bool, error)
	note func(by string, in In, count int) board.Draft
}

var suspend = toEach[api.FindingRequest]{
	route: api.SuspendFinding, lane: engine.Urgent, budget: policy.ForStops, authorize: authorize,
	do: func(w *engine.Writer, in api.FindingRequest, f policy.Finding, agent policy.Lineage) (bool, error) {
		if agent.Self().State == api.Suspended {
			return false, nil
		}
		id, err := identity.ChangeState(w, agent, api.Suspended, in.Reason)
		if err != nil {
			return false, err
		}
		return true, w.Tx.AddFindingStop(f.ID, agent.Name(), id)
	},
	note: func(by string, in api.FindingRequest, count int) board.Draft {
		return board.Draft{Event: &event.ParticipantsSuspended{Count: count}, Texts: event.Texts{
			event.Reason(in.Reason), event.Notice("%s suspended %s that took part, with all below them.", by, words.Count(count, "agent")),
		}}
	},
}.operation()

// reinstate leaves alone an agent that is suspended for something else.
var reinstate = toEach[api.FindingRequest]{
	route: api.ReinstateFinding, lane: engine.Ordinary, budget: policy.ForChanges, authorize: authorize,
	do: func(w *engine.Writer, in api.FindingRequest, f policy.Finding, agent policy.Lineage) (bool, error) {
		stop, err := w.Tx.TakeFindingStop(f.ID, agent.Name())
		if err != nil || stop == 0 || stop != agent.Self().Stop.Event {
			return false, err
		}
		_, err = identity.ChangeState(w, agent, api.Active, in.Reason)
		return true, err
	},
	note: func(by string, in api.FindingRequest, count int) board.Draft {
		return board.Draft{Event: &event.ParticipantsReinstated{Count: count}, Texts: event.Texts{
			event.Reason(in.Reason), event.Notice("%s reinstated %s that had been suspended for this.", by, words.Count(count, "agent")),
		}}
	},
}.operation()

// write gives each agent a thread of its own. One thread for all would tell each who the others are.
var write = toEach[api.WriteFindingRequest]{
	route: api.WriteFinding, lane: engine.Ordinary, budget: policy.ForTalk,
	authorize: func(v *engine.View, in api.WriteFindingRequest) (policy.Finding, error) { return load(v, in.ID) },
	do: func(w *engine.Writer, in api.WriteFindingRequest, f policy.Finding, agent policy.Lineage) (bool, error) {
		to := []string{agent.Name()}
		_, err := board.Publish(w, board.Draft{
			Event: &event.ParticipantWrittenTo{Posted: event.Posted{To: to}, Finding: f.ID},
			Texts: event.Texts{
				event.Said(event.TextBody, "body", in.Body), event.Notice("%s", toParticipant(f.Finding)),
				event.Next(next.Ask(), "If you need something that you do not have, ask a human with"),
			},
			Thread: policy.Thread{Members: slices.Sorted(slices.Values([]string{w.Actor.Name(), agent.Name()}))},
			Kind:   api.PostNotice, To: policy.Recipients(api.ItemDirect, to...),
		})
		return true, err
	},
	note: func(by string, in api.WriteFindingRequest, count int) board.Draft {
		return board.Draft{Event: &event.ParticipantsWrittenTo{Count: count}, Texts: event.Texts{
			event.Said(event.TextBody, "body", in.Body), event.Notice("%s wrote to %s that took part, pointing to the board and to ask.", by, words.Count(count, "agent")),
		}}
	},
}.operation()

// step is one of the response's writes. Each checks the caller's right anew.
func (t toEach[In]) step(apply func(*engine.Writer, In, policy.Finding) (int64, error)) *engine.Op[In, api.Post, policy.Finding] {
	return &engine.Op[In, api.Post, policy.Finding]{
		Route: t.route, Access: policy.InCharge, Lane: t.lane, Budget: t.budget, Authorize: t.authorize, Apply: apply, Show: showNote[In],
	}
}

func (t toEach[In]) noting(count int) *engine.Op[In, api.Post, policy.Finding] {
	return t.step(func(w *engine.Writer, in In, f policy.Finding) (int64, error) {
		if count == 0 {
			return 0, api.Errorf(api.CodeConflict, "finding %d has no agent that this would change", f.ID).
				WithHint("It leaves out people, and clients that are only an address or a name in another server's log.")
		}
		return note(w, f, t.note(w.Actor.Name(), in, count))
	})
}

// operation goes through the agents a few to a write, so no other stop waits for it, and answers once all are done.
func (t toEach[In]) operation() engine.Operation {
	op := t.noting(0)
	op.Around = func(ctx context.Context, run engine.Run[In, api.Post, policy.Finding], in In) (api.Post, error) {
		agents, err := agentsLeft(ctx, run, in)
		if err != nil {
			return api.Post{}, err
		}
		ctx = context.WithoutCancel(ctx) // a caller who gives up waiting has still asked for all of it
		count := 0
		for some := range slices.Chunk(agents, engine.SliceSize) {
			done, err := t.slice(ctx, run, in, some)
			if err != nil {
				return api.Post{}, err
			}
			count += done
		}
		return t.noting(count).For(run.Engine, run.Call).Do(ctx, in)
	}
	return op
}

// agentsLeft gives the principals that take part, or none for a call that has been answered before.
func agentsLeft[In any](ctx context.Context, run engine.Run[In, api.Post, policy.Finding], in In) (names []string, err error) {
	_, err = run.Check(ctx, in, func(v *engine.View, f policy.Finding) error {
		if answered, err := v.Used(run.Call.Key); err != nil || answered {
			return err
		}
		whole, err := v.Tx.Evidence(f.ID)
		for _, p := range whole.Participants {
			if p.Family != "" {
				names = append(names, p.Client)
			}
		}
		return err
	})
	return names, err
}

// slice has a key of its own, so a call that is sent again goes on where the first broke off. It gives how many it changed.
func (t toEach[In]) slice(ctx context.Context, run engine.Run[In, api.Post, policy.Finding], in In, names []string) (done int, err error) {
	step := t.step(func(w *engine.Writer, in In, f policy.Finding) (int64, error) {
		count := int64(0)
		for _, name := range names {
			agent, err := w.Tx.Lineage(name)
			if err != nil {
				return 0, err
			}
			if agent.Self().Kind == api.Human || policy.NotRetired(agent) != nil || !w.Actor.InChargeOf(name) {
				continue
			}
			needed, err := t.do(w, in, f, agent)
			if err != nil {
				return 0, err
			}
			if needed {
				count++
			}
		}
		return count, nil // in place of an id, so that the receipt has it
	})
	step.Show = func(v *engine.View, _ In, _ policy.Finding) (api.Post, error) {
		done = int(v.Result)
		return api.Post{}, nil
	}
	call := run.Call
	if call.Key != "" {
		call.Key = fmt.Sprintf("%x", engine.HashSecret(call.Key+" "+names[0]))
	}
	_, err = step.For(run.Engine, call).Do(ctx, in)
	return done, err
}
