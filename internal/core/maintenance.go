package core

import (
	"cmp"
	"context"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// PlanMaintenance announces a window. It is a hold that starts later, so the gate needs no rule of its own for it.
func (c *Core) PlanMaintenance(ctx context.Context, call Call, in api.MaintenanceRequest) (api.Hold, error) {
	return write(ctx, c, call, api.PlanMaintenance, in, stopping, func(w *writer) (api.Hold, error) {
		r, err := w.resource("resource", in.Resource)
		if err := cmp.Or(err, r.MayPlan(w.actor), required("reason", in.Reason)); err != nil {
			return api.Hold{}, err
		}
		return w.holdOnce(func() (int64, error) {
			h, err := r.Maintenance(w.actor, in)
			if err != nil {
				return 0, err
			}
			id, err := w.announceHold(r, h, entry{action: "maintenance.plan", details: details{StartsAt: h.At}, texts: []text{
				reason(in.Reason), notice("%s plans maintenance on %s from %s until %s. The gate will deny then, so save your work before.",
					h.By, r.Name, words.When(h.At, w.now), words.When(h.Until, w.now)),
			}})
			if err == nil && h.At.Sub(w.now) <= policy.MaintenanceWarning {
				err = w.tx.MarkHoldWarned(id, id)
			}
			return id, err
		})
	})
}

// warning is a window that is near, and the lease holders who have not heard so.
type warning struct {
	hold    policy.Hold
	holders []string
}

func (v *view) warningsDue() (due []warning, err error) {
	upcoming, err := v.tx.UpcomingMaintenance(v.now, v.now.Add(policy.MaintenanceWarning))
	for _, u := range upcoming {
		h, err := v.tx.Hold(u.Hold)
		if err != nil {
			return nil, err
		}
		site, err := v.tx.ResourceState(h.Resources[0], v.now)
		if err != nil {
			return nil, err
		}
		var holders []string
		for _, l := range site.Live(v.now) {
			if l.ID > u.Warned {
				holders = append(holders, l.Holder)
			}
		}
		if slices.Sort(holders); holders != nil {
			due = append(due, warning{h, slices.Compact(holders)})
		}
	}
	return due, err
}

func (c *Core) warnOfMaintenance(ctx context.Context) error {
	return sweep(ctx, c, (*view).warningsDue, func(w *writer, d warning) error {
		h := d.hold
		return cmp.Or(w.tx.MarkHoldWarned(h.Event, w.nextID()), w.tell(d.holders, entry{
			action: "maintenance.warn", target: target("resource", h.Resources[0]), texts: []text{
				notice("Maintenance on %s starts at %s, and stops the work under your lease until %s. Save your work now.",
					h.Resources[0], words.When(h.At, w.now), words.When(h.Until, w.now)),
			},
		}))
	})
}
