package space

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// shelf is threads that are kept for the same time: a board's or, with no board, a space's direct ones.
type shelf struct {
	space string
	board policy.Board
	keep  time.Duration
}

func (s shelf) target() event.Target {
	if s.board.Name == "" {
		return event.OnSpace.Named(s.space)
	}
	return event.OnBoard.Named(s.board.Name)
}

// retainAll erases the threads that have been quiet for longer than their board or space keeps them.
func (er eraser) retainAll(ctx context.Context, e *engine.Engine) error {
	all, err := engine.Look(ctx, e, shelves)
	anyErased := false
	for _, s := range all {
		erased, shelfErr := s.clear(ctx, e)
		anyErased, err = anyErased || erased, errors.Join(err, shelfErr)
	}
	if !anyErased {
		return err
	}
	if shrinkErr := shrink(ctx, e); shrinkErr != nil {
		return errors.Join(err, shrinkErr)
	}
	return errors.Join(err, er.scrubber.Finish(ctx, e))
}

func shelves(v *engine.View) (all []shelf, err error) {
	spaces, err := v.Tx.UnwipedSpaces()
	if err != nil {
		return nil, err
	}
	for _, s := range spaces {
		if s.Retain > 0 {
			all = append(all, shelf{space: s.Name, keep: s.Retain})
		}
	}
	boards, err := v.Tx.Boards()
	if err != nil {
		return nil, err
	}
	for _, b := range boards {
		s, err := v.Tx.SpaceOf(b.Name)
		if err != nil {
			return nil, err
		}
		if keep := b.KeepsFor(s); keep > 0 {
			all = append(all, shelf{space: s.Name, board: b, keep: keep})
		}
	}
	return all, nil
}

// clearing is one write of retention. Its threads are whole once it is stored, but for the last if it is cut short.
type clearing struct {
	erasure
	threads  []store.Thread
	cutShort bool
	// after is the last post of the last thread that is dealt with, and within how far the next has got.
	after, within int64
	more          bool
}

func (s shelf) clear(ctx context.Context, e *engine.Engine) (erased bool, err error) {
	for c := (clearing{more: true}); c.more; {
		if c, err = engine.Look(ctx, e, func(v *engine.View) (clearing, error) { return s.next(v, c.after, c.within) }); err != nil {
			return erased, err
		}
		if len(c.threads) == 0 {
			continue
		}
		erased = true
		if err := e.WriteLast(ctx, func(w *engine.Writer) error { return s.store(w, c) }); err != nil {
			return erased, err
		}
	}
	return erased, nil
}

// paused reports whether something there waits for a person, and its evidence must stay.
func (s shelf) paused(v *engine.View) (bool, error) {
	if s.space == "" {
		return v.Tx.OpenOnBoard(s.board.Name)
	}
	open, err := v.Tx.OpenMatters(s.space, 1)
	return len(open) > 0, err
}

func (s shelf) next(v *engine.View, after, within int64) (c clearing, err error) {
	const threadsPerWrite = 32
	c.after = after
	quiet, err := v.Tx.QuietThreads(s.board.Name, s.space, v.Now.Add(-s.keep), store.Window{From: after, Limit: threadsPerWrite})
	if err != nil || len(quiet) == 0 {
		return c, err
	}
	if paused, err := s.paused(v); err != nil || paused {
		return c, err
	}
	c.more = true
	for _, t := range quiet {
		inUse, err := s.inUse(v, t)
		if err != nil {
			return c, err
		}
		if !inUse {
			c.threads = append(c.threads, t)
			if err := c.addThread(v, t.ID, within); err != nil || c.cutShort {
				return c, err
			}
		}
		c.after, c.within, within = t.LastPost, 0, 0
	}
	return c, nil
}

func (c *clearing) addThread(v *engine.View, thread, after int64) error {
	c.within = after
	posts, err := v.Tx.PostIDs(thread, store.Window{From: after, Limit: eventsPerWrite})
	if err != nil {
		return err
	}
	for _, post := range posts {
		if c.full() {
			c.cutShort = true
			return nil
		}
		edits, err := v.Tx.EditsOf(post)
		if err != nil {
			return err
		}
		if err := c.addByID(v, append(edits, post)...); err != nil {
			return err
		}
		c.within = post
	}
	c.cutShort = len(posts) == eventsPerWrite
	return nil
}

// inUse reports whether a thread is needed however quiet it is: it has a pinned post, or something in it has yet to end.
func (s shelf) inUse(v *engine.View, t store.Thread) (bool, error) {
	for _, pin := range append(slices.Clip(s.board.Pins), s.board.Charter) {
		pinned, err := v.Tx.ThreadOf(pin)
		if err != nil && !errors.Is(err, store.ErrNotFound) || pinned.ID == t.ID {
			return true, err
		}
	}
	if policy.IsTalk(t.Kind) && t.Kind != api.PostTask || t.Kind == api.PostNotice {
		return false, nil
	}
	return v.Tx.Unended(t.ID, v.Now)
}

// store leaves all for the next round if a thread has had a reply or a report meanwhile, or the board another setting.
func (s shelf) store(w *engine.Writer, c clearing) error {
	if paused, err := s.paused(w.View); err != nil || paused {
		return errors.Join(err, errOvertaken)
	}
	now, err := shelves(w.View)
	if err != nil || !slices.ContainsFunc(now, s.same) {
		return errors.Join(err, errOvertaken)
	}
	for i, t := range c.threads {
		whole := !c.cutShort || i < len(c.threads)-1
		if quiet, err := w.Tx.StillQuiet(t, whole); err != nil || !quiet {
			return errors.Join(err, errOvertaken)
		}
	}
	return c.store(w, s.target())
}

var errOvertaken = errors.New("a thread or its board changed while it was being erased")

func (s shelf) same(other shelf) bool {
	return s.target() == other.target() && s.keep == other.keep && s.board.Charter == other.board.Charter && slices.Equal(s.board.Pins, other.board.Pins)
}
