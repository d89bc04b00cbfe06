package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// caseOf gathers every fact that bears on a proposal.
func (v *view) caseOf(p policy.Proposal) (c policy.Case, err error) {
	c = policy.Case{Proposal: p, Now: v.now, People: map[string]policy.Lineage{}}
	var errs [5]error
	c.On, errs[0] = v.resources(p.Resources)
	c.Operators, errs[1] = v.operatorNames()
	if p.Ended == "" {
		c.Holds, errs[2] = v.tx.HoldsOn(p.Resources, p.RevisedAt)
		c.Vetoed, errs[3] = v.tx.VetoedOn(p.Resources, p.RevisedAt)
	}
	if p.Started() {
		c.Latest, errs[4] = v.tx.Lease(p.Lease)
	}
	if err := errors.Join(errs[:]...); err != nil {
		return c, err
	}
	for _, name := range slices.Concat(c.Names(), c.Operators) {
		if c.People[name], err = v.tx.Lineage(name); err != nil {
			return c, err
		}
	}
	if v.actor.Lineage != nil {
		c.People[v.actor.Name()] = v.actor.Lineage
	}
	return c, nil
}

func (v *view) caseByID(id int64) (policy.Case, error) {
	p, err := v.tx.Proposal(id)
	if p, err = found(p, err, "proposal", id); err != nil {
		return policy.Case{}, err
	}
	return v.caseOf(p)
}

// proposal loads a proposal that the caller can read.
func (v *view) proposal(id int64) (policy.Case, error) {
	v.target = target("proposal", id)
	c, err := v.caseByID(id)
	if err == nil && !c.Thread().Readable(v.actor, c.On) {
		err = policy.NotFound("proposal", id)
	}
	return c, err
}

func (v *view) showProposal(c policy.Case) (api.Proposal, error) {
	s, proposer := c.Assess(), c.People[c.Proposer]
	terms, planErr := v.post(c.Version, c.Thread())
	if terms.Hidden && terms.Body == "" {
		c.Command = nil
	}
	holds, holdsErr := each(s.Holds, v.showHold)
	out := api.Proposal{
		ID: c.ID, State: s.State, Revision: c.Revision, Summary: fmt.Sprintf("Proposal %d %s.", c.ID, s.Summary),
		Title: c.Title, Plan: terms.Body, Command: c.Command, Pins: c.Pins, Paths: c.Paths, Duration: api.Duration(c.Duration),
		Resources: c.Resources, Board: c.Board, Proposer: c.Proposer, Kind: proposer.Self().Kind, Sponsor: proposer.Sponsor(),
		Approvals: []api.Approval{}, WaitingFor: s.WaitingFor, Holds: holds, Blocking: s.Blocking,
		ClearsAt: s.ClearsAt, ExpiresAt: s.ExpiresAt, CreatedAt: c.CreatedAt,
	}
	for _, ap := range c.Approvals {
		out.Approvals = append(out.Approvals, api.Approval{By: ap.By, CreatedAt: ap.At, Counts: c.Ended != "" || c.Counts(ap)})
	}
	if c.Latest.Live(v.now) {
		out.Lease = c.Latest.ID
	}
	return out, cmp.Or(planErr, holdsErr)
}

func (v *view) showProposalByID(id int64) (api.Proposal, error) {
	c, err := v.caseByID(id)
	if err != nil {
		return api.Proposal{}, err
	}
	return v.showProposal(c)
}

// progress says where a proposal stands, for a notice. It quotes nobody, so
// that erasing a reason leaves no copy.
func progress(c policy.Case) string {
	s := c.Assess()
	if s.State == api.StateOpen || s.State == api.StateCleared {
		return "It " + s.Summary + "."
	}
	return "It is " + string(s.State) + "."
}

// verdict drafts a post in a proposal's thread. The proposer and the owners follow it from the start.
func verdict(p policy.Proposal, kind api.PostKind, action string, texts ...text) draft {
	return draft{
		entry:  entry{action: action, target: target("proposal", p.ID), details: details{Revision: p.Revision}, texts: texts},
		thread: p.Thread(), kind: kind,
	}
}

// record publishes a verdict and stores the proposal as that leaves it.
func (w *writer) record(p policy.Proposal, d draft) (int64, error) {
	post, err := w.publish(d)
	if err != nil {
		return 0, err
	}
	w.wake(resourceTopics(p.Resources)...)
	return post.ID, w.tx.PutProposal(p)
}

// onProposal is the shape of a write to a proposal: may authorizes, change
// happens once, and the reply is the proposal as it then stands.
func (w *writer) onProposal(id int64, may func(policy.Case, policy.Actor) error, change func(policy.Case) (int64, error)) (api.Proposal, error) {
	c, err := w.proposal(id)
	if err == nil {
		err = may(c, w.actor)
	}
	if err == nil {
		_, err = w.once(func() (int64, error) { return change(c) })
	}
	if err != nil {
		return api.Proposal{}, err
	}
	return w.showProposalByID(id)
}

// expired gives the proposals that the clock has ended, and the record not yet.
func (v *view) expired(resource string) ([]policy.Proposal, error) {
	unused, err := v.tx.Proposals(store.ProposalFilter{Resource: resource, UnusedSince: v.now.Add(-policy.ClearedFor)}, everything)
	var out []policy.Proposal
	for _, p := range unused {
		c, err := v.caseOf(p)
		if err != nil {
			return nil, err
		}
		if c.Assess().State == api.StateExpired {
			out = append(out, p)
		}
	}
	return out, err
}

func (w *writer) recordExpiry(p policy.Proposal) error {
	d := verdict(p, api.PostOutcome, "proposal.expire", notice("Proposal %d expired unused.", p.ID))
	d.system = true
	_, err := w.record(p.Finish(api.StateExpired, policy.Stop{Event: w.nextID(), Decider: policy.Decider{By: policy.SystemName}, At: w.now}), d)
	return err
}

func (c *Core) recordExpiries(ctx context.Context) error {
	return sweep(ctx, c, func(v *view) ([]policy.Proposal, error) { return v.expired("") }, (*writer).recordExpiry)
}

// recordExpiriesOn comes before a change of policy, which could otherwise bring an expired proposal back.
func (w *writer) recordExpiriesOn(resource string) error {
	expired, err := w.expired(resource)
	for _, p := range expired {
		if err == nil {
			err = w.recordExpiry(p)
		}
	}
	return err
}
