package traffic

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

const (
	resourcesShown = 50
	busiestShown   = 10
	// rankedEachDay of a day's sums are candidates for the busiest, so that no page reads every client's.
	rankedEachDay = 100
	// placesAmong is how many of a client's items are read for its places. Sums for each would be as many as the items.
	placesAmong = 2000
)

var getUsage = &engine.Op[api.UsageRequest, api.Usage, store.TrafficFilter]{
	Route: api.GetUsage, Access: policy.ByAncestry, Budget: policy.ForReading, BySpace: true,
	Authorize: func(v *engine.View, in api.UsageRequest) (store.TrafficFilter, error) {
		return mayRead(v, api.ListTrafficRequest{Resource: in.Resource, Principal: in.Principal})
	},
	Show: func(v *engine.View, in api.UsageRequest, by store.TrafficFilter) (api.Usage, error) {
		if in.Period.Std() > policy.TrafficKeptFor {
			return api.Usage{}, api.Invalid("period", "may be at most %s", api.Duration(policy.TrafficKeptFor))
		}
		if by.Space != "" {
			by.Client = OfSpace(by.Space).Client
		}
		return Usage(v, by, cmp.Or(in.Period.Std(), 24*time.Hour))
	},
}

// Usage sums up the traffic that a filter picks, for a period or as much of it as is kept. It checks no right.
func Usage(v *engine.View, by store.TrafficFilter, period time.Duration) (u api.Usage, err error) {
	u.Since = v.Now.Add(-min(period, policy.TrafficKeptFor)).Truncate(policy.TrafficRankedBy).UTC()
	if u.Hours, err = v.Tx.TrafficByHour(by, u.Since); err != nil {
		return u, err
	}
	for _, h := range u.Hours {
		u.TrafficTotals = policy.AddTotals(u.TrafficTotals, h.TrafficTotals)
	}
	if u.Resources, err = v.Tx.BusiestResources(by, u.Since, resourcesShown); err != nil {
		return u, err
	}
	if u.Clients, err = busiestClients(v, by, u.Since); err != nil {
		return u, err
	}
	if by.Client == "" {
		u.Places, err = busiestOfAll(v, store.ByPlace, by.Resource, u.Since)
	} else {
		u.Places, u.PlacesAmong, err = placesOfClient(v, by, u.Since)
	}
	u.Hours, u.Resources, u.Clients, u.Places = orEmpty(u.Hours), orEmpty(u.Resources), orEmpty(u.Clients), orEmpty(u.Places)
	return u, err
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// BusiestToday gives the busiest clients since the day began.
func BusiestToday(ctx context.Context, e *engine.Engine) ([]api.Use, error) {
	return engine.Look(ctx, e, func(v *engine.View) ([]api.Use, error) {
		return busiestClients(v, store.TrafficFilter{}, v.Now.Truncate(policy.TrafficRankedBy))
	})
}

func busiestClients(v *engine.View, by store.TrafficFilter, since time.Time) ([]api.Use, error) {
	if by.Client != "" {
		return v.Tx.BusiestClients(by, since, busiestShown)
	}
	return busiestOfAll(v, store.ByClient, by.Resource, since)
}

// busiestOfAll picks candidates from each day's largest sums, and then adds up all of theirs.
func busiestOfAll(v *engine.View, kind store.SumKind, resource string, since time.Time) ([]api.Use, error) {
	seen := uses{}
	for day := since; !day.After(v.Now); day = day.Add(policy.TrafficRankedBy) {
		largest, err := v.Tx.BusiestOfDay(kind, resource, day, rankedEachDay)
		if err != nil {
			return nil, err
		}
		for _, u := range largest {
			if kind == store.ByClient { // it is one client on every resource
				u.Resource = ""
			}
			seen.add(u)
		}
	}
	whole := uses{}
	for _, u := range seen.busiest(4 * busiestShown) {
		totals, err := v.Tx.SumOf(kind, u, cmp.Or(u.Resource, resource), since)
		if err != nil {
			return nil, err
		}
		u.TrafficTotals = totals
		whole.add(u)
	}
	return whole.busiest(busiestShown), nil
}

func placesOfClient(v *engine.View, by store.TrafficFilter, since time.Time) (busiest []api.Use, among int, err error) {
	items, err := v.Tx.Traffic(by, store.Window{Limit: placesAmong})
	places := uses{}
	for _, item := range items {
		if item.At.Before(since) || item.Dropped > 0 || item.InFlight {
			continue
		}
		among++
		if place := policy.TrafficPlace(item.What); place != "" {
			places.add(api.Use{Name: place, Resource: item.Resource, TrafficTotals: totalsOf(item)})
		}
	}
	return places.busiest(busiestShown), among, err
}

// uses adds up totals. Its keys have none.
type uses map[api.Use]api.TrafficTotals

func (all uses) add(u api.Use) {
	totals := u.TrafficTotals
	u.TrafficTotals = api.TrafficTotals{}
	all[u] = policy.AddTotals(all[u], totals)
}

func (all uses) busiest(most int) (ranked []api.Use) {
	for u, totals := range all {
		u.TrafficTotals = totals
		ranked = append(ranked, u)
	}
	slices.SortFunc(ranked, func(a, b api.Use) int {
		return cmp.Or(cmp.Compare(size(b.TrafficTotals), size(a.TrafficTotals)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Resource, b.Resource))
	})
	return ranked[:min(len(ranked), most)]
}

func size(t api.TrafficTotals) int64 { return t.Reads + t.Writes + t.Refused }
