package policy_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

var now = time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)

// allowed stands for the code of a call that is not refused.
const allowed api.Code = ""

func mustScopes(list string) policy.Scopes {
	out, err := policy.ParseScopes("scopes", strings.Fields(list))
	if err != nil {
		panic(err)
	}
	return out
}

func actor(name string, kind api.Kind, scopes string, above policy.Lineage) policy.Actor {
	p := policy.Principal{Name: name, Kind: kind, Family: name, State: api.Active}
	for _, s := range mustScopes(scopes) {
		p.Grants = append(p.Grants, policy.Grant{Scope: s})
	}
	if len(above) > 1 {
		p.Family = above.Self().Family
	}
	return policy.Actor{Lineage: append(policy.Lineage{p}, above...), Token: policy.Token{ExpiresAt: now.Add(time.Hour)}, Now: now}
}

// The cast of the table tests. Of them, owner owns db.
var (
	operator = actor("operator", api.Human, "admin", nil)
	person   = actor("person", api.Human, "review:* use:db", nil)
	owner    = actor("owner", api.Agent, "own:db", operator.Lineage)
	reviewer = actor("reviewer", api.Agent, "review:*", operator.Lineage)
	dev      = actor("dev", api.Agent, "use:* review:*", operator.Lineage)
	devChild = actor("dev-child", api.Agent, "use:*", dev.Lineage)
	rival    = actor("rival", api.Agent, "use:*", operator.Lineage)
	outsider = actor("outsider", api.Agent, "read:general", operator.Lineage)
)

func narrowed(a policy.Actor, scopes string) policy.Actor {
	a.Token.Scopes = mustScopes(scopes)
	return a
}

// inState gives a, with a state that it has or, where above is 1, its parent has.
func inState(a policy.Actor, above int, state api.PrincipalState) policy.Actor {
	a.Lineage = append(policy.Lineage{}, a.Lineage...)
	a.Lineage[above].State = state
	return a
}

func database(mode api.Mode) policy.Resource {
	r := policy.Resource{Name: "db", Policy: policy.DefaultPolicy("owner")}
	r.Mode = mode
	return r
}

func proposal(id int64, by policy.Actor, command ...string) policy.Proposal {
	return policy.Proposal{
		ID: id, Proposer: by.Name(), Resources: []string{"db"}, Revision: 1, Command: command, Duration: time.Hour, RevisedAt: now.Add(-time.Hour),
	}
}

func caseOf(p policy.Proposal) policy.Case {
	c := policy.Case{Proposal: p, On: []policy.Resource{database(api.ModeProposal)}, People: map[string]policy.Lineage{}, Operators: []string{"operator"}, Now: now}
	for _, a := range []policy.Actor{operator, person, owner, reviewer, dev, devChild, rival} {
		c.People[a.Name()] = a.Lineage
	}
	return c
}

func approval(by policy.Actor, event int64) policy.Approval {
	return policy.Approval{Event: event, By: by.Name(), At: now.Add(-time.Minute), Operator: by.Operator(), Owns: []string{"db"}}
}

// holdBy gives a hold on all of db that has a minute left.
func holdBy(a policy.Actor) policy.Hold {
	return policy.Hold{
		Stop:      policy.Stop{Decider: a.Decider(), Event: 50, At: now.Add(-time.Minute)},
		Resources: []string{"db"}, Family: a.Self().Family, Owner: a.Name() == "owner", Until: now.Add(time.Minute),
	}
}

func holdOn(p policy.Proposal, by policy.Actor) policy.Hold {
	h := holdBy(by)
	h.Proposal, h.Proposer, h.Revision, h.Commands = p.ID, p.Proposer, p.Revision, [][]string{p.Command}
	return h
}

func coverage(a policy.Actor, paths ...string) policy.Coverage {
	return policy.Coverage{Holder: a.Name(), Resources: []string{"db"}, Paths: paths}
}

// leaseOf gives lease 70 on db, which has a minute left.
func leaseOf(a policy.Actor, paths ...string) policy.Lease {
	return policy.Lease{
		ID: 70, Coverage: coverage(a, paths...), TTL: 5 * time.Minute,
		CreatedAt: now.Add(-4 * time.Minute), ExpiresAt: now.Add(time.Minute), Deadline: now.Add(time.Hour),
	}
}

// with gives a copy of v that has been changed.
func with[T any](v T, change func(*T)) T {
	change(&v)
	return v
}

// expect checks the code of a refusal, and that it says what to do next.
func expect(t *testing.T, name string, err error, want api.Code) {
	t.Helper()
	e, refused := errors.AsType[*api.Error](err)
	switch {
	case err == nil && want == allowed:
	case !refused || e.Code != want:
		t.Errorf("%s: got %v (%s), want %q", name, err, api.CodeOf(err), want)
	case e.Hint == "":
		t.Errorf("%s: %v has no hint", name, err)
	}
}
