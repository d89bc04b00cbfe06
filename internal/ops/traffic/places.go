package traffic

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Clients choose the names of places, so there can be any number. Only the quietest are ever forgotten.
const (
	placesGathered = 20_000 // between two flushes
	placesStored   = 1_000  // of those
	placesInADay   = 5_000  // on one resource
)

type placeKey struct {
	day             int64
	resource, place string
}

// places counts traffic by place, whether or not its items are kept.
type places map[placeKey]*api.TrafficTotals

func (p places) add(item api.TrafficItem, totals api.TrafficTotals) {
	key := placeKey{item.At.Truncate(policy.TrafficRankedBy).Unix(), item.Resource, policy.TrafficPlace(item.What)}
	sum := p[key]
	if sum == nil {
		if key.place == "" || size(totals) == 0 || len(p) == placesGathered {
			return
		}
		sum, key.place = &api.TrafficTotals{}, strings.Clone(key.place)
		p[key] = sum
	}
	*sum = policy.AddTotals(*sum, totals)
}

// sums gives the busiest. Their secrets are masked only if the items' were.
func (p places) sums() (sums []store.TrafficSum) {
	for key, totals := range p {
		use := api.Use{Name: key.place, Resource: key.resource, TrafficTotals: *totals}
		sums = append(sums, store.TrafficSum{Kind: store.ByPlace, Since: time.Unix(key.day, 0), Use: use})
	}
	slices.SortFunc(sums, func(a, b store.TrafficSum) int { return cmp.Compare(size(b.TrafficTotals), size(a.TrafficTotals)) })
	return sums[:min(len(sums), placesStored)]
}

func placesOf(items []api.TrafficItem) places {
	p := places{}
	for _, item := range items {
		p.add(item, totalsOf(item))
	}
	return p
}
