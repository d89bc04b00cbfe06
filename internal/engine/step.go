package engine

import (
	"context"
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/input"
)

// A rule advises a step without knowing all about its reader. Here the step's own
// operation says whether the reader may take it, so that advice leads to no second refusal.

// StepFor gives the step if the caller has the right to take it, or else one that it can take instead, or nil.
func (v *View) StepFor(step api.Step) (*api.Step, error) {
	for _, candidate := range append([]api.Step{step}, next.Instead(step)...) {
		may, err := v.may(candidate)
		if err != nil {
			return nil, err
		}
		if may {
			return &candidate, nil
		}
	}
	return nil, nil //nolint:nilnil // there is no step
}

func (v *View) may(step api.Step) (bool, error) {
	op := v.Engine.Operation(step.Operation)
	if op == nil {
		return false, nil
	}
	trial := *v // what Authorize notes in it is not of this call
	trial.afterwards = nil
	err := op.rehearse(&trial, step)
	if err != nil && api.CodeOf(err) == "" {
		return false, err
	}
	return !lacksRight(err), nil
}

func lacksRight(err error) bool {
	switch api.CodeOf(err) {
	case api.CodeMissingScope, api.CodeForbidden, api.CodeNotFound, api.CodeFrozen, api.CodeLocked, api.CodeSilenced, api.CodeArchived:
		return true
	default:
		return false
	}
}

// rehearse authorizes the call that a step advises.
func (op *Op[In, Out, Subject]) rehearse(v *View, step api.Step) error {
	var params []input.Param
	for name, value := range step.Arguments {
		params = append(params, input.Param{Name: name, Value: value})
	}
	for _, name := range step.Fill {
		params = append(params, input.Param{Name: name, Value: "text"})
	}
	// Rights depend on the arguments, which are read first. Where the stand-in does not suit a field, that stays empty.
	in, _ := input.Decode[In](nil, params...)
	s, err := op.authorizeAdmitted(v, in)
	if err != nil || op.MayApply == nil {
		return err
	}
	return op.MayApply(v, in, s)
}

// stepToCheck gives the refusal in err if it advises more than a plain ask, which anybody may make.
func stepToCheck(err error) *api.Error {
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok || refusal.Next == nil || refusal.Next.Operation == api.CreateAsk.Name {
		return nil
	}
	return refusal
}

// fitStep has a refusal advise what the caller can do. A fault on the way leaves the refusal as it is.
func (v *View) fitStep(refusal *api.Error) {
	step, err := v.StepFor(*refusal.Next)
	switch {
	case err != nil:
	case step == nil:
		_ = next.Hint(refusal, next.Ask(), "If that holds you up, ask a human with")
	default:
		_ = next.Hint(refusal, *step, "%s", step.Advice)
	}
}

// fitStepAfter is fitStep for a call that has left its transaction, perhaps the writer's.
func (e *Engine) fitStepAfter(ctx context.Context, lane Lane, call Call, err error) {
	refusal := stepToCheck(err)
	if refusal == nil {
		return
	}
	_, _ = look(ctx, e, lane, func(v *View) (struct{}, error) {
		if err := v.Identify(call.Token); err != nil {
			return struct{}{}, err
		}
		v.fitStep(refusal)
		return struct{}{}, nil
	})
}

// May reports whether a caller has the right to take a step. It changes nothing, and puts no denial on record.
func (e *Engine) May(ctx context.Context, call Call, step api.Step) (bool, error) {
	return look(ctx, e, Ordinary, func(v *View) (bool, error) {
		if err := v.Identify(call.Token); err != nil {
			return false, err
		}
		return v.may(step)
	})
}
