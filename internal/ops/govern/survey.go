package govern

import (
	"maps"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

// survey gathers the cases of many proposals, and loads once what those on the same resources share.
// A case has only the holds that may bind it, which is all that Assess needs.
type survey struct {
	v      *engine.View
	people map[string]policy.Lineage
	shared map[ground]*sharedFacts
}

// ground is the space of some proposals, and the resources that they name.
type ground struct{ space, resources string }

// sharedFacts is what bears alike on the proposals of one ground.
type sharedFacts struct {
	policy.Case
	holds policy.HoldIndex
	since time.Time // the holds and vetoes go back to this
}

func newSurvey(v *engine.View) *survey {
	return &survey{v: v, people: map[string]policy.Lineage{}, shared: map[ground]*sharedFacts{}}
}

func (s *survey) factsFor(p policy.Proposal) (*sharedFacts, error) {
	key := ground{p.Space, strings.Join(p.Resources, " ")}
	known, since := s.shared[key], p.RevisedAt
	if known != nil && !since.Before(known.since) {
		return known, nil
	}
	if known != nil {
		since = since.Truncate(24 * time.Hour) // so that few older proposals have it loaded again
	}
	c, err := caseOf(s.v, policy.Proposal{Proposer: p.Proposer, Space: p.Space, Resources: p.Resources, RevisedAt: since})
	if err != nil {
		return nil, err
	}
	maps.Copy(s.people, c.People)
	c.People = s.people
	s.shared[key] = &sharedFacts{c, policy.IndexHolds(c.Holds), since}
	return s.shared[key], nil
}

func (s *survey) caseOf(p policy.Proposal) (c policy.Case, err error) {
	if p.Ended != "" {
		return bareCase(s.v, p)
	}
	facts, err := s.factsFor(p)
	if err != nil {
		return c, err
	}
	c = facts.Case
	c.Proposal, c.Holds, c.Vetoed = p, facts.holds.For(p), nil
	if p.Started() {
		if c.Latest, err = s.v.Tx.Lease(p.Lease); err != nil {
			return c, err
		}
	}
	if err := addPeople(s.v, c, c.Names()...); err != nil {
		return c, err
	}
	for _, vetoed := range facts.Vetoed {
		if c.TwinOf(vetoed) {
			c.Vetoed = append(c.Vetoed, vetoed)
		}
	}
	return c, nil
}

func (s *survey) byID(id int64) (policy.Case, error) {
	p, err := s.v.Tx.Proposal(id)
	if err != nil {
		return policy.Case{}, err
	}
	return s.caseOf(p)
}

// readable loads a proposal, and reports whether the caller can read it. The server reads all.
func (s *survey) readable(id int64) (policy.Proposal, bool, error) {
	p, err := s.v.Tx.Proposal(id)
	if err != nil || s.v.Actor.Lineage == nil {
		return p, err == nil, err
	}
	readable, err := board.Readable(s.v, p.Thread())
	return p, readable, err
}

// selected reports whether the caller can read a proposal, and has asked for such a one.
func (s *survey) selected(id int64, only api.Selection) (bool, error) {
	p, readable, err := s.readable(id)
	if err != nil || !readable || only == "" {
		return readable, err
	}
	c, err := s.caseOf(p)
	return err == nil && c.Selected(c.Assess(), only, s.v.Actor.Name()), err
}

// each visits those of some proposals that the caller can read.
func (s *survey) each(ids []int64, visit func(policy.Case, policy.Assessment)) error {
	for _, id := range ids {
		p, readable, err := s.readable(id)
		if err != nil {
			return err
		}
		if !readable {
			continue
		}
		c, err := s.caseOf(p)
		if err != nil {
			return err
		}
		visit(c, c.Assess())
	}
	return nil
}

// EachUnsettled visits, oldest first, the proposals that have not ended or still block their resources. The server and the
// people in charge get all that they can read. Anyone else gets those on the resources where they may owe a review.
func EachUnsettled(v *engine.View, visit func(policy.Case, policy.Assessment)) error {
	all := v.Actor.Lineage == nil || v.Actor.InCharge()
	names, err := resourceNames(v, func(r policy.Resource) bool { return all || r.MayOweReview(v.Actor) })
	if err != nil {
		return err
	}
	ids, err := v.Tx.UnsettledOn(names)
	if err != nil {
		return err
	}
	return newSurvey(v).each(ids, visit)
}

func resourceNames(v *engine.View, keep func(policy.Resource) bool) (names []string, err error) {
	resources, err := v.Tx.Resources()
	for _, r := range resources {
		if keep(r) {
			names = append(names, r.Name)
		}
	}
	return names, err
}

func anyResource(policy.Resource) bool { return true }
