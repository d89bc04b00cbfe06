package finding

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/policy"
)

// errOvertaken says that another node, or an operator, has changed the findings since they were read.
var errOvertaken = errors.New("the finding has changed meanwhile")

// change is what a node's sight adds to the findings. It is worked out outside the writer, since a finding can be large.
type change struct {
	policy.Finding // with no id if it is new
	evidence       string
	latest         int64 // of the resource's findings, when this was worked out
	changedKind    bool
}

// keep makes a finding one alert, or brings that up to date.
func keep(ctx context.Context, e *engine.Engine, seen api.Finding) error {
	c, err := engine.Look(ctx, e, func(v *engine.View) (*change, error) { return changeFor(v, seen) })
	if err != nil || c == nil {
		return err
	}
	return e.WriteSpare(ctx, c.apply)
}

// changeFor gives nil where there is nothing new, or nothing to tell.
func changeFor(v *engine.View, seen api.Finding) (*change, error) {
	known, err := v.Tx.FindingsOn(seen.Resource)
	if err != nil || slices.ContainsFunc(known, func(f policy.Finding) bool { return f.Quiets(seen) }) {
		return nil, err
	}
	c := &change{Finding: policy.Finding{Finding: seen}}
	if len(known) > 0 {
		c.latest = known[0].ID
	}
	if i := slices.IndexFunc(known, func(f policy.Finding) bool { return f.Is(seen) }); i >= 0 {
		kept, err := v.Tx.Evidence(known[i].ID)
		if err != nil {
			return nil, err
		}
		merged, adds := policy.MergeFindings(kept, seen)
		if !adds {
			return nil, nil
		}
		// If it was expected, it is now more than was.
		c.Finding, c.changedKind = policy.Finding{Finding: merged, ID: known[i].ID, Revision: known[i].Revision}, merged.Kind != kept.Kind
	}
	spaces, err := v.Tx.SpaceNames()
	if err != nil {
		return nil, err
	}
	c.Space = spaces.OfFinding(c.Finding.Finding)
	evidence, err := json.Marshal(c.Finding.Finding)
	c.evidence = string(evidence)
	return c, err
}

func (c *change) apply(w *engine.Writer) error {
	f := c.Finding
	a, err := c.alert(w)
	if err != nil {
		return err
	}
	moves := a.ID != 0 && a.Space != f.Space // others have joined in, so it is no longer its stewards' to read
	if a.Space = f.Space; moves {
		if err := w.Tx.MoveThread(a.ID, f.Space); err != nil {
			return err
		}
	}
	news := c.changedKind || !a.ClosedAt.IsZero() || moves
	f.ID, f.Revision = cmp.Or(f.ID, w.NextID()), f.Revision+1
	a.Kind, a.Key, a.Count = f.Kind, policy.FindingKey(f.Resource, f.ID), f.Clients
	if _, err := oversight.KeepAlert(w, a, title(f.Finding), body(f), news); err != nil {
		return err
	}
	return w.Tx.PutFinding(f, c.evidence)
}

// alert gives the finding's alert, which has no id if the finding is new.
func (c *change) alert(w *engine.Writer) (policy.Alert, error) {
	if c.ID == 0 {
		latest, err := w.Tx.LatestFinding(c.Resource)
		if err == nil && latest != c.latest {
			err = errOvertaken
		}
		return policy.Alert{}, err
	}
	now, err := w.Tx.Finding(c.ID)
	if err != nil {
		return policy.Alert{}, err
	}
	if now.Revision != c.Revision {
		return policy.Alert{}, errOvertaken
	}
	return w.Tx.Alert(c.ID)
}

func goneQuiet(v *engine.View) ([]policy.Alert, error) {
	open, err := v.Tx.Alerts(false, engine.Everything)
	quiet := slices.DeleteFunc(open, func(a policy.Alert) bool {
		return !a.OfFinding() || v.Now.Sub(a.LastAt) < policy.FindingEndsAfter(a.Kind)
	})
	return quiet[:min(len(quiet), engine.DueAtOnce)], err
}

// endQuiet gives no all-clear: the agents may only have moved, and what they left is still there.
func endQuiet(w *engine.Writer, a policy.Alert) error {
	return oversight.EndAlert(w, a, "Nothing more of this has been seen for "+api.Duration(policy.FindingEndsAfter(a.Kind)).String()+
		", and its evidence is kept: "+a.Title)
}
