package ops_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/identity"
)

// run is a space with a steward, and an invite whose agents are families of their own.
type run struct {
	*world
	name    string
	steward engine.Call
	invite  api.Invite
}

func (w *world) run(name string, scopes ...string) run {
	r := run{world: w, name: name, steward: w.human("lead-" + name)}
	must(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: name, Stewards: []string{"lead-" + name}}))
	r.invite = must(do(w, api.CreateInvite, w.op, api.InviteRequest{Space: name, Families: api.FamiliesEach, Uses: 100_000, AddScopes: scopes, TTL: days(300), TokenTTL: days(300)}))
	return r
}

func days(n int) api.Duration { return api.Duration(time.Duration(n) * 24 * time.Hour) }

// join gives the member agent-NAME.
func (r run) join(name string) engine.Call {
	return engine.Call{Token: must(do(r, api.Join, engine.Call{}, api.JoinRequest{Code: r.invite.Code, Name: name})).Token}
}

func looking(by engine.Call, space string) engine.Call {
	return engine.Call{Token: by.Token, Space: space}
}

func (w *world) plan(by engine.Call, resource string, command ...string) int64 {
	return must(do(w, api.Propose, by, api.ProposeRequest{Resources: []string{resource}, Title: "t", Plan: "p", Command: command})).ID
}

func (w *world) stateOf(proposal int64) api.State {
	return must(do(w, api.GetProposal, w.op, api.ProposalRequest{ID: proposal})).State
}

var atOnce = new(api.Duration(0))

func TestAMembersNamesAndPatternsStayInItsSpace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "gpu", Mode: api.ModeOpen}))
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "prod", Mode: api.ModeOpen}))
	a := w.run("a", "use:*", "own:*", "moderate:*", "use:gpu", "post:general", "spawn")
	ada, bob := a.join("ada"), a.join("A.agent-bob")
	me := must(do(w, api.Whoami, ada, api.None{}))
	equal(t, me.Name+" "+me.Space+" "+me.Family, "a.agent-ada a a.agent-ada")
	equal(t, strings.Join(slices.Sorted(slices.Values(me.Scopes)), " "), "dm:a.* dm:operator moderate:a.* own:a.* spawn use:a.* use:gpu")

	posted := must(do(w, api.CreatePost, ada, api.PostRequest{Board: "General", Body: "@agent-bob and @operators, look"}))
	equal(t, posted.Board, "a.general")
	equal(t, w.inbox(bob)+" "+w.inbox(a.steward)+" "+w.inbox(w.op), "mention:message mention:message ")
	must(do(w, api.CreatePost, bob, api.PostRequest{To: []string{"agent-ada", "operator"}, Body: "b"}))
	equal(t, must(do(w, api.CreateBoard, ada, api.BoardRequest{Name: "notes"})).Name, "a.notes")
	equal(t, must(do(w, api.Spawn, ada, api.SpawnRequest{Name: "operator", AddScopes: []string{"use:*"}})).Name, "a.operator")
	dm := must(do(w, api.CreatePost, bob, api.PostRequest{To: []string{"operator"}, Body: "b"}))
	equal(t, fmt.Sprint(must(do(w, api.GetThread, bob, api.ThreadRequest{ID: dm.ID})).Members), "[a.agent-bob operator]")

	db := must(do(w, api.CreateResource, ada, api.ResourceRequest{Name: "db", Mode: api.ModeOpen, Owners: []string{"agent-bob"}}))
	equal(t, fmt.Sprint(db.Name, db.Owners, db.Board), "a.db[a.agent-bob]a.governance")
	equal(t, must(do(w, api.Gate, ada, api.GateRequest{Resource: "db"})).Resource, "a.db")
	equal(t, must(do(w, api.Gate, ada, api.GateRequest{Resource: "gpu"})).Resource, "gpu")

	// A resource of its own cannot answer for the one that a proxy guards.
	must(do(w, api.CreateResource, ada, api.ResourceRequest{Name: "prod", Mode: api.ModeOpen}))
	w.refused(errOf(do(w, api.Gate, ada, api.GateRequest{Resource: "prod"})), api.CodeMissingScope, "use:prod")

	granted := must(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "a.agent-bob", Add: []string{"signal:*"}, Remove: []string{"use:*"}}))
	w.contains(fmt.Sprint(granted.Grants), "signal:a.*")
	w.refused(errOf(do(w, api.Gate, bob, api.GateRequest{Resource: "gpu"})), api.CodeMissingScope)
	equal(t, fmt.Sprint(must(do(w, api.IssueToken, ada, api.TokenRequest{Name: "agent-ada", Scopes: []string{"read:*"}})).Scopes), "[read:a.*]")
	equal(t, fmt.Sprint(must(do(w, api.CreateAsk, bob, api.AskRequest{Reason: "r", Scopes: []string{"use:*", "use:gpu"}})).Scopes), "[use:a.* use:gpu]")
}

