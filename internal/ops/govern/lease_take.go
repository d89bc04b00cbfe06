package govern

import (
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// bid is a request for a lease.
type bid struct {
	coverage policy.Coverage
	proposal *policy.Case // nil for a lease without one
}

// takeLease takes a lease. With a wait it queues behind other leases, and
// outlasts holds and the review of its proposal.
var takeLease = &engine.Op[api.LeaseRequest, api.Lease, bid]{
	Route: api.TakeLease, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Wait:      func(in *api.LeaseRequest) *api.Duration { return &in.Wait },
	Authorize: authorizeBid,
	Apply: func(w *engine.Writer, in api.LeaseRequest, b bid) (int64, error) {
		states, err := engine.Each(b.coverage.Resources, func(name string) (policy.ResourceState, error) { return stateWithQueue(w.View, name) })
		if err != nil {
			return 0, err
		}
		place := states[0].PlaceOf(b.coverage, w.Now)
		l, refusal := policy.NewLease(b.coverage, states, b.proposal, in.TTL.Std(), w.Now)
		if refusal == nil {
			return grant(w, b, place, l)
		}
		refusal = recallProposal(w.View, states[0].Name, refusal)
		if policy.WorthWaiting(refusal) {
			w.WaitFor(policy.BidChangesAt(states, b.proposal, w.Now), append(resourceTopics(b.coverage.Resources...), freezeTopic)...)
		}
		if !place.Keeps(refusal, in.Wait > 0) {
			return 0, policy.OutOfQueue(refusal)
		}
		w.Refuse(refusal)
		return 0, keepPlace(w, place)
	},
	Show: func(v *engine.View, _ api.LeaseRequest, _ bid) (api.Lease, error) { return showLeaseByID(v, v.Result) },
}

func authorizeBid(v *engine.View, in api.LeaseRequest) (b bid, err error) {
	paths, err := policy.ParsePaths("paths", in.Paths)
	if err != nil {
		return b, err
	}
	switch {
	case in.Proposal != 0:
		b, err = bidForProposal(v, in, paths)
	case strings.TrimSpace(in.Resource) != "":
		b, err = bidForResource(v, in, paths)
	default:
		err = api.Invalid("proposal", "or resource must be given")
	}
	if err != nil {
		return b, err
	}
	return b, policy.MayLease(v.Actor, b.coverage)
}

func bidForProposal(v *engine.View, in api.LeaseRequest, paths policy.Paths) (bid, error) {
	c, err := caseFor(v, in.Proposal, func(c policy.Case, a policy.Actor) error { return c.NeedProposer(a, "lease") })
	if err != nil {
		return bid{}, err
	}
	resource, err := policy.ParseFilter("resource", in.Resource)
	if err != nil {
		return bid{}, err
	}
	if resource != "" && !slices.Contains(c.Resources, resource) {
		return bid{}, api.Invalid("resource", "is not one of the proposal's; give only one of them")
	}
	coverage, err := c.CoverageFor(paths, in.Shared)
	return bid{coverage: coverage, proposal: &c}, err
}

func bidForResource(v *engine.View, in api.LeaseRequest, paths policy.Paths) (bid, error) {
	r, err := Resource(v, "resource", in.Resource)
	return bid{coverage: policy.Coverage{Holder: v.Actor.Name(), Resources: []string{r.Name}, Paths: paths, Shared: in.Shared}}, err
}

// grant logs and stores a lease, and sets its proposal running.
func grant(w *engine.Writer, b bid, place policy.Waiter, l policy.Lease) (_ int64, err error) {
	if place.ID != 0 {
		if err := dropWaiter(w, place); err != nil {
			return 0, err
		}
	}
	if b.proposal == nil {
		l, err = addLease(w, l)
		return l.ID, err
	}
	if l.ID, err = start(w, *b.proposal, l); err != nil {
		return 0, err
	}
	return l.ID, w.Tx.PutLease(l)
}

func taken(l policy.Lease) *event.LeaseTaken {
	return &event.LeaseTaken{Resources: l.Resources, Paths: l.Paths, Shared: l.Shared, ExpiresAt: l.ExpiresAt}
}

// addLease logs and stores a lease that has no proposal.
func addLease(w *engine.Writer, l policy.Lease) (_ policy.Lease, err error) {
	l.ID, err = w.Log(engine.Entry{Event: taken(l), Target: event.OnResource.Named(l.Resources[0]), Texts: event.Texts{event.Names("paths", l.Paths...)}})
	if err != nil {
		return l, err
	}
	return l, w.Tx.PutLease(l)
}

func start(w *engine.Writer, c policy.Case, l policy.Lease) (int64, error) {
	p, verb := c.Proposal, "started"
	if p.Started() {
		verb = "resumed"
	}
	if p.Started() && c.Latest.EndedAt.IsZero() {
		if err := recordLapse(w, c.Latest); err != nil {
			return 0, err
		}
	}
	p.Lease = w.NextID()
	e := taken(l)
	e.Revision = p.Revision
	d := verdict(p, api.PostLease, e, event.Names("paths", l.Paths...), event.Notice("%s %s the work, under lease %d.", p.Proposer, verb, p.Lease))
	d.Quiet = true
	return record(w, p, d)
}
