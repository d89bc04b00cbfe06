package policy_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func TestWhenALeaseIsGiven(t *testing.T) {
	type state = policy.ResourceState
	free, guarded := state{Resource: database(api.ModeLease)}, state{Resource: database(api.ModeProposal)}
	taken := func(c policy.Coverage) state {
		return with(free, func(s *state) {
			s.Leases = []policy.Lease{with(leaseOf(rival), func(l *policy.Lease) { l.Coverage = c })}
		})
	}
	queued := func(until time.Time, first, second policy.Actor) state {
		return with(free, func(s *state) {
			s.Queue = []policy.Waiter{{ID: 1, Coverage: coverage(first), Until: until}, {ID: 2, Coverage: coverage(second), Until: until}}
		})
	}
	shared := func(a policy.Actor) policy.Coverage {
		return with(coverage(a), func(c *policy.Coverage) { c.Shared = true })
	}
	whole, forWork := coverage(dev), with(coverage(dev), func(c *policy.Coverage) { c.Proposal = 10 })
	open := caseOf(proposal(10, dev))
	cleared := with(open, func(c *policy.Case) { c.Approvals = []policy.Approval{approval(owner, 20)} })
	held := with(cleared, func(c *policy.Case) { c.Holds = []policy.Hold{holdOn(c.Proposal, reviewer)} })
	vetoed := caseOf(cleared.Finish(api.StateVetoed, policy.Stop{}))

	for _, c := range []struct {
		name     string
		asked    policy.Coverage
		state    state
		proposal *policy.Case
		want     api.Code
		tenure   time.Duration
	}{
		{"a free resource", whole, free, nil, allowed, 8 * time.Hour},
		{"a short tenure", whole, with(free, func(s *state) { s.MaxLease = api.Duration(time.Minute) }), nil, allowed, time.Minute},
		{"archived", whole, with(free, func(s *state) { s.Archived = true }), nil, api.CodeArchived, 0},
		{"held", whole, with(free, func(s *state) { s.Holds = []policy.Hold{holdBy(owner)} }), nil, api.CodeHeld, 0},
		{"half-done work", whole, with(free, func(s *state) { s.Started = []policy.Proposal{proposal(9, rival)} }), nil, api.CodeBlocked, 0},
		{"taken", whole, taken(coverage(rival)), nil, api.CodeLeased, 0},
		{"as the other lapses", whole, with(taken(coverage(rival)), func(s *state) { s.Leases[0].ExpiresAt = now }), nil, allowed, 8 * time.Hour},
		{"below a leased path", coverage(dev, "a/b"), taken(coverage(rival, "a")), nil, api.CodeLeased, 0},
		{"beside a leased path", coverage(dev, "ab"), taken(coverage(rival, "a")), nil, allowed, 8 * time.Hour},
		{"both shared", shared(dev), taken(shared(rival)), nil, allowed, 8 * time.Hour},
		{"one shared", whole, taken(shared(rival)), nil, api.CodeLeased, 0},
		{"shared and full", shared(dev), with(taken(shared(rival)), func(s *state) { s.Capacity = 1 }), nil, api.CodeLeased, 0},
		{"first in the queue", whole, queued(now.Add(1), dev, rival), nil, allowed, 8 * time.Hour},
		{"second in the queue", whole, queued(now.Add(1), rival, dev), nil, api.CodeLeased, 0},
		{"a queue that has left", whole, queued(now, rival, dev), nil, allowed, 8 * time.Hour},
		{"no proposal where one is needed", whole, guarded, nil, api.CodeForbidden, 0},
		{"an open proposal", forWork, guarded, &open, api.CodeNotCleared, 0},
		{"a cleared proposal", forWork, guarded, &cleared, allowed, time.Hour},
		{"a held proposal", forWork, guarded, &held, api.CodeHeld, 0},
		{"a vetoed proposal", forWork, guarded, &vetoed, api.CodeVetoed, 0},
	} {
		l, err := policy.NewLease(c.asked, []state{c.state}, c.proposal, 0, now)
		expect(t, c.name, err, c.want)
		if err == nil && (l.Deadline.Sub(now) != c.tenure || l.ExpiresAt.Sub(now) != min(c.tenure, 5*time.Minute)) {
			t.Errorf("%s: it expires at %s, and at the latest at %s", c.name, l.ExpiresAt, l.Deadline)
		}
	}
}

func TestHowFarALeaseIsRenewed(t *testing.T) {
	for _, c := range []struct {
		name                 string
		after, ttl, maxLease time.Duration
		want                 api.Code
		expires              time.Duration
	}{
		{"by its own ttl", 0, 0, time.Hour, allowed, 5 * time.Minute},
		{"never shorter", 0, time.Second, time.Hour, allowed, time.Minute},
		{"up to its deadline", 0, 2 * time.Hour, 8 * time.Hour, allowed, time.Hour},
		{"up to a tenure that was since cut", 0, time.Hour, 10 * time.Minute, allowed, 6 * time.Minute},
		{"not once it has lapsed", time.Minute, 0, time.Hour, api.CodeLeaseEnded, time.Minute},
	} {
		on := with(database(api.ModeLease), func(r *policy.Resource) { r.MaxLease = api.Duration(c.maxLease) })
		l, err := leaseOf(dev).Renew([]policy.Resource{on}, c.ttl, now.Add(c.after))
		expect(t, c.name, err, c.want)
		if got := l.ExpiresAt.Sub(now); got != c.expires {
			t.Errorf("%s: it has %s left, want %s", c.name, got, c.expires)
		}
	}
}

func TestWhoRenewsAndReleasesAProposalsLease(t *testing.T) {
	lease := with(leaseOf(dev), func(l *policy.Lease) { l.Proposal = 10 })
	on := with(database(api.ModeProposal), func(r *policy.Resource) { r.Owners = []string{"owner", "person"} })
	for _, c := range []struct {
		name           string
		by             policy.Actor
		stated         api.Outcome
		renew, release api.Code
		outcome        api.Outcome
	}{
		{"its holder", dev, "", allowed, allowed, api.OutcomeDone},
		{"its holder, who says that it failed", dev, api.OutcomeFailed, allowed, allowed, api.OutcomeFailed},
		{"a token without use", narrowed(dev, "read:general"), "", api.CodeMissingScope, allowed, api.OutcomeInterrupted},
		{"such a token says done", narrowed(dev, "read:general"), api.OutcomeDone, api.CodeMissingScope, api.CodeMissingScope, ""},
		{"such a token says failed", narrowed(dev, "read:general"), api.OutcomeFailed, api.CodeMissingScope, api.CodeMissingScope, ""},
		{"an operator", operator, "", api.CodeForbidden, allowed, api.OutcomeInterrupted},
		{"a person who owns it", person, "", api.CodeForbidden, allowed, api.OutcomeInterrupted},
		{"an agent that owns it", owner, "", api.CodeForbidden, api.CodeForbidden, ""},
		{"its holder's child", devChild, "", api.CodeForbidden, api.CodeForbidden, ""},
	} {
		expect(t, c.name+" renews", lease.MayRenew(c.by), c.renew)
		expect(t, c.name+" releases", lease.MayRelease(c.by, []policy.Resource{on}, c.stated), c.release)
		if got := lease.ReleaseOutcome(c.by, c.stated); c.release == allowed && got != c.outcome {
			t.Errorf("%s: the work is %s, want %s", c.name, got, c.outcome)
		}
	}
}