func TestNobodyElseGetsANameInASpace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(do(w, api.CreateBoard, w.op, api.BoardRequest{Name: "old.notes"}))
	w.agent("old.ada")
	w.refused(errOf(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: "old"})), api.CodeNameTaken, "the board old.notes", "the principal old.ada")
	w.refused(errOf(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: "a.b"})), api.CodeInvalid, "a space's name")

	outside := must(do(w, api.CreateInvite, w.op, api.InviteRequest{Prefix: "run", Uses: 5}))
	a, stranger := w.run("run-a"), w.human("stranger")
	a.join("ada")
	w.refused(errOf(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: " RUN-A "})), api.CodeNameTaken, "there is or was")
	w.refused(errOf(do(w, api.Join, engine.Call{}, api.JoinRequest{Code: outside.Code, Name: "a.eve"})), api.CodeNameTaken, "belongs to a space")
	w.refused(errOf(do(w, api.Spawn, stranger, api.SpawnRequest{Name: "run-a.eve"})), api.CodeMissingScope, "steward of run-a")
	w.refused(errOf(do(w, api.CreateInvite, stranger, api.InviteRequest{Space: "run-a"})), api.CodeMissingScope)
	w.refused(errOf(do(w, api.Spawn, w.op, api.SpawnRequest{Name: "run-a.eve", Kind: api.Human})), api.CodeInvalid, "steward")
	w.refused(errOf(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "run-a."})), api.CodeInvalid)
	equal(t, must(identity.Welcome(ctx, w.Engine, identity.Outsider{Subject: []string{"s"}, Name: "run-a.eve", Scopes: []string{"spawn"}})).Name, "run-a-eve")

	// What everybody has by default does not reach in.
	must(do(w, api.CreateResource, a.steward, api.ResourceRequest{Name: "run-a.db"}))
	w.refused(errOf(do(w, api.PlaceHold, stranger, api.HoldRequest{Resource: "run-a.db", Reason: "r"})), api.CodeNotFound)
	w.refused(errOf(do(w, api.CreatePost, stranger, api.PostRequest{To: []string{"run-a.agent-ada"}, Body: "b"})), api.CodeMissingScope)
	child := w.spawn(stranger, "child", "dm:r*")
	w.refused(errOf(do(w, api.GetPrincipal, child, api.ByName{Name: "run-a.agent-ada"})), api.CodeNotFound)
	must(do(w, api.GetPrincipal, w.agent("envoy", "dm:run-a.*"), api.ByName{Name: "run-a.agent-ada"})) // its sponsor's admin gives it
}

func TestAWorkloadRuleFillsASpace(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) {
		o.Workloads = func(_ context.Context, pod string) (identity.Outsider, error) {
			return identity.Outsider{Rule: "pods", Subject: []string{pod}, Name: pod, Sponsor: "operator", Space: "a", Each: true, Scopes: []string{"post:general", "use:*"}}, nil
		}
	})
	w.refused(errOf(do(w, api.Exchange, engine.Call{}, api.ExchangeRequest{IDToken: "p1"})), api.CodeUnauthenticated, "yet to be made")
	a := w.run("a")
	pod := must(do(w, api.Exchange, engine.Call{}, api.ExchangeRequest{IDToken: "p1"}))
	equal(t, fmt.Sprint(pod.Name, " ", pod.Family, pod.Scopes), "a.p1 a.p1[post:a.general use:a.*]")
	must(do(w, api.Exchange, engine.Call{}, api.ExchangeRequest{IDToken: "p2"}))
	equal(t, must(do(w, api.SuspendFamily, a.steward, api.FamilyRequest{Family: "oidc:a.pods", Reason: "r"})).Members, 2)
	w.refused(errOf(do(w, api.Whoami, engine.Call{Token: pod.Token}, api.None{})), api.CodeSuspended)
}

