package ops_test

import (
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// This is the model's part on authority: no token, grant or replay exceeds or outlasts what made it.

var never = start.Add(1000 * day)

func minutes(t *rapid.T) api.Duration {
	return api.Duration(time.Duration(pick(t, 0, 1, 10, 50)) * time.Minute)
}

func someScopes(t *rapid.T) []string {
	return pick(t, nil, rapid.SliceOfN(rapid.SampledFrom(modelScopes), 1, 4).Draw(t, "scopes"))
}

func includes(scopes []string, scope string) bool {
	return must(policy.ParseScopes("", scopes)).Include(must(policy.ParseScope("", scope)))
}

func (m *model) withNewKey(by engine.Call) engine.Call {
	return keyed(by, fmt.Sprint("after-", m.lastEvent()))
}

func (m *model) spawnChild(t *rapid.T) {
	by := m.someone(t)
	call, in := m.withNewKey(by.Call), api.SpawnRequest{Name: fmt.Sprint("child-", len(m.tokens)), Scopes: someScopes(t), TTL: minutes(t)}
	made := m.mint(t, "spawn", &m.tokens, by, func() (api.Token, error) {
		s, err := do(m, api.Spawn, call, in)
		if err == nil && !includes(must(m.whoami(call)).Scopes, "spawn") {
			t.Fatalf("%s got a token for %s without the scope spawn", by.name, in.Name)
		}
		return api.Token{ID: s.TokenID, Token: s.Token, Principal: s.Name, ExpiresAt: s.ExpiresAt}, err
	})
	if !made {
		return
	}
	m.parent[in.Name] = by.name
	for scope, end := range m.grantsOf(in.Name) {
		if end.After(m.keptUntil(by.name, scope)) {
			t.Fatalf("%s has %s for longer than its parent", in.Name, scope)
		}
	}
}

func (m *model) issueToken(t *rapid.T) {
	by := pick(t, m.someone(t), recent(t, m.tokens))
	call, in := m.withNewKey(by.Call), api.TokenRequest{Name: pick(t, by.name, m.someone(t).name), Scopes: someScopes(t), TTL: minutes(t)}
	m.mint(t, "issue", &m.tokens, by, func() (api.Token, error) { return do(m, api.IssueToken, call, in) })
}

func (m *model) copyPersonalToken(t *rapid.T) {
	by := recent(t, m.personal)
	call, in := m.withNewKey(by.Call), api.TokenRequest{Name: by.name, Scopes: someScopes(t), TTL: minutes(t)}
	m.mint(t, "copy", &m.personal, by, func() (api.Token, error) { return do(m, api.IssueToken, call, in) })
}

// mint makes a call that gives a token, adds that to a list, and keeps the call for replays.
func (m *model) mint(t *rapid.T, what string, list *[]*modelToken, by *modelToken, call func() (api.Token, error)) bool {
	var latest *modelToken
	keep := func(k api.Token) {
		latest = &modelToken{Call: bearer(k.Token), id: k.ID, name: k.Principal, maker: by, expires: k.ExpiresAt}
		*list = append(*list, latest)
	}
	first, err := call()
	if !m.ok(t, what, err) {
		return false
	}
	keep(first)
	m.replays = append(m.replays, func(t *rapid.T) {
		had, _ := m.whoami(latest.Call) // nothing while it is suspended, and then so has its replacement
		before := m.lastEvent()
		again, err := call()
		if !m.ok(t, "replayed token", err) {
			m.seen["refused replay"]++
			m.loggedNothing(t, before)
			return
		}
		if m.dead(latest) || m.stopped(by.name) || again.ExpiresAt.After(latest.expires) {
			t.Fatalf("a replay gave token %d, which outlasts token %d or the right to make it", again.ID, latest.id)
		}
		if has, err := m.whoami(bearer(again.Token)); err == nil {
			m.within(t, has, had)
		}
		latest.revoked = true
		keep(again)
	})
	return true
}

func (m *model) loggedNothing(t *rapid.T, since int64) {
	if added := m.eventsSince(since); len(added) > 0 {
		t.Fatalf("a replay logged %s", added[0].Action)
	}
}

func (m *model) replay(t *rapid.T) {
	if len(m.replays) == 0 {
		t.Skip()
	}
	pick(t, m.replays...)(t)
}

func (m *model) revokeToken(t *rapid.T) {
	k := recent(t, pick(t, m.tokens[3:], m.tokens[3:], m.personal))
	k.revoked = m.ok(t, "revoke", errOf(do(m, api.RevokeToken, m.op, api.ByID{ID: k.id})))
}

// grantsOf gives when each of a principal's own grants ends.
func (m *model) grantsOf(name string) map[string]time.Time {
	ends := map[string]time.Time{}
	for _, g := range must(do(m, api.GetPrincipal, m.op, api.ByName{Name: name})).Grants {
		if ends[g.Scope] = g.ExpiresAt; g.ExpiresAt.IsZero() {
			ends[g.Scope] = never
		}
	}
	return ends
}

// keptUntil gives when a principal, or one above it, runs out of a scope.
func (m *model) keptUntil(name, scope string) time.Time {
	if name == "" {
		return never
	}
	own := m.clock.Now()
	for granted, end := range m.grantsOf(name) {
		if includes([]string{granted}, scope) && end.After(own) {
			own = end
		}
	}
	return slices.MinFunc([]time.Time{own, m.keptUntil(m.parent[name], scope)}, time.Time.Compare)
}

// granter gives a principal's token, and a word for its kind.
func (m *model) granter(name string) (engine.Call, string) {
	switch name {
	case "operator":
		return m.op, "an operator's"
	case "sponsor":
		return m.sponsor, "a sponsor's"
	}
	return m.tokenOf(name), "an agent's"
}

// changeGrant has an agent's parent, its sponsor or an operator give or take a scope.
func (m *model) changeGrant(t *rapid.T) {
	to, scope := pick(t, m.someone(t), recent(t, m.tokens)).name, pick(t, modelScopes...)
	granter := pick(t, m.parent[to], m.parent[to], "sponsor", "operator")
	if pick(t, true, true, false) {
		m.give(t, granter, to, scope)
		return
	}
	by, _ := m.granter(granter)
	m.ok(t, "ungrant", m.ungrant(by, to, scope))
}

func (m *model) give(t *rapid.T, granter, to, scope string) {
	by, whose := m.granter(granter)
	call, ttl := m.withNewKey(by), minutes(t).Std()
	earlier, granters, asked := m.grantsOf(to)[scope], m.keptUntil(granter, scope), never
	if ttl != 0 {
		asked = m.clock.Now().Add(ttl)
	}
	if !m.ok(t, "grant", m.grant(call, to, scope, ttl)) {
		return
	}
	end := m.grantsOf(to)[scope]
	if end.After(asked) || end.After(earlier) && end.After(granters) {
		t.Fatalf("%s gave %s %s until %s, and has it until %s", granter, to, scope, end, granters)
	}
	if end.Before(asked) {
		m.seen["a grant cut short by "+whose+" own"]++
	}
	m.replays = append(m.replays, func(t *rapid.T) {
		before := m.lastEvent()
		if m.ok(t, "replayed grant", m.grant(call, to, scope, ttl)) && !includes(must(m.whoami(call)).Scopes, scope) {
			t.Fatalf("%s replayed a grant of %s, which it has lost", granter, scope)
		}
		m.loggedNothing(t, before)
	})
}

// lendScope leaves an agent's parent with a scope for a time only, and has it pass that on.
func (m *model) lendScope(t *rapid.T) {
	to, scope := pick(t, m.someone(t), recent(t, m.tokens)).name, pick(t, "use:*", "spawn", "post:*") // which no wider grant keeps
	parent := m.parent[to]
	if m.ok(t, "ungrant", m.ungrant(m.op, parent, scope)) && m.ok(t, "lend", m.grant(m.op, parent, scope, pick(t, 5*time.Minute, 30*time.Minute))) {
		m.give(t, parent, to, scope)
	}
}

func (m *model) within(t *rapid.T, token, bound api.Identity) {
	for _, scope := range token.Scopes {
		if !includes(bound.Scopes, scope) {
			t.Fatalf("token %d has %s, and token %d only %v", token.TokenID, scope, bound.TokenID, bound.Scopes)
		}
	}
}

func (m *model) checkTokens(t *rapid.T) {
	for _, k := range slices.Concat(m.tokens[3:], m.personal[1:]) {
		mine, err := m.whoami(k.Call)
		if !m.ok(t, "whoami", err) {
			continue
		}
		makers, err := m.whoami(k.maker.Call)
		if err != nil || m.dead(k) || mine.ExpiresAt.After(makers.ExpiresAt) {
			t.Fatalf("token %d outlives its maker, or its own end: %v", k.id, err)
		}
		m.within(t, mine, makers)
	}
}
