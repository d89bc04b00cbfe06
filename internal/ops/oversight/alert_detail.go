package oversight

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// getAlert shows an alert with what it is about.
var getAlert = &engine.Op[api.ByID, api.AlertDetail, policy.Alert]{
	Route: api.GetAlert, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByID) (policy.Alert, error) {
		a, err := v.Tx.Alert(in.ID)
		if err != nil {
			return a, engine.Missing(err, "alert", in.ID)
		}
		if seen, err := seesAlert(v, a); err != nil || seen {
			return a, err
		}
		return a, policy.NotFound("alert", in.ID)
	},
	Show: func(v *engine.View, _ api.ByID, a policy.Alert) (out api.AlertDetail, err error) {
		out.Alert = showAlert(a)
		switch {
		case a.Public():
			err = addSubjects(v, a, &out)
		case a.OfProposals():
			out.Proposals = a.Lists
		case a.Kind == api.AlertAsks:
			out.Asks = a.Lists
		case a.Kind == api.AlertLeftOut:
			err = addLeftOut(v, a, &out)
		case a.Kind == api.AlertSilentMonitor:
			out.Monitor = a.Key
		case a.Kind == api.AlertPostSurge, a.Kind == api.AlertAgentSurge:
			out.Families, err = sharesOfSurge(v, a)
		case a.Kind == api.AlertRetries:
			out.Families, err = withStates(v, []api.Share{{Family: a.Key, Count: a.Count}})
		}
		return out, err
	},
}

// addSubjects adds what a wave or trouble is about, and a wave's hold.
func addSubjects(v *engine.View, a policy.Alert, out *api.AlertDetail) error {
	r, err := resourceOrFleet(v, a.Key)
	if err != nil {
		return err
	}
	signals, err := signalsOf(v, a, r)
	if err != nil {
		return err
	}
	named := map[string]bool{}
	for _, s := range signals {
		if named[s.Subject] || len(named) == engine.UsualPage || !r.SeesSignal(v.Actor, s) {
			continue
		}
		named[s.Subject] = true
		l, err := identity.Named(v, "subject", s.Subject)
		if err != nil && api.CodeOf(err) == "" {
			return err
		}
		out.Subjects = append(out.Subjects, api.Subject{Signal: s, Principal: err == nil && l.Name() == s.Subject})
	}
	if a.Hold == 0 {
		return nil
	}
	hold, err := govern.ShowHold(v, a.Hold)
	out.Hold = &hold
	return err
}

// signalsOf gives the signals that make a wave or trouble, the latest first.
func signalsOf(v *engine.View, a policy.Alert, r policy.Resource) ([]api.Signal, error) {
	const most = engine.LongestPage
	end := cmp.Or(a.ClosedAt, v.Now)
	switch {
	case a.Kind == api.AlertWave:
		return v.Tx.SignalsBetween(r.Name, api.SignalReset, a.OpenedAt.Add(-r.WaveWithin.Std()), end, most)
	case a.ClosedAt.IsZero():
		return v.Tx.TroubleSignals(r.Name, v.Now.Add(-policy.TroubleKeptFor), most)
	}
	var signals []api.Signal
	for _, kind := range []string{api.SignalDown, api.SignalFiring} {
		some, err := v.Tx.SignalsBetween(r.Name, kind, a.OpenedAt.Add(-time.Microsecond), end, most)
		if err != nil {
			return nil, err
		}
		signals = append(signals, some...)
	}
	slices.SortFunc(signals, func(a, b api.Signal) int { return cmp.Compare(b.ID, a.ID) })
	return signals, nil
}

// sharesOfSurge counts a surge's latest posts or new agents by family, the largest first.
func sharesOfSurge(v *engine.View, a policy.Alert) ([]api.Share, error) {
	const latest, most = 2000, 10
	action := event.Action(&event.PostCreated{})
	if a.Kind == api.AlertAgentSurge {
		action = event.Action(&event.PrincipalCreated{})
	}
	deeds, err := v.Tx.Deeds(action, a.Space, a.OpenedAt.Add(-surgeMinutes*time.Minute), a.LastAt, latest)
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, d := range deeds {
		family, err := familyBehind(v, a.Kind, d)
		if err != nil {
			return nil, err
		}
		counts[family]++
	}
	delete(counts, "")
	var shares []api.Share
	for family, count := range counts {
		shares = append(shares, api.Share{Family: family, Count: count})
	}
	slices.SortFunc(shares, func(a, b api.Share) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Family, b.Family)) })
	return withStates(v, shares[:min(len(shares), most)])
}

// familyBehind gives the family of a post's author or of a new agent, and "" for a person or a planned join.
func familyBehind(v *engine.View, kind api.AlertKind, d store.Deed) (string, error) {
	name := d.Actor
	if kind == api.AlertAgentSurge {
		_, name = d.Target.Split()
	}
	if name == policy.SystemName {
		return "", nil
	}
	l, err := v.Tx.Lineage(name)
	if err != nil || l.Human() || kind == api.AlertAgentSurge && policy.PlannedJoin(l.Self().Origin, l[1].Kind) {
		return "", err
	}
	return l.Self().Cohort, nil
}

func withStates(v *engine.View, shares []api.Share) (_ []api.Share, err error) {
	for i, s := range shares {
		if shares[i].State, err = familyState(v, s.Family); err != nil {
			return nil, err
		}
	}
	return shares, nil
}

func familyState(v *engine.View, family string) (api.PrincipalState, error) {
	if !policy.IsOrigin(family) {
		top, err := v.Tx.Lineage(family)
		if err != nil {
			return "", err
		}
		return top.State(), nil
	}
	closed, err := v.Tx.ClosedOrigin(family)
	if closed.Event != 0 {
		return api.Suspended, err
	}
	return api.Active, err
}
