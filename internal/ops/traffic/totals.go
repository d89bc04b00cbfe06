package traffic

import (
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

// settling is how long after a lease's end every node has cut its connections and stored their traffic.
// Totals are logged again if something that passed is stored later still.
const settling = 3 * time.Second

func totalsDue(v *engine.View) ([]store.LeaseTotals, error) {
	return v.Tx.UnloggedTotals(v.Now.Add(-settling), engine.DueAtOnce)
}

// logTotals puts a lease's totals in the log, and for a proposal in its thread, beside the plan.
func logTotals(w *engine.Writer, t store.LeaseTotals) error {
	l, err := w.Tx.Lease(t.Lease)
	if err != nil {
		return err
	}
	if err := w.Tx.MarkTotalsLogged(l.ID); err != nil {
		return err
	}
	totalled := &event.LeaseTotalled{Lease: l.ID, Holder: l.Holder, Totals: t.TrafficTotals}
	if l.Proposal == 0 {
		_, err := w.Log(engine.Entry{Event: totalled, Target: event.OnLease.ID(l.ID), ByServer: true})
		return err
	}
	p, err := w.Tx.Proposal(l.Proposal)
	if err != nil {
		return err
	}
	_, err = board.Publish(w, board.Draft{
		Event: totalled, Target: event.OnProposal.ID(p.ID), Thread: p.Thread(), Kind: api.PostNotice, ByServer: true,
		Texts: event.Texts{event.Notice("%s", describe(t, len(p.Requests))), event.Next(next.ReadTraffic(p.ID), "Its proposer and the people in charge can list each with")},
	})
	return err
}

func describe(t store.LeaseTotals, planned int) string {
	text := fmt.Sprintf("Under lease %d, %s", t.Lease, words.Traffic(t.TrafficTotals))
	if planned > 0 && t.Writes > 0 {
		text += " Every write that passed was among the plan's requests."
	}
	return text
}
