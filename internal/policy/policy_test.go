package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

func show[T any](v T, err error) string {
	if err != nil {
		return string(api.CodeOf(err))
	}
	return fmt.Sprint(v)
}

func scopes(t *testing.T, list string) policy.Scopes {
	t.Helper()
	out, err := policy.ParseScopes("scopes", []string{list})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestInputAsItIsWritten(t *testing.T) {
	name := func(s string) string { return show(policy.ParseNewName("name", s)) }
	scope := func(s ...string) string { return show(policy.ParseScopes("scopes", s)) }
	paths := func(s ...string) string { return show(policy.ParsePaths("paths", s)) }
	for _, c := range []struct{ got, want string }{
		{name(" @Ada.B_c-1\r\n"), "ada.b_c-1"},
		{name(strings.Repeat("a", 64)), "invalid"},
		{name("-ada"), "invalid"},
		{name("аda"), "invalid"}, // a Cyrillic letter
		{name("Operators"), "invalid"},
		{name("cmn_abcdef"), "invalid"},
		{scope("READ:General, post:general", "", "spawn:*"), "[post:general spawn]"},
		{scope("use:db-*", "use:db-1"), "[use:db-*]"},
		{scope("read"), "invalid"},
		{scope("read:*-db"), "invalid"},
		{scope("write:general"), "invalid"},
		{scope("admin:db"), "invalid"},
		{paths(`.\b\`, "/a//x/../y", "", "b/**"), "[a/y b]"},
		{paths("a", "."), "[]"},
		{paths("a/../.."), "invalid"},
		{paths("*.go"), "invalid"},
		{show(policy.ParseCommand([]string{"psql -f up.sql"})), "invalid"},
		{fmt.Sprint(policy.Mentions("@Ada, (@bob) @ada me@eve @scope/pkg `@code`\n```\n@block\n```")), "[ada bob]"},
		{policy.Byline("Grace  Hopper: [human]"), "imported:grace-hopper-human"},
		{words.Quote("a\"\n\x1b[2Jb"), `"a\" \x1b[2Jb"`},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestScopesIntersect(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{"admin", "use:db spawn", "[use:db spawn]"},
		{"moderate:team-*", "read:*", "[read:team-*]"},
		{"post:a*", "post:ab*", "[post:ab*]"},
		{"post:ab", "post:ab*", "[post:ab]"},
		{"post:a*", "post:b*", "[]"},
		{"own:db", "review:* use:*", "[review:db]"},
		{"post:db", "use:db dm:db", "[]"},
	} {
		a, b := scopes(t, c.a), scopes(t, c.b)
		if ab, ba := fmt.Sprint(a.Intersect(b)), fmt.Sprint(b.Intersect(a)); ab != c.want || ba != c.want {
			t.Errorf("%s and %s give %s and %s, want %s", c.a, c.b, ab, ba, c.want)
		}
	}
}

func TestWhenAProposalClears(t *testing.T) {
	filed := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	const day = 24 * time.Hour
	sponsor := policy.Principal{Name: "sponsor", Kind: api.Human, Family: "sponsor", Grants: []policy.Grant{{Scope: policy.AdminScope}}}
	agent := func(name string) policy.Lineage {
		return policy.Lineage{{Name: name, Kind: api.Agent, Family: name, Grants: []policy.Grant{{Scope: scopes(t, "own:db")[0]}}}, sponsor}
	}
	approved := func(after time.Duration) []policy.Approval {
		return []policy.Approval{{By: "owner", At: filed.Add(after), Owns: []string{"db"}}}
	}
	held := func(spans ...time.Duration) (holds []policy.Hold) {
		for i := 0; i < len(spans); i += 2 {
			holds = append(holds, policy.Hold{Stop: policy.Stop{At: filed.Add(spans[i])}, Until: filed.Add(spans[i+1]), Resources: []string{"db"}})
		}
		return holds
	}
	for _, c := range []struct {
		name      string
		approvals []policy.Approval
		holds     []policy.Hold
		now       time.Duration
		want      api.State
	}{
		{"no approval", nil, nil, time.Hour, api.StateOpen},
		{"within the window", approved(0), nil, time.Minute - 1, api.StateOpen},
		{"as the window ends", approved(0), nil, time.Minute, api.StateCleared},
		{"a hold stands", approved(0), held(0, time.Hour), time.Hour - 1, api.StateHeld},
		{"as the hold ends", approved(0), held(0, time.Hour), time.Hour, api.StateCleared},
		{"open for a week", nil, nil, 7 * day, api.StateExpired},
		{"approved on the last day", approved(7*day - 1), nil, 8*day - 2, api.StateCleared},
		{"cleared for a day", approved(time.Hour), nil, day + time.Hour, api.StateExpired},
		{"overlapping holds count once", nil, held(0, 2*day, day, 3*day), 10*day - 1, api.StateOpen},
		{"and no more", nil, held(0, 2*day, day, 3*day), 10 * day, api.StateExpired},
		{"a later hold revives nothing", nil, held(8*day, 9*day), 8 * day, api.StateExpired},
	} {
		got := policy.Case{
			Proposal: policy.Proposal{Proposer: "dev", Resources: []string{"db"}, RevisedAt: filed, Approvals: c.approvals},
			On:       []policy.Resource{{Name: "db", Policy: policy.DefaultPolicy("owner")}},
			Holds:    c.holds, People: map[string]policy.Lineage{"dev": agent("dev"), "owner": agent("owner")}, Now: filed.Add(c.now),
		}.Assess()
		if got.State != c.want {
			t.Errorf("%s: %s, want %s", c.name, got.State, c.want)
		}
	}
}
