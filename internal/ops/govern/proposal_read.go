package govern

import (
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// getProposal shows a proposal, or waits while it is open or held.
var getProposal = &engine.Op[api.ProposalRequest, api.Proposal, policy.Case]{
	Route: api.GetProposal, Access: policy.ByScope, Budget: policy.ForReading,
	Wait:      func(in *api.ProposalRequest) *api.Duration { return &in.Wait },
	Authorize: func(v *engine.View, in api.ProposalRequest) (policy.Case, error) { return ReadableCase(v, in.ID) },
	Show: func(v *engine.View, _ api.ProposalRequest, c policy.Case) (api.Proposal, error) {
		if s := c.Assess(); s.State == api.StateOpen || s.State == api.StateHeld {
			v.WaitFor(s.ChangesAt, append(resourceTopics(c.Resources...), proposalTopic(c.ID))...)
		}
		return showProposal(v, c)
	},
}

var listProposals = &engine.Op[api.ListProposalsRequest, api.ProposalList, api.None]{
	Route: api.ListProposals, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListProposalsRequest, _ api.None) (api.ProposalList, error) {
		return ListProposals(v, in)
	},
}

// listRevisions lists what a proposal has said.
var listRevisions = &engine.Op[api.RevisionsRequest, api.RevisionList, policy.Case]{
	Route: api.ListRevisions, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.RevisionsRequest) (policy.Case, error) { return ReadableCase(v, in.ID) },
	Show: func(v *engine.View, in api.RevisionsRequest, c policy.Case) (out api.RevisionList, err error) {
		out.Revisions, out.Next, err = engine.List[api.Revision, api.Revision]{
			Fetch: func(w store.Window) ([]api.Revision, error) { return v.Tx.Revisions(c.ID, w) },
			ID:    func(r api.Revision) int64 { return r.ID },
			Show: func(r api.Revision) (api.Revision, error) {
				post, err := board.ShowPost(v, r.ID, c.Thread())
				r.Title, r.Plan, r.CreatedAt = post.Title, post.Body, post.CreatedAt
				if post.Body == "" { // hidden from the caller
					r.Command, r.Paths, r.Pins, r.Requests = nil, nil, nil, nil
				}
				return r, err
			},
		}.Page(in.Page)
		return out, err
	},
}

// ListProposals lists the proposals that the caller can read.
func ListProposals(v *engine.View, in api.ListProposalsRequest) (out api.ProposalList, err error) {
	filter := store.ProposalFilter{Settled: in.All && in.Only == ""}
	if filter.Resource, err = ResourceFilter(v, in.Resource); err != nil {
		return out, err
	}
	if filter.Proposer, err = v.PrincipalFilter("proposer", in.Proposer); err != nil {
		return out, err
	}
	if filter.Family, err = identity.FamilyNamed(v, in.Family); err != nil {
		return out, err
	}
	filter.Started = in.Only == api.OnlyRunning || in.Only == api.OnlyBlocking
	cases := newSurvey(v)
	out.Proposals, out.Next, err = engine.List[int64, api.Proposal]{
		Fetch: func(w store.Window) ([]int64, error) { return v.Tx.ProposalIDs(filter, w) },
		ID:    func(id int64) int64 { return id },
		Keep:  func(id int64) (bool, error) { return cases.selected(id, in.Only) },
		Show: func(id int64) (shown api.Proposal, err error) {
			c, err := cases.byID(id)
			if err != nil {
				return shown, err
			}
			return showProposal(v, c)
		},
	}.Page(in.Page)
	return out, err
}

// showChanged shows the proposal that a call was about, as it now stands.
func showChanged[In any](v *engine.View, _ In, c policy.Case) (api.Proposal, error) {
	return showProposalByID(v, c.ID)
}

func showProposalByID(v *engine.View, id int64) (api.Proposal, error) {
	c, err := Case(v, id)
	if err != nil {
		return api.Proposal{}, err
	}
	return showProposal(v, c)
}

func showProposal(v *engine.View, c policy.Case) (api.Proposal, error) {
	s, proposer := c.Assess(), c.People[c.Proposer]
	terms, err := board.ShowPost(v, c.Version, c.Thread())
	if err != nil {
		return api.Proposal{}, err
	}
	if terms.Hidden && terms.Body == "" {
		c.Command, c.Requests = nil, nil
	}
	out := api.Proposal{
		ID: c.ID, State: s.State, Revision: c.Revision, Summary: fmt.Sprintf("Proposal %d %s.", c.ID, s.Summary),
		Title: c.Title, Plan: terms.Body, Command: c.Command, Pins: c.Pins, Paths: c.Paths, Duration: api.Duration(c.Duration),
		Resources: c.Resources, Board: c.Board, Proposer: c.Proposer, Kind: proposer.Self().Kind, Sponsor: proposer.Sponsor(),
		Requests: c.Requests.Strings(), Approvals: []api.Approval{}, WaitingFor: c.Veil.Names(s.WaitingFor), Blocking: s.Blocking,
		ClearsAt: s.ClearsAt, ExpiresAt: s.ExpiresAt, CreatedAt: c.CreatedAt, Attempts: c.StatedAttempts(), Failures: c.Failures,
	}
	for _, ap := range c.Approvals {
		out.Approvals = append(out.Approvals, api.Approval{By: ap.By, CreatedAt: ap.At, Counts: c.Ended != "" || c.Counts(ap)})
	}
	if c.Latest.Live(v.Now) {
		out.Lease = c.Latest.ID
	}
	if c.Tried() {
		if out.Traffic, err = v.Tx.ProposalTraffic(c.ID); err != nil {
			return out, err
		}
	}
	out.Holds, err = engine.Each(s.Holds, func(h policy.Hold) (api.Hold, error) { return showHold(v, h) })
	return out, err
}
