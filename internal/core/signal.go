package core

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

// RecordSignal takes one signal.
func (c *Core) RecordSignal(ctx context.Context, call Call, in api.SignalRequest) (api.Recorded, error) {
	return c.RecordSignals(ctx, call, api.SignalBatch{Signals: []api.SignalRequest{in}})
}

// RecordSignals takes signals, all or none. A retry is dropped as a repeat, so it needs no receipt.
func (c *Core) RecordSignals(ctx context.Context, call Call, in api.SignalBatch) (api.Recorded, error) {
	return write(ctx, c, Call{Token: call.Token}, api.RecordSignals, in, whileFrozen, func(w *writer) (out api.Recorded, err error) {
		_, err = w.once(func() (int64, error) {
			for _, s := range in.Signals {
				if err := w.takeSignal(s, &out); err != nil {
					return 0, err
				}
			}
			return 0, nil
		})
		return out, err
	})
}

func (w *writer) takeSignal(in api.SignalRequest, out *api.Recorded) error {
	r, err := w.resource("resource", in.Resource)
	freeze, freezeErr := w.tx.Freeze()
	in, parseErr := policy.ParseSignal(in)
	if err := cmp.Or(err, freezeErr, r.MaySignal(w.actor, freeze), parseErr, w.checkTexts([]text{{field: "subject", body: in.Subject}})); err != nil {
		return err
	}
	var key []byte
	if in.ID != "" {
		sum := sha256.Sum256([]byte(r.Name + "\x00" + in.ID))
		key = sum[:16]
	}
	s := api.Signal{Resource: r.Name, Kind: in.Kind, Subject: in.Subject, By: w.actor.Name()}
	repeat, err := w.repeats(s, key)
	switch {
	case err != nil:
	case repeat:
		out.Repeats++
		err = w.tx.RefreshTrouble(r.Name, s.Subject, w.now)
	default:
		out.Recorded++
		out.Alert, err = w.signal(r, s, key)
	}
	return err
}

func (v *view) repeats(s api.Signal, key []byte) (bool, error) {
	if key != nil {
		return v.tx.SignalSeen(key)
	}
	last, err := v.lastSignal(s, "")
	return policy.Repeats(s.Kind, last, v.now), err
}

// lastSignal gives the one before s about its subject, or the zero value.
func (v *view) lastSignal(s api.Signal, kind string) (api.Signal, error) {
	last, err := v.tx.LastSignal(s.Resource, s.Subject, kind)
	if errors.Is(err, store.ErrNotFound) {
		return api.Signal{}, nil
	}
	return last, err
}

// signal stores a signal and acts on it. It gives the open alert that the signal belongs to.
func (w *writer) signal(r policy.Resource, s api.Signal, key []byte) (int64, error) {
	before, err := w.lastSignal(s, api.SignalReset)
	// It takes an id of the log's, though it is no event.
	s.ID, s.CreatedAt = w.nextID(), w.now
	w.batch.head.LastID, w.batch.head.LastAt = s.ID, w.now
	if err := cmp.Or(err, w.tx.AddSignal(s, key)); err != nil {
		return 0, err
	}
	var since time.Time
	switch s.Kind {
	case api.SignalReset:
		return w.countReset(r, before.CreatedAt)
	case api.SignalDown, api.SignalFiring:
		since = w.now
	case api.SignalUp, api.SignalResolved:
	default:
		return 0, nil
	}
	if err := w.tx.SetTrouble(r.Name, s.Subject, since); err != nil {
		return 0, err
	}
	return w.reviewTrouble(r.Name)
}

// reviewTrouble keeps one alert open for as long as anything on a resource is down.
func (w *writer) reviewTrouble(resource string) (int64, error) {
	a, err := w.tx.OpenAlert(api.AlertTrouble, resource)
	down, downErr := w.tx.Troubles(resource, w.now.Add(-policy.TroubleKeptFor))
	switch err := cmp.Or(err, downErr); {
	case err != nil || len(down) == 0 && a.ID == 0:
		return 0, err
	case len(down) == 0:
		return 0, cmp.Or(w.allClear(a), w.tx.DropTroubles(resource))
	}
	for i, subject := range down[:min(len(down), 5)] {
		down[i] = policy.Label(subject)
	}
	a.LastAt = w.now
	a, err = w.raise(a, finding{
		kind: api.AlertTrouble, count: len(down), title: fmt.Sprintf("Trouble on %s: %d down or firing", resource, len(down)),
		body: fmt.Sprintf("A monitor reports trouble with %s. Work on %s may fail.\n\nEvidence: `commons signals %[2]s`", words.List(down, "and"), resource),
	})
	return a.ID, err
}

// ListSignals lists the signals on resources that the caller can see.
func (c *Core) ListSignals(ctx context.Context, call Call, in api.ListSignalsRequest) (api.SignalList, error) {
	return read(ctx, c, call, api.ListSignals.Name, func(v *view) (out api.SignalList, err error) {
		resource, err := v.resourceFilter(in.Resource)
		if err != nil {
			return out, err
		}
		out.Signals, out.Next, err = pageOf(source[api.Signal]{
			fetch: func(w store.Window) ([]api.Signal, error) { return v.tx.Signals(resource, w) },
			id:    func(s api.Signal) int64 { return s.ID },
			keep: func(s api.Signal) (bool, error) {
				if s.Resource == "" {
					return v.actor.Operator(), nil
				}
				r, err := v.tx.Resource(s.Resource)
				return r.Visible(v.actor), err
			},
		}, in.Page, func(s api.Signal) (api.Signal, error) { return s, nil })
		return out, err
	})
}

func (c *Core) dropSignals(ctx context.Context) error {
	return sweep(ctx, c,
		func(v *view) ([]int64, error) {
			return v.tx.OldestSignals(v.now.Add(-policy.SignalsKeptFor), dueAtOnce)
		},
		func(w *writer, id int64) error { return w.tx.DropSignal(id) })
}
