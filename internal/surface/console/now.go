package console

import (
	"cmp"
	"slices"

	"example.org/commons/api"
)

type nowPage struct {
	api.Status
	Blocking, Running []api.Proposal
	Leases            api.LeaseList // those with no proposal
	Older             string        // the cursor of unfinished proposals that were not looked at
	Alerts            []api.Alert
	Work              api.WorkList
	Threads           []api.Thread
	Chart             *chart
	Periods           []tab
	NeedsMe, Held     int
}

type tab struct {
	Label, Link string
	Current     bool
}

func (s *console) now(v *visit) page {
	const shownLeases, shownThreads = 12, 8
	data := nowPage{Status: must(v, api.GetStatus, api.None{})}
	unfinished := must(v, api.ListProposals, api.ListProposalsRequest{Page: api.Page{Limit: 200}})
	data.Older = unfinished.Next.Next
	for _, p := range unfinished.Proposals {
		switch {
		case p.State == api.StateRunning:
			data.Running = append(data.Running, p)
		case p.Blocking && !slices.ContainsFunc(data.Reviews, func(r api.Proposal) bool { return r.ID == p.ID }):
			data.Blocking = append(data.Blocking, p)
		}
	}
	data.Leases = must(v, api.ListLeases, api.ListLeasesRequest{Page: api.Page{Limit: shownLeases + len(data.Running)}})
	data.Leases.Leases = slices.DeleteFunc(data.Leases.Leases, func(l api.Lease) bool { return l.Proposal != 0 })
	data.Threads = must(v, api.ListThreads, api.ListThreadsRequest{Page: api.Page{Limit: shownThreads}}).Threads
	data.Alerts = must(v, api.ListAlerts, api.ListAlertsRequest{}).Alerts
	data.Work = must(v, api.GetWork, api.WorkRequest{})
	data.NeedsMe = len(data.Alerts) + len(data.Reviews) + len(data.Asks) + data.Reported
	data.Held = len(data.Blocking)
	for _, h := range data.Holds {
		if h.Standing {
			data.Held++
		}
	}
	if v.Counts() {
		in := asked[api.ActivityRequest](v, "period")
		data.Chart = newChart(must(v, api.GetActivity, in))
		for _, period := range []string{"15m", "1h", "24h", "7d"} {
			data.Periods = append(data.Periods, tab{period, v.link("period", period), period == cmp.Or(v.r.URL.Query().Get("period"), "1h")})
		}
	}
	return page{Template: "now", Section: "now", Title: "Now", Data: data}
}
