package policy

import (
	"cmp"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

const (
	defaultLeaseTTL = 5 * time.Minute
	// PlaceKeptFor is how long a waiter keeps its place between calls.
	PlaceKeptFor = time.Minute
)

// Coverage is what a lease covers, or what a waiter asks for.
type Coverage struct {
	Holder    string
	Proposal  int64
	Resources []string
	Paths     Paths
	Shared    bool
}

// Conflicts reports whether two coverages on one resource overlap while either is exclusive.
func (c Coverage) Conflicts(other Coverage) bool {
	return (!c.Shared || !other.Shared) && c.Paths.Overlap(other.Paths)
}

// Same reports whether two coverages are one request, made twice.
func (c Coverage) Same(other Coverage) bool {
	return c.Holder == other.Holder && c.Proposal == other.Proposal && c.Shared == other.Shared &&
		slices.Equal(c.Resources, other.Resources) && slices.Equal(c.Paths, other.Paths)
}

// Lease is the right to act, for a time.
type Lease struct {
	ID int64
	Coverage
	Claimed   bool     // taken by an edit, and kept alive by its holder's calls
	WantedBy  []string // those of whose waiting its holder has been told
	TTL       time.Duration
	CreatedAt time.Time
	ExpiresAt time.Time
	Deadline  time.Time
	EndedAt   time.Time
	Outcome   api.Outcome
}

// Live reports whether the lease has neither ended nor lapsed.
func (l Lease) Live(now time.Time) bool { return l.EndedAt.IsZero() && now.Before(l.ExpiresAt) }

// MayLease says whether a has the scope for a lease.
func MayLease(a Actor, c Coverage) error { return a.needUse(c.Resources) }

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
		return s.Holds[0].refusal(c.Veil, c.ID, c.Now)
	case s.State == api.StateRunning:
		e := c.Latest.inTheWay(Veil{}, c.Resources[0], c.Proposer, c.Now)
		e.Code = api.CodeConflict
		return e
	case !s.Consented:
		e := api.Errorf(api.CodeNotCleared, "proposal %d %s", c.ID, s.Summary)
		e.Proposal, e.Until = c.ID, s.ClearsAt
		return next.Hint(e, next.Wait(c.ID), "Wait with")
	}
	return nil
}

// CoverageFor gives what the proposer's lease covers: the approved paths, or some of them.
func (c Case) CoverageFor(paths Paths, shared bool) (Coverage, error) {
	if len(paths) == 0 {
		paths = c.Paths
	}
	if !c.Paths.Cover(paths) {
		return Coverage{}, api.Invalid("paths", "must lie within the paths of proposal %d", c.ID)
	}
	return Coverage{Holder: c.Proposer, Proposal: c.ID, Resources: c.Resources, Paths: paths, Shared: shared}, nil
}

// NewLease gives a lease on all of states, or says why there is none. proposal
// is nil for a lease without one.
func NewLease(coverage Coverage, states []ResourceState, proposal *Case, ttl time.Duration, now time.Time) (Lease, error) {
	tenure := states[0].MaxLease.Std()
	if proposal != nil {
		if err := proposal.cleared(); err != nil {
			return Lease{}, err
		}
		tenure = proposal.Duration
	}
	for _, s := range states {
		if err := s.InService(); err != nil {
			return Lease{}, err
		}
		if err := s.held(now); err != nil {
			return Lease{}, err
		}
		if proposal == nil && s.Mode == api.ModeProposal {
			return Lease{}, s.adviseEntry(api.Errorf(api.CodeForbidden, "%s is leased only to a cleared proposal", s.Name))
		}
		tenure = min(tenure, s.MaxLease.Std())
	}
	for _, s := range states {
		if err := s.blocked(coverage, now); err != nil {
			return Lease{}, err
		}
		if err := s.room(coverage, now); err != nil {
			return Lease{}, err
		}
	}
	ttl = cmp.Or(ttl, defaultLeaseTTL)
	return Lease{Coverage: coverage, TTL: ttl, CreatedAt: now, ExpiresAt: now.Add(min(ttl, tenure)), Deadline: now.Add(tenure)}, nil
}

// NeedHolder denies anyone but the lease's holder.
func (l Lease) NeedHolder(a Actor) error {
	if a.Name() == l.Holder {
		return nil
	}
	if a.VeilOn().HidesName(l.Holder) {
		return api.Errorf(api.CodeForbidden, "lease %d belongs to %s", l.ID, Stranger).WithHint("Wait for it to end, or ask an owner.")
	}
	return api.Errorf(api.CodeForbidden, "lease %d belongs to %s", l.ID, l.Holder).WithHint("Send %s a direct message, or ask an owner.", l.Holder)
}

// MayRenew says whether a may extend the lease.
func (l Lease) MayRenew(a Actor) error {
	if err := l.NeedHolder(a); err != nil {
		return err
	}
	return a.needUse(l.Resources)
}

// Visible reports whether a may know of the lease.
func (l Lease) Visible(a Actor, resources []Resource) bool {
	return a.Name() == l.Holder && a.Viewing == "" || a.InChargeOf(l.Holder) || slices.ContainsFunc(resources, func(r Resource) bool { return r.Visible(a) })
}

// End gives the lease as ended now, or when it lapsed.
func (l Lease) End(outcome api.Outcome, now time.Time) Lease {
	l.EndedAt, l.Outcome = earlier(now, l.ExpiresAt), outcome
	return l
}

// EndedError is the answer about a lease that is no longer live.
func (l Lease) EndedError(now time.Time) *api.Error {
	e := api.Errorf(api.CodeLeaseEnded, "lease %d ended at %s", l.ID, words.When(cmp.Or(l.EndedAt, l.ExpiresAt), now))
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
