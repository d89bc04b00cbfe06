package core

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

const (
	talliesKeptFor = 90 * 24 * time.Hour
	// atGate starts the name of a family's tally of denials at the gate.
	atGate = "gate "
)

// untallied counts the events that the stored tallies lack, and gives the first and last id that this covers.
func (v *view) untallied() (tallies []store.Tally, after, upTo int64, err error) {
	head, err := v.tx.Head()
	after, afterErr := v.tx.Tallied()
	if err := cmp.Or(err, afterErr); err != nil || after == head.LastID {
		return nil, after, after, err
	}
	tallies, err = v.tx.CountEvents(after, head.LastID)
	denials, denialsErr := v.tx.Events(store.EventFilter{Action: "denied"}, store.Window{From: after, Limit: everythingLimit})
	for _, e := range denials {
		var d details
		l, lineageErr := v.tx.Lineage(e.Actor)
		if err = cmp.Or(err, lineageErr, json.Unmarshal(e.Details, &d)); err != nil {
			break
		}
		tallies = append(tallies, store.Tally{Minute: e.Time.Unix() / 60, What: e.Action, Count: d.Count})
		if slices.Contains([]string{api.Gate.Name, api.TakeLease.Name, api.Claim.Name}, d.Operation) && !l.Human() {
			tallies = append(tallies, store.Tally{Minute: e.Time.Unix() / 60, What: atGate + l.Self().Family, Count: d.Count})
		}
	}
	return tallies, after, head.LastID, cmp.Or(err, denialsErr)
}

// tally counts outside the writer, which then only checks that no other node was first.
func (c *Core) tally(ctx context.Context) error {
	var after, upTo int64
	tallies, err := look(ctx, c, func(v *view) (tallies []store.Tally, err error) {
		tallies, after, upTo, err = v.untallied()
		return tallies, err
	})
	if err != nil || len(tallies) == 0 {
		return err
	}
	return c.serverWrite(ctx, func(w *writer) error {
		if stored, err := w.tx.Tallied(); err != nil || stored != after {
			return err
		}
		return w.tx.AddTallies(tallies, upTo, w.now.Add(-talliesKeptFor))
	})
}
