package core

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// digestLines are what a digest counts, by the actions that make each.
var digestLines = [][]string{
	{"posts", "post.create"}, {"new principals", "principal.create"}, {"proposals", "proposal.create"}, {"approvals", "proposal.approve"},
	{"holds", "hold.place"}, {"vetoes", "proposal.veto"}, {"leases", "lease.take"}, {"denials", "denied"}, {"asks", "ask.create"},
	{"reports", "post.report"}, {"suspensions", "principal.suspend", "family.suspend"},
}

// GetDigest sums up a period for an operator.
func (c *Core) GetDigest(ctx context.Context, call Call, in api.DigestRequest) (api.Digest, error) {
	return read(ctx, c, call, api.GetDigest.Name, func(v *view) (out api.Digest, err error) {
		period := cmp.Or(in.Period.Std(), 24*time.Hour)
		if err := v.actor.NeedOperator(); err != nil {
			return out, err
		}
		if 2*period > talliesKeptFor {
			return out, api.Invalid("period", "may be at most %s", api.Duration(talliesKeptFor/2))
		}
		out.Since, out.Until = v.now.Add(-period), v.now
		return out, cmp.Or(v.digestActivity(&out), v.digestWaiting(&out))
	})
}

func (v *view) digestActivity(out *api.Digest) error {
	earliest := out.Since.Add(out.Since.Sub(out.Until))
	stored, err := v.tx.Tallies(earliest)
	fresh, _, _, freshErr := v.untallied()
	sums := map[string]api.Tally{}
	for _, t := range append(stored, fresh...) {
		sum := sums[t.What]
		if t.Minute >= out.Since.Unix()/60 {
			sum.Count += t.Count
		} else if t.Minute >= earliest.Unix()/60 {
			sum.Before += t.Count
		}
		sums[t.What] = sum
	}
	for _, line := range digestLines {
		total := api.Tally{What: line[0]}
		for _, action := range line[1:] {
			total.Count, total.Before = total.Count+sums[action].Count, total.Before+sums[action].Before
		}
		out.Activity = append(out.Activity, total)
	}
	out.MostDenied = []api.Tally{}
	for what, sum := range sums {
		if family, ok := strings.CutPrefix(what, atGate); ok && sum.Count > 0 {
			out.MostDenied = append(out.MostDenied, api.Tally{What: family, Count: sum.Count, Before: sum.Before})
		}
	}
	slices.SortFunc(out.MostDenied, func(a, b api.Tally) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.What, b.What)) })
	out.MostDenied = out.MostDenied[:min(len(out.MostDenied), 5)]
	return cmp.Or(err, freshErr)
}

func (v *view) digestWaiting(out *api.Digest) error {
	most := store.Window{Limit: maxLimit}
	alerts, alertsErr := v.listAlerts(api.ListAlertsRequest{All: true, Page: api.Page{Limit: maxLimit}})
	open, closed := []api.Alert{}, []api.Alert(nil)
	for _, a := range alerts.Alerts {
		if a.ClosedAt.IsZero() {
			open = append(open, a)
		} else if !a.OpenedAt.Before(out.Since) {
			closed = append(closed, a)
		}
	}
	out.Alerts = append(open, closed...)[:min(len(open)+len(closed), 10)]

	freeze, freezeErr := v.tx.Freeze()
	holds, holdsErr := v.tx.Holds(store.HoldFilter{StandAt: v.now}, most)
	asks, asksErr := v.tx.Asks(false, most)
	reported, reportedErr := v.tx.ReportedPosts(most)
	out.Frozen, out.Holds, out.Asks, out.Reported = freeze.On(), len(holds), len(asks), len(reported)
	return cmp.Or(alertsErr, freezeErr, holdsErr, asksErr, reportedErr, v.eachUnsettled(func(c policy.Case, s policy.Assessment) {
		switch {
		case s.Blocking:
			out.Interrupted++
		case c.Latest.Live(v.now):
			out.Running++
		case len(s.WaitingFor) > 0:
			out.Reviews++
		}
	}))
}

// eachUnsettled visits the newest proposals that have not ended, or still block their resources.
func (v *view) eachUnsettled(visit func(policy.Case, policy.Assessment)) error {
	proposals, err := v.tx.Proposals(store.ProposalFilter{}, store.Window{Limit: maxLimit})
	for _, p := range proposals {
		c, err := v.caseOf(p)
		if err != nil {
			return err
		}
		visit(c, c.Assess())
	}
	return err
}
