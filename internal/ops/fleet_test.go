package ops_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

func (w *world) join(code, name string) (engine.Call, error) {
	s, err := do(w, api.Join, engine.Call{}, api.JoinRequest{Code: code, Name: name})
	return engine.Call{Token: s.Token}, err
}

// fleet has n agents join through one invite.
func (w *world) fleet(n int, more ...string) (api.Invite, []engine.Call) {
	invite := must(do(w, api.CreateInvite, w.op, api.InviteRequest{Prefix: "batch", Uses: n + 1, AddScopes: more}))
	agents := make([]engine.Call, n)
	var wg sync.WaitGroup
	for worker := range 16 {
		wg.Go(func() {
			for i := worker; i < n; i += 16 {
				agents[i] = must(w.join(invite.Code, fmt.Sprint(i)))
			}
		})
	}
	wg.Wait()
	return invite, agents
}

func TestOneCommandSuspendsAFleet(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	e.resource("repo", api.ResourceRequest{Mode: api.ModeLease})
	invite, agents := e.fleet(1200, "use:*", "spawn")
	agents = append(agents, e.spawn(agents[0], "below"))
	proposal, _ := e.running(agents[1])
	must(do(e, api.TakeLease, agents[2], api.LeaseRequest{Resource: "repo"}))
	inbox := waiting(e.world, func() (api.Inbox, error) { return do(e, api.GetInbox, agents[1200], api.InboxRequest{Wait: aWhile}) })
	stream := waiting(e.world, func() (api.Feed, error) {
		return do(e, api.GetFeed, agents[3], api.FeedRequest{Board: "general", Wait: aWhile})
	})
	must(do(e, api.Suspend, e.op, api.StandingRequest{Name: "batch-4", Reason: "its own fault"}))

	family := api.FamilyRequest{Family: invite.Family, Reason: "incident"}
	e.refused(errOf(do(e, api.SuspendFamily, agents[0], family)), api.CodeNotFound)
	equal(t, must(do(e, api.SuspendFamily, e.op, family)).Members, 1201)
	for _, agent := range agents {
		e.refused(e.Authenticate(ctx, agent), api.CodeSuspended)
	}
	e.refused((<-inbox).err, api.CodeSuspended, "incident")
	e.refused((<-stream).err, api.CodeSuspended)
	e.is(proposal, api.StateInterrupted)
	must(do(e, api.TakeLease, e.dev, api.LeaseRequest{Resource: "repo"}))
	e.refused(errOf(e.join(invite.Code, "late")), api.CodeSuspended)

	must(do(e, api.ReinstateFamily, e.op, family))
	check(e.Authenticate(ctx, agents[1200]))
	e.refused(e.Authenticate(ctx, agents[4]), api.CodeSuspended, "its own fault")
}

func TestAnInviteIsBounded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	invite := must(do(w, api.CreateInvite, w.op, api.InviteRequest{Prefix: "Batch-", Uses: 2, Scopes: []string{"read:general"}}))
	joined := must(do(w, api.Join, engine.Call{Key: "k"}, api.JoinRequest{Code: invite.Code}))
	again := must(do(w, api.Join, engine.Call{Key: "k"}, api.JoinRequest{Code: invite.Code}))
	equal(t, fmt.Sprintln(again.Name, again.Family, again.Scopes), fmt.Sprintln(fmt.Sprint("batch-", joined.ID), invite.Family, "[read:general]"))
	member := must(w.join(invite.Code, "batch-two"))
	w.refused(errOf(w.join(invite.Code, "")), api.CodeUnauthenticated, "used up")
	w.refused(errOf(w.join("cmi_guess", "")), api.CodeUnauthenticated)
	must(do(w, api.RevokeInvite, w.op, api.RevokeInviteRequest{ID: invite.ID, Reason: "done"}))
	w.refused(w.Authenticate(ctx, member), api.CodeUnauthenticated, "retired")

	// An agent's invite makes members of its own family, and ends with the token that made it.
	launcher := w.agent("launcher", "spawn")
	w.refused(errOf(do(w, api.CreateInvite, launcher, api.InviteRequest{Prefix: "x", AddScopes: []string{"use:*"}})), api.CodeMissingScope)
	brief := must(do(w, api.IssueToken, launcher, api.TokenRequest{Name: "launcher", TTL: api.Duration(time.Hour)}))
	invite = must(do(w, api.CreateInvite, engine.Call{Token: brief.Token}, api.InviteRequest{Prefix: "sub", Uses: 9}))
	equal(t, invite.ExpiresAt, brief.ExpiresAt)
	member = must(w.join(invite.Code, ""))
	equal(t, must(do(w, api.Whoami, member, api.None{})).Family, "launcher")
	must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "incident"}))
	w.refused(errOf(w.join(invite.Code, "")), api.CodeFrozen)
	must(do(w, api.RevokeToken, w.op, api.ByID{ID: brief.ID}))
	w.refused(errOf(w.join(invite.Code, "")), api.CodeUnauthenticated, "revoked")
	w.refused(w.Authenticate(ctx, member), api.CodeUnauthenticated)
}

