package space

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/finding"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/ops/moderation"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/ops/traffic"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// wipeSpace only stores that the space is to be wiped. wipeAll does it.
var wipeSpace = &engine.Op[api.EndSpaceRequest, api.Space, policy.Space]{
	Route: api.WipeSpace, Access: policy.InCharge, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: toEnd,
	Apply: func(w *engine.Writer, in api.EndSpaceRequest, s policy.Space) (int64, error) {
		open, err := openMatters(w.View, s.Name)
		if err != nil {
			return 0, err
		}
		if err := s.Wipeable(open, in.Force); err != nil {
			return 0, err
		}
		id, err := w.Log(engine.Entry{
			Event: &event.SpaceWipeOrdered{Overrides: open}, Target: event.OnSpace.Named(s.Name), Texts: event.Texts{event.Reason(in.Reason)},
		})
		if err != nil {
			return 0, err
		}
		s.State = api.SpaceWiping
		return id, identity.UpdateSpace(w, s)
	},
	Show: showStored[api.EndSpaceRequest],
}

func (er eraser) wipeAll(ctx context.Context, e *engine.Engine) error {
	due, err := engine.Look(ctx, e, toWipe)
	for _, s := range due {
		if wipeErr := er.wipe(ctx, e, s.Name); wipeErr != nil {
			err = errors.Join(err, fmt.Errorf("wipe %s: %w", s.Name, wipeErr))
		}
	}
	return err
}

// toWipe passes over a space whose closing still has words to add.
func toWipe(v *engine.View) ([]policy.Space, error) {
	spaces, err := v.Tx.UnwipedSpaces()
	spaces = slices.DeleteFunc(slices.Clone(spaces), func(s policy.Space) bool { return s.State != api.SpaceWiping })
	if err != nil || len(spaces) == 0 {
		return nil, err
	}
	later, err := v.Tx.FollowUps(engine.Everything.Limit)
	return slices.DeleteFunc(spaces, func(s policy.Space) bool {
		return slices.ContainsFunc(later, func(f store.FollowUp) bool { return f.Event == s.Closed.Event })
	}), err
}

// wipe can be begun again at any point, and by several nodes at once: each step finds what is left.
func (er eraser) wipe(ctx context.Context, e *engine.Engine, space string) error {
	for _, step := range []func(context.Context, *engine.Engine, string) error{endOpenMatters, finding.Forget, traffic.Forget, eraseTexts, dropRecords} {
		if err := step(ctx, e, space); err != nil {
			return err
		}
	}
	if err := shrink(ctx, e); err != nil {
		return err
	}
	if err := zeroGaps(ctx, e); err != nil {
		return err
	}
	if err := er.scrubber.Finish(ctx, e); err != nil {
		return err
	}
	if err := er.scrubber.CompactIndex(ctx); err != nil {
		return err
	}
	return e.WriteLast(ctx, func(w *engine.Writer) error {
		s, err := w.Tx.Space(space)
		if err != nil || s.State != api.SpaceWiping {
			return err
		}
		if _, err := w.Log(engine.Entry{Event: &event.SpaceWiped{}, Target: event.OnSpace.Named(space)}); err != nil {
			return err
		}
		s.State = api.SpaceWiped
		return identity.UpdateSpace(w, s)
	})
}

// endOpenMatters ends the alerts and concerns that a forced wipe overrides. Reports end with their posts' texts.
func endOpenMatters(ctx context.Context, e *engine.Engine, space string) error {
	alerts := func(v *engine.View) ([]policy.Alert, error) {
		open, err := v.Tx.Alerts(false, engine.Everything)
		open = slices.DeleteFunc(open, func(a policy.Alert) bool { return a.Space != space })
		return open[:min(len(open), engine.DueAtOnce)], err
	}
	end := func(w *engine.Writer, a policy.Alert) error {
		return oversight.EndAlert(w, a, "Its space is being wiped.")
	}
	if err := engine.Sweep(alerts, end)(ctx, e); err != nil {
		return err
	}
	return engine.InSlices(func(v *engine.View) ([]engine.Task, error) { return moderation.AsksToEndIn(v, space, 0) })(ctx, e)
}

// stretch is the erasure of a space's events after one, and through another.
type stretch struct {
	erasure
	after, through int64
}

func eraseTexts(ctx context.Context, e *engine.Engine, space string) error {
	for {
		s, err := engine.Look(ctx, e, func(v *engine.View) (stretch, error) { return nextStretch(v, space) })
		if err != nil || s.through == s.after {
			return err
		}
		err = e.WriteLast(ctx, func(w *engine.Writer) error {
			if first, err := w.Tx.AdvanceWipe(space, s.after, s.through); err != nil || !first {
				return err
			}
			return s.store(w, event.OnSpace.Named(space))
		})
		if err != nil {
			return err
		}
	}
}

func nextStretch(v *engine.View, space string) (s stretch, err error) {
	if s.after, err = v.Tx.WipedThrough(space); err != nil {
		return s, err
	}
	s.through = s.after
	events, err := v.Tx.Events(store.EventFilter{Space: space}, store.Window{From: s.after, Limit: eventsPerWrite})
	if err != nil {
		return s, err
	}
	for _, e := range events {
		if s.full() {
			break
		}
		if s.through = e.ID; e.Action == event.Action(&event.SpaceWipeOrdered{}) {
			continue
		}
		if err := s.add(v, e); err != nil {
			return s, err
		}
	}
	return s, nil
}

// dropRecords drops what is kept of a space outside the log.
func dropRecords(ctx context.Context, e *engine.Engine, space string) error {
	for _, record := range store.SpaceRecords {
		for more := true; more; {
			err := e.WriteLast(ctx, func(w *engine.Writer) (err error) {
				more, err = w.Tx.DropSome(record, space)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// zeroGaps reads the whole database for old copies of rows, outside the writer.
func zeroGaps(ctx context.Context, e *engine.Engine) error {
	const pagesPerWrite = 64
	for after := int64(0); ; {
		stale, err := engine.Look(ctx, e, func(v *engine.View) (stale []int64, err error) {
			stale, after, err = v.Tx.StalePages(after)
			return stale, err
		})
		if err != nil {
			return err
		}
		for some := range slices.Chunk(stale, pagesPerWrite) {
			if err := e.WriteLast(ctx, func(w *engine.Writer) error { return zeroEach(w, some) }); err != nil {
				return err
			}
		}
		if after == 0 {
			return nil
		}
	}
}

func zeroEach(w *engine.Writer, pages []int64) error {
	for _, page := range pages {
		if err := w.Tx.ZeroGap(page); err != nil {
			return err
		}
	}
	return nil
}
