package console

import "example.org/commons/api"

type proposalsPage struct {
	Asked      api.ListProposalsRequest
	Selections []selection
	Proposals  []api.Proposal
	More       pager
}

type selection struct {
	Only  api.Selection
	Label string
}

var selections = []selection{
	{"", "Any"},
	{api.OnlyReview, "Waiting for you"},
	{api.OnlyUnapproved, "Waiting for anyone"},
	{api.OnlyRunning, "Running"},
	{api.OnlyBlocking, "Half done"},
	{api.OnlyRefiled, "Filed after a veto"},
}

func (s *console) proposals(v *visit) page {
	data := proposalsPage{Asked: asked[api.ListProposalsRequest](v, "all", "only", "resource", "proposer", "cursor"), Selections: selections}
	v.leadsAnywhere(data.Asked.Resource, data.Asked.Proposer)
	if list := filtered(v, api.ListProposals, data.Asked); list != nil {
		data.Proposals, data.More = list.Proposals, v.more(list.Next)
	}
	return page{Template: "proposals", Section: "proposals", Title: "Proposals", Data: data}
}
