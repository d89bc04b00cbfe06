package policy_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func TestWhatTheGateAllows(t *testing.T) {
	type state = policy.ResourceState
	open, leasable, guarded := state{Resource: database(api.ModeOpen)}, state{Resource: database(api.ModeLease)}, state{Resource: database(api.ModeProposal)}
	leased := func(s state, l policy.Lease) state { return with(s, func(s *state) { s.Leases = []policy.Lease{l} }) }
	held := func(s state, h policy.Hold) state { return with(s, func(s *state) { s.Holds = []policy.Hold{h} }) }

	work := with(proposal(10, dev, "up"), func(p *policy.Proposal) { p.Lease = 70 })
	interrupted := with(guarded, func(s *state) { s.Started = []policy.Proposal{work} })
	running := leased(interrupted, with(leaseOf(dev), func(l *policy.Lease) { l.Proposal = work.ID }))
	mayFinish := with(running, func(s *state) { s.OnHold = api.OnHoldFinish })
	vetoed := with(guarded, func(s *state) { s.Started = []policy.Proposal{work.Finish(api.StateVetoed, policy.Stop{})} })
	openReads := with(guarded, func(s *state) { s.Reads = api.ReadsOpen })
	maintenance := with(holdBy(owner), func(h *policy.Hold) { h.Maintenance = true })

	for _, c := range []struct {
		name   string
		by     policy.Actor
		state  state
		act    policy.Act
		frozen bool
		want   api.Code
		under  int64
	}{
		{name: "an open resource", by: dev, state: open},
		{name: "no use", by: reviewer, state: open, want: api.CodeMissingScope},
		{name: "a token without use", by: narrowed(dev, "read:general"), state: open, want: api.CodeMissingScope},
		{name: "a parent without use", by: actor("child", api.Agent, "use:db", reviewer.Lineage), state: open, want: api.CodeMissingScope},
		{name: "as the token expires", by: with(dev, func(a *policy.Actor) { a.Token.ExpiresAt = now }), state: open, want: api.CodeUnauthenticated},
		{name: "a revoked token", by: with(dev, func(a *policy.Actor) { a.Token.RevokedAt = now }), state: open, want: api.CodeUnauthenticated},
		{name: "retired", by: inState(dev, 0, api.Retired), state: open, want: api.CodeUnauthenticated},
		{name: "a suspended parent", by: inState(devChild, 1, api.Suspended), state: open, want: api.CodeSuspended},
		{name: "an agent in a freeze", by: dev, state: running, frozen: true, want: api.CodeFrozen},
		{name: "a person in a freeze", by: person, state: open, frozen: true},
		{name: "archived", by: dev, state: with(open, func(s *state) { s.Archived = true }), want: api.CodeArchived},

		{name: "no lease", by: dev, state: leasable, want: api.CodeNoLease},
		{name: "an operator with no lease", by: operator, state: leasable, want: api.CodeNoLease},
		{name: "its lease", by: dev, state: leased(leasable, leaseOf(dev)), under: 70},
		{name: "its parent's lease", by: devChild, state: leased(leasable, leaseOf(dev)), want: api.CodeLeased},
		{name: "another lease than it names", by: dev, state: leased(leasable, leaseOf(dev)), act: policy.Act{Lease: 71}, want: api.CodeNoLease},
		{name: "as its lease lapses", by: with(dev, func(a *policy.Actor) { a.Now = now.Add(time.Minute) }), state: leased(leasable, leaseOf(dev)), want: api.CodeNoLease},
		{name: "within its paths", by: dev, state: leased(leasable, leaseOf(dev, "a")), act: policy.Act{Paths: policy.Paths{"a/b"}}, under: 70},
		{name: "beside its paths", by: dev, state: leased(leasable, leaseOf(dev, "a")), act: policy.Act{Paths: policy.Paths{"ab"}}, want: api.CodeNoLease},
		{name: "all of it, with a lease on a part", by: dev, state: leased(leasable, leaseOf(dev, "a")), want: api.CodeNoLease},

		{name: "a running proposal", by: dev, state: running, under: 70},
		{name: "a plain lease where a proposal is needed", by: dev, state: leased(guarded, leaseOf(dev)), want: api.CodeNoLease},
		{name: "its interrupted proposal", by: dev, state: interrupted, want: api.CodeNoLease},
		{name: "its vetoed proposal", by: dev, state: vetoed, want: api.CodeVetoed},
		{name: "another's half-done work", by: rival, state: with(interrupted, func(s *state) { s.Mode = api.ModeOpen }), want: api.CodeBlocked},

		{name: "a held resource", by: operator, state: held(open, holdBy(owner)), want: api.CodeHeld},
		{name: "as the hold ends", by: dev, state: held(open, with(holdBy(owner), func(h *policy.Hold) { h.Until = now }))},
		{name: "held work", by: dev, state: held(running, holdOn(work, reviewer)), want: api.CodeHeld},
		{name: "a held twin", by: dev, state: held(running, holdOn(proposal(11, rival, "up"), reviewer)), want: api.CodeHeld},
		{name: "a hold on other work", by: dev, state: held(running, holdOn(proposal(11, rival, "down"), reviewer)), under: 70},
		{name: "an agent's hold on work that may finish", by: dev, state: held(mayFinish, holdBy(owner)), under: 70},
		{name: "a person's hold on work that may finish", by: dev, state: held(mayFinish, holdBy(person)), want: api.CodeHeld},
		{name: "maintenance on work that may finish", by: dev, state: held(mayFinish, maintenance), want: api.CodeHeld},
		{name: "maintenance to come", by: dev, state: held(running, with(maintenance, func(h *policy.Hold) { h.At = now.Add(time.Second) })), under: 70},

		{name: "a gated read", by: dev, state: guarded, act: policy.Act{Read: true}, want: api.CodeNoLease},
		{name: "an open read", by: dev, state: openReads, act: policy.Act{Read: true}},
		{name: "a write where reads are open", by: dev, state: openReads, want: api.CodeNoLease},
		{name: "an open read under a hold", by: dev, state: held(openReads, holdBy(owner)), act: policy.Act{Read: true}, want: api.CodeHeld},
	} {
		var freeze policy.Freeze
		if c.frozen {
			freeze.Event = 1
		}
		c.act.Resource = "db"
		lease, err := policy.Gate(c.by, freeze, &c.state, c.act)
		expect(t, c.name, err, c.want)
		if lease.ID != c.under {
			t.Errorf("%s: under lease %d, want %d", c.name, lease.ID, c.under)
		}
		if e, ok := errors.AsType[*api.Error](err); ok && e.Status != http.StatusForbidden && e.Status != http.StatusUnauthorized {
			t.Errorf("%s: a proxy may not take %d as a no", c.name, e.Status)
		}
	}
}

func TestOnlyThoseWithUseLearnThatAResourceIsMissing(t *testing.T) {
	_, err := policy.Gate(dev, policy.Freeze{}, nil, policy.Act{Resource: "db"})
	expect(t, "with use", err, api.CodeNotFound)
	_, err = policy.Gate(reviewer, policy.Freeze{}, nil, policy.Act{Resource: "db"})
	expect(t, "without", err, api.CodeMissingScope)
}
