package engine

import (
	"context"
	"fmt"
	"reflect"

	"example.org/commons/api"
)

// Feature is what one package adds to a node.
type Feature struct {
	Operations []Operation
	Reactions  []Reaction
	Chores     []Chore
	FollowUps  []FollowUp
	Sequels    []Sequel
}

// Reaction is what a feature does when something happens in another, in the
// same transaction. A lower feature thereby never calls a higher one.
type Reaction struct {
	to  reflect.Type
	run func(w *Writer, id int64, happening any) error
}

// On reacts to each event of a type, or each value of it that is raised. It runs
// once the operation's own change is whole. id is the event's, or else 0.
func On[T any](run func(w *Writer, id int64, happening T) error) Reaction {
	return Reaction{to: reflect.TypeFor[T](), run: func(w *Writer, id int64, happening any) error {
		return run(w, id, happening.(T))
	}}
}

type registry struct {
	operations []Operation
	byName     map[string]Operation
	reactions  map[reflect.Type][]Reaction
	chores     []Chore
	followUps  map[string]FollowUp
	sequels    map[reflect.Type]Sequel
}

func (r *registry) add(f Feature) error {
	if r.byName == nil {
		r.byName, r.reactions = map[string]Operation{}, map[reflect.Type][]Reaction{}
		r.followUps, r.sequels = map[string]FollowUp{}, map[reflect.Type]Sequel{}
	}
	for _, op := range f.Operations {
		if err := op.validate(); err != nil {
			return err
		}
		name := op.Describe().Name
		if r.byName[name] != nil {
			return fmt.Errorf("the operation %q is declared twice", name)
		}
		r.byName[name] = op
		r.operations = append(r.operations, op)
	}
	for _, reaction := range f.Reactions {
		r.reactions[reaction.to] = append(r.reactions[reaction.to], reaction)
	}
	for _, later := range f.FollowUps {
		r.followUps[later.Name] = later
	}
	for _, sequel := range f.Sequels {
		r.sequels[sequel.of] = sequel
	}
	r.chores = append(r.chores, f.Chores...)
	return nil
}

// Operations gives every operation that the node serves.
func (e *Engine) Operations() []Operation { return e.registry.operations }

// Operation gives the operation of a name, or nil.
func (e *Engine) Operation(name string) Operation { return e.registry.byName[name] }

// Do performs the operation of a route.
func Do[In, Out any](ctx context.Context, e *Engine, call Call, route api.Route[In, Out], in In) (Out, error) {
	op, ok := e.Operation(route.Name).(interface {
		perform(context.Context, *Engine, Call, In) (Out, error)
	})
	if !ok {
		var none Out
		return none, fmt.Errorf("no operation serves %s", route.Name)
	}
	return op.perform(ctx, e, call, in)
}
