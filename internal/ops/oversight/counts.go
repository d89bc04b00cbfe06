package oversight

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/moderation"
	"example.org/commons/internal/ops/task"
	"example.org/commons/internal/policy"
)

// getCounts counts what waits for the caller, and shows none of it.
var getCounts = &engine.Op[api.CountsRequest, api.Counts, api.None]{
	Route: api.GetCounts, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.CountsRequest, _ api.None) (n api.Counts, err error) {
		for _, count := range []func(*engine.View, *api.Counts) error{countOwn, countDuties, countReviewsAndAlerts} {
			if err := count(v, &n); err != nil {
				return n, err
			}
		}
		n.Waiting = n.Reviews + n.Asks + n.Reported + n.Alerts - len(n.Repeats)
		if in.Work {
			n.Work, err = govern.CountWork(v)
		}
		return n, err
	},
}

func countOwn(v *engine.View, n *api.Counts) (err error) {
	if n.Unread, err = board.CountUnread(v); err != nil {
		return err
	}
	n.Tasks, err = task.CountOwn(v)
	return err
}

func countDuties(v *engine.View, n *api.Counts) (err error) {
	if n.Asks, err = moderation.CountAsks(v, api.ListAsksRequest{Answerable: true}); err != nil {
		return err
	}
	n.Reported, err = moderation.CountReports(v)
	return err
}

func countReviewsAndAlerts(v *engine.View, n *api.Counts) error {
	tellsMore := map[listed]bool{} // it lists a proposal that does not wait for the caller
	err := govern.EachUnsettled(v, func(c policy.Case, s policy.Assessment) {
		if c.Awaits(s, v.Actor.Name()) {
			n.Reviews++
			return
		}
		for _, kind := range c.Alerts(s) {
			tellsMore[listed{kind, c.Space}] = true
		}
	})
	if err != nil {
		return err
	}
	open, err := v.Tx.Alerts(false, engine.Everything)
	if err != nil {
		return err
	}
	for _, a := range open {
		seen, err := seesAlert(v, a)
		if err != nil {
			return err
		}
		if !seen {
			continue
		}
		// Whoever reads an alert of asks is in charge of the askers, and may answer them all.
		if n.Alerts++; a.Kind == api.AlertAsks || a.OfProposals() && !tellsMore[listed{a.Kind, a.Space}] {
			n.Repeats = append(n.Repeats, a.ID)
		}
	}
	return nil
}
