package govern

import (
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/text/words"
)

// sequels tell the reader of a notice where it no longer holds.
var sequels = []engine.Sequel{
	engine.SequelOf(func(v *engine.View, p *api.Post, _ *event.HoldPlaced) error { return holdSince(v, p, p.ID) }),
	engine.SequelOf(func(v *engine.View, p *api.Post, _ *event.MaintenancePlanned) error { return holdSince(v, p, p.ID) }),
	engine.SequelOf(func(v *engine.View, p *api.Post, e *event.HoldRelayed) error { return holdSince(v, p, e.Hold) }),
	engine.SequelOf(twinSince),
	engine.SequelOf(func(v *engine.View, p *api.Post, e *event.ProposalFiled) error { return reviewSince(v, p, e.Revision) }),
	engine.SequelOf(func(v *engine.View, p *api.Post, e *event.ProposalAmended) error {
		return reviewSince(v, p, e.Revision)
	}),
	engine.SequelOf(blockSince[*event.ProposalVetoed]),
	engine.SequelOf(blockSince[*event.ProposalWithdrawn]),
	engine.SequelOf(blockSince[*event.LeaseReleased]),
	engine.SequelOf(blockSince[*event.LeaseCut]),
	engine.SequelOf(blockSince[*event.LeaseLapsed]),
	engine.SequelOf(wantSince),
	engine.SequelOf(freezeSince),
}

func holdSince(v *engine.View, p *api.Post, id int64) error {
	h, err := v.Tx.Hold(id)
	if err == nil && !h.Pending(v.Now) {
		p.Now = fmt.Sprintf("Hold %d ended at %s.", id, words.When(h.End(), v.Now))
	}
	return err
}

func twinSince(v *engine.View, p *api.Post, e *event.TwinBound) error {
	if e.Hold != 0 {
		return holdSince(v, p, e.Hold)
	}
	return reviewSince(v, p, e.Revision)
}

// reviewSince is for a post that asks for a review.
func reviewSince(v *engine.View, p *api.Post, revision int) error {
	c, err := Case(v, p.Thread)
	if err != nil {
		return err
	}
	switch state := c.Assess().State; {
	case c.Revision != revision:
		p.Now = fmt.Sprintf("Proposal %d is now at revision %d, and is %s.", c.ID, c.Revision, state)
	case state != api.StateOpen:
		p.Now = fmt.Sprintf("Proposal %d is now %s.", c.ID, state)
	}
	return nil
}

// blockSince is for a post that says that work may be half done. Only those have a step.
func blockSince[E event.Event](v *engine.View, p *api.Post, _ E) error {
	if p.Next == nil {
		return nil
	}
	c, err := Case(v, p.Thread)
	if err != nil {
		return err
	}
	if s := c.Assess(); !s.Blocking {
		p.Now = fmt.Sprintf("Proposal %d is now %s, and there is nothing to close.", c.ID, s.State)
	}
	return nil
}

func wantSince(v *engine.View, p *api.Post, e *event.LeaseWanted) error {
	l, err := v.Tx.Lease(e.Lease)
	if err == nil && !l.Live(v.Now) {
		p.Now = fmt.Sprintf("Lease %d has ended.", l.ID)
	}
	return err
}

func freezeSince(v *engine.View, p *api.Post, e *event.FreezeStarted) error {
	f, err := freezeOf(v, e.Space)
	if err == nil && !f.Frozen {
		p.Now = "The freeze has ended."
	}
	return err
}
