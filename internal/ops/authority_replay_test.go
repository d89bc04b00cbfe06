package ops_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

func TestAnOldSponsorsReplayChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	w.human("bob")
	spawn, issue, invite := api.SpawnRequest{Name: "bot"}, api.TokenRequest{Name: "bot"}, api.InviteRequest{Prefix: "batch"}
	first := must(do(w, api.Spawn, keyed(ada, "spawn"), spawn)).Token
	second := must(do(w, api.IssueToken, keyed(ada, "issue"), issue)).Token
	code := must(do(w, api.CreateInvite, keyed(ada, "invite"), invite)).Code
	must(do(w, api.Transfer, w.op, api.TransferRequest{Name: "ada", To: "bob"}))

	before := w.lastEvent()
	w.refused(errOf(do(w, api.Spawn, keyed(ada, "spawn"), spawn)), api.CodeForbidden)
	w.refused(errOf(do(w, api.IssueToken, keyed(ada, "issue"), issue)), api.CodeForbidden)
	w.refused(errOf(do(w, api.CreateInvite, keyed(ada, "invite"), invite)), api.CodeForbidden)
	w.unchangedSince(before)
	must(w.whoami(bearer(first)))
	must(w.whoami(bearer(second)))
	must(w.join(code, "one"))
}

func TestAReplayDoesNotReviveAToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	w.spawn(ada, "bot")
	code := must(do(w, api.CreateInvite, ada, api.InviteRequest{Prefix: "batch", Uses: 5})).Code
	link := must(do(w, api.CreateSignInLink, ada, api.SignInLinkRequest{})).Code
	tokenID := func(s api.Spawned, err error) (int64, error) { return s.TokenID, err }
	for _, call := range []func() (int64, error){
		func() (int64, error) {
			return tokenID(do(w, api.Spawn, keyed(ada, "spawn"), api.SpawnRequest{Name: "child"}))
		},
		func() (int64, error) {
			return tokenID(do(w, api.Join, engine.Call{Key: "join"}, api.JoinRequest{Code: code}))
		},
		func() (int64, error) {
			return tokenID(do(w, api.SignIn, engine.Call{Key: "in"}, api.SignInRequest{Code: link}))
		},
		func() (int64, error) {
			token, err := do(w, api.IssueToken, keyed(ada, "issue"), api.TokenRequest{Name: "bot"})
			return token.ID, err
		},
	} {
		must(call())
		w.revoke(must(call()))
		before := w.lastEvent()
		w.refused(errOf(call()), api.CodeForbidden, "revoked")
		w.unchangedSince(before)
	}
}

func TestAReplayedTokenIsNoWiderAndLastsNoLonger(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	narrow := w.issue(ada, time.Hour, "read:general")
	in := api.TokenRequest{Name: "ada", TTL: api.Duration(time.Minute)}
	must(do(w, api.IssueToken, keyed(bearer(narrow.Token), "k"), in))
	w.clock.Advance(30 * time.Second)

	again := bearer(must(do(w, api.IssueToken, keyed(ada, "k"), in)).Token)
	equal(t, w.scopes(again), "[read:general]")
	equal(t, must(w.whoami(again)).ExpiresAt.UTC(), start.Add(time.Minute))
	w.revoke(narrow.ID)
	w.refused(errOf(w.whoami(again)), api.CodeUnauthenticated)
}

func TestAReplayedInviteIsTheSameInvite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, in := w.human("ada"), api.InviteRequest{Prefix: "batch", Uses: 2}
	first := must(do(w, api.CreateInvite, keyed(ada, "k"), in))
	must(w.join(first.Code, "one"))
	w.clock.Advance(time.Hour)

	w.refused(errOf(do(w, api.CreateInvite, keyed(w.narrowed(ada, "spawn"), "k"), in)), api.CodeMissingScope)
	again := must(do(w, api.CreateInvite, keyed(ada, "k"), in))
	equal(t, again.ID, first.ID)
	equal(t, again.Used, 1)
	equal(t, again.ExpiresAt.UTC(), first.ExpiresAt.UTC())
	w.refused(errOf(w.join(first.Code, "two")), api.CodeUnauthenticated)

	must(do(w, api.RevokeInvite, w.op, api.RevokeInviteRequest{ID: first.ID, Reason: "r"}))
	revoked := must(do(w, api.CreateInvite, keyed(ada, "k"), in))
	w.refused(errOf(w.join(revoked.Code, "two")), api.CodeUnauthenticated, "revoked")
}

func TestAJoinersKeyBelongsToItsInvite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	invite := func() string {
		return must(do(w, api.CreateInvite, ada, api.InviteRequest{Prefix: "batch", Uses: 5})).Code
	}
	join := func(code string) string {
		t.Helper()
		joined, err := do(w, api.Join, engine.Call{Key: "1"}, api.JoinRequest{Code: code})
		if err != nil {
			t.Error(err)
		}
		return joined.Name
	}
	code := invite()
	first := join(code)

	// It uses up neither the maker's key, nor that of another invite's joiner.
	if _, err := do(w, api.CreatePost, keyed(ada, "1"), api.PostRequest{Board: "general", Body: "b"}); err != nil {
		t.Error(err)
	}
	join(invite())

	must(do(w, api.Transfer, w.op, api.TransferRequest{Name: "ada", To: "operator"}))
	equal(t, join(code), first)
}
