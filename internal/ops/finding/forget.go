package finding

import (
	"context"
	"encoding/json"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// Forget drops a wiped space's findings, and its members' samples from the others.
func Forget(ctx context.Context, e *engine.Engine, space string) error {
	return engine.InSlices(func(v *engine.View) (tasks []engine.Task, err error) {
		findings, err := v.Tx.Findings(engine.Everything)
		if err != nil {
			return nil, err
		}
		for _, f := range findings {
			forget, err := toForget(v, f.ID, space)
			if err != nil {
				return nil, err
			}
			if forget != nil {
				tasks = append(tasks, engine.Task{Do: forget})
			}
		}
		return tasks, nil
	})(ctx, e)
}

// toForget gives nil for a finding that has nothing of the space's.
func toForget(v *engine.View, id int64, space string) (func(*engine.Writer) error, error) {
	f, err := withEvidence(v, id)
	if err != nil {
		return nil, err
	}
	if f.Space == space {
		return func(w *engine.Writer) error { return w.Tx.DropFinding(id) }, nil
	}
	before := len(f.Samples)
	if f.Samples = slices.DeleteFunc(f.Samples, func(s api.Sample) bool { return policy.Owns(space, s.Client) }); len(f.Samples) == before {
		return nil, nil
	}
	evidence, err := json.Marshal(f.Finding)
	return func(w *engine.Writer) error {
		now, err := w.Tx.Finding(id)
		if err != nil {
			return err
		}
		if now.Revision != f.Revision {
			return errOvertaken
		}
		now.Revision++
		return w.Tx.PutFinding(now, string(evidence))
	}, err
}
