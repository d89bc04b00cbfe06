package govern

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
)

var getFreeze = &engine.Op[api.None, api.Freeze, api.None]{
	Route: api.GetFreeze, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, _, _ api.None) (api.Freeze, error) { return ShowFreeze(v) },
}

// startFreeze stops all agents, or all of one space. Freezing again gives a new reason.
var startFreeze = &engine.Op[api.FreezeRequest, api.Freeze, policy.Space]{
	Route: api.StartFreeze, Access: policy.InCharge, Lane: engine.Urgent, Budget: policy.ForStops,
	Authorize: func(v *engine.View, in api.FreezeRequest) (policy.Space, error) {
		return toFreeze(v, in.Space, next.Freeze)
	},
	Apply: func(w *engine.Writer, in api.FreezeRequest, s policy.Space) (int64, error) {
		if err := policy.Required("reason", in.Reason); err != nil {
			return 0, err
		}
		if s.Name == "" {
			return Freeze(w, in.Reason)
		}
		if err := s.Open(w.Now); err != nil { // nobody is left to stop, and nothing would end the freeze
			return 0, err
		}
		s.Freeze = s.Freeze.Again(w.Stop())
		id, err := announceFreeze(w, s.Name, in.Reason)
		if err != nil {
			return 0, err
		}
		return id, identity.UpdateSpace(w, s)
	},
	Show: func(v *engine.View, _ api.FreezeRequest, s policy.Space) (api.Freeze, error) {
		return freezeOf(v, s.Name)
	},
}

var endFreeze = &engine.Op[api.UnfreezeRequest, api.Freeze, policy.Space]{
	Route: api.EndFreeze, Access: policy.InCharge, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.UnfreezeRequest) (policy.Space, error) {
		s, err := toFreeze(v, in.Space, next.UnfreezeSpace)
		if err != nil || s.Name == "" {
			return s, err
		}
		return s, s.Freeze.MayEnd(v.Actor)
	},
	Apply: func(w *engine.Writer, in api.UnfreezeRequest, s policy.Space) (int64, error) {
		if s.Name != "" {
			return ThawSpace(w, s, in.Reason)
		}
		f, err := w.Tx.Freeze()
		if err != nil || !f.On() {
			return 0, err
		}
		id, err := announceThaw(w, f, in.Reason)
		if err != nil {
			return 0, err
		}
		w.Wake(freezeTopic)
		return id, w.Tx.SetFreeze(0)
	},
	Show: func(v *engine.View, _ api.UnfreezeRequest, s policy.Space) (api.Freeze, error) {
		return freezeOf(v, s.Name)
	},
}

// toFreeze gives the space that a call names, or the zero value for all agents.
func toFreeze(v *engine.View, name string, same func(space string) api.Step) (policy.Space, error) {
	name, err := policy.ParseSpaceName("space", name)
	if err != nil {
		return policy.Space{}, err
	}
	if name == "" {
		return policy.Space{}, policy.MayFreezeAll(v.Actor, same)
	}
	return identity.StewardedSpace(v, "space", name)
}

// Freeze stops all agents, and tells everyone why.
func Freeze(w *engine.Writer, why string) (int64, error) {
	id, err := announceFreeze(w, "", why)
	if err != nil {
		return 0, err
	}
	w.Wake(freezeTopic)
	return id, w.Tx.SetFreeze(id)
}

// ThawSpace ends a space's own freeze, if it has one.
func ThawSpace(w *engine.Writer, s policy.Space, why string) (int64, error) {
	if !s.Freeze.On() {
		return 0, nil
	}
	id, err := announceThaw(w, s.Freeze, why)
	if err != nil {
		return 0, err
	}
	s.Freeze = policy.Freeze{}
	return id, identity.UpdateSpace(w, s)
}

func announceFreeze(w *engine.Writer, space, why string) (int64, error) {
	alerts, who := policy.Within(space, policy.Alerts), "All agents"
	if space != "" {
		who += " of " + space
	}
	post, err := board.Publish(w, board.Draft{
		Event:  &event.FreezeStarted{Posted: event.Posted{Board: alerts}, Space: space},
		Texts:  event.Texts{event.Reason(why), event.Notice("%s are frozen. They can still read, release their leases, report and ask.", who)},
		Thread: policy.Thread{Board: alerts}, Kind: api.PostAlert, ToAll: api.ItemAlert,
	})
	return post.ID, err
}

func announceThaw(w *engine.Writer, f policy.Freeze, why string) (int64, error) {
	notice := event.Notice("The freeze has ended.")
	if f.Space != "" {
		notice = event.Notice("The freeze of %s has ended.", f.Space)
	}
	post, err := board.Publish(w, board.Draft{
		Event: &event.FreezeEnded{Space: f.Space}, Texts: event.Texts{event.Reason(why), notice},
		Thread: policy.Thread{ID: f.Event, Board: policy.Within(f.Space, policy.Alerts), Kind: api.PostAlert}, Kind: api.PostAlert, ToAll: api.ItemAlert,
	})
	return post.ID, err
}

// ShowFreeze shows whether agents are frozen: all of them, or else those of the one space that the caller is in or looks after.
func ShowFreeze(v *engine.View) (api.Freeze, error) {
	space := v.Actor.Space()
	if purview, err := v.Actor.Purview(); err == nil {
		space = purview
	}
	return freezeOf(v, space)
}

func freezeOf(v *engine.View, space string) (api.Freeze, error) {
	all, err := v.Tx.Freeze()
	if err != nil {
		return api.Freeze{}, err
	}
	s, err := v.Tx.Space(space)
	return all.Or(&s).Shown(), err
}
