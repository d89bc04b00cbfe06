package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
)

const (
	defaultLeaseTTL = 5 * time.Minute
	// PlaceKeptFor is how long a waiter keeps its place between calls.
	PlaceKeptFor = time.Minute
)

// Claim is what a lease covers, or what a waiter asks for.
type Claim struct {
	Holder    string
	Proposal  int64
	Resources []string
	Paths     Paths
	Shared    bool
}

// Conflicts reports whether two claims on one resource overlap while either is exclusive.
func (c Claim) Conflicts(other Claim) bool {
	return (!c.Shared || !other.Shared) && c.Paths.Overlap(other.Paths)
}

// Same reports whether two claims are one request, made twice.
func (c Claim) Same(other Claim) bool {
	return c.Holder == other.Holder && c.Proposal == other.Proposal && c.Shared == other.Shared &&
		slices.Equal(c.Resources, other.Resources) && slices.Equal(c.Paths, other.Paths)
}

// Lease is the right to act, for a time.
type Lease struct {
	ID int64
	Claim
	Claimed   bool // taken by an edit, and kept alive by its holder's calls
	TTL       time.Duration
	CreatedAt time.Time
	ExpiresAt time.Time
	Deadline  time.Time
	EndedAt   time.Time
	Outcome   api.Outcome
}

// Live reports whether the lease has neither ended nor lapsed.
func (l Lease) Live(now time.Time) bool { return l.EndedAt.IsZero() && now.Before(l.ExpiresAt) }

// Waiter is a place in the queue for a lease. Lower ids came first.
type Waiter struct {
	ID int64
	Claim
	Until time.Time
}

// Site is a resource with all that stands on it.
type Site struct {
	Resource
	Holds   []Hold     // on it or its proposals, and on the other resources of those that have started
	Leases  []Lease    // not ended, though perhaps lapsed
	Started []Proposal // that have run and are not settled
	Queue   []Waiter
}

// Live gives the leases that are in force.
func (s Site) Live(now time.Time) []Lease {
	return slices.DeleteFunc(slices.Clone(s.Leases), func(l Lease) bool { return !l.Live(now) })
}

// Waiting gives those who still have their place.
func (s Site) Waiting(now time.Time) []Waiter {
	return slices.DeleteFunc(slices.Clone(s.Queue), func(w Waiter) bool { return !now.Before(w.Until) })
}

// Blockers gives the proposals whose work may be half done.
func (s Site) Blockers(now time.Time) []Proposal {
	return slices.DeleteFunc(slices.Clone(s.Started), func(p Proposal) bool {
		return slices.ContainsFunc(s.Leases, func(l Lease) bool { return l.Proposal == p.ID && l.Live(now) })
	})
}

// ChangesAt is when the clock alone may next change an answer about the site, or zero.
func (s Site) ChangesAt(now time.Time) time.Time {
	var times []time.Time
	for _, h := range s.Holds {
		times = append(times, h.At, h.End())
	}
	for _, l := range s.Leases {
		times = append(times, l.ExpiresAt)
	}
	for _, w := range s.Queue {
		times = append(times, w.Until)
	}
	return Soonest(now, times...)
}

// held refuses while a hold on the whole resource stands.
func (s Site) held(now time.Time) error {
	for _, h := range s.Holds {
		if h.Proposal == 0 && h.Resources[0] == s.Name && h.Stands(now) {
			return h.refusal(0, now)
		}
	}
	return nil
}

// blocked refuses while another proposal's work may be half done. Work that
// resumes is kept out only where it overlaps, or two could block each other.
func (s Site) blocked(c Claim, now time.Time) error {
	resuming := slices.ContainsFunc(s.Started, func(p Proposal) bool { return p.ID == c.Proposal })
	for _, p := range s.Blockers(now) {
		if p.ID != c.Proposal && (!resuming || p.Paths.Overlap(c.Paths)) {
			e := api.Errorf(api.CodeBlocked, "%s is blocked: the work of proposal %d, by %s, was cut short and may be half done", s.Name, p.ID, p.Proposer)
			e.By, e.Proposal = p.Proposer, p.ID
			return e.WithHint("Ask %s to check it and close it with: commons close %d", List(s.Owners, "or"), p.ID)
		}
	}
	return nil
}

