package oversight

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/moderation"
	"example.org/commons/internal/ops/traffic"
	"example.org/commons/internal/policy"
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
var getDigest = &engine.Op[api.DigestRequest, api.Digest, string]{
	Route: api.GetDigest, Access: policy.InCharge, Budget: policy.ForReading, BySpace: true,
	Authorize: purview[api.DigestRequest],
	Show: func(v *engine.View, in api.DigestRequest, space string) (api.Digest, error) {
		period := cmp.Or(in.Period.Std(), 24*time.Hour)
		if 2*period > talliesKeptFor {
			return api.Digest{}, api.Invalid("period", "may be at most %s", api.Duration(talliesKeptFor/2))
		}
		d := api.Digest{Space: space, Since: v.Now.Add(-period), Until: v.Now}
		for _, fill := range []func(*engine.View, *api.Digest) error{digestStories, digestActivity, digestAlerts, digestWaiting, digestWork, digestTraffic} {
			if err := fill(v, &d); err != nil {
				return d, err
			}
		}
		return d, nil
	},
}

// covers reports whether the digest is of a space, or of everything.
func covers(d *api.Digest, space string) bool { return d.Space == "" || d.Space == space }

func digestActivity(v *engine.View, d *api.Digest) error {
	earliest := d.Since.Add(d.Since.Sub(d.Until))
	before, err := v.Tx.TallySums(d.Space, minuteOf(earliest), minuteOf(d.Since))
	if err != nil {
		return err
	}
	during, err := v.Tx.TallySums(d.Space, minuteOf(d.Since), math.MaxInt64)
	if err != nil {
		return err
	}
	fresh, err := untallied(v)
	if err != nil {
		return err
	}
	sums := map[string]api.Tally{}
	for _, t := range slices.Concat(before, during, fresh.tallies) {
		if !covers(d, t.Space) {
			continue
		}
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
	v, err := inViewOf(v, d)
	if err != nil {
		return err
	}
	open, err := alertsFor(v, api.ListAlertsRequest{Page: api.Page{Limit: most}})
	if err != nil {
		return err
	}
	latest, err := alertsFor(v, api.ListAlertsRequest{All: true, Page: api.Page{Limit: most}})
	closed := slices.DeleteFunc(latest.Alerts, func(a api.Alert) bool { return a.ClosedAt.IsZero() || a.OpenedAt.Before(d.Since) })
	d.Alerts = open.Alerts
	d.Alerts = append(d.Alerts, closed...)
	d.Alerts = d.Alerts[:min(len(d.Alerts), most)]
	return err
}

// inViewOf narrows the caller's sight to the digest's space.
func inViewOf(v *engine.View, d *api.Digest) (*engine.View, error) {
	inView, err := v.Actor.LookingAt(d.Space)
	return v.As(inView), err
}

func digestWaiting(v *engine.View, d *api.Digest) error {
	v, err := inViewOf(v, d)
	if err != nil {
		return err
	}
	freeze, err := govern.ShowFreeze(v)
	if err != nil {
		return err
	}
	d.Frozen = freeze.Frozen
	if d.Asks, err = moderation.CountAsks(v, api.ListAsksRequest{}); err != nil {
		return err
	}
	d.Reported, err = moderation.CountReports(v)
	return err
}

func digestWork(v *engine.View, d *api.Digest) error {
	v, err := inViewOf(v, d)
	if err != nil {
		return err
	}
	work, err := govern.CountWork(v)
	if err != nil {
		return err
	}
	d.Running, d.Holds, d.Interrupted = work.Running, work.Holds+work.Upcoming, work.Blocking
	return govern.EachUnsettled(v, func(c policy.Case, s policy.Assessment) {
		if !c.Started() && len(s.WaitingFor) > 0 {
			d.Reviews++
		}
	})
}

func digestTraffic(v *engine.View, d *api.Digest) error {
	u, err := traffic.Usage(v, traffic.OfSpace(d.Space), d.Until.Sub(d.Since))
	if len(u.Hours) > 0 {
		d.Traffic = u
	}
	return err
}
