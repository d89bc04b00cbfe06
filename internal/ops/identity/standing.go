package identity

import (
	"context"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

var (
	suspend   = changeStanding(api.Suspend, api.Suspended, policy.MayOversee, engine.Urgent, policy.ForStops)
	reinstate = changeStanding(api.Reinstate, api.Active, policy.MayOversee, engine.Ordinary, policy.ForChanges)
	retire    = changeStanding(api.Retire, api.Retired, policy.MayTend, engine.Urgent, policy.ForOnceOnly)
)

// changeStanding gives a principal a state, which reaches all below it.
func changeStanding(route api.Route[api.StandingRequest, api.Principal], state api.PrincipalState,
	may func(policy.Actor, policy.Lineage) error, lane engine.Lane, budget policy.Budget,
) engine.Operation {
	return &engine.Op[api.StandingRequest, api.Principal, policy.Lineage]{
		Route: route, Access: policy.ByAncestry, Lane: lane, Budget: budget,
		Authorize: func(v *engine.View, in api.StandingRequest) (policy.Lineage, error) {
			l, err := subject(v, in.Name, may)
			if err != nil {
				return nil, err
			}
			if err := policy.MayReplaceStop(v.Actor, l, state); err != nil {
				return nil, err
			}
			return l, policy.Required("reason", in.Reason)
		},
		Apply: func(w *engine.Writer, in api.StandingRequest, l policy.Lineage) (int64, error) {
			return ChangeState(w, l, state, in.Reason)
		},
		Show: showSubject[api.StandingRequest],
	}
}

// ChangeState suspends, reinstates or retires a principal, for a caller who oversees it.
func ChangeState(w *engine.Writer, l policy.Lineage, state api.PrincipalState, why string) (int64, error) {
	p, err := policy.ChangeState(w.Actor, l, state)
	if err != nil {
		return 0, err
	}
	pending, err := w.Tx.FamilyStops()
	if err != nil {
		return 0, err
	}
	if state == api.Active && pending.Of(p.Origin).State != "" { // which would undo this
		return 0, engine.Busy("the stop of " + p.Origin + " is still being stored")
	}
	return putState(w, p, why)
}

// putState logs and stores a principal's new state.
func putState(w *engine.Writer, p policy.Principal, why string) (int64, error) {
	var e event.Event
	switch p.State {
	case api.Suspended:
		e, p.Stop = &event.PrincipalSuspended{}, w.Stop()
	case api.Retired:
		e, p.Stop = &event.PrincipalRetired{}, w.Stop()
	default:
		e = &event.PrincipalReinstated{}
	}
	id, err := w.Log(engine.Entry{Event: e, Target: event.OnPrincipal.Named(p.Name), Texts: event.Texts{event.Reason(why)}})
	if err != nil {
		return 0, err
	}
	return id, storeState(w, p, e)
}

// storeState stores the state that an event gave a principal, and notes on a stop whom it reached.
func storeState(w *engine.Writer, p policy.Principal, e event.Event) error {
	if err := Update(w, p); err != nil {
		return err
	}
	if stop, ok := e.(event.Stop); ok && len(stop.AsStop().Reached) <= engine.SliceSize {
		reached, err := w.Tx.SomeOfSubtree(p.Name, engine.SliceSize+1)
		if err != nil {
			return err
		}
		s := stop.AsStop()
		s.State, s.Reached = p.State, append(s.Reached, reached...)
	}
	if p.State == api.Retired {
		return w.Tx.RetireBelow(p)
	}
	return nil
}

// retireIdle retires agents that have made no call for a long time, from the bottom of each family up.
func retireIdle(ctx context.Context, e *engine.Engine) error {
	idle := e.Limits.IdleRetirement
	if idle == 0 {
		return nil
	}
	if err := e.SavePresence(ctx); err != nil {
		return err
	}
	due := func(v *engine.View) ([]policy.Principal, error) { return v.Tx.Idle(v.Now.Add(-idle), engine.DueAtOnce) }
	return engine.Sweep(due, func(w *engine.Writer, p policy.Principal) error {
		p.State = api.Retired
		_, err := putState(w, p, "it made no call for "+api.Duration(idle).String())
		return err
	})(ctx, e)
}
