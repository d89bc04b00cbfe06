package govern

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// apply makes or changes spaces, boards, resources and routes, all or none. A repeat finds no difference.
func apply(tester RouteTester) engine.Operation {
	return &engine.Op[api.ApplyRequest, api.Applied, *applying]{
		Route: api.Apply, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges, Repeatable: true,
		Authorize: mayApply,
		Apply:     applyAll,
		Show: func(_ *engine.View, _ api.ApplyRequest, a *applying) (api.Applied, error) {
			return api.Applied{Differences: a.differences}, nil
		},
		Around: func(ctx context.Context, run engine.Run[api.ApplyRequest, api.Applied, *applying], in api.ApplyRequest) (api.Applied, error) {
			a, err := run.Check(ctx, in, nil)
			if err != nil {
				return api.Applied{}, err
			}
			problems, err := testRoutes(ctx, tester, a.routes)
			if err != nil {
				return api.Applied{}, err
			}
			out, err := run.Do(ctx, in)
			out.Problems = problems
			return out, err
		},
	}
}

type applying struct {
	boards, resources []string // the names of the request's items
	spaces            []policy.Space
	routes            []newRoute
	differences       []api.Difference
}

func mayApply(v *engine.View, in api.ApplyRequest) (a *applying, err error) {
	a = &applying{differences: []api.Difference{}}
	for i, s := range in.Spaces {
		space, err := identity.SpaceToRevise(v, "name", s.Name)
		if err == nil && slices.ContainsFunc(a.spaces, func(other policy.Space) bool { return other.Name == space.Name }) {
			err = api.Invalid("name", "is declared twice")
		}
		if err != nil {
			return nil, within(event.OnSpace, i, err)
		}
		a.spaces = append(a.spaces, space)
	}
	boardName := func(b api.UpdateBoardRequest) string { return b.Name }
	if a.boards, err = declaredNames(v, event.OnBoard, policy.Moderate, in.Boards, boardName); err != nil {
		return nil, err
	}
	resourceName := func(r api.ResourceRequest) string { return r.Name }
	if a.resources, err = declaredNames(v, event.OnResource, policy.Own, in.Resources, resourceName); err != nil {
		return nil, err
	}
	a.routes, err = declaredRoutes(v, in.Routes)
	return a, err
}

// applyAll makes spaces first. It makes boards before the resources that need them, and archives them once those have left.
func applyAll(w *engine.Writer, in api.ApplyRequest, a *applying) (int64, error) {
	if in.DryRun {
		w.DryRun()
	}
	for i, s := range in.Spaces {
		if err := a.applySpace(w, a.spaces[i], s); err != nil {
			return 0, within(event.OnSpace, i, err)
		}
	}
	if err := a.applyBoards(w, in.Boards, false); err != nil {
		return 0, err
	}
	for i, r := range in.Resources {
		if err := a.applyResource(w, a.resources[i], r); err != nil {
			return 0, within(event.OnResource, i, err)
		}
	}
	if err := a.applyRoutes(w); err != nil {
		return 0, err
	}
	return 0, a.applyBoards(w, in.Boards, true)
}

// declaredNames reads the names of a list's items, for each of which the caller needs a verb.
func declaredNames[Item any](v *engine.View, kind event.TargetKind, verb policy.Verb, items []Item, nameOf func(Item) string) (names []string, err error) {
	seen := map[string]bool{}
	for i, item := range items {
		name, err := v.NewName("name", nameOf(item))
		if err != nil {
			return nil, within(kind, i, err)
		}
		if seen[name] {
			return nil, within(kind, i, api.Invalid("name", "is declared twice"))
		}
		seen[name], v.Target = true, kind.Named(name)
		if err := v.Actor.Need(verb, name); err != nil {
			return nil, within(kind, i, err)
		}
		names = append(names, name)
	}
	return names, nil
}

// within has a refusal name the item of a list that it is about.
func within(kind event.TargetKind, i int, err error) error {
	if e, ok := errors.AsType[*api.Error](err); ok {
		e.Field = fmt.Sprintf("%ss[%d].%s", kind, i, cmp.Or(e.Field, "name"))
	}
	return err
}

func (a *applying) applySpace(w *engine.Writer, s policy.Space, in api.SpaceRequest) error {
	declare := func(s policy.Space, stewards []string) declared {
		return declared{Name: s.Name, TTL: api.Duration(s.TTL), Retain: api.Duration(s.Retain), Limits: s.Limits, Stewards: slices.Sorted(slices.Values(stewards))}
	}
	stewards, err := identity.NamedStewards(w.View, s.Name)
	if err != nil {
		return err
	}
	var before declared
	if s.ID != 0 {
		before = declare(s, stewards)
	}
	revised, err := s.Revised(w.Actor, in)
	if err != nil {
		return err
	}
	if in.Stewards != nil {
		if stewards, err = policy.ParseNames("stewards", in.Stewards); err != nil {
			return err
		}
	}
	differs, err := a.compare(event.OnSpace, before, declare(revised, stewards))
	if err != nil || !differs {
		return err
	}
	_, err = identity.ReviseSpace(w, in, s)
	return err
}

func (a *applying) applyBoards(w *engine.Writer, boards []api.UpdateBoardRequest, archived bool) error {
	for i, in := range boards {
		if archived != (in.Archived != nil && *in.Archived) {
			continue
		}
		if err := a.applyBoard(w, a.boards[i], in); err != nil {
			return within(event.OnBoard, i, err)
		}
	}
	return nil
}

func (a *applying) applyBoard(w *engine.Writer, name string, in api.UpdateBoardRequest) error {
	w.Target = event.OnBoard.Named(name)
	declare := func(b policy.Board) declared {
		return declared{Name: b.Name, Description: b.Description, Archived: b.Archived, Retain: api.Duration(b.Retain)}
	}
	b, err := w.Tx.Board(name)
	before := declare(b)
	if errors.Is(err, store.ErrNotFound) {
		b, before = policy.Board{Name: name}, declared{}
	} else if err != nil {
		return err
	}
	differs, err := a.compare(event.OnBoard, before, declare(b.Revised(w.Actor, in)))
	if err != nil || !differs {
		return err
	}
	_, err = board.Revise(w, in, b)
	return err
}

func (a *applying) applyResource(w *engine.Writer, name string, in api.ResourceRequest) error {
	w.Target = event.OnResource.Named(name)
	declare := func(r policy.Resource) declared {
		return declared{Name: r.Name, Description: r.Description, Archived: r.Archived, Policy: &r.Policy}
	}
	var before declared
	r, err := w.Tx.Resource(name)
	switch {
	case errors.Is(err, store.ErrNotFound):
		r = policy.NewResource(w.Actor, name)
	case err != nil:
		return err
	default:
		if err := r.MayManage(w.Actor); err != nil {
			return err
		}
		before = declare(r)
	}
	revised, err := revisedResource(w.View, in, r)
	if err != nil {
		return err
	}
	differs, err := a.compare(event.OnResource, before, declare(revised))
	if err != nil || !differs {
		return err
	}
	_, err = reviseResource(w, in, r)
	return err
}

// compare notes how something differs from what it was, and reports whether it does.
func (a *applying) compare(kind event.TargetKind, before, after declared) (bool, error) {
	fields, err := difference(before, after)
	if err != nil || len(fields) == 0 {
		return false, err
	}
	a.differences = append(a.differences, api.Difference{Kind: string(kind), Name: after.Name, Created: before.Name == "", Fields: fields})
	return true, nil
}
