package govern

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// expired gives the proposals on a resource, or with "" on all, that the clock has ended and the record not yet.
func expired(v *engine.View, resource string) (out []policy.Proposal, err error) {
	unused, err := v.Tx.Proposals(store.ProposalFilter{Resource: resource, UnusedSince: v.Now.Add(-policy.ClearedFor)}, engine.Everything)
	if err != nil {
		return nil, err
	}
	for _, p := range unused {
		c, err := caseOf(v, p)
		if err != nil {
			return nil, err
		}
		if c.Assess().State.Ended() {
			out = append(out, p)
		}
	}
	return out, nil
}

func expiredAnywhere(v *engine.View) ([]engine.Task, error) {
	due, err := expired(v, "")
	tasks := make([]engine.Task, len(due))
	for i, p := range due {
		tasks[i].Do = func(w *engine.Writer) error { return recordExpiry(w, p.ID) }
	}
	return tasks, err
}

// recordExpiry records the end of a proposal that was never used, if it has expired or its proposer has retired.
func recordExpiry(w *engine.Writer, id int64) error {
	c, err := Case(w.View, id)
	if err != nil || c.Ended != "" || !c.Assess().State.Ended() {
		return err
	}
	p := c.Proposal
	if c.Abandoned() {
		return recordAbandoned(w, p)
	}
	return endByServer(w, p, api.StateExpired,
		verdict(p, api.PostOutcome, &event.ProposalExpired{Revision: p.Revision}, event.Notice("Proposal %d %s.", p.ID, p.Expiry())))
}

func recordAbandoned(w *engine.Writer, p policy.Proposal) error {
	return endByServer(w, p, api.StateWithdrawn, verdict(p, api.PostWithdraw, &event.ProposalWithdrawn{Revision: p.Revision},
		event.Plain(event.TextBody, p.Proposer+" was retired"), event.Notice("Proposal %d was withdrawn.", p.ID)))
}

func endByServer(w *engine.Writer, p policy.Proposal, state api.State, d board.Draft) error {
	stop := w.Stop()
	stop.Decider, d.ByServer = w.Decider(true), true
	_, err := record(w, p.Finish(state, stop), d)
	return err
}

func recordExpiriesOn(w *engine.Writer, resource string) error {
	due, err := expired(w.View, resource)
	if err != nil {
		return err
	}
	for _, p := range due {
		if err := recordExpiry(w, p.ID); err != nil {
			return err
		}
	}
	return nil
}