func TestASponsorIsReplacedWithoutStoppingTheFleet(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease})
	ada, _ := e.human("ada", "use:db"), e.human("grace")
	worker := e.spawn(ada, "worker", "use:db")
	invite := must(do(e, api.CreateInvite, ada, api.InviteRequest{Prefix: "more"}))
	must(e.take(worker, api.LeaseRequest{}))
	in := api.TransferRequest{Name: "ada", To: "grace"}
	e.refused(errOf(do(e, api.Transfer, e.op, in)), api.CodeConflict, "use:db")
	must(do(e, api.ChangeGrants, e.op, api.GrantRequest{Name: "grace", Add: []string{"use:db"}}))
	equal(t, must(do(e, api.Transfer, e.op, in)).Children, 1)
	must(do(e, api.Retire, e.op, api.StandingRequest{Name: "ada", Reason: "left"}))
	check(e.gate(worker))
	equal(t, must(do(e, api.Whoami, must(e.join(invite.Code, "")), api.None{})).Sponsor, "grace")
}

func TestIdleAgentsRetire(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	idle, parent := w.agent("idle"), w.agent("parent", "spawn")
	busy := w.spawn(parent, "busy")
	w.clock.Advance(59 * 24 * time.Hour)
	check(w.Authenticate(ctx, busy))
	w.clock.Advance(24 * time.Hour)
	check(w.Tick(ctx))
	w.refused(w.Authenticate(ctx, idle), api.CodeUnauthenticated, "retired")
	check(w.Authenticate(ctx, busy))
	check(w.Authenticate(ctx, w.op))
}

func TestASignInLinkWorksOnceAndBriefly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.human("ada")
	link := func(by engine.Call, name string) api.SignInRequest {
		return api.SignInRequest{Code: must(do(w, api.CreateSignInLink, by, api.SignInLinkRequest{Name: name})).Code}
	}
	w.refused(errOf(do(w, api.CreateSignInLink, w.agent("bot"), api.SignInLinkRequest{})), api.CodeForbidden, "only humans")
	first, late := link(w.op, "ada"), link(w.op, "")
	equal(t, must(do(w, api.SignIn, engine.Call{}, first)).Name, "ada")
	w.refused(errOf(do(w, api.SignIn, engine.Call{}, first)), api.CodeUnauthenticated, "used")

	narrow := must(do(w, api.IssueToken, w.op, api.TokenRequest{Name: "operator", Scopes: []string{"read:general"}}))
	equal(t, fmt.Sprint(must(do(w, api.SignIn, engine.Call{}, link(engine.Call{Token: narrow.Token}, ""))).Scopes), "[read:general]")
	orphan := link(engine.Call{Token: narrow.Token}, "")
	must(do(w, api.RevokeToken, w.op, api.ByID{ID: narrow.ID}))
	w.refused(errOf(do(w, api.SignIn, engine.Call{}, orphan)), api.CodeUnauthenticated)
	w.clock.Advance(15 * time.Minute)
	w.refused(errOf(do(w, api.SignIn, engine.Call{}, late)), api.CodeUnauthenticated, "expired")
}

func TestAnAskGoesEndToEnd(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeOpen})
	ada := e.human("ada")
	worker := e.spawn(e.spawn(ada, "lead", "spawn"), "worker")
	e.refused(e.gate(worker), api.CodeMissingScope, "commons ask --scopes 'use:db'")
	ask := must(do(e, api.CreateAsk, worker, api.AskRequest{Reason: "to migrate", Scopes: []string{"use:db"}}))
	equal(t, fmt.Sprint(ask.AlsoTo), "[lead ada]")
	equal(t, e.inbox(ada)+", "+e.inbox(e.op), "ask:ask, ")

	grant := api.AnswerRequest{ID: ask.ID, Grant: true, TTL: api.Duration(10 * time.Minute)}
	e.refused(errOf(do(e, api.AnswerAsk, worker, grant)), api.CodeForbidden)
	e.refused(errOf(do(e, api.AnswerAsk, e.human("bob", "use:db"), grant)), api.CodeNotFound)
	e.refused(errOf(do(e, api.AnswerAsk, ada, grant)), api.CodeMissingScope, "use:db")
	e.reply(ada, ask.ID, "I cannot give that.")
	e.clock.Advance(15 * time.Minute)
	check(e.Tick(ctx))
	check(e.Tick(ctx))
	equal(t, e.inbox(e.op), "ask:notice")
	equal(t, len(must(do(e, api.GetStatus, e.op, api.None{})).Asks), 1)

	answered := waiting(e.world, func() (api.Ask, error) { return do(e, api.GetAsk, worker, api.GetAskRequest{ID: ask.ID, Wait: aWhile}) })
	must(do(e, api.AnswerAsk, e.op, grant))
	equal(t, must(await(answered)).State, api.AskGranted)
	e.refused(errOf(do(e, api.AnswerAsk, e.op, grant)), api.CodeConflict)
	e.clock.Advance(10*time.Minute - time.Second)
	check(e.gate(worker))
	e.clock.Advance(time.Second)
	e.refused(e.gate(worker), api.CodeMissingScope)
}

func TestTheSilencedAndFrozenCanStillAsk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.only("ada")
	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActSilence, Name: "ada", Reason: "noise"}))
	must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "incident"}))
	ask := must(do(w, api.CreateAsk, ada, api.AskRequest{Reason: "The disk is filling.", Kind: api.AskConcern}))
	w.reply(w.op, ask.ID, "Thanks, looking.")
	equal(t, must(do(w, api.GetAsk, ada, api.GetAskRequest{ID: ask.ID})).Answer, "Thanks, looking.")
}
