package identity

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

var whoami = &engine.Op[api.None, api.Identity, api.None]{
	Route: api.Whoami, Access: policy.AnyToken, Budget: policy.ForReading,
	Show: func(v *engine.View, _, _ api.None) (api.Identity, error) { return ShowCaller(v) },
}

var setLabels = &engine.Op[api.LabelRequest, api.Identity, api.None]{
	Route: api.SetLabels, Access: policy.WholeToken, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Apply: func(w *engine.Writer, in api.LabelRequest, _ api.None) (int64, error) {
		me := w.Actor.Name()
		labels, err := w.Tx.Labels(me)
		if err != nil {
			return 0, err
		}
		id, err := w.Log(engine.Entry{
			Event: &event.LabelsSet{}, Target: event.OnPrincipal.Named(me), Texts: labelTexts(labels, policy.Relabelled(labels, in)),
		})
		if err != nil {
			return 0, err
		}
		return id, w.Tx.SetLabels(me, id)
	},
	Show: func(v *engine.View, _ api.LabelRequest, _ api.None) (api.Identity, error) { return ShowCaller(v) },
}

// setNote replaces the caller's note to itself. A frozen agent may still save where it stood.
var setNote = &engine.Op[api.NoteRequest, api.Note, api.None]{
	Route: api.SetNote, Access: policy.WholeToken, Lane: engine.Ordinary, Budget: policy.ForTalk, WhileFrozen: true,
	Apply: func(w *engine.Writer, in api.NoteRequest, _ api.None) (int64, error) {
		me := w.Actor.Name()
		id, err := w.Log(engine.Entry{
			Event: &event.NoteSet{}, Target: event.OnPrincipal.Named(me), Texts: event.Texts{event.Said(event.TextBody, "body", in.Body)},
		})
		if err != nil {
			return 0, err
		}
		return id, w.Tx.SetNote(me, id)
	},
	Show: func(v *engine.View, _ api.NoteRequest, _ api.None) (api.Note, error) {
		body, err := OwnNote(v)
		return api.Note{Body: body}, err
	},
}

// OwnNote gives the caller's note, which a narrowed token does not read.
func OwnNote(v *engine.View) (string, error) {
	if v.Actor.Narrowed() {
		return "", nil
	}
	return v.Tx.Note(v.Actor.Name())
}

// ShowCaller shows who the caller is and what it may do.
func ShowCaller(v *engine.View) (api.Identity, error) {
	a := v.Actor
	p, err := show(v, a.Name())
	return api.Identity{Principal: p, Scopes: a.Scopes().Strings(), TokenID: a.Token.ID, ExpiresAt: a.Token.ExpiresAt}, err
}

func labelTexts(before, after api.Labels) event.Texts {
	return event.Texts{
		event.Revised(event.TextModel, "model", before.Model, after.Model),
		event.Revised(event.TextProgram, "program", before.Program, after.Program),
		event.Revised(event.TextTask, "task", before.Task, after.Task),
		event.Revised(event.TextBranch, "branch", before.Branch, after.Branch),
	}
}
