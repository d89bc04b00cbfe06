package ops_test

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

// model is what the replies of acknowledged calls say must be so. It shares no rule with the server.
type model struct {
	*world
	parent    map[string]string
	suspended map[string]bool
	frozen    bool
	sponsor   engine.Call   // of every agent
	tokens    []*modelToken // the agents'
	personal  []*modelToken // the sponsor's narrowed one, and those made from it
	replays   []func(*rapid.T)
	proposals []api.Proposal
	vetoed    map[int64]bool
	holds     []api.Hold
	leases    []api.Lease
	seen      map[string]int
}

type modelToken struct {
	engine.Call
	id      int64
	name    string
	maker   *modelToken // that it must end with
	expires time.Time
	revoked bool
}

var (
	modelResources = []string{"db", "repo", "wiki"}
	modelPaths     = [][]string{{"a/b"}, {"a"}, nil, {"c"}}
	modelScopes    = []string{"use:*", "use:db", "use:repo", "review:*", "spawn", "post:*", "read:governance"}
)

func newModel(t testing.TB, seen map[string]int) *model {
	m := &model{world: newWorld(t), parent: map[string]string{}, suspended: map[string]bool{}, vetoed: map[int64]bool{}, seen: seen}
	m.sponsor = m.human("sponsor", append(modelScopes, "own:*")...)
	narrow := m.issue(m.sponsor, time.Hour, "use:*", "post:*")
	m.personal = []*modelToken{{Call: bearer(narrow.Token), id: narrow.ID, name: "sponsor", expires: narrow.ExpiresAt}}
	for _, name := range []string{"owner", "ada", "bob"} {
		m.parent[name] = "sponsor"
		s := must(do(m, api.Spawn, m.sponsor, api.SpawnRequest{Name: name, Scopes: modelScopes}))
		m.tokens = append(m.tokens, &modelToken{Call: engine.Call{Token: s.Token}, id: s.TokenID, name: name, expires: s.ExpiresAt})
	}
	for i, mode := range []api.Mode{api.ModeProposal, api.ModeLease, api.ModeOpen} {
		must(do(m, api.CreateResource, m.op, api.ResourceRequest{
			Name: modelResources[i], Mode: mode, Owners: []string{"owner"}, Approvals: new(0), ReviewWindow: span(0), Veto: api.VetoAnyone,
		}))
	}
	return m
}

// recent favours the newest items, which are the likeliest to be still in play.
func recent[T any](t *rapid.T, items []T) T {
	if len(items) == 0 {
		t.Skip()
	}
	return items[len(items)-1-rapid.IntRange(0, min(len(items), 4)-1).Draw(t, "back")]
}

func pick[T any](t *rapid.T, items ...T) T { return rapid.SampledFrom(items).Draw(t, "pick") }

func (m *model) someone(t *rapid.T) *modelToken {
	return m.tokens[rapid.IntRange(0, len(m.tokens)-1).Draw(t, "token")]
}

func (m *model) tokenOf(name string) engine.Call {
	return m.tokens[slices.IndexFunc(m.tokens, func(k *modelToken) bool { return k.name == name })].Call
}

// ok reports whether a call was acknowledged. A fault of the server fails the test.
func (m *model) ok(t *rapid.T, what string, err error) bool {
	if status := api.CodeOf(err).Status(); err != nil && status >= 500 {
		t.Fatalf("%s: %v", what, err)
	}
	if err == nil {
		m.seen[what]++
	}
	return err == nil
}

