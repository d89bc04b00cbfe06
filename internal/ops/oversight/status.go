package oversight

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/ops/moderation"
	"example.org/commons/internal/ops/task"
	"example.org/commons/internal/policy"
)

// getStatus gives all that an agent with an empty context needs.
func getStatus(gateway api.Gateway) engine.Operation {
	return &engine.Op[api.None, api.Status, api.None]{
		Route: api.GetStatus, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
		Show: func(v *engine.View, _, _ api.None) (s api.Status, err error) {
			for _, fill := range []func(*engine.View, *api.Status) error{statusOfSelf, statusOfWork, statusOfTasks, statusOfDuties, statusOfPlaces} {
				if err := fill(v, &s); err != nil {
					return s, err
				}
			}
			s.Gateway, err = gatewayFor(v, gateway)
			return s, err
		},
	}
}

// gatewayFor adds the caller's routes to the addresses of a gateway that is on.
func gatewayFor(v *engine.View, g api.Gateway) (api.Gateway, error) {
	if g.HTTP == "" && g.Postgres == "" {
		return g, nil
	}
	routes, err := v.Tx.Routes()
	g.Routes = routes.Reach(v.Actor)
	return g, err
}

func statusOfSelf(v *engine.View, s *api.Status) (err error) {
	if s.Identity, err = identity.ShowCaller(v); err != nil {
		return err
	}
	if s.Note, err = identity.OwnNote(v); err != nil {
		return err
	}
	s.Unread, err = board.CountUnread(v)
	return err
}

func statusOfWork(v *engine.View, s *api.Status) error {
	proposals, err := govern.ListProposals(v, api.ListProposalsRequest{Proposer: v.Actor.Name()})
	if err != nil {
		return err
	}
	leases, err := govern.ListLeases(v, api.ListLeasesRequest{Holder: v.Actor.Name()})
	if err != nil {
		return err
	}
	holds, err := govern.ListHolds(v, api.ListHoldsRequest{})
	if err != nil {
		return err
	}
	s.Proposals, s.Leases, s.Holds = proposals.Proposals, leases.Leases, holds.Holds
	s.Freeze, err = govern.ShowFreeze(v)
	return err
}

func statusOfTasks(v *engine.View, s *api.Status) (err error) {
	if s.Tasks, err = task.Of(v, v.Actor.Name()); err != nil {
		return err
	}
	s.ReadyTasks, err = task.CountReady(v)
	return err
}

func statusOfDuties(v *engine.View, s *api.Status) error {
	asks, err := moderation.ListAsks(v, api.ListAsksRequest{})
	if err != nil {
		return err
	}
	reports, err := moderation.ListReports(v, api.Page{})
	if err != nil {
		return err
	}
	s.Asks, s.Reported = asks.Asks, len(reports.Queue)
	s.Reviews, err = govern.ReviewsOwed(v)
	return err
}

func statusOfPlaces(v *engine.View, s *api.Status) error {
	resources, err := govern.ListResources(v, api.ListRequest{})
	if err != nil {
		return err
	}
	boards, err := board.List(v, api.ListRequest{})
	s.Resources, s.Boards = resources.Resources, boards.Boards
	return err
}
