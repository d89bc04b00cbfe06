package govern

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// endWork ends the leases and places of principals that have been stopped, the
// holds of those that are agents, and the unused proposals of those that are retired.
func endWork[E event.Stop](w *engine.Writer, _ int64, e E) error {
	stop := e.AsStop()
	stopped := map[string]bool{}
	for _, name := range stop.Reached {
		stopped[name] = true
	}
	if err := cutLeasesOf(w, stopped, stop.State); err != nil {
		return err
	}
	if err := liftHoldsOf(w, stopped, stop.State); err != nil {
		return err
	}
	if err := dropWaiters(w, func(waiter policy.Waiter) bool { return stopped[waiter.Holder] }); err != nil {
		return err
	}
	if stop.State != api.Retired {
		return nil
	}
	return withdrawProposalsOf(w, stopped)
}

func cutLeasesOf(w *engine.Writer, stopped map[string]bool, state api.PrincipalState) error {
	leases, err := w.Tx.Leases(store.LeaseFilter{}, engine.Everything)
	if err != nil {
		return err
	}
	for _, l := range leases {
		if !stopped[l.Holder] {
			continue
		}
		if err := cutLease(w, l, "its holder was "+string(state)); err != nil {
			return err
		}
	}
	return nil
}

func liftHoldsOf(w *engine.Writer, stopped map[string]bool, state api.PrincipalState) error {
	holds, err := w.Tx.Holds(store.HoldFilter{StandAt: w.Now}, engine.Everything)
	if err != nil {
		return err
	}
	for _, h := range holds {
		if !stopped[h.By] || !h.EndsWithAuthor() {
			continue
		}
		if err := LiftByServer(w, h, event.Notice("Hold %d ended, as %s was %s.", h.Event, h.By, state)); err != nil {
			return err
		}
	}
	return nil
}

// withdrawProposalsOf leaves work that has started to the owners, who must see how far it got.
func withdrawProposalsOf(w *engine.Writer, retired map[string]bool) error {
	unsettled, err := w.Tx.Proposals(store.ProposalFilter{}, engine.Everything)
	if err != nil {
		return err
	}
	for _, p := range unsettled {
		if !retired[p.Proposer] || p.Started() {
			continue
		}
		if err := recordAbandoned(w, p); err != nil {
			return err
		}
	}
	return nil
}
