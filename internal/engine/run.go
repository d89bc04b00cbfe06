package engine

import (
	"context"
	"fmt"
	"time"

	"example.org/commons/internal/policy"
)

// Run is one call of an operation.
type Run[In, Out, Subject any] struct {
	op     *Op[In, Out, Subject]
	Engine *Engine
	Call   Call
}

// For gives a call of the operation that passes its Around by.
func (op *Op[In, Out, Subject]) For(e *Engine, call Call) Run[In, Out, Subject] {
	return Run[In, Out, Subject]{op: op, Engine: e, Call: call}
}

// attempt is what the looks of one call share.
type attempt struct {
	deadline time.Time // of its wait
	charged  bool      // a call that waits pays once
	watch    *watch    // what the last look asked to wait for
}

// Do authorizes the call, applies it and shows the result, waiting if it asks to.
func (r Run[In, Out, Subject]) Do(ctx context.Context, in In) (Out, error) {
	var a attempt
	if r.op.Wait == nil {
		return r.try(ctx, in, &a)
	}
	a.deadline = r.Engine.Clock.Now().Add(min(r.op.Wait(&in).Std(), r.Engine.Limits.Wait))
	return await(ctx, r.Engine, a.deadline, func() (Out, *watch, error) {
		out, err := r.try(ctx, in, &a)
		if err == nil && r.op.Resume != nil {
			in = r.op.Resume(in, out)
		}
		return out, a.watch, err
	})
}

// Check authorizes the call on the committed facts, and then gives them to more, if that is not nil. It changes nothing.
func (r Run[In, Out, Subject]) Check(ctx context.Context, in In, more func(*View, Subject) error) (s Subject, err error) {
	err = r.Engine.read(ctx, r.op.Lane, r.op.Route.Name, func(v *View) error {
		if s, err = r.authorize(v, in); err != nil || more == nil {
			return err
		}
		return more(v, s)
	})
	return s, err
}

func (r Run[In, Out, Subject]) try(ctx context.Context, in In, a *attempt) (out Out, err error) {
	a.watch = nil
	if a.charged && r.op.StillRefused != nil {
		_, err := r.Check(ctx, in, func(v *View, s Subject) error {
			err := r.op.StillRefused(v, in, s)
			a.watch = v.watch
			return err
		})
		if err != nil {
			return out, err
		}
	}
	if r.op.Apply != nil && r.op.Settled == nil {
		return r.write(ctx, in, a)
	}
	settled := true
	_, err = r.Check(ctx, in, func(v *View, s Subject) error {
		if r.op.Apply != nil && !r.op.Settled(in, s) {
			settled = false
			return nil
		}
		out, err = r.op.Show(v, in, s)
		a.watch = v.watch
		return err
	})
	switch {
	case err != nil:
		var none Out
		a.watch = nil
		return none, err
	case !settled:
		return r.write(ctx, in, a)
	}
	return out, nil
}

// authorize is passed by every call, in the transaction that then serves it.
func (r Run[In, Out, Subject]) authorize(v *View, in In) (s Subject, err error) {
	if r.op.Access == policy.ByCode {
		v.byCode = true
		if s, err = r.op.Authorize(v, in); err == nil && v.payer.Name == "" {
			err = fmt.Errorf("%s admitted nobody", r.op.Route.Name)
		}
		return s, err
	}
	v.idle = r.op.Idle != nil && r.op.Idle(in)
	if err := v.Admit(r.Call.Token); err != nil {
		return s, err
	}
	if r.op.BySpace && r.Call.Space != "" {
		if err := v.lookAt(r.Call.Space); err != nil {
			return s, err
		}
	}
	return r.op.authorizeAdmitted(v, in)
}

func (op *Op[In, Out, Subject]) authorizeAdmitted(v *View, in In) (s Subject, err error) {
	if op.Apply != nil && !op.WhileFrozen {
		freeze, err := v.Tx.Freeze()
		if err != nil {
			return s, err
		}
		if err := freeze.Check(v.Actor); err != nil {
			return s, err
		}
	}
	if err := op.Access.Check(v.Actor); err != nil || op.Authorize == nil {
		return s, err
	}
	return op.Authorize(v, in)
}