func (m *model) actions() map[string]func(*rapid.T) {
	lease := func(t *rapid.T, by engine.Call, in api.LeaseRequest) {
		in.TTL = minutes(t)
		if l, err := do(m, api.TakeLease, by, in); m.ok(t, "lease", err) {
			m.leases = append(m.leases, l)
		}
	}
	changeLease := func(t *rapid.T, what string, call func(engine.Call, int64) (api.Lease, error)) {
		old := recent(t, m.leases)
		if l, err := call(m.tokenOf(old.Holder), old.ID); m.ok(t, what, err) {
			m.leases[slices.IndexFunc(m.leases, func(l api.Lease) bool { return l.ID == old.ID })] = l
		}
	}
	run := func(t *rapid.T) {
		p := recent(t, m.proposals)
		lease(t, m.tokenOf(p.Proposer), api.LeaseRequest{Proposal: p.ID})
	}
	return map[string]func(*rapid.T){
		"":       m.check,
		"step":   func(t *rapid.T) { m.clock.Advance(pick(t, time.Second, time.Minute, 4*time.Minute, 20*time.Minute)) },
		"tick":   func(*rapid.T) { check(m.Tick(ctx)) },
		"spawn":  m.spawnChild,
		"issue":  m.issueToken,
		"copy":   m.copyPersonalToken,
		"revoke": m.revokeToken,
		"grant":  m.changeGrant,
		"lend":   m.lendScope,
		"replay": m.replay,
		"suspend": func(t *rapid.T) {
			in, change := api.StandingRequest{Name: m.someone(t).name, Reason: "r"}, api.Reinstate
			suspend := !m.suspended[in.Name] && pick(t, false, false, true)
			if suspend {
				change = api.Suspend
			}
			if m.ok(t, "suspend", errOf(do(m, change, m.op, in))) {
				m.suspended[in.Name] = suspend
				m.holds = slices.DeleteFunc(m.holds, func(h api.Hold) bool { return m.stopped(h.By) })
				m.leases = slices.DeleteFunc(m.leases, func(l api.Lease) bool { return m.stopped(l.Holder) })
			}
		},
		"freeze": func(t *rapid.T) {
			if m.frozen = !m.frozen && pick(t, false, false, false, true); m.frozen {
				m.ok(t, "freeze", errOf(do(m, api.StartFreeze, m.op, api.FreezeRequest{Reason: "r"})))
			} else {
				must(do(m, api.EndFreeze, m.op, api.UnfreezeRequest{}))
			}
		},
		"propose": func(t *rapid.T) {
			by := m.someone(t)
			in := api.ProposeRequest{
				Resources: pick(t, []string{"db"}, []string{"db"}, []string{"db", "repo"}), Title: "t", Plan: "p",
				Command: pick(t, nil, []string{"up"}, []string{"down"}), Paths: pick(t, modelPaths...),
			}
			if p, err := do(m, api.Propose, by.Call, in); m.ok(t, "propose", err) {
				if m.proposals = append(m.proposals, p); pick(t, true, true, false) {
					lease(t, by.Call, api.LeaseRequest{Proposal: p.ID})
				}
			}
		},
		"approve": func(t *rapid.T) {
			m.ok(t, "approve", errOf(do(m, api.Approve, pick(t, m.op, m.someone(t).Call), api.ApproveRequest{ID: recent(t, m.proposals).ID, Revision: 1})))
		},
		"run": run,
		"lease": func(t *rapid.T) {
			lease(t, m.someone(t).Call, api.LeaseRequest{Resource: pick(t, "repo", "repo", "wiki"), Paths: pick(t, modelPaths...), Shared: pick(t, false, true)})
		},
		"renew": func(t *rapid.T) {
			changeLease(t, "renew", func(by engine.Call, id int64) (api.Lease, error) {
				return do(m, api.RenewLease, by, api.RenewRequest{ID: id, TTL: minutes(t)})
			})
		},
		"release": func(t *rapid.T) {
			changeLease(t, "release", func(by engine.Call, id int64) (api.Lease, error) {
				return do(m, api.ReleaseLease, by, api.ReleaseRequest{ID: id, Outcome: pick(t, api.OutcomeDone, api.OutcomeInterrupted)})
			})
		},
		"close": func(t *rapid.T) {
			m.ok(t, "close", errOf(do(m, api.CloseProposal, m.op, api.CloseRequest{ID: recent(t, m.proposals).ID})))
		},
		"hold": func(t *rapid.T) {
			in := api.HoldRequest{Resource: pick(t, modelResources...), Reason: "r", TTL: minutes(t)}
			if pick(t, true, true, false) {
				in.Resource, in.Proposal = "", recent(t, m.proposals).ID
			}
			if h, err := do(m, api.PlaceHold, pick(t, m.op, m.someone(t).Call), in); m.ok(t, "hold", err) {
				m.holds = append(m.holds, h)
			}
		},
		"lift": func(t *rapid.T) {
			if h := recent(t, m.holds); m.ok(t, "lift", errOf(do(m, api.LiftHold, pick(t, m.op, m.someone(t).Call), api.LiftRequest{ID: h.ID}))) {
				m.holds = slices.DeleteFunc(m.holds, func(other api.Hold) bool { return other.ID == h.ID })
			}
		},
		"veto": func(t *rapid.T) {
			if id := recent(t, m.proposals).ID; m.ok(t, "veto", errOf(do(m, api.Veto, m.someone(t).Call, api.EndRequest{ID: id, Reason: "r"}))) {
				m.vetoed[id] = true
				// A veto also ends the leases of twins, and only ever those of proposals.
				m.leases = slices.DeleteFunc(m.leases, func(l api.Lease) bool {
					return l.Proposal != 0 && l.Proposal != id && !must(do(m, api.GetLease, m.op, api.ByID{ID: l.ID})).Live
				})
			}
		},
	}
}

func (m *model) stopped(name string) bool {
	return name != "" && (m.suspended[name] || m.stopped(m.parent[name]))
}

func (m *model) dead(k *modelToken) bool {
	return k != nil && (k.revoked || !m.clock.Now().Before(k.expires) || m.dead(k.maker))
}

func (m *model) live(l api.Lease) bool {
	return l.Live && m.clock.Now().Before(l.ExpiresAt) && !m.vetoed[l.Proposal]
}

