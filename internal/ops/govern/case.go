package govern

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

// bareCase gathers the facts about a proposal itself, without the holds and vetoes that bind it.
func bareCase(v *engine.View, p policy.Proposal) (c policy.Case, err error) {
	c = policy.Case{Proposal: p, Now: v.Now, People: map[string]policy.Lineage{}}
	if c.On, err = engine.Each(p.Resources, v.Tx.Resource); err != nil {
		return c, err
	}
	if c.Operators, err = v.OperatorNames(); err != nil {
		return c, err
	}
	if c.Stewards, err = v.Stewards(p.Space); err != nil {
		return c, err
	}
	c.Veil = v.Actor.VeilOn(c.On...)
	if p.Started() {
		if c.Latest, err = v.Tx.Lease(p.Lease); err != nil {
			return c, err
		}
	}
	if v.Actor.Lineage != nil {
		c.People[v.Actor.Name()] = v.Actor.Lineage
	}
	return c, addPeople(v, c, slices.Concat(c.Names(), c.Operators, c.Stewards)...)
}

func addPeople(v *engine.View, c policy.Case, names ...string) (err error) {
	for _, name := range names {
		if c.People[name] != nil {
			continue
		}
		if c.People[name], err = v.Tx.Lineage(name); err != nil {
			return err
		}
	}
	return nil
}

// caseOf gathers every fact that bears on a proposal.
func caseOf(v *engine.View, p policy.Proposal) (policy.Case, error) {
	c, err := bareCase(v, p)
	if err != nil || p.Ended != "" {
		return c, err
	}
	if c.Holds, err = v.Tx.HoldsOn(p.Resources, p.RevisedAt); err != nil {
		return c, err
	}
	if c.Vetoed, err = v.Tx.VetoedOn(p.Resources, p.RevisedAt); err != nil {
		return c, err
	}
	return c, addPeople(v, c, c.Names()...)
}

// caseToStop loads a proposal that a rule lets the caller stop. What else stands
// against it is left out where that cannot matter, so that a stop's cost does not grow with it.
func caseToStop(v *engine.View, id int64, may func(policy.Case, policy.Actor) error) (policy.Case, error) {
	v.Target = event.OnProposal.ID(id)
	p, err := v.Tx.Proposal(id)
	if err != nil {
		return policy.Case{}, engine.Missing(err, "proposal", id)
	}
	if p.MayHaveExpired(v.Now) {
		return caseFor(v, id, may)
	}
	c, err := bareCase(v, p)
	if err != nil {
		return c, err
	}
	if err := c.Thread().MayRead(v.Actor, c.On, "proposal", id); err != nil {
		return c, err
	}
	return c, may(c, v.Actor)
}

// Case loads a proposal with its facts, whoever asks.
func Case(v *engine.View, id int64) (policy.Case, error) {
	p, err := v.Tx.Proposal(id)
	if err != nil {
		return policy.Case{}, engine.Missing(err, "proposal", id)
	}
	return caseOf(v, p)
}

// ReadableCase loads a proposal that the caller can read.
func ReadableCase(v *engine.View, id int64) (policy.Case, error) {
	v.Target = event.OnProposal.ID(id)
	c, err := Case(v, id)
	if err != nil {
		return c, err
	}
	return c, c.Thread().MayRead(v.Actor, c.On, "proposal", id)
}

// caseFor loads a proposal on which a rule lets the caller act.
func caseFor(v *engine.View, id int64, may func(policy.Case, policy.Actor) error) (policy.Case, error) {
	c, err := ReadableCase(v, id)
	if err != nil {
		return c, err
	}
	return c, may(c, v.Actor)
}

// verdict drafts a post in a proposal's thread. The proposer and the owners follow it from the start.
func verdict(p policy.Proposal, kind api.PostKind, e event.Post, texts ...event.Text) board.Draft {
	return board.Draft{Event: e, Target: event.OnProposal.ID(p.ID), Texts: texts, Thread: p.Thread(), Kind: kind}
}

// record publishes a verdict and stores the proposal as that leaves it.
func record(w *engine.Writer, p policy.Proposal, d board.Draft) (int64, error) {
	post, err := board.Publish(w, d)
	if err != nil {
		return 0, err
	}
	w.Wake(proposalTopic(p.ID))
	if p.Tried() {
		w.Wake(unblockedTopics(p.Resources...)...)
	}
	return post.ID, w.Tx.PutProposal(p)
}

// progress says where a proposal stands, for a notice. It quotes nobody, so
// that erasing a reason leaves no copy.
func progress(c policy.Case) string {
	c.Veil = c.People[c.Proposer].At(c.Now).VeilOn(c.On...) // it is stored in the proposer's space, whoever caused it
	s := c.Assess()
	if s.State == api.StateOpen || s.State == api.StateCleared {
		return "It " + s.Summary + "."
	}
	return "It is " + string(s.State) + "."
}
