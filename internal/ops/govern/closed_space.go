package govern

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// ToEndIn gives a task for each resource, proposal and hold of a space that has closed.
func ToEndIn(v *engine.View, space string, _ int64) (tasks []engine.Task, err error) {
	resources, err := v.Tx.Resources()
	if err != nil {
		return nil, err
	}
	for _, r := range resources {
		if policy.Owns(space, r.Name) {
			tasks = append(tasks, engine.Task{Key: r.ID, Do: func(w *engine.Writer) error { return archive(w, r.Name) }})
		}
	}
	proposals, err := v.Tx.Proposals(store.ProposalFilter{Space: space}, engine.Everything)
	if err != nil {
		return nil, err
	}
	for _, p := range proposals {
		tasks = append(tasks, engine.Task{Key: p.ID, Do: func(w *engine.Writer) error { return settleInClosedSpace(w, p.ID) }})
	}
	holds, err := v.Tx.Holds(store.HoldFilter{StandAt: v.Now}, engine.Everything)
	for _, h := range holds {
		if h.Space == space && onlyWithin(space, h.Resources) { // on what is shared, a person's hold still binds twins
			tasks = append(tasks, engine.Task{Key: h.Event, Do: func(w *engine.Writer) error { return liftInClosedSpace(w, h.Event) }})
		}
	}
	return tasks, err
}

func onlyWithin(space string, resources []string) bool {
	return !slices.ContainsFunc(resources, func(name string) bool { return !policy.Owns(space, name) })
}

func archive(w *engine.Writer, name string) error {
	r, err := w.Tx.Resource(name)
	if err != nil || r.Archived {
		return err
	}
	r.Archived = true
	r.Described, err = w.Log(engine.Entry{
		Event: &event.ResourceUpdated{Policy: &r.Policy}, Target: event.OnResource.Named(name), Texts: event.Texts{event.Plain(event.TextDescription, r.Description)},
	})
	if err != nil {
		return err
	}
	w.Wake(resourceTopics(name)...)
	return w.Tx.PutResource(r)
}

// settleInClosedSpace leaves half-done work on a shared resource to that one's owners.
func settleInClosedSpace(w *engine.Writer, id int64) error {
	c, err := Case(w.View, id)
	if err != nil || c.Settled || c.Started() && !onlyWithin(c.Space, c.Resources) {
		return err
	}
	p, stop := c.Proposal, w.Stop()
	if !p.Started() {
		return endByServer(w, p, api.StateWithdrawn, verdict(p, api.PostWithdraw, &event.ProposalWithdrawn{Revision: p.Revision},
			event.Plain(event.TextBody, "its space was closed"), event.Notice("Proposal %d was withdrawn.", p.ID)))
	}
	if err := endLease(w, c.Latest, api.OutcomeInterrupted); err != nil {
		return err
	}
	if p.Ended == "" {
		p = p.Finish(api.StateFailed, stop)
	}
	p.Settled = true
	_, err = record(w, p, verdict(p, api.PostOutcome, &event.ProposalClosed{Revision: p.Revision, Outcome: api.OutcomeFailed},
		event.Notice("The work of proposal %d was unfinished when its space was closed.", p.ID)))
	return err
}

func liftInClosedSpace(w *engine.Writer, id int64) error {
	h, err := w.Tx.Hold(id)
	if err != nil || !h.Pending(w.Now) {
		return err
	}
	return LiftByServer(w, h, event.Notice("Hold %d ended, as its space was closed.", id))
}
