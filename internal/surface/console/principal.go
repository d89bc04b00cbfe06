package console

import "example.org/commons/api"

type principalPage struct {
	api.Principal
	Tokens    *api.TokenList
	Work      *api.WorkList
	Leases    []api.Lease
	Proposals []api.Proposal
	Children  []*branch
	More      pager // of its children
	Logged    bool  // the visitor reads its part of the log
	Acts      []api.Event
	Usage     *usage
}

func (s *console) principal(v *visit) page {
	few := api.Page{Limit: 20}
	data := principalPage{Principal: must(v, api.GetPrincipal, asked[api.ByName](v, "name"))}
	data.Tokens = may(v, api.ListTokens, api.ListTokensRequest{Name: data.Name, Page: few})
	if data.Tokens != nil { // the same people may read both
		data.Usage = s.usageOf(v, api.UsageRequest{Principal: data.Name})
	}
	if data.Kind == api.Agent {
		data.Work = may(v, api.GetWork, api.WorkRequest{Name: data.Name})
	}
	data.Leases = must(v, api.ListLeases, api.ListLeasesRequest{Holder: data.Name}).Leases
	data.Proposals = must(v, api.ListProposals, api.ListProposalsRequest{Proposer: data.Name, Page: few}).Proposals
	children := must(v, api.ListPrincipals, api.ListPrincipalsRequest{Parent: data.Name, Retired: true, Page: api.Page{Cursor: v.page().Cursor, Limit: few.Limit}})
	data.Children, data.More = tree(children.Principals), v.more(children.Next)
	if data.Logged = v.Operator || v.spaceOf(data.Name) != ""; data.Logged {
		v.call.Space = data.Space
		data.Acts = must(v, api.ListEvents, api.LogRequest{Actor: data.Name, Newest: true, Page: few}).Events
	}
	return page{Template: "principal", Section: "fleet", Title: data.Name, Data: data}
}
