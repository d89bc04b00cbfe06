package oversight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/intake"
	"example.org/commons/internal/text/words"
)

// TakeGroup records what it can of a message from Alertmanager, which never sends a refused one again.
// The people in charge of the sender are told of the rest.
func (m *Monitors) TakeGroup(ctx context.Context, e *engine.Engine, call engine.Call, g intake.Group) (api.Recorded, error) {
	op := &engine.Op[intake.Group, api.Recorded, *sorted]{
		Route:  api.Route[intake.Group, api.Recorded](api.TakeAlertmanager),
		Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForFleets, WhileFrozen: true, Repeatable: true,
		Authorize: sortGroup,
		Apply: func(w *engine.Writer, _ intake.Group, s *sorted) (int64, error) {
			if err := m.record(w, &s.recording); err != nil {
				return 0, err
			}
			return 0, s.leftOut.tell(w)
		},
		Show: func(_ *engine.View, _ intake.Group, s *sorted) (api.Recorded, error) {
			s.LeftOut = len(s.leftOut.subjects)
			return s.Recorded, nil
		},
	}
	out, err := op.Invoke(ctx, e, call, &g)
	return out.(api.Recorded), err
}

// sorted is a group, parted into what is taken and what is not.
type sorted struct {
	recording
	leftOut leftOut
}

// leftOut names what could not be taken from a sender, each with the reason.
type leftOut struct {
	sender, space string
	subjects      []string
}

func sortGroup(v *engine.View, g intake.Group) (*sorted, error) {
	s := &sorted{leftOut: leftOut{sender: v.Actor.Name(), space: v.Actor.Space()}}
	var first error
	unknown := map[string]*api.Error{} // finding that out reads all resources, for a hint
	for _, in := range g.Signals {
		if refusal := unknown[in.Resource]; refusal != nil {
			s.leftOut.subjects = append(s.leftOut.subjects, describeLeftOut(v, in, refusal))
			continue
		}
		signal, err := authorizeSignal(v, in)
		if err == nil {
			signal.restated = true
			s.signals = append(s.signals, signal)
			continue
		}
		refusal, ok := errors.AsType[*api.Error](err)
		if !ok || refusal.Status >= http.StatusInternalServerError {
			return nil, err
		}
		if refusal.Code == api.CodeNotFound {
			unknown[in.Resource] = refusal
		}
		first = cmp.Or(first, err)
		s.leftOut.subjects = append(s.leftOut.subjects, describeLeftOut(v, in, refusal))
	}
	s.leftOut.subjects = append(s.leftOut.subjects, g.Unread...)
	if len(s.signals) > 0 {
		return s, nil
	}
	freeze, err := v.Tx.Freeze()
	if err != nil {
		return nil, err
	}
	if !policy.Reports(v.Actor, freeze) {
		s.leftOut.subjects = nil
	} else if first != nil { // the refusal goes only to Alertmanager's own log
		v.Afterwards(s.leftOut.tell)
	}
	return s, first
}

func describeLeftOut(v *engine.View, in api.SignalRequest, refusal *api.Error) string {
	what := fmt.Sprintf("%s, for %s", in.Subject, words.Quote(in.Resource))
	screened, err := v.Screen(event.Texts{{Body: what + "\n" + in.Resource, Speech: event.Explanation, Field: "subject"}}, policy.Place{})
	if err != nil || screened.Withhold {
		what = policy.WithheldSubject(what)
	}
	return what + ": " + policy.WhyLeftOut(refusal)
}

// tell keeps each as a signal on the sender's fleet, which only the people in charge can list, and alerts them.
func (l leftOut) tell(w *engine.Writer) error {
	if len(l.subjects) == 0 {
		return nil
	}
	a, err := w.Tx.OpenAlert(api.AlertLeftOut, l.sender)
	if err != nil {
		return err
	}
	c := condition{kind: api.AlertLeftOut, key: l.sender, space: l.space, count: a.Count}
	for _, subject := range l.subjects {
		s := api.Signal{Resource: policy.Fleet(l.space).Name, Kind: api.SignalLeftOut, Subject: subject, By: l.sender, CreatedAt: w.Now}
		last, err := lastSignal(w.View, s, s.Kind)
		if err != nil {
			return err
		}
		if a.ID != 0 && last.By == s.By && !last.CreatedAt.Before(a.OpenedAt) { // this alert has it already
			continue
		}
		s.ID = w.TakeID()
		if err := w.Tx.AddSignal(s, nil); err != nil {
			return err
		}
		c.count, c.newest = c.count+1, s.ID
	}
	c.title = fmt.Sprintf("Alerts from %s were left out", l.sender)
	c.body = "Commons could not take all that this monitor sent from Alertmanager, so agents may not hear of some trouble. " +
		"The signals of the kind " + api.SignalLeftOut + " say which alerts, and why."
	a.LastAt = w.Now
	_, err = raise(w, a, c)
	return err
}

// addLeftOut adds the latest of what an alert's monitor sent in vain.
func addLeftOut(v *engine.View, a policy.Alert, out *api.AlertDetail) error {
	fleet := policy.Fleet(a.Space)
	signals, err := v.Tx.SignalsBetween(fleet.Name, api.SignalLeftOut, a.OpenedAt.Add(-time.Microsecond), a.LastAt, engine.LongestPage)
	for _, s := range signals {
		if s.By == a.Key && len(out.Subjects) < engine.UsualPage && fleet.SeesSignal(v.Actor, s) {
			out.Subjects = append(out.Subjects, api.Subject{Signal: s})
		}
	}
	return err
}
