package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/commons/internal/storage/store"
)

// SliceSize is the most tasks that one write takes.
const SliceSize = 16

// Task is a small change that a reader has found to be due. The facts may have
// moved on since, so Do checks them again. It may be undone and run afresh.
type Task struct {
	Key int64 // orders the tasks of a follow-up
	Do  func(*Writer) error
}

// FollowUp is work that an operation leaves for later since it grows with the
// fleet, such as telling many readers. It is stored with the operation, found
// outside the writer, and done in slices, so it survives a crash and delays nobody.
type FollowUp struct {
	Name string // is stored
	// Tasks gives what is left to do about something, in rising order of the keys after a key.
	// It may stop once it has more than SliceSize. event is what led to it.
	Tasks func(v *View, event, about, after int64) ([]Task, error)
}

// Later has f done after the commit.
func (w *Writer) Later(f FollowUp, event, about int64) error {
	w.batch.followUps = true
	return w.Tx.PutFollowUp(store.FollowUp{Event: event, Kind: f.Name, About: about})
}

// NowOrLater does the tasks at once if they fit in a slice, and otherwise leaves them all to f.
func (w *Writer) NowOrLater(tasks []Task, f FollowUp, event, about int64) error {
	if len(tasks) > SliceSize {
		return w.Later(f, event, about)
	}
	return w.doTasks(tasks)
}

// FollowUp does all that operations have left for later. Each follow-up gets a slice in turn, and one that fails holds up no other.
func (e *Engine) FollowUp(ctx context.Context) error {
	for {
		due, err := Look(ctx, e, func(v *View) ([]store.FollowUp, error) { return v.Tx.FollowUps(LongestPage) })
		if err != nil || len(due) == 0 {
			return err
		}
		var errs []error
		for _, f := range due {
			if err := Safely(func() error { return e.doSlice(ctx, f) }); err != nil {
				errs = append(errs, fmt.Errorf("follow up event %d: %w", f.Event, err))
			}
		}
		if len(errs) == len(due) {
			return errors.Join(errs...)
		}
	}
}

func (e *Engine) doSlice(ctx context.Context, f store.FollowUp) error {
	kind, known := e.registry.followUps[f.Kind]
	if !known {
		return fmt.Errorf("no feature does %q", f.Kind)
	}
	tasks, err := Look(ctx, e, func(v *View) ([]Task, error) { return kind.Tasks(v, f.Event, f.About, f.After) })
	if err != nil {
		return err
	}
	return e.writeYielding(ctx, func(w *Writer) error {
		current, err := w.Tx.IsCurrent(f)
		if err != nil || !current { // another node has done it
			return err
		}
		if err := w.doTasks(tasks[:min(len(tasks), SliceSize)]); err != nil {
			return err
		}
		if len(tasks) <= SliceSize {
			return w.Tx.DropFollowUp(f)
		}
		rest := f
		rest.After = tasks[SliceSize-1].Key
		return w.Tx.PutFollowUp(rest)
	})
}

func (w *Writer) doTasks(tasks []Task) error {
	for _, t := range tasks {
		if err := t.Do(w); err != nil {
			return err
		}
	}
	return nil
}

// InSlices is timed work for which much must be read: it is found outside the writer.
func InSlices(find func(*View) ([]Task, error)) func(context.Context, *Engine) error {
	return func(ctx context.Context, e *Engine) error {
		tasks, err := Look(ctx, e, find)
		if err != nil {
			return err
		}
		for slice := range slices.Chunk(tasks, SliceSize) {
			if err := e.writeYielding(ctx, func(w *Writer) error { return w.doTasks(slice) }); err != nil {
				return err
			}
		}
		return nil
	}
}

// signal notes that there is something to do, without waiting.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
