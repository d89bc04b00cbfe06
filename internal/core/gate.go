package core

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// gate asks policy.Gate. Any error on the way is a no.
func (v *view) gate(act policy.Act) (policy.Lease, error) {
	v.target = target("resource", act.Resource)
	freeze, err := v.tx.Freeze()
	if err != nil {
		return policy.Lease{}, err
	}
	switch site, err := v.tx.ResourceState(act.Resource, v.now); {
	case errors.Is(err, store.ErrNotFound):
		return policy.Gate(v.actor, freeze, nil, act)
	case err != nil:
		return policy.Lease{}, err
	default:
		l, err := policy.Gate(v.actor, freeze, &site, act)
		return l, v.recallProposal(site.Resource, err)
	}
}

// recallProposal gives the refusal, pointing to the caller's latest proposal on r
// where it would have asked for a new one. A failure here only costs that hint.
func (v *view) recallProposal(r policy.Resource, refusal error) error {
	e, ok := errors.AsType[*api.Error](refusal)
	if !ok || !r.WantsProposal(e) {
		return refusal
	}
	own, _ := v.tx.Proposals(store.ProposalFilter{Resource: r.Name, Proposer: v.actor.Name()}, store.Window{Limit: 5})
	for _, p := range own {
		if c, err := v.caseOf(p); err == nil {
			if better := c.Instead(e); better != nil {
				return better
			}
		}
	}
	return refusal
}

// Gate says whether the caller may act on a resource now.
func (c *Core) Gate(ctx context.Context, call Call, in api.GateRequest) (api.Pass, error) {
	pass, err := read(ctx, c, call, api.Gate.Name, func(v *view) (api.Pass, error) {
		resource, resourceErr := policy.ParseName("resource", in.Resource)
		paths, pathErr := policy.ParseFiles("path", []string{in.Path})
		if err := cmp.Or(resourceErr, pathErr); err != nil {
			return api.Pass{}, policy.GateRefusal(err)
		}
		l, err := v.gate(policy.Act{Resource: resource, Paths: paths, Lease: in.Lease, Read: in.Read})
		if err != nil {
			return api.Pass{}, err
		}
		return api.Pass{Allowed: true, Principal: v.actor.Name(), Resource: resource, Lease: l.ID, Proposal: l.Proposal, ExpiresAt: l.ExpiresAt}, nil
	})
	if err == nil {
		c.counts.gateAllowed.Add(1)
	} else {
		c.counts.gateDenied.Add(1)
	}
	return pass, err
}

// WatchLease waits while the gate allows all that a lease covers, and gives its denial as soon as there is one.
func (c *Core) WatchLease(ctx context.Context, call Call, in api.WatchRequest) (api.Lease, error) {
	return readUntil(ctx, c, call, api.WatchLease.Name, in.Wait, func(v *view) (api.Lease, *watch, error) {
		l, _, err := v.lease(in.ID)
		if err := cmp.Or(err, l.NeedHolder(v.actor)); err != nil {
			return api.Lease{}, nil, err
		}
		changes := []time.Time{l.ExpiresAt}
		for _, resource := range l.Resources {
			site, siteErr := v.tx.ResourceState(resource, v.now)
			changes = append(changes, site.ChangesAt(v.now))
			if _, err := v.gate(policy.Act{Resource: resource, Paths: l.Paths, Lease: l.ID}); err != nil || siteErr != nil {
				return api.Lease{}, nil, cmp.Or(err, siteErr)
			}
		}
		out, err := v.showLease(l)
		return out, v.watch(policy.Soonest(v.now, changes...), append(resourceTopics(l.Resources), topicFreeze)...), err
	})
}
