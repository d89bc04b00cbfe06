package govern

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// visibleLease is a lease that the caller can see, with its resources.
type visibleLease struct {
	policy.Lease
	on []policy.Resource
}

var getLease = &engine.Op[api.ByID, api.Lease, visibleLease]{
	Route: api.GetLease, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByID) (visibleLease, error) { return loadLease(v, in.ID) },
	Show:      showStoredLease[api.ByID],
}

var listLeases = &engine.Op[api.ListLeasesRequest, api.LeaseList, api.None]{
	Route: api.ListLeases, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListLeasesRequest, _ api.None) (api.LeaseList, error) {
		return ListLeases(v, in)
	},
}

var renewLease = &engine.Op[api.RenewRequest, api.Lease, visibleLease]{
	Route: api.RenewLease, Access: policy.ByScope, Lane: engine.Urgent, Budget: policy.ForRenewals,
	Authorize: func(v *engine.View, in api.RenewRequest) (visibleLease, error) {
		l, err := loadLease(v, in.ID)
		if err != nil {
			return l, err
		}
		return l, l.MayRenew(v.Actor)
	},
	Apply: func(w *engine.Writer, in api.RenewRequest, l visibleLease) (int64, error) {
		renewed, err := l.Renew(l.on, in.TTL.Std(), w.Now)
		if err != nil || renewed.ExpiresAt.Equal(l.ExpiresAt) && renewed.Deadline.Equal(l.Deadline) {
			return 0, err
		}
		id, err := w.Log(engine.Entry{Event: &event.LeaseRenewed{ExpiresAt: renewed.ExpiresAt}, Target: event.OnLease.ID(l.ID)})
		if err != nil {
			return 0, err
		}
		return id, w.Tx.PutLease(renewed)
	},
	Show: showStoredLease[api.RenewRequest],
}

// ListLeases lists the leases that the caller can see.
func ListLeases(v *engine.View, in api.ListLeasesRequest) (out api.LeaseList, err error) {
	filter := store.LeaseFilter{Ended: in.All}
	if filter.Resource, err = ResourceFilter(v, in.Resource); err != nil {
		return out, err
	}
	if filter.Holder, err = v.PrincipalFilter("holder", in.Holder); err != nil {
		return out, err
	}
	out.Leases, out.Next, err = engine.List[policy.Lease, api.Lease]{
		Fetch: fetchLeases(v, filter),
		ID:    func(l policy.Lease) int64 { return l.ID },
		Keep: func(l policy.Lease) (bool, error) {
			resources, err := engine.Each(l.Resources, v.Tx.Resource)
			guessed := filter.Holder != "" && v.Actor.VeilOn(resources...).HidesName(l.Holder)
			return (in.All || l.Live(v.Now)) && l.Visible(v.Actor, resources) && !guessed, err
		},
		Show: newLeaseStops(v).show,
	}.Page(in.Page)
	return out, err
}

func loadLease(v *engine.View, id int64) (l visibleLease, err error) {
	v.Target = event.OnLease.ID(id)
	if l.Lease, err = v.Tx.Lease(id); err != nil {
		return l, engine.Missing(err, "lease", id)
	}
	if l.on, err = engine.Each(l.Resources, v.Tx.Resource); err != nil {
		return l, err
	}
	if !l.Visible(v.Actor, l.on) {
		return l, policy.NotFound("lease", id)
	}
	return l, nil
}

func showStoredLease[In any](v *engine.View, _ In, l visibleLease) (api.Lease, error) {
	return showLeaseByID(v, l.ID)
}

func showLeaseByID(v *engine.View, id int64) (api.Lease, error) {
	l, err := v.Tx.Lease(id)
	if err != nil {
		return api.Lease{}, err
	}
	return newLeaseStops(v).show(l)
}

func showLease(l policy.Lease, now time.Time) api.Lease {
	out := api.Lease{
		ID: l.ID, Holder: l.Holder, Resources: l.Resources, Proposal: l.Proposal, Paths: l.Paths, Shared: l.Shared, Claimed: l.Claimed,
		Live: l.Live(now), Outcome: l.Outcome, CreatedAt: l.CreatedAt, ExpiresAt: l.ExpiresAt, Deadline: l.Deadline, EndedAt: l.EndedAt,
	}
	if out.Live {
		out.Remaining = api.Duration(l.ExpiresAt.Sub(now).Truncate(time.Millisecond))
	}
	return out
}
