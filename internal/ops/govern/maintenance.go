package govern

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// planMaintenance announces a window. It is a hold that starts later, so the gate needs no rule of its own for it.
var planMaintenance = &engine.Op[api.MaintenanceRequest, api.Hold, policy.Resource]{
	Route: api.PlanMaintenance, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForStops,
	Authorize: func(v *engine.View, in api.MaintenanceRequest) (policy.Resource, error) {
		r, err := Resource(v, "resource", in.Resource)
		if err != nil {
			return r, err
		}
		if err := r.MayPlan(v.Actor); err != nil {
			return r, err
		}
		return r, policy.Required("reason", in.Reason)
	},
	MayApply: func(_ *engine.View, _ api.MaintenanceRequest, r policy.Resource) error { return r.InService() },
	Apply: func(w *engine.Writer, in api.MaintenanceRequest, r policy.Resource) (int64, error) {
		h, err := r.Maintenance(w.Actor, in)
		if err != nil {
			return 0, err
		}
		id, err := announceHold(w, r, h, &event.MaintenancePlanned{StartsAt: h.At, ExpiresAt: h.Until}, event.Reason(in.Reason),
			event.Notice("%s plans maintenance on %s from %s until %s. The gate will deny then, so save your work before.",
				h.By, r.Name, words.When(h.At, w.Now), words.When(h.Until, w.Now)))
		if err != nil || h.At.Sub(w.Now) > policy.MaintenanceWarning {
			return id, err
		}
		return id, w.Tx.MarkHoldWarned(id, id)
	},
	Show: showResultingHold[api.MaintenanceRequest, policy.Resource],
}

// warning is a window that is near, and the lease holders who have not heard so.
type warning struct {
	hold    policy.Hold
	holders []string
}

func warningsDue(v *engine.View) (due []warning, err error) {
	upcoming, err := v.Tx.UpcomingMaintenance(v.Now, v.Now.Add(policy.MaintenanceWarning))
	if err != nil {
		return nil, err
	}
	for _, u := range upcoming {
		h, err := v.Tx.Hold(u.Hold)
		if err != nil {
			return nil, err
		}
		state, err := wholeState(v, h.Resources[0])
		if err != nil {
			return nil, err
		}
		var holders []string
		for _, l := range state.Live(v.Now) {
			if l.ID > u.Warned {
				holders = append(holders, l.Holder)
			}
		}
		if holders != nil {
			slices.Sort(holders)
			due = append(due, warning{h, slices.Compact(holders)})
		}
	}
	return due, nil
}

func warnOfMaintenance(w *engine.Writer, due warning) error {
	h := due.hold
	if err := w.Tx.MarkHoldWarned(h.Event, w.NextID()); err != nil {
		return err
	}
	return board.Tell(w, due.holders, &event.MaintenanceNear{}, event.OnResource.Named(h.Resources[0]),
		event.Notice("Maintenance on %s starts at %s, and stops the work under your lease until %s. Save your work now.",
			h.Resources[0], words.When(h.At, w.Now), words.When(h.Until, w.Now)))
}