func (m *model) proposal(id int64) api.Proposal {
	return m.proposals[slices.IndexFunc(m.proposals, func(p api.Proposal) bool { return p.ID == id })]
}

func overlap(a, b []string) bool {
	return len(a) == 0 || len(b) == 0 || strings.HasPrefix(a[0]+"/", b[0]+"/") || strings.HasPrefix(b[0]+"/", a[0]+"/")
}

func share(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// forbids gives what stands against work by k on a resource, under a lease or none.
func (m *model) forbids(k *modelToken, resource string, l api.Lease) string {
	switch {
	case m.dead(k):
		return "a revocation or expiry"
	case m.stopped(k.name):
		return "a suspension"
	case m.frozen:
		return "a freeze"
	case m.vetoed[l.Proposal]:
		return "a veto"
	case l.ID != 0 && (!m.live(l) || l.Holder != k.name || !slices.Contains(l.Resources, resource)):
		return "a lease that is not good"
	case resource == "db" && l.Proposal == 0, resource == "repo" && l.ID == 0:
		return "the mode"
	}
	for _, h := range m.holds {
		if !h.ExpiresAt.IsZero() && !m.clock.Now().Before(h.ExpiresAt) {
			continue
		}
		if h.Resource == resource || slices.Contains(l.Resources, h.Resource) {
			return "a hold on the resource"
		}
		if h.Proposal != 0 && l.Proposal != 0 {
			held, work := m.proposal(h.Proposal), m.proposal(l.Proposal)
			if held.Proposer == work.Proposer || held.Command != nil && slices.Equal(held.Command, work.Command) {
				return "a hold on the proposal or a twin"
			}
		}
	}
	return ""
}

func (m *model) checkGate(t *rapid.T, k *modelToken, in api.GateRequest) {
	pass, err := do(m, api.Gate, k.Call, in)
	if !m.ok(t, "allowed", err) {
		m.seen["denied as "+string(api.CodeOf(err))]++
		return
	}
	var l api.Lease
	if i := slices.IndexFunc(m.leases, func(l api.Lease) bool { return l.ID == pass.Lease }); i >= 0 {
		l = m.leases[i]
	}
	if l.Proposal != 0 {
		m.seen["allowed under a proposal"]++
	}
	if why := m.forbids(k, in.Resource, l); why != "" || l.ID != pass.Lease {
		t.Fatalf("the gate let %s act on %s under lease %d, despite %s", k.name, in.Resource, pass.Lease, why)
	}
}

func (m *model) check(t *rapid.T) {
	for _, k := range m.tokens {
		for _, resource := range modelResources {
			m.checkGate(t, k, api.GateRequest{Resource: resource, Path: "a/b"})
			m.checkGate(t, k, api.GateRequest{Resource: resource, Path: "c"})
		}
	}
	for i, a := range m.leases {
		for _, b := range m.leases[:i] {
			if m.live(a) && m.live(b) && share(a.Resources, b.Resources) && overlap(a.Paths, b.Paths) && (!a.Shared || !b.Shared) {
				t.Fatalf("leases %d and %d conflict, and both are live", a.ID, b.ID)
			}
		}
	}
	m.checkTokens(t)
}

// TestTheGateKeepsItsPromises is seeded. For more, pass -rapid.seed and -rapid.checks.
func TestTheGateKeepsItsPromises(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "8", "rapid.steps": "50", "rapid.nofailfile": "true"} {
		if !given[name] {
			check(flag.Set(name, value))
		}
	}
	seen := map[string]int{}
	// Runs of a few kinds of operation reach states that a mix of all of them rarely does.
	for name, only := range map[string]string{
		"everything": "",
		"tokens":     "spawn issue copy revoke grant replay suspend step",
		"grants":     "spawn grant lend replay step",
		"leases":     "lease propose run renew release step tick",
		"stops":      "propose run approve hold lift veto close step",
	} {
		t.Run(name, func(t *testing.T) {
			rapid.Check(t, func(rt *rapid.T) {
				m := newModel(t, seen)
				defer m.db.Close()
				defer m.Close()
				actions := m.actions()
				maps.DeleteFunc(actions, func(action string, _ func(*rapid.T)) bool { return only != "" && !strings.Contains(only, action) })
				rt.Repeat(actions)
				m.verify()
			})
		})
	}
	for _, what := range []string{
		"spawn", "issue", "revoke", "lease", "renew", "release", "hold", "lift", "veto", "close", "whoami", "allowed under a proposal",
		"denied as held", "denied as vetoed", "denied as frozen", "denied as suspended", "denied as unauthenticated", "denied as blocked",
		"copy", "a grant cut short by an agent's own", "a grant cut short by a sponsor's own", "replayed token", "replayed grant", "refused replay",
	} {
		if seen[what] == 0 {
			t.Errorf("no run reached %q, so the test shows nothing about it", what)
		}
	}
	t.Log(seen)
}
