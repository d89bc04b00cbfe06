package govern

import (
	"cmp"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

// toldAtOnce is how much may stand on a resource for a hold's own post to reach all whom it concerns.
// Beyond that it reaches the owners, and notices in its thread reach the others, this many each.
const toldAtOnce = 32

var tellOfHold = engine.FollowUp{Name: "concerned by a hold", Tasks: concernedByHold}

// announceHold stores a hold on a resource, and starts its thread.
func announceHold(w *engine.Writer, r policy.Resource, h policy.Hold, e event.Post, texts ...event.Text) (int64, error) {
	busy, err := w.Tx.Busy(r.Name, toldAtOnce, w.Now)
	if err != nil {
		return 0, err
	}
	names := r.Owners
	if !busy {
		if names, err = concerned(w.View, r.Name); err != nil {
			return 0, err
		}
	}
	told, err := w.Actors(names)
	if err != nil {
		return 0, err
	}
	t := h.ThreadOn(w.Actor, r).Admitting(r, told)
	e.AsPost().Board = t.Board
	post, err := board.Publish(w, board.Draft{
		Event: e, Target: event.OnResource.Named(r.Name), Texts: texts,
		Thread: t, Kind: api.PostHold, To: policy.Recipients(api.ItemVerdict, names...),
	})
	if err != nil {
		return 0, err
	}
	h.Event, h.Thread = post.ID, post.ID
	if err := PutHold(w, h); err != nil || !busy {
		return h.Event, err
	}
	return h.Event, w.Later(tellOfHold, h.Event, h.Event)
}

func concerned(v *engine.View, resource string) ([]string, error) {
	state, err := wholeState(v, resource)
	if err != nil {
		return nil, err
	}
	ids, err := v.Tx.UnsettledOn([]string{resource})
	if err != nil {
		return nil, err
	}
	unsettled, err := engine.Each(ids, v.Tx.Proposal)
	return state.Concerned(unsettled, v.Now), err
}

// concernedByHold goes through those who are still to hear of a hold in the order of their ids.
func concernedByHold(v *engine.View, _, hold, after int64) (tasks []engine.Task, err error) {
	h, err := v.Tx.Hold(hold)
	if err != nil || !h.Pending(v.Now) {
		return nil, err
	}
	r, err := v.Tx.Resource(h.Resources[0])
	if err != nil {
		return nil, err
	}
	names, err := concerned(v, r.Name)
	if err != nil {
		return nil, err
	}
	untold, err := v.Actors(names)
	if err != nil {
		return nil, err
	}
	untold = slices.DeleteFunc(untold, func(a policy.Actor) bool {
		return a.Self().ID <= after || a.Name() == h.By || slices.Contains(r.Owners, a.Name())
	})
	slices.SortFunc(untold, func(a, b policy.Actor) int { return cmp.Compare(a.Self().ID, b.Self().ID) })
	for some := range slices.Chunk(untold, toldAtOnce) {
		tasks = append(tasks, engine.Task{Key: some[len(some)-1].Self().ID, Do: func(w *engine.Writer) error { return tellConcerned(w, r, h, some) }})
	}
	return tasks, nil
}

func tellConcerned(w *engine.Writer, r policy.Resource, h policy.Hold, some []policy.Actor) error {
	stored, err := w.Tx.ThreadOf(h.Thread)
	if err != nil {
		return err
	}
	t := stored.Admitting(r, some)
	if len(t.Members) > len(stored.Members) {
		if err := w.Tx.SetMembers(t); err != nil {
			return err
		}
	}
	d := board.Draft{
		Event: &event.HoldRelayed{Hold: h.Event}, Target: event.OnResource.Named(r.Name), ByServer: true,
		Thread: t, Kind: api.PostNotice, ReplyTo: h.Event, Aside: true,
		Texts: event.Texts{event.Notice("%s The first post of thread %d says why.", holdNotice(h, r.Name, w.Now).Body, h.Thread)},
	}
	for _, a := range some {
		d.To = append(d.To, policy.Recipient{Name: a.Name(), Why: api.ItemVerdict})
	}
	_, err = board.Publish(w, d)
	return err
}
