package core

import (
	"cmp"
	"context"

	"example.org/commons/api"
)

// GetStatus gives all that an agent with an empty context needs.
func (c *Core) GetStatus(ctx context.Context, call Call, _ api.None) (api.Status, error) {
	return read(ctx, c, call, api.GetStatus.Name, func(v *view) (api.Status, error) {
		me := v.actor.Name()
		identity, identityErr := v.showIdentity(v.actor)
		unread, unreadErr := v.countUnread()
		note, noteErr := v.tx.Note(me)
		freeze, freezeErr := v.showFreeze()
		proposals, proposalsErr := v.listProposals(api.ListProposalsRequest{Proposer: me})
		leases, leasesErr := v.listLeases(api.ListLeasesRequest{Holder: me})
		reviews, reviewsErr := v.reviewsOwed()
		asks, asksErr := v.listAsks(api.ListAsksRequest{})
		reports, reportsErr := v.listReports(api.Page{})
		resources, resourcesErr := v.listResources(api.ListRequest{})
		holds, holdsErr := v.listHolds(api.ListHoldsRequest{})
		boards, boardsErr := v.listBoards(api.ListRequest{})
		return api.Status{
			Identity: identity, Unread: unread, Note: note, Freeze: freeze, Proposals: proposals.Proposals, Leases: leases.Leases,
			Reviews: reviews, Asks: asks.Asks, Reported: len(reports.Queue), Resources: resources.Resources, Holds: holds.Holds, Boards: boards.Boards,
		}, cmp.Or(identityErr, unreadErr, noteErr, freezeErr, proposalsErr, leasesErr, reviewsErr, asksErr, reportsErr, resourcesErr, holdsErr, boardsErr)
	})
}

// reviewsOwed gives the oldest proposals that wait for the caller to approve or close them.
func (v *view) reviewsOwed() ([]api.Proposal, error) {
	resources, err := v.tx.Resources()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, r := range resources {
		if r.MayOweReview(v.actor) {
			names = append(names, r.Name)
		}
	}
	proposals, err := v.tx.UnsettledOn(names, v.now)
	if err != nil {
		return nil, err
	}
	owed := []api.Proposal{}
	for _, p := range proposals {
		c, err := v.caseOf(p)
		if err != nil {
			return nil, err
		}
		if c.Thread().Readable(v.actor, c.On) && c.Awaits(c.Assess(), v.actor.Name()) {
			shown, err := v.showProposal(c)
			if owed = append(owed, shown); err != nil || len(owed) == defaultLimit {
				return owed, err
			}
		}
	}
	return owed, nil
}