func (l Lease) inTheWay(resource, asker string, now time.Time) *api.Error {
	e := api.Errorf(api.CodeLeased, "%s is leased by %s until %s (lease %d)", l.Paths.In(resource), l.Holder, When(l.ExpiresAt, now), l.ID)
	e.By, e.Until, e.Lease, e.Proposal = l.Holder, l.ExpiresAt, l.ID, l.Proposal
	if l.Holder == asker {
		return e.WithHint("That lease is yours: use it, renew it or release it.")
	}
	return e.WithHint("Ask again with wait to queue for it, or reach its holder with: commons dm %s MESSAGE", l.Holder)
}

// room refuses a claim that conflicts with a live lease or an earlier waiter, or exceeds the capacity.
func (s Site) room(c Claim, now time.Time) error {
	live, waiting := s.Live(now), s.Waiting(now)
	if i := slices.IndexFunc(waiting, func(w Waiter) bool { return w.Same(c) }); i >= 0 {
		waiting = waiting[:i]
	}
	limited := c.Shared && s.Capacity > 0
	ahead := slices.DeleteFunc(waiting, func(w Waiter) bool { return !w.Conflicts(c) && (!limited || !w.Shared) })
	shared := slices.DeleteFunc(slices.Clone(live), func(l Lease) bool { return !l.Shared })

	var e *api.Error
	switch i := slices.IndexFunc(live, func(l Lease) bool { return l.Conflicts(c) }); {
	case i >= 0:
		e = live[i].inTheWay(s.Name, c.Holder, now)
	case limited && len(shared) >= s.Capacity:
		first := slices.MinFunc(shared, func(a, b Lease) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
		e = first.inTheWay(s.Name, "", now)
		e.Detail = fmt.Sprintf("all %d places are taken, and the first to end is this: %s", s.Capacity, e.Detail)
	case slices.ContainsFunc(ahead, func(w Waiter) bool { return w.Conflicts(c) }), limited && len(shared)+len(ahead) >= s.Capacity:
		e = api.Errorf(api.CodeLeased, "%s is ahead of you in the queue for %s", ahead[0].Holder, s.Name).WithHint("Ask again with wait to queue for it.")
		e.By = ahead[0].Holder
	default:
		return nil
	}
	e.Position = len(ahead) + 1
	return e
}

// MayLease says whether a has the scope for a claim.
func MayLease(a Actor, c Claim) error { return a.needUse(c.Resources) }

// EarnsPlace reports whether only other work stands behind a refusal of NewLease.
// A bidder that could not start anyway would only keep others waiting.
func EarnsPlace(refusal error) bool {
	code := api.CodeOf(refusal)
	return code == api.CodeLeased || code == api.CodeBlocked
}

// WorthWaiting reports whether a refusal of NewLease can end by others' doing or by the clock.
func WorthWaiting(refusal error) bool {
	code := api.CodeOf(refusal)
	return EarnsPlace(refusal) || code == api.CodeHeld || code == api.CodeNotCleared
}

// cleared refuses a lease to a proposal that is not cleared now, with each
// approver's present standing.
func (c Case) cleared() error {
	s := c.Assess()
	switch {
	case s.State == api.StateVetoed:
		return c.vetoError()
	case s.State.Ended():
		return c.Unfinished()
	case len(s.Holds) > 0:
		return s.Holds[0].refusal(c.ID, c.Now)
	case s.State == api.StateRunning:
		e := c.Latest.inTheWay(c.Resources[0], c.Proposer, c.Now)
		e.Code = api.CodeConflict
		return e
	case !s.Consented:
		e := api.Errorf(api.CodeNotCleared, "proposal %d %s", c.ID, s.Summary)
		e.Proposal, e.Until = c.ID, s.ClearsAt
		return e.WithHint("Wait with: commons wait %d", c.ID)
	}
	return nil
}

// ClaimFor gives what the proposer's lease covers: the approved paths, or some of them.
func (c Case) ClaimFor(paths Paths, shared bool) (Claim, error) {
	if len(paths) == 0 {
		paths = c.Paths
	}
	if !c.Paths.Cover(paths) {
		return Claim{}, api.Invalid("paths", "must lie within the paths of proposal %d", c.ID)
	}
	return Claim{Holder: c.Proposer, Proposal: c.ID, Resources: c.Resources, Paths: paths, Shared: shared}, nil
}

// NewLease gives a lease on all of sites, or says why there is none. proposal
// is nil for a lease without one.
func NewLease(claim Claim, sites []Site, proposal *Case, ttl time.Duration, now time.Time) (Lease, error) {
	tenure := sites[0].MaxLease.Std()
	if proposal != nil {
		if err := proposal.cleared(); err != nil {
			return Lease{}, err
		}
		tenure = proposal.Duration
	}
	for _, s := range sites {
		if err := cmp.Or(s.InService(), s.held(now)); err != nil {
			return Lease{}, err
		}
		if proposal == nil && s.Mode == api.ModeProposal {
			return Lease{}, api.Errorf(api.CodeForbidden, "%s is leased only to a cleared proposal", s.Name).WithHint("%s", s.howToGetIn())
		}
		tenure = min(tenure, s.MaxLease.Std())
	}
	for _, s := range sites {
		if err := cmp.Or(s.blocked(claim, now), s.room(claim, now)); err != nil {
			return Lease{}, err
		}
	}
	ttl = cmp.Or(ttl, defaultLeaseTTL)
	return Lease{Claim: claim, TTL: ttl, CreatedAt: now, ExpiresAt: now.Add(min(ttl, tenure)), Deadline: now.Add(tenure)}, nil
}

// NeedHolder denies anyone but the lease's holder.
func (l Lease) NeedHolder(a Actor) error {
	if a.Name() == l.Holder {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "lease %d belongs to %s", l.ID, l.Holder).WithHint("Send %s a direct message, or ask an owner.", l.Holder)
}

// MayRenew says whether a may extend the lease.
func (l Lease) MayRenew(a Actor) error { return cmp.Or(l.NeedHolder(a), a.needUse(l.Resources)) }

// Visible reports whether a may know of the lease.
func (l Lease) Visible(a Actor, resources []Resource) bool {
	return a.Name() == l.Holder || slices.ContainsFunc(resources, func(r Resource) bool { return r.Visible(a) })
}

// End gives the lease as ended now, or when it lapsed.
func (l Lease) End(outcome api.Outcome, now time.Time) Lease {
	l.EndedAt, l.Outcome = earlier(now, l.ExpiresAt), outcome
	return l
}

// MayRelease says whether a may end the lease: its holder may, and so may a
// human who owns one of its resources, or an operator.
func (l Lease) MayRelease(a Actor, resources []Resource) error {
	if a.Operator() || a.Human() && slices.ContainsFunc(resources, func(r Resource) bool { return r.OwnedBy(a) }) {
		return nil
	}
	return l.NeedHolder(a)
}

// EndedError is the answer about a lease that is no longer live.
func (l Lease) EndedError(now time.Time) *api.Error {
	e := api.Errorf(api.CodeLeaseEnded, "lease %d ended at %s", l.ID, When(cmp.Or(l.EndedAt, l.ExpiresAt), now))
	e.Lease, e.Proposal = l.ID, l.Proposal
	if l.Proposal != 0 {
		return e.WithHint("Stop work, and read proposal %d for what to do next.", l.Proposal)
	}
	return e.WithHint("Stop work, and take a new lease before you go on.")
}

// Renew gives the lease extended, up to its tenure under the present policies. A hold does not prevent it.
func (l Lease) Renew(resources []Resource, ttl time.Duration, now time.Time) (Lease, error) {
	if !l.Live(now) {
		return l, l.EndedError(now)
	}
	for _, r := range resources {
		l.Deadline = earlier(l.Deadline, l.CreatedAt.Add(r.MaxLease.Std()))
	}
	l.Deadline = later(l.Deadline, l.ExpiresAt)
	l.ExpiresAt = later(l.ExpiresAt, earlier(l.Deadline, now.Add(cmp.Or(ttl, l.TTL))))
	return l, nil
}

// ReleaseOutcome gives what a's release of the lease records. Only the holder
// knows that the work is done; anyone else interrupts it unless they say otherwise.
func (l Lease) ReleaseOutcome(a Actor, stated api.Outcome) api.Outcome {
	if a.Name() == l.Holder {
		return cmp.Or(stated, api.OutcomeDone)
	}
	return cmp.Or(stated, api.OutcomeInterrupted)
}

// Reportable reports whether releasing a lease that is no longer live can
// still record the outcome of its proposal.
func (c Case) Reportable(l Lease, outcome api.Outcome) bool {
	return c.Ended == "" && c.Lease == l.ID && outcome != api.OutcomeInterrupted
}
