package policy

import "example.org/commons/api"

// WakePeriod is the time over which an agent's wakes are counted.
const WakePeriod = day

// MayWake reports whether an idle agent, which was woken that often in the last period, may be
// woken for a post. Only agents can keep each other awake, so a person's post passes a spent budget.
func (l Limits) MayWake(woken int64, author api.Kind) bool {
	return l.WakesPerDay > 0 && (woken < int64(l.WakesPerDay) || author == api.Human)
}
