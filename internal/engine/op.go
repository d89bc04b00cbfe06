package engine

import (
	"context"
	"fmt"
	"reflect"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Call is who calls, and the idempotency key of a write.
type Call struct {
	Token string
	Key   string
	// Space is the one space that the caller wants to look at. Only an operation that goes BySpace heeds it.
	Space string
}

// Lane is an operation's place before the writer. One that only reads has none,
// or Urgent if it must share no connection with lists, search and pages.
type Lane int

const (
	_ Lane = iota
	// Ordinary writes are taken in order, and turned away when too many wait.
	Ordinary
	// Urgent is for stops, renewals and releases, which go first, in turn by family.
	Urgent
	// personsStop is what Urgent is for a person. It goes before everything.
	personsStop
)

// Op declares all that is true of an operation. Subject is what Authorize has
// loaded, for Apply and Show to go on with.
//
// On every call, a replay too, the engine checks Access and runs Authorize. It
// then runs Apply, at most once for an idempotency key, and then Show. A replay
// therefore shows the present state, to a caller who has the right now.
type Op[In, Out, Subject any] struct {
	Route  api.Route[In, Out]
	Access policy.Access
	Lane   Lane
	Budget policy.Budget

	// Authorize loads what the call is about, and refuses a caller who may not act on it.
	// With Access ByCode it also finds the caller, and gives that to View.ActAs.
	Authorize func(*View, In) (Subject, error)
	// MayApply checks what a first call needs and its replay does not, such as being the taker of a task, or an open board.
	MayApply func(*View, In, Subject) error
	// Apply makes the change, and gives the id of what it made. With 0 there is no receipt.
	Apply func(*Writer, In, Subject) (int64, error)
	// Show gives the reply. View.Result is what Apply gave, on this call or the first.
	Show func(*View, In, Subject) (Out, error)

	// WhileFrozen lets agents make this write during a freeze. They can always read.
	WhileFrozen bool
	// BySpace says that a caller in charge of a space can narrow this read to it.
	BySpace bool
	// Repeatable says that a repeat does no harm, so an idempotency key is passed over.
	Repeatable bool
	// Reissue runs on a replay, where the reply holds a secret that was not kept. It gives the new result.
	Reissue func(w *Writer, in In, s Subject, earlier int64) (int64, error)
	// Settled reports that Apply would have nothing to do, so the call need not wait for the writer.
	Settled func(In, Subject) bool
	// Weight is how many calls one counts as once it has succeeded, where it does the work of many.
	Weight func(In) int
	// ReadAhead says what the writer should load for this call, along with those of others.
	ReadAhead func(In) store.Needs

	// Wait points to how long the call may wait. It does once it has called View.WaitFor.
	Wait func(*In) *api.Duration
	// Idle reports that the call only watches for a caller who does nothing, and so is no sign of life.
	Idle func(In) bool
	// StillRefused runs outside the writer when a write that waits is woken. It gives
	// the refusal if Apply would only give it again, and then the writer is spared.
	StillRefused func(*View, In, Subject) error
	// Resume gives the input for the next look of a call that waits.
	Resume func(In, Out) In

	// Around is for work outside the transaction. It reaches the operation through run.
	Around func(ctx context.Context, run Run[In, Out, Subject], in In) (Out, error)
	// Bytes says that the body or the reply is a stream, which a method of the feature's carries.
	Bytes bool
}

// Operation is an Op of any types.
type Operation interface {
	// Describe gives what a surface or a reference must know of it.
	Describe() Description
	// Invoke performs it with input, which is what Description.NewInput gave, filled in.
	Invoke(ctx context.Context, e *Engine, call Call, input any) (any, error)

	validate() error
	rehearse(v *View, step api.Step) error
}

// Description is an operation's declaration, without its functions.
type Description struct {
	Name, Method, Path, Summary string
	In, Out                     reflect.Type

	Access                              policy.Access
	Budget                              policy.Budget
	Writes, WhileFrozen, Bytes, BySpace bool
}

// TakesToken reports whether the caller shows a token, and not a credential in the request.
func (d Description) TakesToken() bool { return d.Access != policy.ByCode }

// NewInput gives a pointer to an empty input.
func (d Description) NewInput() any { return reflect.New(d.In).Interface() }

// Describe implements Operation.
func (op *Op[In, Out, Subject]) Describe() Description {
	return Description{
		Name: op.Route.Name, Method: op.Route.Method, Path: op.Route.Path, Summary: op.Route.Summary,
		In: reflect.TypeFor[In](), Out: reflect.TypeFor[Out](),
		Access: op.Access, Budget: op.Budget, Writes: op.Apply != nil, WhileFrozen: op.WhileFrozen, Bytes: op.Bytes, BySpace: op.BySpace,
	}
}

// Invoke implements Operation.
func (op *Op[In, Out, Subject]) Invoke(ctx context.Context, e *Engine, call Call, input any) (any, error) {
	return op.perform(ctx, e, call, *input.(*In))
}

func (op *Op[In, Out, Subject]) validate() error {
	writes := op.Apply != nil
	var fault string
	switch {
	case op.Route.Name == "":
		fault = "has no Route"
	case op.Access.String() == "":
		fault = "has no Access"
	case op.Budget.String() == "":
		fault = "has no Budget"
	case op.Access.DependsOnRequest() && op.Authorize == nil:
		fault = "has an Access that only Authorize can finish, and no Authorize"
	case writes == (op.Budget == policy.ForReading):
		fault = "must have the Budget for reading if, and only if, it has no Apply"
	case writes && op.Lane == 0, !writes && op.Lane == Ordinary:
		fault = "must have a Lane if it has an Apply, and not the ordinary Lane without one"
	case writes && op.BySpace:
		fault = "goes BySpace, and has an Apply"
	case op.Show == nil && !op.Bytes:
		fault = "has no Show"
	default:
		return nil
	}
	return fmt.Errorf("the operation %q %s", op.Route.Name, fault)
}

func (op *Op[In, Out, Subject]) perform(ctx context.Context, e *Engine, call Call, in In) (out Out, err error) {
	switch run := op.For(e, call); {
	case op.Bytes:
		return out, fmt.Errorf("%s carries bytes, and cannot be called as JSON", op.Route.Name)
	case op.Around != nil:
		out, err = op.Around(ctx, run, in)
	default:
		out, err = run.Do(ctx, in)
	}
	if err != nil {
		e.fitStepAfter(ctx, op.Lane, call, err)
	}
	return out, err
}
