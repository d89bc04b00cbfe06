package policy

import (
	"slices"
	"sort"
	"time"

	"example.org/commons/api"
)

const (
	// TrafficKeptFor is how long traffic and its counts stay on record.
	TrafficKeptFor = 7 * day
	// TrafficCountedBy is the stretch of time that one count covers.
	TrafficCountedBy = time.Hour
	// TrafficRankedBy is the stretch in which clients and places are summed. It starts at midnight UTC.
	TrafficRankedBy = day
	// CountsKeptFor leaves the oldest day of traffic its counts whole.
	CountsKeptFor = TrafficKeptFor + TrafficRankedBy
)

// MayReadTraffic says whether a may read one client's traffic, or with nil everyone's, on some resources or with none on all.
// An agent reads only its own, or the record would be a board with no filters.
func MayReadTraffic(a Actor, client Lineage, on []Resource) error {
	onAll := func(may func(Resource) bool) bool {
		return len(on) > 0 && !slices.ContainsFunc(on, func(r Resource) bool { return !may(r) })
	}
	switch {
	case a.Operator(), a.Human() && onAll(func(r Resource) bool { return r.OwnedBy(a) }):
		return nil
	case client != nil && client.Name() == a.Name():
		if onAll(func(r Resource) bool { return a.Can(Use, r.Name) }) {
			return nil
		}
		return a.needWhole()
	case client != nil && a.Human():
		return MayOversee(a, client)
	}
	return api.Errorf(api.CodeForbidden, "%s may not read that traffic", a.Name()).
		WithHint("An agent reads its own. A person also reads that of their agents, and of the resources that they own.")
}

// TrimTraffic says how many items each client must lose so that no more than most are left. The
// busiest lose theirs first, so a flood wipes out nobody's record but that of its own client.
func TrimTraffic(items map[string]int, most int) map[string]int {
	kept := func(level int) (sum int) {
		for _, n := range items {
			sum += min(n, level)
		}
		return sum
	}
	level := sort.Search(most+1, func(level int) bool { return kept(level) > most }) - 1
	excess := map[string]int{}
	for client, n := range items {
		if n > level {
			excess[client] = n - level
		}
	}
	return excess
}

// AddTotals gives the sum of two totals.
func AddTotals(a, b api.TrafficTotals) api.TrafficTotals {
	return api.TrafficTotals{Reads: a.Reads + b.Reads, Writes: a.Writes + b.Writes, Refused: a.Refused + b.Refused, InFlight: a.InFlight + b.InFlight}
}

// SeesTraffic reports whether a is in charge of an item's client or of its resource.
func (a Actor) SeesTraffic(t api.TrafficItem) bool {
	return a.Stewards(a.Self().Spaces.OfTraffic(t)) || a.InChargeOf(t.Resource)
}
