package moderation

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

func actionOn(p board.Located, kind api.ActionKind) policy.Action {
	x := policy.Action{Action: api.Action{Action: kind, Target: string(event.OnPost.ID(p.ID)), Board: p.In.Board}}
	if p.Authored.Author != nil {
		x.Subject = p.Authored.Author.Name()
	}
	return x
}

// moderated loads a post on a board that the caller moderates.
func moderated(v *engine.View, id int64) (board.Located, error) {
	if id == 0 {
		return board.Located{}, api.Invalid("post", "must say what to act on")
	}
	p, err := board.Locate(v, id)
	if err != nil {
		return p, err
	}
	return p, v.Actor.NeedModerate(p.In.Thread)
}

// sameVersion refuses an action on a post that has changed since the moderator read it.
func sameVersion(v *engine.View, in api.ActionRequest) error {
	if in.Version == 0 {
		return nil
	}
	p, err := board.Locate(v, in.Post)
	if err != nil {
		return err
	}
	return policy.SameVersion(p.ID, p.Version, in.Version)
}

// termsMayGo refuses to take the text from a revision of a proposal that can still run.
func termsMayGo(v *engine.View, p store.Post) error {
	if p.Kind != api.PostProposal && p.Kind != api.PostAmend {
		return nil
	}
	c, err := govern.Case(v, p.Thread)
	if err != nil || c.Version != p.ID && !p.HasFiles { // an earlier revision's files may still be pinned
		return err
	}
	return c.KeepsItsTerms()
}

func hiding(v *engine.View, in api.ActionRequest) (order, error) {
	p, err := moderated(v, in.Post)
	if err != nil {
		return order{}, err
	}
	if err := p.Authored.MayHide(v.Actor); err != nil {
		return order{}, err
	}
	return order{actionOn(p, in.Action), decide(p, true)}, termsMayGo(v, p.Post)
}

func restoring(v *engine.View, in api.ActionRequest) (order, error) {
	p, err := moderated(v, in.Post)
	if err != nil {
		return order{}, err
	}
	x := actionOn(p, in.Action)
	if !p.Hidden {
		x.Subject = "" // it never knew of the reports
	}
	return order{x, decide(p, false)}, p.Authored.MayRestore(v.Actor)
}

// decide hides a post or lets it stand, which deals with its reports.
func decide(p board.Located, hidden bool) func(*engine.Writer, int64) error {
	return func(w *engine.Writer, id int64) error {
		if err := setHidden(w, p, hidden, id); err != nil {
			return err
		}
		return w.Tx.CloseReports(p.ID)
	}
}

func setHidden(w *engine.Writer, p board.Located, hidden bool, by int64) error {
	if err := w.Tx.SetHidden(p.Post, hidden); err != nil {
		return err
	}
	return w.Tx.AddChange(by, p.ID, false)
}

func pacing(v *engine.View, in api.ActionRequest) (order, error) {
	if in.Action == api.ActSlow && in.Post == 0 {
		return slowingBoard(v, in)
	}
	p, err := moderated(v, in.Post)
	if err != nil {
		return order{}, err
	}
	first, err := board.Load(v, p.In.ID)
	if err != nil {
		return order{}, err
	}
	x, pace := actionOn(first, in.Action), first.In.Pace
	x.Target = string(event.OnThread.ID(first.ID))
	if in.Action == api.ActSlow {
		x.Duration, pace.Slow = in.Duration, in.Duration.Std()
	} else {
		pace.Locked = in.Action == api.ActLock
	}
	return order{x, func(w *engine.Writer, _ int64) error { return w.Tx.SetPace(first.ID, pace) }}, nil
}

func slowingBoard(v *engine.View, in api.ActionRequest) (order, error) {
	b, err := board.Named(v, "board", in.Board)
	if err != nil {
		return order{}, err
	}
	b.Slow = in.Duration.Std()
	x := api.Action{Action: in.Action, Target: string(event.OnBoard.Named(b.Name)), Board: b.Name, Duration: in.Duration}
	return order{policy.Action{Action: x}, func(w *engine.Writer, _ int64) error { return w.Tx.PutBoard(b) }}, v.Actor.Need(policy.Moderate, b.Name)
}
