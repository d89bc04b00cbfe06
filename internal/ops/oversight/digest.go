package oversight

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/traffic"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// digestLine is something that a digest counts, and the events that make it.
type digestLine struct {
	what   string
	events []event.Event
}

var digestLines = []digestLine{
	{"posts", []event.Event{&event.PostCreated{}}},
	{"new principals", []event.Event{&event.PrincipalCreated{}}},
	{"proposals", []event.Event{&event.ProposalFiled{}}},
	{"approvals", []event.Event{&event.ProposalApproved{}}},
	{"holds", []event.Event{&event.HoldPlaced{}}},
	{"vetoes", []event.Event{&event.ProposalVetoed{}}},
	{"leases", []event.Event{&event.LeaseTaken{}}},
	{"denials", []event.Event{&event.Denied{}}},
	{"asks", []event.Event{&event.AskCreated{}}},
	{"reports", []event.Event{&event.PostReported{}}},
	{"suspensions", []event.Event{&event.PrincipalSuspended{}, &event.FamilySuspended{}}},
}

// getDigest sums up a period.
var getDigest = &engine.Op[api.DigestRequest, api.Digest, api.None]{
	Route: api.GetDigest, Access: policy.OperatorOnly, Budget: policy.ForReading,
	Show: func(v *engine.View, in api.DigestRequest, _ api.None) (api.Digest, error) {
		period := cmp.Or(in.Period.Std(), 24*time.Hour)
		if 2*period > talliesKeptFor {
			return api.Digest{}, api.Invalid("period", "may be at most %s", api.Duration(talliesKeptFor/2))
		}
		d := api.Digest{Since: v.Now.Add(-period), Until: v.Now}
		for _, fill := range []func(*engine.View, *api.Digest) error{digestActivity, digestAlerts, digestWaiting, digestWork, digestTraffic} {
			if err := fill(v, &d); err != nil {
				return d, err
			}
		}
		return d, nil
	},
}

func digestActivity(v *engine.View, d *api.Digest) error {
	earliest := d.Since.Add(d.Since.Sub(d.Until))
	stored, err := v.Tx.Tallies(earliest)
	if err != nil {
		return err
	}
	fresh, err := untallied(v)
	if err != nil {
		return err
	}
	sums := map[string]api.Tally{}
	for _, t := range append(stored, fresh.tallies...) {
		sum := sums[t.What]
		if t.Minute >= minuteOf(d.Since) {
			sum.Count += t.Count
		} else if t.Minute >= minuteOf(earliest) {
			sum.Before += t.Count
		}
		sums[t.What] = sum
	}
	for _, line := range digestLines {
		total := api.Tally{What: line.what}
		for _, e := range line.events {
			total.Count += sums[event.Action(e)].Count
			total.Before += sums[event.Action(e)].Before
		}
		d.Activity = append(d.Activity, total)
	}
	d.MostDenied = mostDenied(sums)
	return nil
}

func mostDenied(sums map[string]api.Tally) []api.Tally {
	const most = 5
	families := []api.Tally{}
	for what, sum := range sums {
		if family, ok := strings.CutPrefix(what, atGate); ok && sum.Count > 0 {
			families = append(families, api.Tally{What: family, Count: sum.Count, Before: sum.Before})
		}
	}
	slices.SortFunc(families, func(a, b api.Tally) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.What, b.What)) })
	return families[:min(len(families), most)]
}

// digestAlerts gives the open alerts, and then those that came and went in the period.
func digestAlerts(v *engine.View, d *api.Digest) error {
	const most = 10
	all, err := alertsFor(v, api.ListAlertsRequest{All: true, Page: api.Page{Limit: engine.LongestPage}})
	if err != nil {
		return err
	}
	var closed []api.Alert
	d.Alerts = []api.Alert{}
	for _, a := range all.Alerts {
		if a.ClosedAt.IsZero() {
			d.Alerts = append(d.Alerts, a)
		} else if !a.OpenedAt.Before(d.Since) {
			closed = append(closed, a)
		}
	}
	d.Alerts = append(d.Alerts, closed...)
	d.Alerts = d.Alerts[:min(len(d.Alerts), most)]
	return nil
}

func digestWaiting(v *engine.View, d *api.Digest) error {
	most := store.Window{Limit: engine.LongestPage}
	freeze, err := v.Tx.Freeze()
	if err != nil {
		return err
	}
	holds, err := v.Tx.Holds(store.HoldFilter{StandAt: v.Now}, most)
	if err != nil {
		return err
	}
	asks, err := v.Tx.Asks(false, most)
	if err != nil {
		return err
	}
	reported, err := v.Tx.ReportedPosts(most)
	d.Frozen, d.Holds, d.Asks, d.Reported = freeze.On(), len(holds), len(asks), len(reported)
	return err
}

func digestWork(v *engine.View, d *api.Digest) error {
	return govern.EachUnsettled(v, func(c policy.Case, s policy.Assessment) {
		switch {
		case s.Blocking:
			d.Interrupted++
		case c.Latest.Live(v.Now):
			d.Running++
		case len(s.WaitingFor) > 0:
			d.Reviews++
		}
	})
}

func digestTraffic(v *engine.View, d *api.Digest) error {
	u, err := traffic.Usage(v, store.TrafficFilter{}, d.Until.Sub(d.Since))
	if len(u.Hours) > 0 {
		d.Traffic = u
	}
	return err
}
