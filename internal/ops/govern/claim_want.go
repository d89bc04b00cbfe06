package govern

import (
	"errors"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// want is a refusal that the holder of the lease behind it should hear of.
type want struct {
	refusal error
	lease   policy.Lease
}

// wantOf gives nil unless a refusal is for a lease whose holder has not been told of the caller.
func wantOf(v *engine.View, refusal error, states ...policy.ResourceState) *want {
	problem, ok := errors.AsType[*api.Error](refusal)
	if !ok || problem.Code != api.CodeLeased {
		return nil
	}
	for _, s := range states {
		for _, l := range s.Leases {
			if l.ID == problem.Lease && l.WantIsNews(v.Actor) {
				return &want{refusal, l}
			}
		}
	}
	return nil
}

func (x want) tell(w *engine.Writer) error {
	l, waiter := x.lease, w.Actor.Name()
	l.WantedBy = append(slices.Clip(l.WantedBy), waiter)
	if err := w.Tx.PutLease(l); err != nil {
		return err
	}
	holder, err := w.Tx.Lineage(l.Holder)
	if err != nil {
		return err
	}
	waiter = holder.At(w.Now).VeilOn().Name(waiter)
	what := "a file"
	if l.Claimed {
		what = words.Quote(l.Paths[0])
	}
	return board.Tell(w, []string{l.Holder}, &event.LeaseWanted{Lease: l.ID, Waiter: waiter}, event.OnResource.Named(l.Resources[0]),
		event.Notice("%s waits for %s in %s, which you have under lease %d.", waiter, what, l.Resources[0], l.ID),
		event.Next(next.GiveUp(l.ID), "Merge your work, or if you are done with it, give it up with"))
}
