package oversight

import (
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Monitors is what this node keeps in memory about signals and heartbeats.
type Monitors struct {
	started time.Time
	churn   map[string]churn // only the writer touches it
}

// NewMonitors is for a node that starts at a time.
func NewMonitors(started time.Time) *Monitors {
	return &Monitors{started: started, churn: map[string]churn{}}
}

// recording is signals that their sender may report, and what became of them.
type recording struct {
	signals []reported
	api.Recorded
}

type reported struct {
	api.SignalRequest
	on policy.Resource
	// restated says that the sender repeats how things stand, so that an id comes again when a state does.
	restated bool
}

// recordSignals takes signals, all or none. A retry is dropped as a repeat.
func (m *Monitors) recordSignals() engine.Operation {
	return recordOp(m, api.RecordSignals, func(in api.SignalBatch) []api.SignalRequest { return in.Signals })
}

func (m *Monitors) recordSignal() engine.Operation {
	return recordOp(m, api.RecordSignal, func(in api.SignalRequest) []api.SignalRequest { return []api.SignalRequest{in} })
}

// foreignSignals is a route for another project's format, which a surface turns into a call of recordSignals or TakeGroup.
func foreignSignals(route api.Route[api.ForeignRequest, api.Recorded]) engine.Operation {
	op := recordOp(nil, route, func(api.ForeignRequest) []api.SignalRequest { return nil })
	op.Bytes = true
	return op
}

func recordOp[In any](m *Monitors, route api.Route[In, api.Recorded], signalsOf func(In) []api.SignalRequest) *engine.Op[In, api.Recorded, *recording] {
	return &engine.Op[In, api.Recorded, *recording]{
		Route: route, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForFleets, WhileFrozen: true, Repeatable: true,
		Authorize: func(v *engine.View, in In) (*recording, error) {
			signals, err := engine.Each(signalsOf(in), func(s api.SignalRequest) (reported, error) { return authorizeSignal(v, s) })
			return &recording{signals: signals}, err
		},
		Apply: func(w *engine.Writer, _ In, r *recording) (int64, error) {
			return 0, m.record(w, r)
		},
		Show: func(_ *engine.View, _ In, r *recording) (api.Recorded, error) { return r.Recorded, nil },
	}
}

// listSignals lists the signals on resources that the caller can see.
var listSignals = &engine.Op[api.ListSignalsRequest, api.SignalList, api.None]{
	Route: api.ListSignals, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListSignalsRequest, _ api.None) (out api.SignalList, err error) {
		filter, err := signalFilter(v, in)
		if err != nil {
			return out, err
		}
		out.Signals, out.Next, err = engine.List[api.Signal, api.Signal]{
			Fetch: func(w store.Window) ([]api.Signal, error) { return v.Tx.Signals(filter, w) },
			ID:    func(s api.Signal) int64 { return s.ID },
			Keep: func(s api.Signal) (bool, error) {
				if !strings.Contains(strings.ToLower(s.Subject), filter.Subject) {
					return false, nil
				}
				r, err := resourceOrFleet(v, s.Resource)
				return err == nil && r.SeesSignal(v.Actor, s), err
			},
			Show: engine.AsIs[api.Signal],
		}.Page(in.Page)
		return out, err
	},
}

func signalFilter(v *engine.View, in api.ListSignalsRequest) (f store.SignalFilter, err error) {
	f.Subject = strings.ToLower(strings.TrimSpace(in.Subject))
	if f.Resource, err = govern.ResourceFilter(v, in.Resource); err != nil {
		return f, err
	}
	if f.Kind, err = policy.ParseFilter("kind", in.Kind); err != nil {
		return f, err
	}
	f.By, err = v.PrincipalFilter("by", in.By)
	return f, err
}

func resourceOrFleet(v *engine.View, name string) (policy.Resource, error) {
	spaces, err := v.Tx.SpaceNames()
	if err != nil || spaces.IsFleet(name) {
		return policy.Fleet(spaces.Of(name)), err
	}
	return v.Tx.Resource(name)
}

