package policy

import (
	"time"

	"example.org/commons/api"
)

// MaintenanceWarning is how long before a window its lease holders are warned again.
const MaintenanceWarning = 10 * time.Minute

// MayPlan says whether a may announce maintenance on r.
func (r Resource) MayPlan(a Actor) error {
	if a.Operator() || r.OwnedBy(a) {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only an owner may plan maintenance on %s", r.Name).WithHint("Ask %s.", r.ownersFor(a))
}

// Maintenance gives a's window on r: a hold that starts later, and stops all work.
func (r Resource) Maintenance(a Actor, in api.MaintenanceRequest) (Hold, error) {
	start := a.Now.Add(in.StartsIn.Std())
	if !in.StartsAt.IsZero() {
		start = in.StartsAt.UTC().Truncate(time.Microsecond)
	}
	end := start.Add(in.Duration.Std())
	switch {
	case in.Duration == 0:
		return Hold{}, api.Invalid("duration", "must say how long the window lasts")
	case in.StartsIn != 0 && !in.StartsAt.IsZero():
		return Hold{}, api.Invalid("starts_in", "cannot go with starts_at")
	case !end.After(a.Now) || start.After(a.Now.Add(365*day)):
		return Hold{}, api.Invalid(startField(in), "must give a window that has not ended, within a year")
	case !a.Human() && in.Duration.Std() > maxOwnerHold:
		return Hold{}, api.Invalid("duration", "may be at most %s for an agent", api.Duration(maxOwnerHold))
	}
	h, err := r.Hold(a, in.Duration.Std())
	h.At, h.Until, h.Maintenance = later(start, a.Now), end, true
	return h, err
}

// startField gives the field by which a request says when its window starts.
func startField(in api.MaintenanceRequest) string {
	if in.StartsIn != 0 {
		return "starts_in"
	}
	return "starts_at"
}
