package console

import (
	"slices"
	"time"

	"example.org/commons/api"
)

type resourcePage struct {
	api.ResourceDetail
	Proposals api.ProposalList
	Logged    bool // the visitor reads its part of the log
	Timeline  []moment
	Usage     *usage
	Route     *api.ResourceRoute
}

// moment is an entry in a resource's timeline. One of its pointers is set.
type moment struct {
	At     time.Time
	Lease  *api.Lease
	Hold   *api.Hold
	Signal *api.Signal
}

func (s *console) resource(v *visit) page {
	recent := api.Page{Limit: 20}
	data := resourcePage{ResourceDetail: must(v, api.GetResource, asked[api.ByName](v, "name"))}
	if data.Logged = v.Operator || v.spaceOf(data.Name) != ""; data.Logged || slices.Contains(data.Owners, v.me.Name) {
		data.Usage = s.usageOf(v, api.UsageRequest{Resource: data.Name})
	}
	data.Route = may(v, api.GetRoute, api.ByName{Name: data.Name})
	data.Proposals = must(v, api.ListProposals, api.ListProposalsRequest{Resource: data.Name, Page: api.Page{Limit: 10}})
	for _, l := range must(v, api.ListLeases, api.ListLeasesRequest{Resource: data.Name, All: true, Page: recent}).Leases {
		data.Timeline = append(data.Timeline, moment{At: l.CreatedAt, Lease: &l})
	}
	for _, h := range must(v, api.ListHolds, api.ListHoldsRequest{Resource: data.Name, All: true, Page: recent}).Holds {
		data.Timeline = append(data.Timeline, moment{At: h.StartsAt, Hold: &h})
	}
	for _, signal := range must(v, api.ListSignals, api.ListSignalsRequest{Resource: data.Name, Page: recent}).Signals {
		data.Timeline = append(data.Timeline, moment{At: signal.CreatedAt, Signal: &signal})
	}
	slices.SortStableFunc(data.Timeline, func(a, b moment) int { return b.At.Compare(a.At) })
	data.Timeline = firstOf(data.Timeline, recent.Limit) // further back, one of the lists may have been cut
	return page{Template: "resource", Section: "resources", Title: data.Name, Data: data}
}