func authorizeSignal(v *engine.View, in api.SignalRequest) (s reported, err error) {
	if s.on, err = govern.Resource(v, "resource", in.Resource); err != nil {
		return s, err
	}
	freeze, err := v.Tx.Freeze()
	if err != nil {
		return s, err
	}
	if err := s.on.MaySignal(v.Actor, freeze); err != nil {
		return s, err
	}
	if s.SignalRequest, err = policy.ParseSignal(in); err != nil {
		return s, err
	}
	// A signal is a warning, which matters without its words.
	screened, err := v.Screen(event.Texts{{Body: s.Subject, Speech: event.Explanation, Field: "subject"}, event.Names("kind", s.Kind)}, policy.Place{})
	// Every space that shares a resource reads its alerts.
	if screened.Withhold || v.Actor.Space() != "" && !policy.Owns(v.Actor.Space(), s.on.Name) {
		s.Subject = policy.WithheldSubject(s.Subject)
	}
	return s, err
}

// record brings each resource's trouble up to date once, however many of the signals bear on it.
func (m *Monitors) record(w *engine.Writer, r *recording) error {
	var troubled []string
	var last api.Signal
	for _, in := range r.signals {
		s := api.Signal{Resource: in.on.Name, Kind: in.Kind, Subject: in.Subject, By: w.Actor.Name()}
		key, repeat, err := repeats(w.View, in, s)
		if err != nil {
			return err
		}
		if repeat {
			r.Repeats++
			if err := w.Tx.RefreshTrouble(s.Resource, s.Subject, w.Now); err != nil {
				return err
			}
			continue
		}
		r.Recorded.Recorded++
		if r.Alert, err = m.signal(w, in.on, s, key); err != nil {
			return err
		}
		if last = s; bearsOnTrouble(s.Kind) && !slices.Contains(troubled, s.Resource) {
			troubled = append(troubled, s.Resource)
		}
	}
	for _, resource := range troubled {
		alert, err := tellTrouble(w, resource)
		if err != nil {
			return err
		}
		if resource == last.Resource && bearsOnTrouble(last.Kind) {
			r.Alert = alert
		}
	}
	return nil
}

// repeats reports whether a signal says nothing new. If it does say something, key is what to keep it under, or nil.
func repeats(v *engine.View, in reported, s api.Signal) (key []byte, _ bool, _ error) {
	if in.ID == "" {
		last, err := lastSignal(v, s, "")
		return nil, policy.Repeats(s.Kind, last, v.Now), err
	}
	sum := sha256.Sum256([]byte(s.Resource + "\x00" + in.ID))
	seen, err := v.Tx.SignalSeen(sum[:16])
	if err != nil || !seen || !in.restated {
		return sum[:16], seen, err
	}
	last, err := lastSignal(v, s, "")
	if err != nil || last.Kind != s.Kind {
		return nil, false, err
	}
	if !startsTrouble(s.Kind) {
		return nil, true, nil
	}
	open, err := v.Tx.OpenAlert(api.AlertTrouble, s.Resource) // it ends after a day without a word
	return nil, open.ID != 0, err
}

// lastSignal gives the one before s about its subject, or the zero value.
func lastSignal(v *engine.View, s api.Signal, kind string) (api.Signal, error) {
	last, err := v.Tx.LastSignal(s.Resource, s.Subject, kind)
	if errors.Is(err, store.ErrNotFound) {
		return api.Signal{}, nil
	}
	return last, err
}

// signal stores a signal, and counts a reset or notes what is down. It gives the wave that a reset belongs to.
func (m *Monitors) signal(w *engine.Writer, r policy.Resource, s api.Signal, key []byte) (int64, error) {
	lastReset, err := lastSignal(w.View, s, api.SignalReset)
	if err != nil {
		return 0, err
	}
	s.ID, s.CreatedAt = w.TakeID(), w.Now
	if err := w.Tx.AddSignal(s, key); err != nil {
		return 0, err
	}
	switch {
	case s.Kind == api.SignalReset:
		return m.countReset(w, r, lastReset.CreatedAt)
	case startsTrouble(s.Kind):
		return 0, w.Tx.SetTrouble(s.Resource, s.Subject, w.Now)
	case bearsOnTrouble(s.Kind):
		return 0, w.Tx.SetTrouble(s.Resource, s.Subject, time.Time{})
	}
	return 0, nil
}

func oldSignals(v *engine.View) ([]int64, error) {
	return v.Tx.OldestSignals(v.Now.Add(-policy.SignalsKeptFor), engine.DueAtOnce)
}

func dropSignal(w *engine.Writer, id int64) error { return w.Tx.DropSignal(id) }
