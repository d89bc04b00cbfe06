package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

const (
	// SignalsKeptFor is how long a signal can be listed, and its id is known as a repeat.
	SignalsKeptFor = 7 * day
	// TroubleKeptFor ends a down or firing that is neither repeated nor resolved.
	TroubleKeptFor = day
	// RecentWindows is how many windows before the present one make the recent rate.
	RecentWindows = 60
)

// Fleet stands for all the agents of a space, or with "" of none, where a missed heartbeat names no resource. No resource has its name.
func Fleet(space string) Resource {
	return Resource{Name: Within(space, ""), Policy: DefaultPolicy(SystemName)}
}

// IsFleet reports whether a name is that of a Fleet.
func (spaces SpaceNames) IsFleet(name string) bool { return name == Fleet(spaces.Of(name)).Name }

// MaySignal says whether a may report on r. A freeze stops agents, and not monitors.
func (r Resource) MaySignal(a Actor, freeze Freeze) error {
	if err := a.Need(Signal, r.Name); err != nil || a.Self().Kind == api.Monitor {
		return err
	}
	return freeze.Check(a)
}

// Reports says whether a may report on anything now, so that what it sends in vain is worth an alert.
func Reports(a Actor, freeze Freeze) bool {
	signals := a.Operator() || slices.ContainsFunc(a.Scopes(), func(s Scope) bool { return s.Verb == Signal })
	return signals && (a.Self().Kind == api.Monitor || freeze.Check(a) == nil)
}

// WhyLeftOut gives the reason for a refused signal, without any of the sender's words.
func WhyLeftOut(refusal *api.Error) string {
	switch {
	case refusal.Code == api.CodeNotFound:
		return "the sender can see no such resource"
	case refusal.Code == api.CodeForbidden:
		return "the sender may not report on that resource"
	case refusal.Code == api.CodeSecretDetected:
		return "it has what looks like a secret"
	case refusal.Field != "":
		return "its " + refusal.Field + " is missing or not valid"
	}
	return "it was refused as " + string(refusal.Code)
}

// Repeats reports whether a signal without an id says again what the last about its subject did, within a minute.
func Repeats(kind string, last api.Signal, now time.Time) bool {
	return last.Kind == kind && now.Sub(last.CreatedAt) < time.Minute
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
func (r Resource) SelfHold(space string, now time.Time) Hold {
	return Hold{Stop: Stop{Decider: Decider{By: SystemName}, At: now}, Resources: []string{r.Name}, Space: space, Owner: true}
}

var notInLabel = regexp.MustCompile(`[^\w./:=, -]+`)

// Label makes a monitor's subject safe to repeat among the server's words, which are Markdown.
func Label(subject string) string {
	return "`" + words.Excerpt(notInLabel.ReplaceAllString(subject, "_"), 60) + "`"
}

// ParseSignal cleans a signal's kind and subject.
func ParseSignal(in api.SignalRequest) (_ api.SignalRequest, err error) {
	if in.Subject = strings.TrimSpace(in.Subject); in.Subject == "" {
		return in, api.Invalid("subject", "must not be empty")
	}
	in.Kind, err = ParseName("kind", in.Kind)
	return in, err
}

// SeesSignal reports whether a may list a signal on r. Those on a fleet are for the people in charge of it.
func (r Resource) SeesSignal(a Actor, s api.Signal) bool {
	if a.Self().Spaces.IsFleet(r.Name) {
		return a.InChargeOf(r.Name)
	}
	veil := a.VeilOn(r)
	return r.Visible(a) && !veil.HidesName(s.By) && !veil.HidesName(s.Subject)
}

// WithheldSubject stands for a subject whose words are withheld, so that it still counts once.
func WithheldSubject(subject string) string {
	sum := sha256.Sum256([]byte(subject))
	return "withheld-" + hex.EncodeToString(sum[:4])
}