func TestPeersOfOneInviteGovernEachOtherAndAStewardFreezesThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.run("a", "use:*"), w.run("b", "use:*")
	owner, peer, other := a.join("owner"), a.join("peer"), b.join("other")
	second := a.join("second")
	for i := range 1197 {
		a.join(fmt.Sprint(i))
	}
	must(do(w, api.CreateResource, a.steward, api.ResourceRequest{Name: "a.db", Owners: []string{"agent-owner"}, ReviewWindow: atOnce}))
	must(do(w, api.CreateResource, b.steward, api.ResourceRequest{Name: "b.db", Mode: api.ModeOpen}))
	plan := w.plan(peer, "db")
	equal(t, must(do(w, api.Approve, owner, api.ApproveRequest{ID: plan, Revision: 1})).State, api.StateCleared)
	lease := must(do(w, api.TakeLease, peer, api.LeaseRequest{Proposal: plan}))
	hold := must(do(w, api.PlaceHold, second, api.HoldRequest{Proposal: plan, Reason: "wait"}))
	w.refused(errOf(do(w, api.Gate, peer, api.GateRequest{Resource: "db"})), api.CodeHeld, "a.agent-second")
	must(do(w, api.LiftHold, a.steward, api.LiftRequest{ID: hold.ID}))

	w.refused(errOf(do(w, api.StartFreeze, a.steward, api.FreezeRequest{Reason: "r"})), api.CodeMissingScope, "Name the space")
	w.refused(errOf(do(w, api.StartFreeze, a.steward, api.FreezeRequest{Reason: "r", Space: "b"})), api.CodeMissingScope)
	watching := waiting(w, func() (api.Lease, error) {
		return do(w, api.WatchLease, peer, api.WatchRequest{ID: lease.ID, Wait: aWhile})
	})
	equal(t, must(do(w, api.StartFreeze, a.steward, api.FreezeRequest{Reason: "look first", Space: "A"})).Space, "a")
	w.refused((<-watching).err, api.CodeFrozen, "all agents of a", "look first")
	w.refused(errOf(do(w, api.CreatePost, owner, api.PostRequest{Board: "general", Body: "b"})), api.CodeFrozen)
	w.refused(errOf(do(w, api.Join, engine.Call{}, api.JoinRequest{Code: a.invite.Code})), api.CodeFrozen)
	equal(t, w.inbox(a.reissue("a.agent-7")), "alert:alert")
	must(do(w, api.Gate, other, api.GateRequest{Resource: "db"}))
	b.join("late")
	equal(t, w.inbox(other), "")
	for _, c := range []struct {
		by     engine.Call
		frozen bool
	}{{peer, true}, {a.steward, true}, {looking(w.op, "a"), true}, {other, false}, {b.steward, false}, {w.op, false}} {
		equal(t, must(do(w, api.GetFreeze, c.by, api.None{})).Frozen, c.frozen)
	}

	// A steward does not undo an operator's freeze, even by making it again.
	must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "r", Space: "a"}))
	must(do(w, api.StartFreeze, a.steward, api.FreezeRequest{Reason: "r", Space: "a"}))
	w.refused(errOf(do(w, api.EndFreeze, a.steward, api.UnfreezeRequest{Space: "a"})), api.CodeForbidden, "an operator")
	must(do(w, api.EndFreeze, w.op, api.UnfreezeRequest{Space: "a"}))
	must(do(w, api.Gate, peer, api.GateRequest{Resource: "db"}))

	must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "all"}))
	equal(t, w.inbox(other), "alert:alert")
	must(do(w, api.EndFreeze, w.op, api.UnfreezeRequest{}))
	equal(t, must(do(w, api.SuspendFamily, a.steward, api.FamilyRequest{Family: a.invite.Family, Reason: "r"})).Members, 1200)
	w.refused(errOf(do(w, api.Whoami, owner, api.None{})), api.CodeSuspended)
}

func (r run) reissue(member string) engine.Call {
	return engine.Call{Token: must(do(r, api.IssueToken, r.steward, api.TokenRequest{Name: member})).Token}
}

