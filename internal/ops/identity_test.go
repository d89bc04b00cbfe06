package ops_test

import (
	"fmt"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/identity"
)

func (w *world) scopes(of engine.Call) string {
	return fmt.Sprint(must(do(w, api.Whoami, of, api.None{})).Scopes)
}

func TestWhatAChildGets(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	equal(t, w.scopes(w.agent("plain")), "[post:general post:governance read:alerts review:* dm:*]")
	equal(t, w.scopes(w.only("bare")), "[]")

	lead := w.only("Lead", "spawn", "read:general", "review:db-*", "use:db-*")
	child := must(do(w, api.Spawn, lead, api.SpawnRequest{Name: " Child ", AddScopes: []string{"USE:db-1"}, Labels: api.Labels{Task: "tests"}}))
	equal(t, fmt.Sprintln(child.Name, child.Kind, child.Parent, child.Sponsor, child.Family, child.Scopes, child.Labels.Task),
		"child agent lead operator lead [read:general review:db-* use:db-1] tests\n")

	spawn := func(by engine.Call, in api.SpawnRequest) error { return errOf(do(w, api.Spawn, by, in)) }
	w.refused(spawn(lead, api.SpawnRequest{Name: "x", Scopes: []string{"use:*"}}), api.CodeMissingScope, "use:*")
	w.refused(spawn(lead, api.SpawnRequest{Name: "x", Kind: api.Human}), api.CodeMissingScope, "operator")
	w.refused(spawn(engine.Call{Token: child.Token}, api.SpawnRequest{Name: "x"}), api.CodeMissingScope, "spawn")
	w.refused(spawn(w.op, api.SpawnRequest{Name: "x", Scopes: []string{"admin"}}), api.CodeForbidden, "human")
	w.refused(spawn(w.op, api.SpawnRequest{Name: "System"}), api.CodeInvalid, "reserved")
	must(do(w, api.Retire, engine.Call{Token: child.Token}, api.StandingRequest{Name: "child", Reason: "done"}))
	w.refused(spawn(w.op, api.SpawnRequest{Name: "CHILD"}), api.CodeNameTaken)
}

func TestFamiliesAreBounded(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) { o.Limits.SpawnDepth, o.Limits.FamilySize = 2, 3 })
	top := w.agent("top", "spawn")
	w.refused(errOf(do(w, api.Spawn, w.spawn(top, "middle", "spawn"), api.SpawnRequest{Name: "deep"})), api.CodeForbidden, "2 deep")
	w.spawn(top, "third")
	w.refused(errOf(do(w, api.Spawn, top, api.SpawnRequest{Name: "fourth"})), api.CodeForbidden, "3 members")
	must(do(w, api.Retire, top, api.StandingRequest{Name: "third", Reason: "done"}))
	w.spawn(top, "fourth")
}

func TestNarrowingAParentNarrowsAllBelow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	top := w.only("top", "spawn", "post:*")
	child := w.spawn(top, "child")
	w.post(child, "general", "hello")
	grant := func(in api.GrantRequest) error { return errOf(do(w, api.ChangeGrants, w.op, in)) }
	w.refused(grant(api.GrantRequest{Name: "top", Remove: []string{"post:general"}}), api.CodeConflict, "through post:*")
	check(grant(api.GrantRequest{Name: "top", Remove: []string{"post:*"}, Add: []string{"read:general"}, TTL: api.Duration(time.Hour)}))
	w.refused(errOf(do(w, api.CreatePost, child, api.PostRequest{Board: "general", Body: "hello"})), api.CodeMissingScope, "post:general")
	w.refused(grant(api.GrantRequest{Name: "child", Add: []string{"use:db"}}), api.CodeConflict, "top")
	w.refused(errOf(do(w, api.ChangeGrants, child, api.GrantRequest{Name: "child", Add: []string{"read:general"}})), api.CodeForbidden)
	equal(t, w.scopes(child), "[read:general]")
	w.clock.Advance(time.Hour)
	equal(t, w.scopes(child), "[]")
}

