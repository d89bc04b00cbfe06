package moderation

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

// AsksToEndIn gives a task for each open ask of a closed space's members. A concern still waits for a person, until the space is wiped.
func AsksToEndIn(v *engine.View, space string, _ int64) (tasks []engine.Task, err error) {
	s, err := v.Tx.Space(space)
	if err != nil {
		return nil, err
	}
	open, err := v.Tx.Asks(false, engine.Everything)
	for _, k := range open {
		if policy.Owns(space, k.Asker) && (k.Kind != api.AskConcern || s.State != api.SpaceClosed) {
			tasks = append(tasks, engine.Task{Key: k.ID, Do: func(w *engine.Writer) error { return endUnanswered(w, k.ID) }})
		}
	}
	return tasks, err
}

func endUnanswered(w *engine.Writer, id int64) error {
	k, err := w.Tx.Ask(id)
	if err != nil || k.State != api.AskOpen {
		return err
	}
	t, err := w.Tx.ThreadOf(id)
	if err != nil {
		return err
	}
	k.State, k.AnsweredBy = api.AskDeclined, policy.SystemName
	post, err := board.Publish(w, board.Draft{
		Event: &event.AskClosed{State: k.State}, Target: event.OnAsk.ID(id), Texts: event.Texts{event.Notice("Ask %d ended with its space.", id)},
		Thread: t.Thread, Kind: api.PostAnswer, ReplyTo: id, Quiet: true,
	})
	if err != nil {
		return err
	}
	k.Answer = post.ID
	return w.Tx.PutAsk(k)
}
