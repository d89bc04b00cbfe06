package oversight

import (
	"crypto/sha256"
	"errors"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// monitors is what this node keeps in memory about signals and heartbeats.
type monitors struct {
	started time.Time
	churn   map[string]churn // only the writer touches it
}

// recording is signals that their sender may report, and what became of them.
type recording struct {
	signals []reported
	api.Recorded
}

type reported struct {
	api.SignalRequest
	on policy.Resource
}

// recordSignals takes signals, all or none. A retry is dropped as a repeat.
func (m *monitors) recordSignals() engine.Operation {
	return recordOp(m, api.RecordSignals, func(in api.SignalBatch) []api.SignalRequest { return in.Signals })
}

func (m *monitors) recordSignal() engine.Operation {
	return recordOp(m, api.RecordSignal, func(in api.SignalRequest) []api.SignalRequest { return []api.SignalRequest{in} })
}

// foreignSignals is a route for another project's format, which a surface turns into a call of recordSignals.
func foreignSignals(route api.Route[api.ForeignRequest, api.Recorded]) engine.Operation {
	op := recordOp(nil, route, func(api.ForeignRequest) []api.SignalRequest { return nil })
	op.Bytes = true
	return op
}

func recordOp[In any](m *monitors, route api.Route[In, api.Recorded], signalsOf func(In) []api.SignalRequest) *engine.Op[In, api.Recorded, *recording] {
	return &engine.Op[In, api.Recorded, *recording]{
		Route: route, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForFleets, WhileFrozen: true, Repeatable: true,
		Authorize: func(v *engine.View, in In) (*recording, error) {
			signals, err := engine.Each(signalsOf(in), func(s api.SignalRequest) (reported, error) { return authorizeSignal(v, s) })
			return &recording{signals: signals}, err
		},
		Apply: func(w *engine.Writer, _ In, r *recording) (int64, error) {
			for _, s := range r.signals {
				if err := m.take(w, s, &r.Recorded); err != nil {
					return 0, err
				}
			}
			return 0, nil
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
				r, err := resourceOrFleet(v, s.Resource)
				return err == nil && r.SeesSignal(v.Actor, s), err
			},
			Show: engine.AsIs[api.Signal],
		}.Page(in.Page)
		return out, err
	},
}

func signalFilter(v *engine.View, in api.ListSignalsRequest) (f store.SignalFilter, err error) {
	f.Subject = strings.TrimSpace(in.Subject)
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

func (m *monitors) take(w *engine.Writer, in reported, out *api.Recorded) error {
	var key []byte
	if in.ID != "" {
		sum := sha256.Sum256([]byte(in.on.Name + "\x00" + in.ID))
		key = sum[:16]
	}
	s := api.Signal{Resource: in.on.Name, Kind: in.Kind, Subject: in.Subject, By: w.Actor.Name()}
	repeat, err := repeats(w.View, s, key)
	if err != nil {
		return err
	}
	if repeat {
		out.Repeats++
		return w.Tx.RefreshTrouble(s.Resource, s.Subject, w.Now)
	}
	out.Recorded++
	out.Alert, err = m.signal(w, in.on, s, key)
	return err
}

func repeats(v *engine.View, s api.Signal, key []byte) (bool, error) {
	if key != nil {
		return v.Tx.SignalSeen(key)
	}
	last, err := lastSignal(v, s, "")
	return policy.Repeats(s.Kind, last, v.Now), err
}

// lastSignal gives the one before s about its subject, or the zero value.
func lastSignal(v *engine.View, s api.Signal, kind string) (api.Signal, error) {
	last, err := v.Tx.LastSignal(s.Resource, s.Subject, kind)
	if errors.Is(err, store.ErrNotFound) {
		return api.Signal{}, nil
	}
	return last, err
}

// signal stores a signal and acts on it. It gives the open alert that the signal belongs to.
func (m *monitors) signal(w *engine.Writer, r policy.Resource, s api.Signal, key []byte) (int64, error) {
	lastReset, err := lastSignal(w.View, s, api.SignalReset)
	if err != nil {
		return 0, err
	}
	s.ID, s.CreatedAt = w.TakeID(), w.Now
	if err := w.Tx.AddSignal(s, key); err != nil {
		return 0, err
	}
	switch s.Kind {
	case api.SignalReset:
		return m.countReset(w, r, lastReset.CreatedAt)
	case api.SignalDown, api.SignalFiring:
		return setTrouble(w, s, w.Now)
	case api.SignalUp, api.SignalResolved:
		return setTrouble(w, s, time.Time{})
	}
	return 0, nil
}

func oldSignals(v *engine.View) ([]int64, error) {
	return v.Tx.OldestSignals(v.Now.Add(-policy.SignalsKeptFor), engine.DueAtOnce)
}

func dropSignal(w *engine.Writer, id int64) error { return w.Tx.DropSignal(id) }
