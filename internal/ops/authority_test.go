package ops_test

import (
	"fmt"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

func bearer(token string) engine.Call { return engine.Call{Token: token} }

func (w *world) whoami(of engine.Call) (api.Identity, error) {
	return do(w, api.Whoami, of, api.None{})
}

// issue gives the caller another token of its own.
func (w *world) issue(by engine.Call, ttl time.Duration, scopes ...string) api.Token {
	return must(do(w, api.IssueToken, by, api.TokenRequest{Name: must(w.whoami(by)).Name, Scopes: scopes, TTL: api.Duration(ttl)}))
}

func (w *world) narrowed(of engine.Call, scopes ...string) engine.Call {
	return bearer(w.issue(of, 0, scopes...).Token)
}

func (w *world) revoke(token int64) { must(do(w, api.RevokeToken, w.op, api.ByID{ID: token})) }

func (w *world) grant(by engine.Call, name, scope string, ttl time.Duration) error {
	return errOf(do(w, api.ChangeGrants, by, api.GrantRequest{Name: name, Add: []string{scope}, TTL: api.Duration(ttl)}))
}

func (w *world) ungrant(by engine.Call, name, scope string) error {
	return errOf(do(w, api.ChangeGrants, by, api.GrantRequest{Name: name, Remove: []string{scope}}))
}

func (w *world) standing(route api.Route[api.StandingRequest, api.Principal], by engine.Call, name string) error {
	return errOf(do(w, route, by, api.StandingRequest{Name: name, Reason: "r"}))
}

func (w *world) lastEvent() int64 { return must(w.Head(ctx)).LastID }

// eventsSince gives the events after an id, oldest first.
func (w *world) eventsSince(id int64) []api.Event {
	return must(do(w, api.ListEvents, w.op, api.LogRequest{Page: api.Page{Cursor: fmt.Sprint(id), Limit: 1000}})).Events
}

func (w *world) unchangedSince(id int64) {
	w.t.Helper()
	for _, e := range w.eventsSince(id) {
		w.t.Errorf("the log gained %s of %s, by %s", e.Action, e.Target, e.Actor)
	}
}

func TestANarrowedTokenHasNoPowerOverItsAgents(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	w.spawn(ada, "bot")
	check(w.standing(api.Suspend, ada, "bot"))
	powers := []func(engine.Call) error{
		func(by engine.Call) error { return w.standing(api.Reinstate, by, "bot") },
		func(by engine.Call) error { return w.ungrant(by, "bot", "dm:*") },
		func(by engine.Call) error { return errOf(do(w, api.IssueToken, by, api.TokenRequest{Name: "bot"})) },
		func(by engine.Call) error { return w.standing(api.Retire, by, "bot") },
	}
	reader, spawner := w.narrowed(ada, "read:general"), w.narrowed(ada, "spawn")
	for _, power := range powers {
		w.refused(power(reader), api.CodeMissingScope, "narrowed", "spawn")
		check(power(spawner))
	}
}

func TestANarrowedTokenLiftsItsOwnHoldOnlyWithTheScope(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeOpen})
	hold := must(e.hold(e.op, 0, 0))
	e.refused(e.lift(e.narrowed(e.op, "read:general"), hold), api.CodeMissingScope, "narrowed")
	e.refused(e.gate(e.dev), api.CodeHeld)
	check(e.lift(e.narrowed(e.op, "review:db"), hold))
	check(e.gate(e.dev))
}

func TestANarrowedTokenLetsGoButDoesNotSpeakForTheWork(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	reader := e.narrowed(e.dev, "read:governance")
	proposal, lease := e.running(e.dev)
	for _, outcome := range []api.Outcome{api.OutcomeDone, api.OutcomeFailed} {
		e.refused(errOf(do(e, api.ReleaseLease, reader, api.ReleaseRequest{ID: lease, Outcome: outcome})), api.CodeMissingScope, "use:db")
	}
	must(do(e, api.ReleaseLease, reader, api.ReleaseRequest{ID: lease}))
	e.is(proposal, api.StateInterrupted)

	withdrawal := api.EndRequest{ID: proposal, Reason: "r"}
	e.refused(errOf(do(e, api.Withdraw, reader, withdrawal)), api.CodeMissingScope, "use:db")
	must(do(e, api.Withdraw, e.narrowed(e.dev, "use:db"), withdrawal))
	e.is(proposal, api.StateWithdrawn)
}

func TestARetiredProposersUnstartedProposalsAreWithdrawn(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	child := e.spawn(e.dev, "child", "use:db")
	started, _ := e.running(e.dev)
	open, cleared := e.propose(e.dev), e.cleared(child)
	check(e.standing(api.Retire, e.op, "dev"))

	e.is(open, api.StateWithdrawn)
	e.is(cleared, api.StateWithdrawn)
	e.refused(e.approve(e.owner, open), api.CodeConflict, "withdrawn")
	e.is(started, api.StateInterrupted)
	equal(t, must(do(e, api.CloseProposal, e.owner, api.CloseRequest{ID: started})).State, api.StateFailed)
}

func TestADenialOfACodeIsNotPinnedOnItsMaker(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	maker := w.issue(ada, 0)
	invite := must(do(w, api.CreateInvite, ada, api.InviteRequest{Prefix: "batch"}))
	link := must(do(w, api.CreateSignInLink, bearer(maker.Token), api.SignInLinkRequest{}))
	must(do(w, api.RevokeInvite, ada, api.RevokeInviteRequest{ID: invite.ID, Reason: "r"}))
	w.revoke(maker.ID)

	before := w.lastEvent()
	w.refused(errOf(w.join(invite.Code, "late")), api.CodeUnauthenticated, "revoked")
	w.refused(errOf(do(w, api.SignIn, engine.Call{}, api.SignInRequest{Code: link.Code})), api.CodeUnauthenticated)
	check(w.Tick(ctx))
	denials := w.eventsSince(before)
	equal(t, len(denials), 2)
	for _, e := range denials {
		equal(t, fmt.Sprint(e.Action, " by ", e.Actor, " with token ", e.Token), "denied by "+policy.SystemName+" with token 0")
	}
}
