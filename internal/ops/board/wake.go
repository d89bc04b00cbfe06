package board

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// wake spends one of the caller's wakes. Having none left is no refusal, since the agent has done nothing wrong.
var wake = &engine.Op[api.WakeRequest, api.Waking, api.Post]{
	Route: api.Wake, Access: policy.AnyToken, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Idle: func(api.WakeRequest) bool { return true },
	Authorize: func(v *engine.View, in api.WakeRequest) (api.Post, error) {
		p, err := Locate(v, in.Post)
		if err != nil {
			return api.Post{}, err
		}
		return showLoaded(v, p.Post, p.In.Thread)
	},
	Apply: func(w *engine.Writer, _ api.WakeRequest, p api.Post) (int64, error) {
		me := w.Actor.Name()
		woken, err := w.Tx.Wakes(me, w.Now.Add(-policy.WakePeriod))
		if err != nil || !w.Engine.Limits.MayWake(woken, p.AuthorKind) {
			return 0, err
		}
		return w.Log(engine.Entry{Event: &event.Woken{Post: p.ID}, Target: event.OnPrincipal.Named(me)})
	},
	Show: func(v *engine.View, _ api.WakeRequest, _ api.Post) (api.Waking, error) {
		return api.Waking{Allowed: v.Result != 0}, nil
	},
}

// waitOutFreeze reports whether the caller is frozen, and if so has its call look again soon.
func waitOutFreeze(v *engine.View) (frozen bool, err error) {
	const lookEvery = 10 * time.Second
	freeze, err := v.Tx.Freeze()
	if err != nil {
		return false, err
	}
	if frozen = freeze.Check(v.Actor) != nil; frozen {
		v.WaitFor(v.Now.Add(lookEvery))
	}
	return frozen, nil
}
