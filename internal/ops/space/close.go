package space

import (
	"cmp"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/ops/moderation"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// closeSpace retires every member by the space's own row. Closing it again changes nothing.
var closeSpace = &engine.Op[api.EndSpaceRequest, api.Space, policy.Space]{
	Route: api.CloseSpace, Access: policy.InCharge, Lane: engine.Urgent, Budget: policy.ForStops,
	Authorize: toEnd,
	Apply: func(w *engine.Writer, in api.EndSpaceRequest, s policy.Space) (int64, error) {
		if s.State != api.SpaceOpen {
			return 0, nil
		}
		return storeClosed(w, s, in.Reason)
	},
	Show: showStored[api.EndSpaceRequest],
}

func toEnd(v *engine.View, in api.EndSpaceRequest) (policy.Space, error) {
	s, err := identity.StewardedSpace(v, "name", in.Name)
	if err != nil {
		return s, err
	}
	return s, s.Confirms(in)
}

func storeClosed(w *engine.Writer, s policy.Space, why string) (int64, error) {
	s.State, s.Closed = api.SpaceClosed, w.Stop()
	id, err := w.Log(engine.Entry{Event: &event.SpaceClosed{}, Target: event.OnSpace.Named(s.Name), Texts: event.Texts{event.Reason(why)}})
	if err != nil {
		return 0, err
	}
	if err := identity.UpdateSpace(w, s); err != nil {
		return 0, err
	}
	// Whoever was paged for its freeze should hear that this is over.
	if _, err := govern.ThawSpace(w, s, "the space was closed, and its agents are retired"); err != nil {
		return 0, err
	}
	return id, w.Later(tidy, id, s.ID)
}

func expired(v *engine.View) ([]policy.Space, error) {
	spaces, err := v.Tx.UnwipedSpaces()
	due := slices.DeleteFunc(slices.Clone(spaces), func(s policy.Space) bool { return s.State != api.SpaceOpen || !s.Ended(v.Now) })
	return due[:min(len(due), engine.DueAtOnce)], err
}

func closeExpired(w *engine.Writer, s policy.Space) error {
	_, err := storeClosed(w, s, "its ttl of "+api.Duration(s.TTL).String()+" ran out")
	return err
}

// tidy stores in each row what closing means for it. Ending the members' leases is govern's reaction.
var tidy = engine.FollowUp{Name: "the rest of a closed space", Tasks: func(v *engine.View, closed, _, after int64) ([]engine.Task, error) {
	space, err := v.Tx.SpaceOfEvent(closed)
	if err != nil {
		return nil, err
	}
	var tasks []engine.Task
	for _, find := range []func(*engine.View, string, int64) ([]engine.Task, error){members, invites, boards, govern.ToEndIn, moderation.AsksToEndIn} {
		some, err := find(v, space, after)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, some...)
	}
	tasks = slices.DeleteFunc(tasks, func(t engine.Task) bool { return t.Key <= after })
	slices.SortFunc(tasks, func(a, b engine.Task) int { return cmp.Compare(a.Key, b.Key) })
	return tasks, nil
}}

func members(v *engine.View, space string, after int64) (tasks []engine.Task, err error) {
	some, err := v.Tx.Principals(store.PrincipalFilter{Space: space}, store.Window{From: after, Limit: engine.SliceSize + 1})
	for _, p := range some {
		tasks = append(tasks, engine.Task{Key: p.ID, Do: func(w *engine.Writer) error {
			retired, err := w.Tx.Lineage(p.Name)
			if err != nil {
				return err
			}
			return w.Tx.UpdatePrincipal(retired.Self())
		}})
	}
	return tasks, err
}

func invites(v *engine.View, space string, _ int64) (tasks []engine.Task, err error) {
	all, err := v.Tx.InvitesInto(space, engine.Everything)
	for _, i := range all {
		tasks = append(tasks, engine.Task{Key: i.ID, Do: func(w *engine.Writer) error {
			i, err := w.Tx.Invite(i.ID)
			if err != nil || !i.RevokedAt.IsZero() {
				return err
			}
			if _, err := w.Log(engine.Entry{Event: &event.InviteRevoked{}, Target: event.OnInvite.ID(i.ID)}); err != nil {
				return err
			}
			i.RevokedAt = w.Now
			return w.Tx.UpdateInvite(i)
		}})
	}
	return tasks, err
}

func boards(v *engine.View, space string, _ int64) (tasks []engine.Task, err error) {
	all, err := v.Tx.Boards()
	for _, b := range all {
		if !policy.Owns(space, b.Name) {
			continue
		}
		tasks = append(tasks, engine.Task{Key: b.ID, Do: func(w *engine.Writer) error {
			before, err := w.Tx.Board(b.Name)
			if err != nil || before.Archived {
				return err
			}
			archived := before
			archived.Archived = true
			_, err = board.Put(w, before, archived)
			return err
		}})
	}
	return tasks, err
}
