package console

import (
	"fmt"
	"slices"

	"example.org/commons/api"
)

// rowsOfAnAlert is how many of its proposals or asks an alert's page shows.
const rowsOfAnAlert = 20

type alertPage struct {
	api.AlertDetail
	Holds      []api.Hold      // on all of its resource
	Frozen     bool            // all agents of its space are, or of the server if it has none
	Stoppable  map[string]bool // of those who asked, or whose work was interrupted
	Silent     *api.Principal
	Listed     []api.Proposal
	Selection  api.Selection // that has all its proposals
	Asked      []api.Ask
	Discussion discussion
}

var selectionOfAlert = map[api.AlertKind]api.Selection{api.AlertInterrupted: api.OnlyBlocking, api.AlertReviews: api.OnlyUnapproved, api.AlertRefiling: api.OnlyRefiled}

func isFinding(kind api.AlertKind) bool {
	return slices.Contains([]api.AlertKind{api.AlertSharedDrop, api.AlertNamesAsMessages, api.AlertNewWrites, api.AlertProbing}, kind)
}

// pageOfAlert starts the address of a thread's own page. It is "" for a warning that is no more than its thread, such as a freeze.
func pageOfAlert(v *visit, thread int64) string {
	switch a := may(v, api.GetAlert, api.ByID{ID: thread}); {
	case a == nil:
		return ""
	case isFinding(a.Kind):
		return "/findings/"
	}
	return "/alerts/"
}

func (s *console) alert(v *visit) page {
	in := asked[api.ThreadRequest](v, "id", "cursor")
	a := must(v, api.GetAlert, api.ByID{ID: in.ID})
	if isFinding(a.Kind) {
		return page{Redirect: fmt.Sprint("/findings/", a.ID)}
	}
	data := alertPage{AlertDetail: a, Selection: selectionOfAlert[a.Kind], Discussion: s.alertDiscussion(v, in)}
	data.Holds, data.Stoppable = wholeHolds(v, a.Resource), map[string]bool{}
	if a.Resource == "" { // the others offer a hold instead
		freeze := standingFreeze(v, a.Space)
		data.Frozen = freeze.Frozen && freeze.Space == a.Space
	}
	if a.Monitor != "" {
		data.Silent = may(v, api.GetPrincipal, api.ByName{Name: a.Monitor})
	}
	for _, id := range firstOf(a.Proposals, rowsOfAnAlert) {
		if p := may(v, api.GetProposal, api.ProposalRequest{ID: id}); p != nil {
			data.Listed = append(data.Listed, *p)
			if p.Blocking {
				data.Stoppable[p.Proposer] = agentAtWork(v, p.Proposer)
			}
		}
	}
	for _, id := range firstOf(a.Asks, rowsOfAnAlert) {
		if ask := may(v, api.GetAsk, api.GetAskRequest{ID: id}); ask != nil {
			data.Asked = append(data.Asked, *ask)
			data.Stoppable[ask.Asker] = agentAtWork(v, ask.Asker)
		}
	}
	return page{Template: "alert", Section: "alerts", Title: a.Title, Data: data, Feed: data.Discussion.feed()}
}

// alertDiscussion leaves out the step that leads to the evidence, since the page is that.
func (s *console) alertDiscussion(v *visit, in api.ThreadRequest) discussion {
	d := s.discussion(v, in)
	for i, p := range d.Posts {
		if p.Kind == api.PostAlert {
			d.Posts[i].Next = nil
		}
	}
	return d
}

// wholeHolds gives the holds that stand on all of a resource.
func wholeHolds(v *visit, resource string) []api.Hold {
	if resource == "" {
		return nil
	}
	list := may(v, api.ListHolds, api.ListHoldsRequest{Resource: resource, Page: api.Page{Limit: 1000}})
	if list == nil {
		return nil
	}
	return slices.DeleteFunc(list.Holds, func(h api.Hold) bool { return h.Proposal != 0 || !h.Standing })
}
