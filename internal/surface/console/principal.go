package console

import (
	"slices"

	"example.org/commons/api"
)

type principalPage struct {
	api.Principal
	Live, Ended               *api.TokenList
	MoreLive, MoreEnded       pager
	Work                      *api.WorkList
	Leases                    []api.Lease
	Proposals                 []api.Proposal
	MoreLeases, MoreProposals pager
	Children                  []*branch
	More                      pager // of its children
	Logged                    bool  // the visitor reads its part of the log
	Acts                      []api.Event
	Usage                     *usage
}

func (s *console) principal(v *visit) page {
	few := func(cursor string) api.Page { return api.Page{Cursor: v.pageBy(cursor).Cursor, Limit: 20} }
	data := principalPage{Principal: must(v, api.GetPrincipal, asked[api.ByName](v, "name"))}
	data.Live = may(v, api.ListTokens, api.ListTokensRequest{Name: data.Name, State: api.TokenLive, Page: few("live")})
	if data.Live != nil { // the same people may read all of these
		data.Ended = new(must(v, api.ListTokens, api.ListTokensRequest{Name: data.Name, State: api.TokenEnded, Page: few("ended")}))
		data.MoreLive, data.MoreEnded = v.moreBy("live", data.Live.Next), v.moreBy("ended", data.Ended.Next)
		data.Usage = s.usageOf(v, api.UsageRequest{Principal: data.Name})
	}
	if data.Kind == api.Agent {
		data.Work = may(v, api.GetWork, api.WorkRequest{Name: data.Name})
	}
	leases := must(v, api.ListLeases, api.ListLeasesRequest{Holder: data.Name, Page: few("leases")})
	data.Leases, data.MoreLeases = leases.Leases, v.moreBy("leases", leases.Next)
	proposals := must(v, api.ListProposals, api.ListProposalsRequest{Proposer: data.Name, Page: few("proposals")})
	data.Proposals, data.MoreProposals = proposals.Proposals, v.moreBy("proposals", proposals.Next)
	children := must(v, api.ListPrincipals, api.ListPrincipalsRequest{Parent: data.Name, Retired: true, Page: few("cursor")})
	data.Children, data.More = tree(children.Principals), v.more(children.Next)
	if data.Logged = v.Operator || v.spaceOf(data.Name) != ""; data.Logged {
		v.call.Space = data.Space
		data.Acts = must(v, api.ListEvents, api.LogRequest{Actor: data.Name, Newest: true, Page: api.Page{Limit: 20}}).Events
	}
	return page{Template: "principal", Section: "fleet", Title: data.Name, Data: data}
}

// Limit gives how ancestors limit one of its grants, or nil.
func (p principalPage) Limit(scope string) *api.GrantLimit {
	if i := slices.IndexFunc(p.GrantLimits, func(l api.GrantLimit) bool { return l.Scope == scope }); i >= 0 {
		return &p.GrantLimits[i]
	}
	return nil
}

// Ends reports whether undoing a restraint here would free it of that: the restraint is its own, and no other like it is in the way.
func (p principalPage) Ends(r api.Restraint) bool {
	return r.Principal == p.Name && !slices.ContainsFunc(p.Restraints, func(other api.Restraint) bool {
		return other != r && other.State == r.State && (other.Board == "" || other.Board == r.Board)
	})
}

func reinstate(v *visit, in api.StandingRequest) answer {
	if must(v, api.Reinstate, in).State == api.Suspended {
		return answer{Says: "You ended its own suspension, but it stays stopped through one above it.", Tone: "warn"}
	}
	return answer{}
}

func transfer(v *visit, in api.TransferRequest) answer {
	if must(v, api.Transfer, in).Children == 0 {
		return answer{Says: "They had no agents to hand over. Any invites of theirs have the new sponsor."}
	}
	return answer{}
}

// atWork reports whether a suspension would still stop a principal.
func atWork(p api.Principal) bool { return p.State == api.Active || p.State == api.Silenced }

// agentAtWork is false for a person, and for whom the visitor cannot see.
func agentAtWork(v *visit, name string) bool {
	p := may(v, api.GetPrincipal, api.ByName{Name: name})
	return p != nil && p.Kind != api.Human && atWork(*p)
}
