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
			family, err := FamilyNamed(v, in.Family)
			if err != nil {
				return "", err
			}
			if err := overseesFamily(v, family); err != nil {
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
			members, err := v.Tx.Members(family)
			return api.FamilyChange{Family: family, Members: members}, err
		},
	}
}

var listFamilies = &engine.Op[api.Page, api.FamilyList, api.None]{
	Route: api.ListFamilies, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.Page, _ api.None) (out api.FamilyList, err error) {
		out.Families, out.Next, err = engine.List[store.FamilyCount, api.Family]{
			Fetch: v.Tx.Families,
			ID:    func(f store.FamilyCount) int64 { return f.FirstID },
			Keep: func(f store.FamilyCount) (bool, error) {
				l, err := v.Tx.Lineage(f.First)
				return err == nil && l.State() != api.Retired && v.Actor.Oversees(l), err
			},
			Show: func(f store.FamilyCount) (api.Family, error) { return showFamily(v, f) },
		}.Page(in)
		return out, err
	},
}

func showFamily(v *engine.View, f store.FamilyCount) (api.Family, error) {
	l, err := v.Tx.Lineage(f.First)
	if err != nil {
		return api.Family{}, err
	}
	above := l[1:] // whose suspension reaches every member
	if f.First == f.Name {
		above = l
	}
	stops, err := v.Tx.FamilyStops()
	suspended := f.Active == 0 || above.State() == api.Suspended || stops.Of(f.Name).State == api.Suspended
	return api.Family{Name: f.Name, Sponsor: l.Sponsor(), Members: f.Members, Suspended: suspended}, err
}

// FamilyNamed reads the name of a family, which may be left out.
func FamilyNamed(v *engine.View, s string) (string, error) {
	family, err := policy.ParseFamily("family", s)
	if err != nil || family == "" || policy.IsOrigin(family) {
		return family, err
	}
	return v.PrincipalMeant(family)
}

func overseesFamily(v *engine.View, family string) error {
	if !policy.IsOrigin(family) {
		top, err := subject(v, family, policy.MayOversee)
		if err == nil && (top.Self().Family != family || top.Human()) {
			return api.Invalid("family", "names no family; a principal shows which it is in")
		}
		return err
	}
	if number, isInvite := strings.CutPrefix(family, "invite:"); isInvite {
		id, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return api.Invalid("family", "must have an invite's id after invite:")
		}
		_, err = managedInvite(v, id)
		return err
	}
	v.Target = event.Target(family)
	if _, rule, _ := strings.Cut(family, ":"); !v.Actor.InChargeOf(rule) {
		return v.Actor.NeedOperator()
	}
	members, err := v.Tx.Members(family)
	if err == nil && members == 0 {
		return policy.NotFound("family", family)
	}
	return err
}

func changeOrigin(w *engine.Writer, origin string, state api.PrincipalState, why string) (int64, error) {
	before, err := w.Tx.ClosedOrigin(origin)
	if err != nil {
		return 0, err
	}
	if err := policy.MayReopen(w.Actor, origin, before); err != nil {
		return 0, err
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
