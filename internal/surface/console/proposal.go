package console

import (
	"fmt"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/text/termtext"
	"example.org/commons/internal/text/words"
)

type proposalPage struct {
	api.Proposal
	Discussion discussion
	Amendments []amendment
	Version    int64 // the post that holds the present plan
	Mine       bool
	Approved   bool              // by the visitor, who has nothing to add to that
	Done       string            // the totals of its traffic, if it had any
	Acts       []api.TrafficItem // its latest writes and refusals, for a visitor who may read them
}

type amendment struct {
	api.Revision
	Diff []diffLine
}

func (s *console) proposal(v *visit) page {
	const shownRevisions = 6
	in := asked[api.ThreadRequest](v, "id", "cursor")
	acts := latestActs(v, in.ID) // first, since listing them brings the totals up to date
	data := proposalPage{Proposal: must(v, api.GetProposal, api.ProposalRequest{ID: in.ID}), Discussion: s.discussion(v, in), Acts: acts}
	if data.Traffic != (api.TrafficTotals{}) {
		data.Done = words.Traffic(data.Traffic)
	}
	data.Mine = data.Proposer == v.me.Name
	data.Approved = slices.ContainsFunc(data.Approvals, func(a api.Approval) bool { return a.By == v.me.Name && a.Counts })
	revisions := must(v, api.ListRevisions, api.RevisionsRequest{ID: data.ID, Page: api.Page{Limit: shownRevisions}}).Revisions
	for i, r := range revisions {
		if r.Revision == data.Revision {
			data.Version = r.ID
		}
		if r.Revision <= data.Revision && i+1 < len(revisions) {
			data.Amendments = append(data.Amendments, amendment{r, diff(terms(revisions[i+1]), terms(r))})
		}
	}
	return page{Template: "proposal", Section: "proposals", Title: data.Title, Data: data, Feed: data.Discussion.feed()}
}

func latestActs(v *visit, proposal int64) []api.TrafficItem {
	const looked, shown = 1000, 20
	list := may(v, api.ListTraffic, api.ListTrafficRequest{Proposal: proposal, Page: api.Page{Limit: looked}})
	if list == nil {
		return nil
	}
	acts := slices.DeleteFunc(list.Items, func(t api.TrafficItem) bool { return t.Allowed && t.Read })
	return firstOf(acts, shown)
}

// terms writes out all that an approval is for, to be compared.
func terms(r api.Revision) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Title: %s\nCommand: %s\nDuration: %s\n", termtext.Line(r.Title), termtext.Command(r.Command), r.Duration)
	if r.Attempts > 0 {
		fmt.Fprintf(&b, "Attempts: %d\n", r.Attempts)
	}
	for _, path := range r.Paths {
		fmt.Fprintf(&b, "Path: %s\n", termtext.Line(path))
	}
	for _, request := range r.Requests {
		fmt.Fprintf(&b, "Request: %s\n", termtext.Line(request))
	}
	for _, pin := range r.Pins {
		fmt.Fprintf(&b, "Pinned: %s %s\n", termtext.Line(pin.Path), pin.SHA256)
	}
	return b.String() + "\n" + r.Plan
}
