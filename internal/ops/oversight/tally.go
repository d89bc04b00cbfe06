package oversight

import (
	"context"
	"encoding/json"
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

const (
	talliesKeptFor = 90 * 24 * time.Hour
	// atGate starts the name of a family's tally of denials at the gate.
	atGate = "gate "
	// plannedJoins is the tally of those new principals that a person planned for.
	plannedJoins = "planned joins"
)

func minuteOf(t time.Time) int64 { return t.Unix() / 60 }

// stretch is the tallies of the events after one id, up to another.
type stretch struct {
	tallies     []store.Tally
	after, upTo int64
}

// untallied counts the events that the stored tallies lack.
func untallied(v *engine.View) (s stretch, err error) {
	head, err := v.Tx.Head()
	if err != nil {
		return s, err
	}
	s.upTo = head.LastID
	if s.after, err = v.Tx.Tallied(); err != nil || s.after == s.upTo {
		return s, err
	}
	if s.tallies, err = v.Tx.CountEvents(s.after, s.upTo); err != nil {
		return s, err
	}
	planned, err := tallyPlanned(v, s.after)
	if err != nil {
		return s, err
	}
	s.tallies = append(s.tallies, planned...)
	denials, err := v.Tx.Events(store.EventFilter{Action: event.Action(&event.Denied{})}, store.Window{From: s.after, Limit: engine.Everything.Limit})
	if err != nil {
		return s, err
	}
	for _, e := range denials {
		tallies, err := tallyDenial(v, e)
		if err != nil {
			return s, err
		}
		s.tallies = append(s.tallies, tallies...)
	}
	return s, nil
}

func tallyPlanned(v *engine.View, after int64) (tallies []store.Tally, err error) {
	births, err := v.Tx.Births(after)
	if err != nil {
		return nil, err
	}
	minutes := map[store.Tally]int{}
	for _, b := range births {
		if policy.PlannedJoin(b.Origin, b.ParentKind) {
			minutes[store.Tally{Minute: minuteOf(b.At), Space: b.Space, What: plannedJoins}]++
		}
	}
	for t, count := range minutes {
		t.Count = count
		tallies = append(tallies, t)
	}
	return tallies, nil
}

// tallyDenial counts a denial's repeats, and for an agent at the gate also under its family.
func tallyDenial(v *engine.View, e store.Event) ([]store.Tally, error) {
	var denied event.Denied
	if err := json.Unmarshal(e.Details, &denied); err != nil {
		return nil, err
	}
	tallies := []store.Tally{{Minute: minuteOf(e.Time), Space: e.Space, What: e.Action, Count: denied.Count}}
	if !policy.AsksTheGate(denied.Operation) {
		return tallies, nil
	}
	l, err := v.Tx.Lineage(e.Actor)
	if err != nil || l.Human() {
		return tallies, err
	}
	return append(tallies, store.Tally{Minute: minuteOf(e.Time), Space: l.Space(), What: atGate + l.Self().Cohort, Count: denied.Count}), nil
}

// tally counts outside the writer, which then only checks that no other node was first.
func tally(ctx context.Context, e *engine.Engine) error {
	s, err := engine.Look(ctx, e, untallied)
	if err != nil || len(s.tallies) == 0 {
		return err
	}
	return e.Write(ctx, func(w *engine.Writer) error {
		if stored, err := w.Tx.Tallied(); err != nil || stored != s.after {
			return err
		}
		return w.Tx.AddTallies(s.tallies, s.upTo, w.Now.Add(-talliesKeptFor))
	})
}
