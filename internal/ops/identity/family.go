package identity

import (
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var (
	suspendFamily   = changeFamily(api.SuspendFamily, api.Suspended, engine.Urgent, policy.ForStops)
	reinstateFamily = changeFamily(api.ReinstateFamily, api.Active, engine.Ordinary, policy.ForChanges)
)

// changeFamily suspends a whole family and lets nobody join it, or undoes that.
// A member that was suspended on its own stays so.
func changeFamily(route api.Route[api.FamilyRequest, api.FamilyChange], state api.PrincipalState, lane engine.Lane, budget policy.Budget) engine.Operation {
	return &engine.Op[api.FamilyRequest, api.FamilyChange, string]{
		Route: route, Access: policy.ByAncestry, Lane: lane, Budget: budget,
		Authorize: func(v *engine.View, in api.FamilyRequest) (string, error) {
			family, err := overseenFamily(v, in.Family)
			if err != nil {
				return "", err
			}
			if err := mayReplaceStop(v, family, state); err != nil {
				return "", err
			}
			return family, policy.Required("reason", in.Reason)
		},
		Apply: func(w *engine.Writer, in api.FamilyRequest, family string) (int64, error) {
			if policy.IsOrigin(family) {
				return changeOrigin(w, family, state, in.Reason)
			}
			top, err := w.Tx.Lineage(family)
			if err != nil {
				return 0, err
			}
			return ChangeState(w, top, state, in.Reason)
		},
		Show: func(v *engine.View, _ api.FamilyRequest, family string) (api.FamilyChange, error) {
			f, err := v.Tx.Family(family)
			out := api.FamilyChange{Family: family, Members: f.Members}
			if err != nil || state != api.Active {
				return out, err
			}
			out.Remains, err = stillSuspended(v, f)
			return out, err
		},
	}
}

// FamilyNamed reads the name of a family, which may be left out.
func FamilyNamed(v *engine.View, s string) (string, error) {
	family, err := policy.ParseFamily("family", s)
	if err != nil || family == "" || policy.IsOrigin(family) {
		return family, err
	}
	return v.PrincipalMeant(family)
}

// stillSuspended says who of a family stays stopped without a suspension of the family, or gives "".
func stillSuspended(v *engine.View, f store.FamilyCount) (string, error) {
	if f.Members == 0 {
		return "", nil
	}
	above, err := stopsAbove(v, f)
	if err != nil {
		return "", err
	}
	own, err := v.Tx.SuspendedMembers(f.Name)
	return policy.StillSuspended(above, own), err
}

// overseenFamily reads the name of a family that the caller may suspend.
func overseenFamily(v *engine.View, s string) (string, error) {
	family, err := FamilyNamed(v, s)
	if err != nil {
		return "", err
	}
	return family, overseesFamily(v, family)
}

func overseesFamily(v *engine.View, family string) error {
	if !policy.IsOrigin(family) {
		top, err := subject(v, family, policy.MayOversee)
		if err == nil && (top.Self().Family != family || top.Human()) {
			return api.Invalid("family", "names no family; a principal shows which it is in")
		}
		return err
	}
	if strings.HasPrefix(family, "invite:") {
		id, err := inviteOf(family)
		if err != nil {
			return err
		}
		_, err = managedInvite(v, id)
		return err
	}
	v.Target = event.Target(family)
	if _, rule, _ := strings.Cut(family, ":"); !v.Actor.InChargeOf(rule) {
		return v.Actor.NeedOperator()
	}
	f, err := v.Tx.Family(family)
	if err == nil && f.Members == 0 {
		return policy.NotFound("family", family)
	}
	return err
}

func mayReplaceStop(v *engine.View, family string, state api.PrincipalState) error {
	if policy.IsOrigin(family) {
		closed, err := v.Tx.ClosedOrigin(family)
		if err != nil {
			return err
		}
		return policy.MayReopen(v.Actor, family, closed)
	}
	top, err := v.Tx.Lineage(family)
	if err != nil {
		return err
	}
	return policy.MayReplaceStop(v.Actor, top, state)
}

func inviteOf(family string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(family, "invite:"), 10, 64)
	if err != nil || family != (policy.Invite{ID: id}).Origin() {
		return 0, api.Invalid("family", "must have an invite's id after invite:")
	}
	return id, nil
}

func changeOrigin(w *engine.Writer, origin string, state api.PrincipalState, why string) (int64, error) {
	before, err := w.Tx.ClosedOrigin(origin)
	if err != nil {
		return 0, err
	}
	if state == api.Active && before.Event == 0 {
		return 0, reinstateAgain(w.View, origin)
	}
	var stop policy.Stop
	var e event.Event = &event.FamilyReinstated{}
	if state == api.Suspended {
		stop, e = w.Stop(), &event.FamilySuspended{}
	}
	id, err := w.Log(engine.Entry{Event: e, Target: event.Target(origin), Texts: event.Texts{event.Reason(why)}})
	if err != nil {
		return 0, err
	}
	if err := w.Tx.CloseOrigin(origin, stop); err != nil {
		return 0, err
	}
	return id, changeMembers(w, policy.FamilyStop{Origin: origin, State: state, Earlier: before.Event, Stop: stop}, e)
}

// reinstateAgain passes for an origin that is not suspended, unless members are, whom that would not free.
func reinstateAgain(v *engine.View, origin string) error {
	f, err := v.Tx.Family(origin)
	if err != nil {
		return err
	}
	who, err := stillSuspended(v, f)
	if err != nil || who == "" {
		return err
	}
	return api.Errorf(api.CodeConflict, "the family %s is not suspended, and %s", origin, who).WithHint("Reinstate whoever is suspended, by name.")
}
