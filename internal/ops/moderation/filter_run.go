package moderation

import (
	"context"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// postsPerSlice is how many past posts are read at a time.
const postsPerSlice = 250

// runFilter only stores that a run is wanted, in place of any earlier one.
var runFilter = &engine.Op[api.ByID, api.FilterList, api.None]{
	Route: api.RunFilter, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Apply: func(w *engine.Writer, in api.ByID, _ api.None) (int64, error) {
		if _, err := filterByID(w.View, in.ID); err != nil {
			return 0, err
		}
		id, err := w.Log(engine.Entry{Event: &event.FilterRun{}, Target: event.OnFilter.ID(in.ID)})
		if err != nil {
			return 0, err
		}
		return id, w.Tx.PutFilterRun(store.FilterRun{Filter: in.ID, Before: id})
	},
	Show: showFilters[api.ByID],
}

// runSlice is a run before and after some more posts, and those of them that are to be queued.
type runSlice struct {
	was, is store.FilterRun
	filter  policy.Filter
	suspect []int64
}

// runFilters matches outside the writer, and writes in the last lane. Each run gets a slice in turn.
func runFilters(ctx context.Context, e *engine.Engine) error {
	for {
		due, err := engine.Look(ctx, e, nextSlices)
		if err != nil || len(due) == 0 {
			return err
		}
		for _, s := range due {
			if err := e.WriteSpare(ctx, s.apply); err != nil {
				return err
			}
		}
	}
}

func nextSlices(v *engine.View) ([]runSlice, error) {
	runs, err := v.Tx.FilterRuns()
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(r store.FilterRun) bool { return r.Done })
	return engine.Each(runs, func(r store.FilterRun) (runSlice, error) { return nextSlice(v, r) })
}

func nextSlice(v *engine.View, r store.FilterRun) (s runSlice, err error) {
	s.was, s.is = r, r
	if s.filter, err = filterByID(v, r.Filter); err != nil {
		return s, err
	}
	posts, err := v.Tx.PastPosts(store.Window{From: r.Before, Limit: postsPerSlice})
	if err != nil {
		return s, err
	}
	for _, p := range posts {
		if len(s.suspect) == engine.SliceSize {
			return s, nil
		}
		if err := s.check(v, p); err != nil {
			return s, err
		}
	}
	s.is.Done = len(posts) < postsPerSlice
	return s, nil
}

func (s *runSlice) check(v *engine.View, p store.Post) error {
	s.is.Before = p.ID
	author, err := board.AuthorOf(v, p)
	if err != nil || !policy.FilteredLater(author, !p.ImportedAt.IsZero()) {
		return err
	}
	s.is.Checked++
	if !s.filter.Matches(p.Title, p.Body) {
		return nil
	}
	s.is.Matched++
	_, due, err := s.suspicion(v, p.ID)
	switch {
	case err != nil || !due:
	case s.is.Queued+len(s.suspect) < policy.MostQueuedByARun:
		s.suspect = append(s.suspect, p.ID)
	default:
		s.is.Left++
	}
	return err
}

// suspicion says what the filter would do with a post that it matches. One that it has caught before is left alone.
func (s *runSlice) suspicion(v *engine.View, post int64) (suspect board.Suspect, due bool, err error) {
	p, err := board.Load(v, post)
	if err != nil || p.Hidden || p.Erased {
		return suspect, false, err
	}
	last, err := v.Tx.LastAction(string(event.OnPost.ID(p.ID)), p.In.Board, policy.Opposites(api.ActHide))
	if err != nil {
		return suspect, false, err
	}
	open, err := v.Tx.OpenReports(post)
	if err != nil {
		return suspect, false, err
	}
	screening := s.filter.ScreenLater(last, p.EditedAt)
	queued := slices.ContainsFunc(open, func(r store.Report) bool { return r.By == policy.SystemName && r.Reason == screening.Review })
	return board.Suspect{Post: post, Screening: screening}, screening.Review != "" && !queued, nil
}

func (s runSlice) apply(w *engine.Writer) error {
	runs, err := w.Tx.FilterRuns()
	if err != nil || !slices.Contains(runs, s.was) { // another node was first, or the filter is gone
		return err
	}
	for _, post := range s.suspect {
		suspect, due, err := s.suspicion(w.View, post)
		if err != nil {
			return err
		}
		if !due {
			continue
		}
		if err := reportSuspect(w, 0, suspect); err != nil {
			return fmt.Errorf("queue post %d: %w", post, err)
		}
		s.is.Queued++
	}
	return w.Tx.PutFilterRun(s.is)
}