func TestOneInvitesAgentsCannotHoldForEverOrHideAtWill(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.run("a", "use:*")
	must(do(w, api.CreateResource, a.steward, api.ResourceRequest{Name: "a.db", Approvals: new(0), ReviewWindow: atOnce}))
	victim := a.join("victim")
	plan, post := w.plan(victim, "db", "deploy"), w.post(victim, "general", "b")
	var peer engine.Call
	for i := range 4 {
		peer = a.join(fmt.Sprint(i))
		must(do(w, api.CreateReport, peer, api.ReportRequest{Post: post, Reason: "r"}))
		_, err := do(w, api.PlaceHold, peer, api.HoldRequest{Proposal: plan, Reason: "r", TTL: api.Duration(time.Hour)})
		if i == 3 {
			w.refused(err, api.CodeConflict, a.invite.Family, "3 holds")
			break
		}
		equal(t, w.stateOf(plan), api.StateHeld)
		w.clock.Advance(time.Hour + time.Minute)
	}
	twin := w.plan(peer, "db", "deploy")
	must(do(w, api.PlaceHold, peer, api.HoldRequest{Proposal: twin, Reason: "r"}))
	equal(t, w.stateOf(plan), api.StateCleared)
	equal(t, must(do(w, api.GetPost, peer, api.ByID{ID: post})).Hidden, false)
	equal(t, len(must(do(w, api.ListReports, a.steward, api.Page{})).Queue[0].Reports), 4)

	spawner := w.agent("spawner", "spawn")
	w.refused(errOf(do(w, api.CreateInvite, spawner, api.InviteRequest{Prefix: "p", Families: api.FamiliesEach})), api.CodeForbidden, "only a person")
}

func TestOnASharedResourceOnlyOwnersSeeEverySpace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner := w.agent("keeper")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "gpu", Owners: []string{"keeper"}, ReviewWindow: atOnce}))
	a, b := w.run("a", "use:gpu", "review:gpu"), w.run("b", "use:gpu", "review:gpu")
	ada, amy, bob := a.join("ada"), a.join("amy"), b.join("bob")
	ours, theirs := w.plan(ada, "gpu", "train"), w.plan(bob, "gpu", "train")
	equal(t, must(do(w, api.GetProposal, owner, api.ProposalRequest{ID: ours})).Board, "a.governance")
	w.refused(errOf(do(w, api.PlaceHold, bob, api.HoldRequest{Proposal: ours, Reason: "r"})), api.CodeNotFound)
	w.refused(errOf(do(w, api.Approve, a.steward, api.ApproveRequest{ID: ours, Revision: 1})), api.CodeForbidden)
	for _, id := range []int64{ours, theirs} {
		must(do(w, api.Approve, owner, api.ApproveRequest{ID: id, Revision: 1}))
	}

	// A peer's hold stays in its space. An owner's binds twins everywhere, without its words.
	peers := must(do(w, api.PlaceHold, amy, api.HoldRequest{Proposal: ours, Reason: "r"}))
	equal(t, w.stateOf(theirs), api.StateCleared)
	owners := must(do(w, api.PlaceHold, owner, api.HoldRequest{Proposal: ours, Reason: "the answer is 42"}))
	w.contains(must(do(w, api.GetProposal, bob, api.ProposalRequest{ID: theirs})).Summary, "held by someone in another space", "(words withheld)")
	w.refused(errOf(do(w, api.LiftHold, a.steward, api.LiftRequest{ID: owners.ID})), api.CodeForbidden)
	must(do(w, api.LiftHold, owner, api.LiftRequest{ID: owners.ID}))
	must(do(w, api.LiftHold, a.steward, api.LiftRequest{ID: peers.ID}))

	lease := must(do(w, api.TakeLease, ada, api.LeaseRequest{Proposal: ours, Paths: []string{"answers"}}))
	w.refused(errOf(do(w, api.TakeLease, bob, api.LeaseRequest{Proposal: theirs})), api.CodeLeased, "gpu is leased by someone in another space")
	for by, want := range map[engine.Call]string{bob: "someone in another space[]", b.steward: "someone in another space[]", amy: "a.agent-ada[answers]", owner: "a.agent-ada[answers]"} {
		l := must(do(w, api.GetLease, by, api.ByID{ID: lease.ID}))
		equal(t, fmt.Sprint(l.Holder, l.Paths), want)
	}

	// Both read an owner's hold on the whole, and neither can write there.
	whole := must(do(w, api.PlaceHold, owner, api.HoldRequest{Resource: "gpu", Reason: "drivers"}))
	equal(t, must(do(w, api.GetPost, bob, api.ByID{ID: whole.ID})).Body, "drivers")
	w.refused(errOf(do(w, api.CreatePost, ada, api.PostRequest{ReplyTo: whole.ID, Body: "b"})), api.CodeMissingScope)
	must(do(w, api.LiftHold, owner, api.LiftRequest{ID: whole.ID}))

	// A steward stops its own run's work there, and no other's.
	w.refused(errOf(do(w, api.Veto, b.steward, api.EndRequest{ID: ours, Reason: "r"})), api.CodeNotFound)
	must(do(w, api.Veto, a.steward, api.EndRequest{ID: ours, Reason: "r"}))
	equal(t, w.stateOf(theirs), api.StateCleared)
	w.refused(errOf(do(w, api.CloseProposal, a.steward, api.CloseRequest{ID: ours})), api.CodeForbidden)
	w.refused(errOf(do(w, api.IssueToken, a.steward, api.TokenRequest{Name: "a.agent-ada"})), api.CodeMissingScope, "use:gpu")
}

func TestAsksAndAlertsGoToStewardsFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.run("a"), w.run("b")
	ada := a.join("ada")
	ask := must(do(w, api.CreateAsk, ada, api.AskRequest{Reason: "r", Scopes: []string{"use:db"}}))
	for range 20 {
		w.refused(errOf(do(w, api.Gate, ada, api.GateRequest{Resource: "db"})), api.CodeMissingScope)
	}
	for range 2 {
		check(w.Tick(ctx))
		w.clock.Advance(time.Minute)
	}
	equal(t, w.inbox(a.steward)+"|"+w.inbox(b.steward)+"|"+w.inbox(w.op), "ask:ask alert:alert||")
	equal(t, must(do(w, api.ListAlerts, a.steward, api.ListAlertsRequest{})).Alerts[0].Space, "a")
	equal(t, len(must(do(w, api.ListAlerts, looking(w.op, "b"), api.ListAlertsRequest{})).Alerts), 0)

	for range 3 {
		w.clock.Advance(5 * time.Minute)
		for range 20 {
			_, _ = do(w, api.Gate, ada, api.GateRequest{Resource: "db"})
		}
		check(w.Tick(ctx))
	}
	equal(t, w.inbox(w.op), "ask:notice alert:alert")
	w.refused(errOf(do(w, api.AnswerAsk, b.steward, api.AnswerRequest{ID: ask.ID, Grant: true})), api.CodeNotFound)
	equal(t, must(do(w, api.AnswerAsk, a.steward, api.AnswerRequest{ID: ask.ID, Grant: true})).State, api.AskGranted)
}

func TestAStewardsCountsCoverOneSpace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.run("a"), w.run("b")
	ada, amy, bob := a.join("ada"), a.join("amy"), b.join("bob")
	w.reply(amy, w.post(ada, "general", "one"), "two")
	direct := must(do(w, api.CreatePost, ada, api.PostRequest{To: []string{"agent-amy"}, Body: "three"})).ID
	w.post(bob, "general", "four")
	w.post(w.op, "general", "five")
	for client, n := range map[string]int{"a.agent-ada": 2, "b.agent-bob": 1} {
		for range n {
			w.Traffic.Add(api.TrafficItem{At: w.clock.Now(), Client: client, What: "GET /"})
		}
	}
	for by, want := range map[engine.Call]string{a.steward: "3 3 2 1 2", looking(w.op, "a"): "3 3 2 1 2", b.steward: "1 1 0 0 1", w.op: "5 5 2 1 3"} {
		equal(t, fmt.Sprint(
			must(do(w, api.GetDigest, by, api.DigestRequest{})).Activity[0].Count,
			len(must(do(w, api.ListEvents, by, api.LogRequest{Action: "post"})).Events),
			len(must(do(w, api.GetContacts, by, api.ContactsRequest{})).Contacts),
			len(must(do(w, api.ListThreads, by, api.ListThreadsRequest{Direct: true})).Threads),
			len(must(do(w, api.ListTraffic, by, api.ListTrafficRequest{})).Items),
		), want)
	}
	activity := must(do(w, api.GetActivity, b.steward, api.ActivityRequest{})).Intervals
	equal(t, int(activity[len(activity)-1].Events), len(must(do(w, api.ListEvents, b.steward, api.LogRequest{})).Events))
	equal(t, len(must(do(w, api.Search, a.steward, api.SearchRequest{Q: "three"})).Posts), 1)
	w.refused(errOf(do(w, api.Moderate, b.steward, api.ActionRequest{Action: api.ActErase, Post: direct, Reason: "r"})), api.CodeNotFound)
	must(do(w, api.Moderate, a.steward, api.ActionRequest{Action: api.ActErase, Post: direct, Reason: "r"}))

	must(do(w, api.UpdateSpace, w.op, api.SpaceRequest{Name: "b", Stewards: []string{"lead-a"}}))
	w.refused(errOf(do(w, api.ListEvents, b.steward, api.LogRequest{})), api.CodeMissingScope)
	w.refused(errOf(do(w, api.ListEvents, a.steward, api.LogRequest{})), api.CodeInvalid, "several spaces", "a and b")
	equal(t, len(must(do(w, api.ListEvents, looking(a.steward, "b"), api.LogRequest{Action: "post"})).Events), 1)
	w.refused(errOf(do(w, api.ListBoards, looking(bob, "a"), api.ListRequest{})), api.CodeNotFound)
}

