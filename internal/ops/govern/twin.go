package govern

import (
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

// othersOn calls visit for every other unfinished proposal on the resources.
func othersOn(w *engine.Writer, resources []string, except int64, visit func(policy.Case) error) error {
	others, err := w.Tx.UnsettledOn(resources, w.Now)
	if err != nil {
		return err
	}
	for _, p := range others {
		if p.ID == except || p.Ended != "" {
			continue
		}
		c, err := caseOf(w.View, p)
		if err != nil {
			return err
		}
		if err := visit(c); err != nil {
			return err
		}
	}
	return nil
}

// bindTwins tells the twins of a vetoed proposal what they now need, and stops any that is running.
func bindTwins(w *engine.Writer, vetoed policy.Proposal) error {
	return othersOn(w, vetoed.Resources, vetoed.ID, func(c policy.Case) error {
		if !c.TwinOf(vetoed) {
			return nil
		}
		if c.Latest.Live(w.Now) {
			if err := cutLease(w, c.Latest, fmt.Sprintf("its twin, proposal %d, was vetoed", vetoed.ID)); err != nil {
				return err
			}
		}
		d := verdict(c.Proposal, api.PostNotice, &event.TwinBound{Revision: c.Revision},
			event.Notice("Its twin, proposal %d, was vetoed. For %s, proposal %d also needs the approval of %s or an operator.",
				vetoed.ID, api.Duration(policy.TwinsBoundFor), c.ID, w.Actor.Name()))
		d.ByServer, d.To = true, policy.Recipients(api.ItemReview, w.Actor.Name())
		_, err := record(w, c.Proposal, d)
		return err
	})
}

// tellTwins posts in the thread of each other proposal that a hold binds. what continues "Hold N, on its twin, ...".
func tellTwins(w *engine.Writer, h policy.Hold, what string) error {
	return othersOn(w, h.Resources, h.Proposal, func(c policy.Case) error {
		if !h.Binds(c.Proposal) {
			return nil
		}
		d := verdict(c.Proposal, api.PostNotice, &event.TwinBound{Revision: c.Revision, Hold: h.Event},
			event.Notice("Hold %d, on its twin, proposal %d, %s. %s", h.Event, h.Proposal, what, progress(c)))
		d.ByServer = true
		_, err := board.Publish(w, d)
		return err
	})
}
