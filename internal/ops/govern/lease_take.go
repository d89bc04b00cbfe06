package govern

import (
	"fmt"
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
		a, err := b.assess(w.View, in)
		if err != nil {
			return 0, err
		}
		if a.refusal == nil {
			return grant(w, b, a.place, a.lease)
		}
		if !a.place.Keeps(a.refusal, in.Wait > 0) {
			a.await(w.View, b)
			return 0, policy.OutOfQueue(a.refusal)
		}
		// A claim lasts for as long as its holder is active, so the queue would not move by itself.
		if wanted := wantOf(w.View, a.refusal, a.states...); wanted != nil && wanted.lease.Claimed {
			if err := wanted.tell(w); err != nil {
				return 0, err
			}
		}
		a.place.ID, err = keepPlace(w, a.place)
		a.await(w.View, b)
		w.Refuse(a.refusal)
		return 0, err
	},
	StillRefused: func(v *engine.View, in api.LeaseRequest, b bid) error {
		a, err := b.assess(v, in)
		if err != nil || a.refusal == nil {
			return err
		}
		keepsPlace := a.place.Keeps(a.refusal, true)
		if keepsPlace && a.place.ID == 0 || !policy.WorthWaiting(a.refusal) { // the writer must queue it, or may find that it is a replay
			return nil
		}
		a.await(v, b)
		if keepsPlace {
			return a.refusal
		}
		return policy.OutOfQueue(a.refusal)
	},
	Show: func(v *engine.View, _ api.LeaseRequest, _ bid) (api.Lease, error) { return showLeaseByID(v, v.Result) },
}

// assessment is what a bid would get now: a lease, or a refusal.
type assessment struct {
	states  []policy.ResourceState
	place   policy.Waiter
	lease   policy.Lease
	refusal error
}

func (b bid) assess(v *engine.View, in api.LeaseRequest) (a assessment, err error) {
	places, err := v.Tx.PlacesOf(b.coverage.Holder)
	if err != nil {
		return a, err
	}
	a.place = policy.ResourceState{Queue: places}.PlaceOf(b.coverage, v.Now)
	a.states, err = engine.Each(b.coverage.Resources, func(name string) (policy.ResourceState, error) {
		s, err := stateOf(v, name)
		if err != nil {
			return s, err
		}
		return withObstacles(v, s, b.coverage, a.place.ID)
	})
	if err != nil {
		return a, err
	}
	if a.lease, a.refusal = policy.NewLease(b.coverage, a.states, b.proposal, in.TTL.Std(), v.Now); a.refusal != nil {
		a.refusal = recallProposal(v, a.states[0].Name, a.refusal)
	}
	return a, nil
}

// await has the call wait for what could end its refusal, if anything could.
func (a assessment) await(v *engine.View, b bid) {
	if !policy.WorthWaiting(a.refusal) {
		return
	}
	topics := append(resourceTopics(b.coverage.Resources...), freezeTopic, placeTopic(a.place.ID), proposalTopic(b.coverage.Proposal))
	if api.CodeOf(a.refusal) == api.CodeBlocked {
		topics = append(topics, unblockedTopics(b.coverage.Resources...)...)
	}
	v.WaitFor(policy.BidChangesAt(a.states, b.proposal, v.Now), topics...)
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
	if resource != "" && !slices.Contains(c.Resources, resource) && !slices.Contains(c.Resources, policy.Within(v.Actor.Space(), resource)) {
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
	if err := roomForLeases(w.View, 1); err != nil {
		return 0, err
	}
	if place.ID != 0 {
		if err := dropWaiter(w, place); err != nil {
			return 0, err
		}
	}
	if b.proposal == nil {
		l.ID, err = logLease(w, l)
	} else {
		l.ID, err = start(w, *b.proposal, l)
	}
	if err != nil {
		return 0, err
	}
	return l.ID, w.Tx.PutLease(l)
}

// roomForLeases refuses a member so many more leases as would take its space past its limit.
func roomForLeases(v *engine.View, more int) error {
	space := v.Actor.Self().Space
	if space.Name == "" {
		return nil
	}
	open, err := v.Tx.SpaceLeases(space.Name)
	if err != nil {
		return err
	}
	return v.Engine.Limits.RoomForLeases(space, open+more)
}

func taken(l policy.Lease) *event.LeaseTaken {
	return &event.LeaseTaken{Resources: l.Resources, Paths: l.Paths, Shared: l.Shared, ExpiresAt: l.ExpiresAt}
}

// logLease logs a lease that has no proposal, and gives its id.
func logLease(w *engine.Writer, l policy.Lease) (int64, error) {
	return w.Log(engine.Entry{Event: taken(l), Target: event.OnResource.Named(l.Resources[0]), Texts: event.Texts{event.Names("paths", l.Paths...)}})
}

func start(w *engine.Writer, c policy.Case, l policy.Lease) (int64, error) {
	p, verb := c.Proposal, "started"
	switch {
	case p.Started():
		verb = "resumed"
	case p.Failures > 0:
		verb = fmt.Sprintf("started attempt %d of %d at", p.Failures+1, p.Attempts())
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