func TestATokenNeverExceedsItsMaker(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	top := w.agent("top", "spawn")
	narrow := must(do(w, api.IssueToken, top, api.TokenRequest{Name: "top", Scopes: []string{"read:general", "spawn"}, TTL: api.Duration(time.Hour)}))
	as := engine.Call{Token: narrow.Token}
	w.refused(errOf(do(w, api.IssueToken, as, api.TokenRequest{Name: "top", Scopes: []string{"post:general"}})), api.CodeMissingScope, "narrowed")

	again := must(do(w, api.IssueToken, as, api.TokenRequest{Name: "top"}))
	equal(t, w.scopes(engine.Call{Token: again.Token}), "[read:general spawn]")
	equal(t, again.ExpiresAt, narrow.ExpiresAt)
	child := w.spawn(engine.Call{Token: again.Token}, "child")
	must(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "child", Add: []string{"post:general"}}))
	equal(t, w.scopes(child), "[read:general]")

	w.refused(errOf(do(w, api.RevokeToken, child, api.ByID{ID: narrow.ID})), api.CodeNotFound)
	inbox := waiting(w, func() (api.Inbox, error) { return do(w, api.GetInbox, child, api.InboxRequest{Wait: aWhile}) })
	must(do(w, api.RevokeToken, top, api.ByID{ID: narrow.ID}))
	w.refused((<-inbox).err, api.CodeUnauthenticated, "revoked")
	w.scopes(top)

	restarted := engine.Call{Token: must(do(w, api.IssueToken, w.op, api.TokenRequest{Name: "child"})).Token}
	w.clock.Advance(30*24*time.Hour - time.Second)
	equal(t, w.scopes(restarted), "[post:general]")
	w.clock.Advance(time.Second)
	w.refused(w.Authenticate(ctx, restarted), api.CodeUnauthenticated, "expired")
}

func TestASponsorIsWarnedOnceBeforeATokenExpires(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	w.clock.Advance(time.Hour)
	for _, name := range []string{"expiring", "renewed"} {
		must(do(w, api.Spawn, ada, api.SpawnRequest{Name: name}))
	}
	w.clock.Advance(26 * 24 * time.Hour)
	must(do(w, api.IssueToken, ada, api.TokenRequest{Name: "renewed"}))
	check(w.Tick(ctx))
	equal(t, w.inbox(ada), "")
	w.clock.Advance(24 * time.Hour)
	check(w.Tick(ctx))
	check(w.Tick(ctx))
	w.contains(must(do(w, api.GetInbox, ada, api.InboxRequest{})).Items[0].Post.Notice, "of expiring")
	equal(t, w.inbox(ada), "alert:notice")
}

func TestSuspension(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	top := w.agent("top", "spawn", "use:repo")
	child := w.spawn(top, "child", "spawn", "use:repo")
	grandchild := w.spawn(child, "grandchild", "use:repo")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "repo", Mode: api.ModeLease}))
	must(do(w, api.TakeLease, grandchild, api.LeaseRequest{Resource: "repo"}))
	of := func(name string) api.StandingRequest { return api.StandingRequest{Name: name, Reason: "looping"} }

	w.refused(errOf(do(w, api.Suspend, child, of("top"))), api.CodeForbidden)
	must(do(w, api.Suspend, top, of("child")))
	w.refused(w.Authenticate(ctx, grandchild), api.CodeSuspended, "top", "looping")
	must(do(w, api.TakeLease, top, api.LeaseRequest{Resource: "repo"}))
	w.refused(errOf(do(w, api.Reinstate, top, of("grandchild"))), api.CodeConflict, "Reinstate child")
	must(do(w, api.Reinstate, top, of("child")))
	check(w.Authenticate(ctx, grandchild))

	must(do(w, api.Suspend, w.op, of("child")))
	w.refused(errOf(do(w, api.Suspend, top, of("child"))), api.CodeForbidden, "Only an operator")
	w.refused(errOf(do(w, api.Reinstate, top, of("child"))), api.CodeForbidden, "Only an operator")
	must(do(w, api.Retire, top, of("child")))
	w.refused(w.Authenticate(ctx, grandchild), api.CodeUnauthenticated, "retired")
	w.refused(errOf(do(w, api.Reinstate, w.op, of("child"))), api.CodeConflict, "retired")
}

func TestThereIsAlwaysAnOperator(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	leave := api.StandingRequest{Name: "operator", Reason: "leaving"}
	w.refused(errOf(do(w, api.Retire, w.op, leave)), api.CodeConflict, "without an operator")
	w.refused(errOf(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "operator", Remove: []string{"admin"}})), api.CodeConflict)
	equal(t, w.scopes(engine.Call{Token: must(identity.Recover(ctx, w.Engine, "")).Token}), "[admin]")

	w.human("ada")
	must(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "ada", Add: []string{"admin"}, TTL: api.Duration(time.Hour)}))
	must(do(w, api.Retire, w.op, leave))
	equal(t, must(identity.Recover(ctx, w.Engine, "")).Principal, "ada")
	w.clock.Advance(time.Hour)
	equal(t, w.scopes(engine.Call{Token: must(identity.Recover(ctx, w.Engine, "")).Token}), "[admin]")
	equal(t, must(identity.Bootstrap(ctx, w.Engine, nil)), false)
}
