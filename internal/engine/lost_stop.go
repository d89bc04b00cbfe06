package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// StopsLost is raised in the first write that succeeds after people's stops could not be stored.
type StopsLost struct {
	// Stops names the first few, as in "veto by ada". It is empty if the node has started again since.
	Stops []string
}

// lostStops is the stops that this node could not store, until it has raised StopsLost.
type lostStops struct {
	any atomic.Bool // read by the gate, without the lock

	mu    sync.Mutex
	count int
	named []string
}

// submit runs a call's write. A person's stop that meets a full disk is tried
// again on the reserve, and one that cannot be stored closes the gate.
func (r Run[In, Out, Subject]) submit(ctx context.Context, payer policy.Payer, in In, f func(*Writer) error) error {
	e := r.Engine
	err := e.submit(r.job(ctx, payer, in), f)
	if err == nil || r.op.priority(payer) != policy.OfStop {
		return err
	}
	ctx = context.WithoutCancel(ctx) // the stop was meant, though its caller has gone
	for e.madeRoom(ctx, err) {
		err = e.submit(r.job(ctx, payer, in), f)
	}
	if !store.Unwritable(err) {
		return err
	}
	// The writer may have failed before it asked whether this person can stop anything.
	if _, refusal := r.Check(ctx, in, nil); refusal != nil && !isFault(refusal) {
		return refusal
	}
	e.Logger.ErrorContext(ctx, "a person's stop was not recorded, so no agent is allowed", "by", payer.Name, "operation", r.op.Route.Name, "error", err)
	e.loseStop(ctx, r.op.Route.Name+" by "+payer.Name)
	if store.Full(err) {
		return withRetry(policy.StopNotRecorded(api.CodeDiskFull))
	}
	return withRetry(policy.StopNotRecorded(api.CodeUnavailable))
}

func isFault(err error) bool {
	problem, ok := errors.AsType[*api.Error](err)
	return !ok || problem.Status >= 500
}

func (e *Engine) loseStop(ctx context.Context, name string) {
	const mostNamed = 10
	lost := &e.lost
	lost.mu.Lock()
	defer lost.mu.Unlock()
	lost.any.Store(true)
	e.hub.wakeAll() // those who watch a lease
	lost.count++
	if len(lost.named) < mostNamed && !slices.Contains(lost.named, name) {
		lost.named = append(lost.named, name)
	}
	if e.room.reserve == nil {
		return
	}
	if err := e.room.reserve.Mark(); err != nil {
		e.Logger.ErrorContext(ctx, "the lost stop will be forgotten if this process ends", "error", err)
	}
}

// recordLostStops opens the gate again, once features have reacted to the loss and that is on disk.
func (e *Engine) recordLostStops(ctx context.Context) error {
	lost := &e.lost
	if !lost.any.Load() {
		return nil
	}
	lost.mu.Lock()
	count, named := lost.count, slices.Clone(lost.named)
	lost.mu.Unlock()
	err := e.Write(ctx, func(w *Writer) error {
		w.Raise(StopsLost{Stops: named})
		return nil
	})
	if err != nil {
		return err
	}
	lost.mu.Lock()
	defer lost.mu.Unlock()
	if lost.count != count { // another was lost meanwhile
		return nil
	}
	lost.named = nil
	lost.any.Store(false)
	if e.room.reserve == nil {
		return nil
	}
	return e.room.reserve.Unmark()
}

// Recording says whether the view's facts can be relied on to hold every stop.
func (v *View) Recording() policy.Recording {
	return policy.Recording{LostStop: v.lostStop, ReadOnly: v.Tx.ReadOnly()}
}

// Ready reports whether the node can reach its data, and record a stop there.
func (e *Engine) Ready(ctx context.Context) error {
	_, err := look(ctx, e, Urgent, func(v *View) (head store.Head, err error) {
		switch recording := v.Recording(); {
		case recording.ReadOnly:
			return head, errors.New("the database is read-only, or a standby")
		case recording.LostStop:
			return head, errors.New("a person's stop could not be recorded, and the database still takes no write")
		}
		return v.Tx.Head()
	})
	return err
}
