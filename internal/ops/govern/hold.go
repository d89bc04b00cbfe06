package govern

import (
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// holdable is a proposal, or else a whole resource.
type holdable struct {
	proposal *policy.Case
	resource policy.Resource
}

var placeHold = &engine.Op[api.HoldRequest, api.Hold, holdable]{
	Route: api.PlaceHold, Access: policy.ByScope, Lane: engine.Urgent, Budget: policy.ForStops,
	Authorize: func(v *engine.View, in api.HoldRequest) (holdable, error) {
		if (in.Proposal == 0) == (strings.TrimSpace(in.Resource) == "") {
			return holdable{}, api.Invalid("proposal", "or resource must be given, and not both")
		}
		if in.Proposal != 0 {
			c, err := caseToStop(v, in.Proposal, policy.Case.NeedReview)
			return holdable{proposal: &c}, err
		}
		r, err := Resource(v, "resource", in.Resource)
		if err != nil {
			return holdable{}, err
		}
		return holdable{resource: r}, r.MayHold(v.Actor)
	},
	MayApply: func(_ *engine.View, _ api.HoldRequest, held holdable) error { return held.resource.InService() },
	Apply: func(w *engine.Writer, in api.HoldRequest, held holdable) (int64, error) {
		if err := policy.Required("reason", in.Reason); err != nil {
			return 0, err
		}
		if held.proposal != nil {
			return holdProposal(w, *held.proposal, in)
		}
		r := held.resource
		h, err := r.Hold(w.Actor, in.TTL.Std())
		if err != nil {
			return 0, err
		}
		return announceHold(w, r, h, &event.HoldPlaced{ExpiresAt: h.Until}, event.Reason(in.Reason), holdNotice(h, r.Name, w.Now))
	},
	Show: showResultingHold[api.HoldRequest, holdable],
}

var liftHold = &engine.Op[api.LiftRequest, api.Hold, policy.Hold]{
	Route: api.LiftHold, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.LiftRequest) (policy.Hold, error) {
		v.Target = event.OnHold.ID(in.ID)
		h, err := v.Tx.Hold(in.ID)
		if err != nil {
			return h, engine.Missing(err, "hold", in.ID)
		}
		return h, mayLift(v, h)
	},
	Apply: func(w *engine.Writer, in api.LiftRequest, h policy.Hold) (int64, error) {
		if err := h.Liftable(w.Now); err != nil {
			return 0, err
		}
		texts := event.Texts{event.Reason(in.Reason), event.Notice("%s lifted hold %d.", w.Actor.Name(), h.Event)}
		return h.Event, lift(w, h, board.Draft{Texts: texts})
	},
	Show: showResultingHold[api.LiftRequest, policy.Hold],
}

var listHolds = &engine.Op[api.ListHoldsRequest, api.HoldList, api.None]{
	Route: api.ListHolds, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListHoldsRequest, _ api.None) (api.HoldList, error) {
		return ListHolds(v, in)
	},
}

// ListHolds lists the holds that the caller can see.
func ListHolds(v *engine.View, in api.ListHoldsRequest) (out api.HoldList, err error) {
	var filter store.HoldFilter
	if filter.Resource, err = ResourceFilter(v, in.Resource); err != nil {
		return out, err
	}
	if !in.All {
		filter.StandAt = v.Now
	}
	out.Holds, out.Next, err = engine.List[policy.Hold, api.Hold]{
		Fetch: func(w store.Window) ([]policy.Hold, error) { return v.Tx.Holds(filter, w) },
		ID:    func(h policy.Hold) int64 { return h.Event },
		Keep:  func(h policy.Hold) (bool, error) { return seesHold(v, h) },
		Show:  func(h policy.Hold) (api.Hold, error) { return showHold(v, h) },
	}.Page(in.Page)
	return out, err
}

// visibleHolds gives all the holds of a filter that the caller can see, newest first.
func visibleHolds(v *engine.View, filter store.HoldFilter) (visible []policy.Hold, err error) {
	holds, err := v.Tx.Holds(filter, engine.Everything)
	if err != nil {
		return nil, err
	}
	for _, h := range holds {
		seen, err := seesHold(v, h)
		if err != nil {
			return nil, err
		}
		if seen {
			visible = append(visible, h)
		}
	}
	return visible, nil
}

func seesHold(v *engine.View, h policy.Hold) (bool, error) {
	resources, err := engine.Each(h.Resources, v.Tx.Resource)
	if err != nil {
		return false, err
	}
	var held policy.Proposal
	if h.Proposal != 0 {
		if held, err = v.Tx.Proposal(h.Proposal); err != nil {
			return false, err
		}
	}
	return h.Visible(v.Actor, resources, held.Thread()), nil
}

func mayLift(v *engine.View, h policy.Hold) error {
	seen, err := seesHold(v, h)
	if err != nil {
		return err
	}
	if !seen && h.By != v.Actor.Name() {
		return policy.NotFound("hold", h.Event)
	}
	if h.Proposal == 0 {
		return h.MayLift(v.Actor, nil)
	}
	held, err := Case(v, h.Proposal)
	if err != nil {
		return err
	}
	return h.MayLift(v.Actor, &held)
}

func showResultingHold[In, Subject any](v *engine.View, _ In, _ Subject) (api.Hold, error) {
	return ShowHold(v, v.Result)
}

// ShowHold shows a hold to a caller that may know of it.
func ShowHold(v *engine.View, id int64) (api.Hold, error) {
	h, err := v.Tx.Hold(id)
	if err != nil {
		return api.Hold{}, err
	}
	return showHold(v, h)
}

func showHold(v *engine.View, h policy.Hold) (api.Hold, error) {
	resources, err := engine.Each(h.Resources, v.Tx.Resource)
	if err != nil {
		return api.Hold{}, err
	}
	by := h.By
	h = v.Actor.VeilOn(resources...).Hold(h)
	out := api.Hold{
		ID: h.Event, Proposal: h.Proposal, Thread: h.Thread, By: h.By, ByKind: api.System, Reason: h.Reason,
		Standing: h.Stands(v.Now), Upcoming: h.Pending(v.Now) && !h.Stands(v.Now), Maintenance: h.Maintenance,
		StartsAt: h.At, ExpiresAt: h.Until, LiftedAt: h.LiftedAt,
	}
	if h.Proposal == 0 {
		out.Resource = resources[0].Name
	}
	if by == policy.SystemName {
		return out, nil
	}
	author, err := v.Tx.Lineage(by)
	if err != nil {
		return out, err
	}
	out.ByKind = author.Self().Kind
	return out, nil
}