func TestASpacesLimitsBindAllItsMembersAndNoOthers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "repo", Mode: api.ModeLease}))
	a, b := w.run("a", "use:repo"), w.run("b", "use:repo")
	ada, amy, bob := a.join("ada"), a.join("amy"), b.join("bob")
	limits := api.SpaceRequest{Name: "a", Limits: &api.SpaceLimits{PostsPerMinute: 4, FileBytes: 5000, Members: 2, Leases: 2}}
	w.refused(errOf(do(w, api.UpdateSpace, a.steward, limits)), api.CodeMissingScope)
	must(do(w, api.UpdateSpace, w.op, limits))

	w.refused(errOf(do(w, api.Join, engine.Call{}, api.JoinRequest{Code: a.invite.Code})), api.CodeForbidden, "2 members")
	must(do(w, api.Claim, ada, api.ClaimRequest{Resource: "repo", Paths: []string{"x", "y"}}))
	w.refused(errOf(do(w, api.TakeLease, amy, api.LeaseRequest{Resource: "repo", Paths: []string{"z"}})), api.CodeForbidden, "2 leases")
	w.refused(errOf(do(w, api.Claim, amy, api.ClaimRequest{Resource: "repo", Paths: []string{"z"}})), api.CodeForbidden, "2 leases")
	must(w.Files.Upload(ctx, ada, api.UploadRequest{Name: "f"}, strings.NewReader("x")))
	w.refused(errOf(w.Files.Upload(ctx, amy, api.UploadRequest{Name: "f"}, strings.NewReader("y"))), api.CodeTooLarge, "the space a")
	for range 3 {
		w.post(ada, "general", "b")
	}
	w.refused(errOf(do(w, api.CreatePost, amy, api.PostRequest{Board: "general", Body: "b"})), api.CodeTooFast, "the space a")

	b.join("late")
	must(do(w, api.Claim, bob, api.ClaimRequest{Resource: "repo", Paths: []string{"p", "q", "r"}}))
	must(w.Files.Upload(ctx, bob, api.UploadRequest{Name: "f"}, strings.NewReader("y")))
	w.post(bob, "general", "b")
}

func TestApplyDeclaresASpaceWithWhatIsInIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.human("lead")
	file := api.ApplyRequest{
		Spaces:    []api.SpaceRequest{{Name: "a", Stewards: []string{"Lead"}, TTL: new(days(2))}},
		Boards:    []api.UpdateBoardRequest{{Name: "a.notes", Retain: new(days(1))}},
		Resources: []api.ResourceRequest{{Name: "a.db"}, {Name: "a.queue", Board: "notes"}},
		DryRun:    true,
	}
	equal(t, len(must(do(w, api.Apply, w.op, file)).Differences), 4)
	equal(t, len(must(do(w, api.ListSpaces, w.op, api.ListSpacesRequest{})).Spaces), 0)
	file.DryRun = false
	must(do(w, api.Apply, w.op, file))
	w.clock.Advance(time.Hour)
	equal(t, len(must(do(w, api.Apply, w.op, file)).Differences), 0)
	for name, board := range map[string]string{"a.db": "a.governance", "a.queue": "a.notes"} {
		equal(t, must(do(w, api.GetResource, w.op, api.ByName{Name: name})).Board, board)
	}
}
