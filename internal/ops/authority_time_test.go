package ops_test

import (
	"slices"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/identity"
)

func (w *world) signIn(code string) api.Spawned {
	return must(do(w, api.SignIn, engine.Call{}, api.SignInRequest{Code: code}))
}

func (w *world) signInByLink(by engine.Call) engine.Call {
	return bearer(w.signIn(must(do(w, api.CreateSignInLink, by, api.SignInLinkRequest{})).Code).Token)
}

// grantEnd gives when a principal's own grant of a scope ends.
func (w *world) grantEnd(name, scope string) time.Time {
	grants := must(do(w, api.GetPrincipal, w.op, api.ByName{Name: name})).Grants
	return grants[slices.IndexFunc(grants, func(g api.Grant) bool { return g.Scope == scope })].ExpiresAt.UTC()
}

func TestATokenThatAPersonIssuesThemselvesEndsWithALesserOne(t *testing.T) {
	for name, lesser := range map[string]func(*world) engine.Call{
		"narrowed": func(w *world) engine.Call {
			return bearer(w.issue(w.human("ada"), time.Minute, "read:general", "spawn").Token)
		},
		"an OIDC sign-in": func(w *world) engine.Call {
			ada := identity.Outsider{Subject: []string{"ada"}, Name: "ada", Scopes: []string{"read:general", "spawn"}, TTL: time.Minute}
			return bearer(w.signIn(must(identity.Welcome(ctx, w.Engine, ada)).Code).Token)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			first := lesser(w)
			second, session := bearer(w.issue(first, 10*year).Token), w.signInByLink(first)
			made := []engine.Call{second, session, bearer(w.issue(second, 10*year).Token), w.signInByLink(session)}
			for _, token := range made {
				equal(t, must(w.whoami(token)).ExpiresAt.UTC(), start.Add(time.Minute))
				equal(t, w.scopes(token), w.scopes(first))
			}
			agent, unused := w.spawn(first, "bot"), must(do(w, api.CreateSignInLink, first, api.SignInLinkRequest{}))

			w.revoke(must(w.whoami(first)).TokenID)
			for _, token := range made {
				w.refused(errOf(w.whoami(token)), api.CodeUnauthenticated, "revoked")
			}
			w.refused(errOf(do(w, api.SignIn, engine.Call{}, api.SignInRequest{Code: unused.Code})), api.CodeUnauthenticated)
			w.clock.Advance(time.Hour)
			must(w.whoami(agent))
		})
	}
}

func TestAPersonReplacesAWholeToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	second := w.issue(ada, 10*year)
	w.revoke(must(w.whoami(ada)).TokenID)
	equal(t, must(w.whoami(bearer(second.Token))).ExpiresAt.UTC(), start.Add(10*year))
}

func TestAGrantEndsWithTheGrantersOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	parent := w.spawn(ada, "parent", "spawn")
	asker := w.spawn(parent, "asker")
	w.spawn(parent, "granted")
	w.spawn(ada, "for-longer")
	check(w.grant(w.op, "ada", "use:prod", 3*time.Second))

	ask := must(do(w, api.CreateAsk, asker, api.AskRequest{Reason: "r", Scopes: []string{"use:prod"}, TTL: api.Duration(30 * day)}))
	end := start.Add(3 * time.Second)
	equal(t, must(do(w, api.AnswerAsk, ada, api.AnswerRequest{ID: ask.ID, Grant: true})).ExpiresAt.UTC(), end)
	check(w.grant(ada, "for-longer", "use:prod", 30*day))
	check(w.grant(parent, "granted", "use:prod", 0))
	w.spawn(ada, "spawned", "use:prod")
	must(w.join(must(do(w, api.CreateInvite, ada, api.InviteRequest{Prefix: "batch", AddScopes: []string{"use:prod"}})).Code, "joined"))
	for _, name := range []string{"ada", "parent", "asker", "for-longer", "granted", "spawned", "batch-joined"} {
		if got := w.grantEnd(name, "use:prod"); !got.Equal(end) {
			t.Errorf("%s has it until %s", name, got)
		}
	}
}

func TestWhatAnOperatorForAnHourGivesEndsWithThatHour(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, end := w.human("ada"), start.Add(time.Hour)
	w.human("bob")
	check(w.grant(w.op, "ada", "admin", time.Hour))

	check(w.grant(ada, "ada", "admin", 0))
	equal(t, w.grantEnd("ada", "admin"), end)
	check(w.grant(ada, "bob", "use:prod", 0))
	equal(t, w.grantEnd("bob", "use:prod"), end)
	must(do(w, api.CreateResource, ada, api.ResourceRequest{Name: "db", Owners: []string{"bob"}}))
	equal(t, w.grantEnd("bob", "own:db"), end)
	equal(t, must(do(w, api.IssueToken, ada, api.TokenRequest{Name: "operator"})).ExpiresAt.UTC(), end)
	link := must(do(w, api.CreateSignInLink, ada, api.SignInLinkRequest{Name: "operator"}))
	equal(t, w.signIn(link.Code).ExpiresAt.UTC(), end)
}
