package policy

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
)

const (
	// SignalsKeptFor is how long a signal can be listed, and its id is known as a repeat.
	SignalsKeptFor = 7 * day
	// RepeatWithin is how long a signal without an id is known as a repeat.
	RepeatWithin = time.Minute
	// TroubleKeptFor ends a down or firing that is neither repeated nor resolved.
	TroubleKeptFor = day
	// RecentWindows is how many windows before the present one make the recent rate.
	RecentWindows = 60

	leastHeartbeat = 10 * time.Second
)

// Fleet stands for all agents, where a missed heartbeat names no resource. No resource has its name.
var Fleet = Resource{Policy: DefaultPolicy(SystemName)}

// MaySignal says whether a may report on r. A freeze stops agents, and not monitors.
func (r Resource) MaySignal(a Actor, freeze Freeze) error {
	if err := a.Need(Signal, r.Name); err != nil || a.Self().Kind == api.Monitor {
		return err
	}
	return freeze.Check(a)
}

// UsualRate gives how many events a window usually has, from the counts of
// those before it. The busiest tenth is left out, so that one wave does not hide the next.
func UsualRate(counts []int) float64 {
	sorted := append(make([]int, max(0, RecentWindows-len(counts))), slices.Sorted(slices.Values(counts))...)
	usual, sum := sorted[:len(sorted)*9/10], 0
	for _, n := range usual {
		sum += n
	}
	return float64(sum) / float64(len(usual))
}

// Unusual gives the least count in one window that is worth an alert: at least
// floor, twice the usual rate, and more than chance would bring at that rate.
func Unusual(floor int, usual float64) int {
	const chance = 1e-7
	n := max(floor, int(math.Ceil(2*usual)), 1)
	for ; usual > 0; n++ {
		logFactorial, _ := math.Lgamma(float64(n + 1))
		if float64(n)*math.Log(usual)-usual-logFactorial <= math.Log(chance) { // Poisson
			break
		}
	}
	return n
}

// WaveOver reports whether a wave that was last above its threshold at last has ended.
func (r Resource) WaveOver(last, now time.Time) bool {
	return !now.Before(last.Add(2 * r.WaveWithin.Std()))
}

// SelfHold is the hold that a resource puts on itself during a wave, until it is lifted.
func (r Resource) SelfHold(now time.Time) Hold {
	return Hold{Stop: Stop{By: SystemName, At: now}, Resources: []string{r.Name}, Owner: true}
}

var notInLabel = regexp.MustCompile(`[^\w./:=, -]+`)

// Label makes a monitor's subject safe to repeat among the server's words, which are Markdown.
func Label(subject string) string {
	return "`" + Excerpt(notInLabel.ReplaceAllString(subject, "_"), 60) + "`"
}

// Heartbeat is a promise to keep calling.
type Heartbeat struct {
	Principal  string
	Every      time.Duration
	Resource   string
	PromisedAt time.Time
	MissedAt   time.Time // of the last miss
	SeenAt     time.Time
}

// MayPromise says whether a may promise a heartbeat whose miss counts on a resource, or with "" on the fleet.
func MayPromise(a Actor, every time.Duration, resource string) error {
	switch {
	case a.Human():
		return api.Errorf(api.CodeForbidden, "heartbeats are for agents and monitors").WithHint("Make the call with the token of one.")
	case every != 0 && every < leastHeartbeat:
		return api.Invalid("every", "must be at least %s, or 0", leastHeartbeat)
	case resource == "" || a.Can(Signal, resource):
		return nil
	}
	return a.Need(Use, resource)
}

// Silent reports whether the promise is broken. Time before the server was up does not count against it.
func (h Heartbeat) Silent(up, now time.Time, grace time.Duration) bool {
	return now.After(later(later(h.SeenAt, h.PromisedAt), up).Add(h.Every + grace))
}

// Counted reports whether its present silence has been counted as a miss.
func (h Heartbeat) Counted() bool { return h.MissedAt.After(later(h.SeenAt, h.PromisedAt)) }

// MaintenanceWarning is how long before a window its lease holders are warned again.
const MaintenanceWarning = 10 * time.Minute

// MayPlan says whether a may announce maintenance on r.
func (r Resource) MayPlan(a Actor) error {
	if a.Operator() || r.OwnedBy(a) {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only an owner may plan maintenance on %s", r.Name).WithHint("Ask %s.", List(r.Owners, "or"))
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
		return Hold{}, api.Invalid("starts_at", "must give a window that has not ended, within a year")
	case !a.Human() && in.Duration.Std() > maxOwnerHold:
		return Hold{}, api.Invalid("duration", "may be at most %s for an agent", api.Duration(maxOwnerHold))
	}
	h, err := r.Hold(a, in.Duration.Std())
	h.At, h.Until, h.Maintenance = later(start, a.Now), end, true
	return h, err
}

// ParseSignal cleans a signal's kind and subject.
func ParseSignal(in api.SignalRequest) (_ api.SignalRequest, err error) {
	if in.Subject = strings.TrimSpace(in.Subject); in.Subject == "" {
		return in, api.Invalid("subject", "must not be empty")
	}
	in.Kind, err = ParseName("kind", in.Kind)
	return in, err
}
