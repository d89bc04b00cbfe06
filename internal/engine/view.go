package engine

import (
	"context"
	"time"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// View is one caller's sight of the facts, at one reading of the clock.
type View struct {
	Engine *Engine
	Tx     *store.Tx
	Now    time.Time
	Actor  policy.Actor // zero for the server's own work
	// Target is what the call is about, for the record of a denial.
	Target event.Target
	// Result is what Apply gave, for Show.
	Result int64

	ctx        context.Context
	payer      policy.Payer
	byCode     bool // Actor only stands in for a caller who has no token
	unadmitted bool
	idle       bool // the call is no sign of life
	lostStop   bool
	watch      *watch
	afterwards []func(*Writer) error
}

func (e *Engine) newView(ctx context.Context, tx *store.Tx) *View {
	return &View{Engine: e, Tx: tx, Now: tx.Now(e.Clock.Now(), e.testClock), ctx: ctx, lostStop: e.lost.any.Load()}
}

// Context is the call's.
func (v *View) Context() context.Context { return v.ctx }

// Look runs f on the committed facts, with no caller.
func Look[T any](ctx context.Context, e *Engine, f func(*View) (T, error)) (T, error) {
	return look(ctx, e, Ordinary, f)
}

// Glance runs f on the gate's connections, which are for short reads only. It has no caller.
func (e *Engine) Glance(ctx context.Context, f func(*View) error) error {
	_, err := look(ctx, e, Urgent, func(v *View) (struct{}, error) { return struct{}{}, f(v) })
	return err
}

// Decide is Glance for an f that admits a caller, whose denial goes on record under a name.
func (e *Engine) Decide(ctx context.Context, name string, f func(*View) error) error {
	return e.read(ctx, Urgent, name, func(v *View) error {
		err := f(v)
		if refusal := stepToCheck(err); refusal != nil && v.Actor.Lineage != nil {
			v.fitStep(refusal)
		}
		return err
	})
}

func look[T any](ctx context.Context, e *Engine, lane Lane, f func(*View) (T, error)) (out T, err error) {
	begin := e.DB.Read
	if lane == Urgent {
		begin = e.DB.ReadUrgently
	}
	lostStop := e.lost.any.Load() // first, or the facts could be from before the freeze that follows it
	tx, err := begin(ctx)
	if err != nil {
		return out, err
	}
	defer tx.Close()
	v := e.newView(ctx, tx)
	v.lostStop = v.lostStop || lostStop
	return f(v)
}

// read is Look for a caller of an operation, whose denial goes on record.
func (e *Engine) read(ctx context.Context, lane Lane, operation string, f func(*View) error) error {
	afterwards, err := look(ctx, e, lane, func(v *View) ([]func(*Writer) error, error) {
		err := f(v)
		e.noteDenial(v, operation, err)
		return v.afterwards, err
	})
	if afterErr := e.doAfterwards(ctx, afterwards); afterErr != nil {
		err = afterErr
	}
	return e.Explain(ctx, err)
}

// Afterwards has the server make a change even if the call is refused, such as revoking a token that it leaked.
func (v *View) Afterwards(change func(*Writer) error) { v.afterwards = append(v.afterwards, change) }

// As gives the view that another actor would have.
func (v *View) As(a policy.Actor) *View {
	other := *v
	other.Actor = a
	return &other
}

// Operators gives every operator, the oldest first.
func (v *View) Operators() ([]policy.Actor, error) {
	humans, err := v.Tx.Humans()
	if err != nil {
		return nil, err
	}
	var operators []policy.Actor
	for _, p := range humans {
		if a := (policy.Lineage{p}).At(v.Now); a.Operator() {
			operators = append(operators, a)
		}
	}
	return operators, nil
}

// OperatorNames gives the name of each of Operators.
func (v *View) OperatorNames() ([]string, error) {
	operators, err := v.Operators()
	if err != nil {
		return nil, err
	}
	names := make([]string, len(operators))
	for i, o := range operators {
		names[i] = o.Name()
	}
	return names, nil
}

// Pin has all that is read from here on be of one moment, the caller's rights too.
func (v *View) Pin() (err error) {
	if err := v.Tx.Pin(); err != nil {
		return err
	}
	v.Actor.Lineage, err = v.Tx.Lineage(v.Actor.Name())
	return err
}

// Actors gives the standing of each of some principals.
func (v *View) Actors(names []string) ([]policy.Actor, error) {
	return Each(names, func(name string) (policy.Actor, error) {
		l, err := v.Tx.Lineage(name)
		return l.At(v.Now), err
	})
}
