package govern

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// GateCounts is how often this node's gate has given each answer.
type GateCounts struct{ Allowed, Denied atomic.Int64 }

// Note counts an answer.
func (c *GateCounts) Note(refusal error) {
	if refusal != nil {
		c.Denied.Add(1)
		return
	}
	c.Allowed.Add(1)
}

// gate says whether the caller may act on a resource now.
func gate(counts *GateCounts) engine.Operation {
	return &engine.Op[api.GateRequest, api.Pass, api.Pass]{
		Route: api.Gate, Access: policy.ByScope, Lane: engine.Urgent, Budget: policy.ForReading,
		Authorize: func(v *engine.View, in api.GateRequest) (api.Pass, error) {
			act, err := policy.ParseAct(in)
			if err != nil {
				return api.Pass{}, err
			}
			// A service that asks about itself must never get the answer for a space's resource of the same short name.
			if act.Resource, err = v.ResourceMeant(act.Resource, func(policy.Resource) bool { return true }); err != nil {
				return api.Pass{}, err
			}
			l, err := Allow(v, act)
			if err != nil {
				return api.Pass{}, err
			}
			return api.Pass{Allowed: true, Principal: v.Actor.Name(), Resource: act.Resource, Lease: l.ID, Proposal: l.Proposal, ExpiresAt: l.ExpiresAt}, nil
		},
		Show: func(_ *engine.View, _ api.GateRequest, pass api.Pass) (api.Pass, error) { return pass, nil },
		Around: func(ctx context.Context, run engine.Run[api.GateRequest, api.Pass, api.Pass], in api.GateRequest) (api.Pass, error) {
			pass, err := run.Do(ctx, in)
			counts.Note(err)
			return pass, err
		},
	}
}

// watchLease waits while the gate allows all that a lease covers, and gives its denial as soon as there is one.
var watchLease = &engine.Op[api.WatchRequest, api.Lease, visibleLease]{
	Route: api.WatchLease, Access: policy.ByScope, Lane: engine.Urgent, Budget: policy.ForReading,
	Wait: func(in *api.WatchRequest) *api.Duration { return &in.Wait },
	Authorize: func(v *engine.View, in api.WatchRequest) (visibleLease, error) {
		l, err := loadLease(v, in.ID)
		if err != nil {
			return l, err
		}
		if err := l.NeedHolder(v.Actor); err != nil {
			return l, err
		}
		for _, resource := range l.Resources {
			if _, err := Allow(v, policy.Act{Resource: resource, Paths: l.Paths, Lease: l.ID}); err != nil {
				return l, err
			}
		}
		return l, nil
	},
	Show: func(v *engine.View, _ api.WatchRequest, l visibleLease) (api.Lease, error) {
		changes := []time.Time{l.ExpiresAt}
		for _, resource := range l.Resources {
			state, err := v.Tx.ResourceState(resource, v.Now)
			if err != nil {
				return api.Lease{}, err
			}
			changes = append(changes, policy.ResourceState{Holds: state.Holds}.ChangesAt(v.Now))
		}
		topics := slices.Concat(resourceTopics(l.Resources...), heldTopics(l.Resources...), []string{leaseTopic(l.ID), freezeTopic})
		v.WaitFor(policy.Soonest(v.Now, changes...), topics...)
		return showLease(l.Lease, v.Now), nil
	},
}

// Allow asks policy.Gate. Any error on the way is a no.
func Allow(v *engine.View, act policy.Act) (policy.Lease, error) {
	v.Target = event.OnResource.Named(act.Resource)
	if err := v.Recording().Check(v.Actor); err != nil {
		return policy.Lease{}, err
	}
	freeze, err := v.Tx.Freeze()
	if err != nil {
		return policy.Lease{}, err
	}
	state, err := stateForWork(v, act.Resource, act.Paths, act.Lease)
	if errors.Is(err, store.ErrNotFound) {
		return policy.Gate(v.Actor, freeze, nil, act)
	}
	if err != nil {
		return policy.Lease{}, err
	}
	l, err := policy.Gate(v.Actor, freeze, &state, act)
	if api.CodeOf(err) == api.CodeNoLease { // the refusal can say who is in the way
		if state, err = withOthersOn(v, state, act.Paths); err != nil {
			return policy.Lease{}, err
		}
		l, err = policy.Gate(v.Actor, freeze, &state, act)
	}
	return l, recallProposal(v, act.Resource, err)
}

// recallProposal gives the refusal, pointing to the caller's latest proposal on a
// resource where it would have asked for a new one. A failure here only costs that hint.
func recallProposal(v *engine.View, resource string, refusal error) error {
	e, ok := errors.AsType[*api.Error](refusal)
	if !ok || !policy.WantsProposal(e) {
		return refusal
	}
	own, _ := v.Tx.Proposals(store.ProposalFilter{Resource: resource, Proposer: v.Actor.Name()}, store.Window{Limit: 5})
	for _, p := range own {
		c, err := caseOf(v, p)
		if err != nil {
			break
		}
		if better := c.Instead(e); better != nil {
			return better
		}
	}
	return refusal
}
