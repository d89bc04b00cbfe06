package govern

import (
	"cmp"
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

// A hold or a veto binds twins by its own row. Telling them comes after it.
var (
	tellTwinsOfHold = engine.FollowUp{Name: "twins of a hold", Tasks: twinsOfHold}
	tellTwinsOfVeto = engine.FollowUp{Name: "twins of a veto", Tasks: twinsOfVeto}
)

// stopRunningTwins interrupts the twins of a vetoed proposal that are at work.
func stopRunningTwins(w *engine.Writer, vetoed policy.Case) error {
	for _, name := range vetoed.Resources {
		state, err := w.Tx.ResourceState(name, w.Now)
		if err != nil {
			return err
		}
		for _, p := range state.Started {
			c, err := bareCase(w.View, p)
			if err != nil {
				return err
			}
			c.People[vetoed.Proposer] = vetoed.People[vetoed.Proposer]
			if p.Ended != "" || !c.Latest.Live(w.Now) || !c.TwinOf(vetoed.Proposal) {
				continue
			}
			if err := cutLease(w, c.Latest, fmt.Sprintf("its twin, proposal %d, was vetoed", vetoed.ID)); err != nil {
				return err
			}
		}
	}
	return nil
}

// tellEach gives a task for the proposals on some resources, after one id and before another, that pick chooses.
func tellEach(v *engine.View, resources []string, after, before int64,
	pick func(policy.Proposal) (bool, error), notice func(policy.Case) board.Draft,
) (tasks []engine.Task, err error) {
	ids, err := v.Tx.UnsettledOn(resources)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if id <= after || id > before || len(tasks) > engine.SliceSize {
			continue
		}
		p, err := v.Tx.Proposal(id)
		if err != nil {
			return nil, err
		}
		picked, err := pick(p)
		if err != nil {
			return nil, err
		}
		if picked {
			tasks = append(tasks, engine.Task{Key: id, Do: func(w *engine.Writer) error { return tell(w, id, notice) }})
		}
	}
	return tasks, nil
}

func tell(w *engine.Writer, proposal int64, notice func(policy.Case) board.Draft) error {
	c, err := Case(w.View, proposal)
	if err != nil || c.Ended != "" {
		return err
	}
	d := notice(c)
	d.ByServer = true
	_, err = board.Publish(w, d)
	return err
}

// twinsOfHold tells of a hold, or of its lifting where that is the event.
func twinsOfHold(v *engine.View, cause, hold, after int64) ([]engine.Task, error) {
	h, err := v.Tx.Hold(hold)
	if err != nil || cause == hold && !h.Stands(v.Now) {
		return nil, err
	}
	what := "also binds it"
	if cause != hold {
		what = "has ended"
	}
	others, err := v.Tx.HoldsOn(h.Resources, cmp.Or(h.LiftedAt, v.Now))
	if err != nil {
		return nil, err
	}
	pick := func(p policy.Proposal) (bool, error) { return h.IsNewsTo(p, others, v.Now), nil }
	return tellEach(v, h.Resources, after, cause, pick, func(c policy.Case) board.Draft {
		return verdict(c.Proposal, api.PostNotice, &event.TwinBound{Revision: c.Revision, Hold: h.Event},
			event.Notice("Hold %d, on its twin, proposal %d, %s. %s", h.Event, h.Proposal, what, progress(c)))
	})
}

// twinsOfVeto tells the twins of a vetoed proposal what they now need.
func twinsOfVeto(v *engine.View, cause, proposal, after int64) ([]engine.Task, error) {
	vetoed, err := v.Tx.Proposal(proposal)
	if err != nil {
		return nil, err
	}
	// One case serves for all, since only the proposal differs.
	c := policy.Case{Proposal: vetoed, Now: v.Now, People: map[string]policy.Lineage{}}
	if c.On, err = engine.Each(vetoed.Resources, v.Tx.Resource); err != nil {
		return nil, err
	}
	if c.Vetoed, err = v.Tx.VetoedOn(vetoed.Resources, v.Now); err != nil {
		return nil, err
	}
	if err := addPeople(v, c, c.Names()...); err != nil {
		return nil, err
	}
	pick := func(p policy.Proposal) (bool, error) {
		c.Proposal = p
		if err := addPeople(v, c, p.Proposer); err != nil {
			return false, err
		}
		return c.NewlyBoundBy(vetoed), nil
	}
	return tellEach(v, vetoed.Resources, after, cause, pick, func(c policy.Case) board.Draft {
		d := verdict(c.Proposal, api.PostNotice, &event.TwinBound{Revision: c.Revision},
			event.Notice("Its twin, proposal %d, was vetoed. For %s, proposal %d also needs the approval of %s or an operator.",
				vetoed.ID, api.Duration(policy.TwinsBoundFor), c.ID, c.People[c.Proposer].At(c.Now).VeilOn(c.On...).Name(vetoed.End.By)))
		d.To = policy.Recipients(api.ItemReview, vetoed.End.By)
		return d
	})
}
