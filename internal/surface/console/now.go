package console

import (
	"cmp"
	"slices"

	"example.org/commons/api"
)

// How many rows of one kind Now shows. A link leads to the rest.
const (
	rowsOnNow    = 3
	longOnNow    = 5 // alerts, leases and agents
	threadsOnNow = 8
)

type nowPage struct {
	api.Counts
	Needs   needs
	Running []run
	Held    held
	Agents  api.WorkList
	Threads []api.Thread
	Chart   *chart
	Periods []tab
}

// needs has the newest of what waits for the visitor.
type needs struct {
	Alerts  []api.Alert
	Reviews []api.Proposal
	Asks    []api.Ask
}

// run is a live lease, with its proposal if the visitor can read that.
type run struct {
	api.Lease
	Plan *api.Proposal
}

type held struct {
	Blocking           []api.Proposal
	Standing, Upcoming []api.Hold
}

// Leases counts the live leases.
func (p nowPage) Leases() int { return p.Work.Running + p.Work.Stopped }

// Obstacles counts the holds that stand, and the work that blocks.
func (p nowPage) Obstacles() int { return p.Work.Holds + p.Work.Blocking }

// NewAlerts counts the open alerts that say more than the rest of the page does.
func (p nowPage) NewAlerts() int { return p.Alerts - len(p.Repeats) }

type tab struct {
	Label, Link string
	Current     bool
}

func (s *console) now(v *visit) page {
	counts := v.countAll()
	data := nowPage{Counts: counts, Needs: needsOf(v, counts), Running: runsOf(v), Held: heldOf(v, counts.Work)}
	data.Threads = must(v, api.ListThreads, api.ListThreadsRequest{Page: api.Page{Limit: threadsOnNow}}).Threads
	data.Agents = must(v, api.GetWork, api.WorkRequest{Limit: longOnNow})
	if v.Counts() {
		in := asked[api.ActivityRequest](v, "period")
		data.Chart = newChart(must(v, api.GetActivity, in))
		for _, period := range []string{"15m", "1h", "24h", "7d"} {
			data.Periods = append(data.Periods, tab{period, v.link("period", period), period == cmp.Or(v.r.URL.Query().Get("period"), "1h")})
		}
	}
	return page{Template: "now", Section: "now", Title: "Now", Data: data}
}

func firstOf[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func someProposals(v *visit, only api.Selection, n int) []api.Proposal {
	if n == 0 {
		return nil
	}
	return must(v, api.ListProposals, api.ListProposalsRequest{Only: only, Page: api.Page{Limit: min(n, rowsOnNow)}}).Proposals
}

func needsOf(v *visit, counts api.Counts) (n needs) {
	alerts := must(v, api.ListAlerts, api.ListAlertsRequest{Page: api.Page{Limit: longOnNow + len(counts.Repeats)}}).Alerts
	n.Alerts = firstOf(slices.DeleteFunc(alerts, func(a api.Alert) bool { return slices.Contains(counts.Repeats, a.ID) }), longOnNow)
	n.Reviews = someProposals(v, api.OnlyReview, counts.Reviews)
	n.Asks = must(v, api.ListAsks, api.ListAsksRequest{Answerable: true, Page: api.Page{Limit: rowsOnNow}}).Asks
	return n
}

// runsOf puts work under a proposal first, since many short leases must not hide it.
func runsOf(v *visit) (runs []run) {
	for _, p := range someProposals(v, api.OnlyRunning, rowsOnNow) {
		if l := may(v, api.GetLease, api.ByID{ID: p.Lease}); l != nil {
			runs = append(runs, run{*l, &p})
		}
	}
	for _, l := range must(v, api.ListLeases, api.ListLeasesRequest{Page: api.Page{Limit: longOnNow}}).Leases {
		if !slices.ContainsFunc(runs, func(r run) bool { return r.ID == l.ID }) {
			runs = append(runs, run{Lease: l})
		}
	}
	return firstOf(runs, longOnNow)
}

// heldOf puts holds on whole resources first, and shows only the nearest maintenance.
func heldOf(v *visit, counts api.WorkCounts) (h held) {
	const windows = 2
	h.Blocking = someProposals(v, api.OnlyBlocking, counts.Blocking)
	var onProposals []api.Hold
	for _, hold := range must(v, api.ListHolds, api.ListHoldsRequest{Page: api.Page{Limit: 1000}}).Holds {
		switch {
		case hold.Upcoming:
			h.Upcoming = append(h.Upcoming, hold)
		case hold.Proposal == 0:
			h.Standing = append(h.Standing, hold)
		default:
			onProposals = append(onProposals, hold)
		}
	}
	slices.SortFunc(h.Upcoming, func(a, b api.Hold) int { return a.StartsAt.Compare(b.StartsAt) })
	h.Standing, h.Upcoming = firstOf(append(h.Standing, onProposals...), rowsOnNow), firstOf(h.Upcoming, windows)
	return h
}
