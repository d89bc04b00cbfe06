package ops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
)

func (w *world) found(by engine.Call, in api.ListPrincipalsRequest) string {
	var names []string
	for in.Limit = 2; ; {
		page := must(do(w, api.ListPrincipals, by, in))
		for _, p := range page.Principals {
			names = append(names, p.Name)
		}
		if in.Cursor = page.Next.Next; in.Cursor == "" {
			return strings.Join(names, " ")
		}
	}
}

func (w *world) restraints(name string) string {
	var all []string
	for _, r := range must(do(w, api.GetPrincipal, w.op, api.ByName{Name: name})).Restraints {
		all = append(all, string(r.State)+" "+r.Principal+r.Family+r.Space)
	}
	return strings.Join(all, ", ")
}

func (w *world) stand(route api.Route[api.StandingRequest, api.Principal], name string) {
	must(do(w, route, w.op, api.StandingRequest{Name: name, Reason: "r"}))
}

func (w *world) against(kind api.ActionKind, name, board string) error {
	return errOf(do(w, api.Moderate, w.op, api.ActionRequest{Action: kind, Name: name, Board: board, Reason: "r"}))
}

func TestPrincipalsAreFoundAndCounted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.human("ada")
	lead := w.spawn(ada, "lead", "spawn")
	child := w.spawn(lead, "lead_1")
	w.spawn(w.spawn(w.op, "loud", "spawn"), "leadx1")
	w.agent("gone")
	must(do(w, api.SetLabels, child, api.LabelRequest{Task: new(`Écrire 100% of C:\IMPORTER`)}))
	must(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: "run", Stewards: []string{"ada"}}))
	must(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: "other"}))
	member := w.agent("run.lead")
	w.agent("other.lead")
	w.stand(api.Suspend, "lead")
	w.stand(api.Retire, "gone")
	check(w.against(api.ActSilence, "loud", ""))

	for in, want := range map[api.ListPrincipalsRequest]string{
		{Find: " @LEAD_"}:                     "lead_1",
		{Find: "éCRIRE 100%"}:                 "lead_1",
		{Find: `c:\imp`}:                      "lead_1",
		{Find: "%"}:                           "lead_1",
		{Find: "ècrire"}:                      "",
		{State: api.Suspended}:                "lead lead_1",
		{State: api.Silenced}:                 "loud leadx1",
		{State: api.Retired}:                  "gone",
		{State: api.Active, Find: "lead"}:     "run.lead other.lead",
		{Sponsor: "@Ada"}:                     "lead lead_1",
		{Sponsor: "operator", Family: "loud"}: "loud leadx1",
		{Sponsor: "ada", State: api.Active}:   "",
	} {
		if got := w.found(w.op, in); got != want {
			t.Errorf("%+v finds %q, want %q", in, got, want)
		}
	}
	equal(t, w.found(member, api.ListPrincipalsRequest{Find: "lead", Sponsor: "operator"}), "run.lead")

	counts := func(by engine.Call) string {
		return fmt.Sprint(must(do(w, api.ListFamilies, by, api.Page{Limit: 1})).Sponsors)
	}
	equal(t, counts(w.op), "[{ada 2} {operator 4}]")
	equal(t, counts(ada), "[{ada 2} {operator 1}]")
	equal(t, counts(engine.Call{Token: w.op.Token, Space: "other"}), "[{operator 1}]")
	equal(t, counts(member), "[]")
	must(do(w, api.Transfer, w.op, api.TransferRequest{Name: "ada", To: "operator"}))
	equal(t, counts(w.op), "[{operator 6}]")
	equal(t, w.found(w.op, api.ListPrincipalsRequest{Sponsor: "operator", State: api.Suspended}), "lead lead_1")
}

func TestAGrantShowsWhatItReallyGives(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.spawn(w.spawn(w.agent("top", "spawn", "use:*", "own:db"), "parent", "spawn", "use:*", "own:db"), "child", "use:*", "own:db")
	grant := func(in api.GrantRequest) error { return errOf(do(w, api.ChangeGrants, w.op, in)) }
	limits := func() string {
		return fmt.Sprint(must(do(w, api.GetPrincipal, w.op, api.ByName{Name: "child"})).GrantLimits)
	}
	hour := api.Duration(time.Hour)
	equal(t, limits(), "[]")
	check(grant(api.GrantRequest{Name: "top", Remove: []string{"use:*"}, Add: []string{"use:db"}, TTL: hour}))
	check(grant(api.GrantRequest{Name: "parent", Remove: []string{"post:general"}}))
	equal(t, limits(), fmt.Sprint([]api.GrantLimit{
		{Scope: "post:general", By: []string{"parent"}},
		{Scope: "use:*", By: []string{"top"}, Leaves: []string{"use:db"}, Until: start.Add(time.Hour)},
	}))

	w.refused(grant(api.GrantRequest{Name: "top", Add: []string{"own:db"}, TTL: hour}), api.CodeConflict, "top already has own:db for good", "Remove own:db")
	w.refused(grant(api.GrantRequest{Name: "top", Add: []string{"read:general"}, TTL: hour}), api.CodeConflict, "through post:general")
	w.refused(grant(api.GrantRequest{Name: "top", Add: []string{"use:db"}, TTL: hour / 2}), api.CodeConflict, "use:db until")
	check(grant(api.GrantRequest{Name: "top", Add: []string{"use:db"}, TTL: hour}))
	check(grant(api.GrantRequest{Name: "top", Remove: []string{"own:db"}, Add: []string{"own:db"}, TTL: hour}))
	check(grant(api.GrantRequest{Name: "top", Remove: []string{"use:never"}}))

	ask := must(do(w, api.CreateAsk, w.agent("asker", "use:db"), api.AskRequest{Reason: "r", Scopes: []string{"use:db", "use:gpu"}}))
	must(do(w, api.AnswerAsk, w.op, api.AnswerRequest{ID: ask.ID, Grant: true}))
	w.contains(must(do(w, api.GetThread, w.op, api.ThreadRequest{ID: ask.ID})).Posts[1].Notice, "asker already has use:db for longer")
}

func TestLiveTokensAreListedWithWhatEndsWithThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.spawn(w.spawn(w.agent("lead", "spawn"), "child", "spawn"), "grandchild")
	issue := func() api.Token {
		return must(do(w, api.IssueToken, w.op, api.TokenRequest{Name: "lead", TTL: aWhile}))
	}
	must(do(w, api.RevokeToken, w.op, api.ByID{ID: issue().ID}))
	issue()
	w.clock.Advance(time.Minute)
	in := func(state api.TokenState) []api.Token {
		return must(do(w, api.ListTokens, w.op, api.ListTokensRequest{Name: "lead", State: state})).Tokens
	}
	live := in(api.TokenLive)
	equal(t, fmt.Sprint(len(in("")), len(in(api.TokenEnded)), len(live), live[0].Dependents, live[0].DependentsOf), "3 2 1 2 [child grandchild]")
}

func TestAnInviteIsUsableExactlyWhenOneCanJoin(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) { o.Limits.FamilySize = 2 })
	n := 0
	try := func(want api.InviteState, why string, in api.InviteRequest, spoil func(i api.Invite, maker engine.Call)) {
		t.Helper()
		n++
		maker := w.op
		if in.Space == "" {
			maker = w.agent(fmt.Sprint("maker", n), "spawn")
		}
		in.Prefix = fmt.Sprint("p", n)
		made := must(do(w, api.CreateInvite, maker, in))
		equal(t, made.State, api.InviteUsable)
		spoil(made, maker)
		i := must(do(w, api.ListInvites, w.op, api.Page{})).Invites[0]
		equal(t, i.State, want)
		w.contains(i.Why, why)
		equal(t, errOf(w.join(made.Code, "")) == nil, want == api.InviteUsable)
	}
	one := api.InviteRequest{}
	try(api.InviteUsable, "", one, func(api.Invite, engine.Call) {})
	try(api.InviteUsedUp, "1 agent", one, func(i api.Invite, _ engine.Call) { must(w.join(i.Code, "")) })
	try(api.InviteNoRoom, "limit of 2", api.InviteRequest{Uses: 5}, func(i api.Invite, _ engine.Call) { must(w.join(i.Code, "")) })
	try(api.InviteExpired, "expired", one, func(api.Invite, engine.Call) { w.clock.Advance(25 * time.Hour) })
	try(api.InviteRevoked, "revoked", one, func(i api.Invite, _ engine.Call) {
		must(do(w, api.RevokeInvite, w.op, api.RevokeInviteRequest{ID: i.ID, Reason: "r"}))
	})
	try(api.InviteRevoked, "which made it", one, func(_ api.Invite, maker engine.Call) {
		must(do(w, api.RevokeToken, w.op, api.ByID{ID: must(do(w, api.Whoami, maker, api.None{})).TokenID}))
	})
	try(api.InviteFamilySuspended, "incident", one, func(i api.Invite, _ engine.Call) {
		must(do(w, api.SuspendFamily, w.op, api.FamilyRequest{Family: i.Family, Reason: "incident"}))
		equal(t, must(do(w, api.GetFamily, w.op, api.ByFamily{Family: i.Family})).Restraint.Family, i.Family)
	})
	try(api.InviteMakerStopped, "is suspended", one, func(i api.Invite, _ engine.Call) {
		w.stand(api.Suspend, i.Maker)
		equal(t, must(do(w, api.GetFamily, w.op, api.ByFamily{Family: i.Family})).Restraint.Principal, i.Maker)
	})
	try(api.InviteMakerLacksScope, "no longer", one, func(i api.Invite, _ engine.Call) {
		must(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: i.Maker, Remove: []string{"spawn"}}))
	})
	must(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: "run"}))
	try(api.InviteFrozen, "frozen", api.InviteRequest{Space: "run"}, func(api.Invite, engine.Call) {
		must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Space: "run", Reason: "r"}))
	})
	must(do(w, api.EndFreeze, w.op, api.UnfreezeRequest{Space: "run"}))
	try(api.InviteSpaceClosed, "run has closed", api.InviteRequest{Space: "run"}, func(api.Invite, engine.Call) {
		must(do(w, api.CloseSpace, w.op, api.EndSpaceRequest{Name: "run", Reason: "r"}))
	})
}

func TestUndoingSaysWhatStays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	invite, agents := w.fleet(2, "spawn")
	w.spawn(agents[0], "child")
	family := api.FamilyRequest{Family: invite.Family, Reason: "r"}
	equal(t, must(do(w, api.ReinstateFamily, w.op, family)).Remains, "")
	w.stand(api.Suspend, "batch-1")
	w.refused(errOf(do(w, api.ReinstateFamily, w.op, family)), api.CodeConflict, "is not suspended", "batch-1 stays suspended")
	must(do(w, api.SuspendFamily, w.op, family))
	equal(t, w.restraints("child"), "suspended "+invite.Family)
	equal(t, w.restraints("batch-1"), "suspended batch-1")
	w.contains(must(do(w, api.ReinstateFamily, w.op, family)).Remains, "batch-1 stays suspended")

	check(w.against(api.ActUnsilence, "child", ""))
	check(w.against(api.ActSilence, "batch-0", ""))
	equal(t, w.restraints("child"), "silenced batch-0")
	w.refused(w.against(api.ActUnsilence, "child", ""), api.CodeConflict, "child would stay silenced", "Unsilence batch-0")
	w.refused(w.against(api.ActUnsilence, "batch-0", "general"), api.CodeConflict, "silenced everywhere")
	check(w.against(api.ActSilence, "batch-0", "general"))
	check(w.against(api.ActUnsilence, "batch-0", ""))
	w.refused(w.against(api.ActUnsilence, "batch-0", ""), api.CodeConflict, "silenced on general")
	check(w.against(api.ActUnsilence, "batch-0", "general"))
	equal(t, w.restraints("child"), "")
	w.refused(w.against(api.ActSilence, "child", "genral"), api.CodeNotFound, "genral")
	w.stand(api.Retire, "batch-0")
	equal(t, w.restraints("child"), "retired batch-0")
	w.refused(w.against(api.ActSilence, "child", ""), api.CodeConflict, "retired")
}

func TestARepeatDoesNotDropNewWords(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner, ids := w.copiesOn(1)
	approve := func(comment string) error {
		return errOf(do(w, api.Approve, owner, api.ApproveRequest{ID: ids[0], Revision: 1, Reason: comment}))
	}
	for _, comment := range []string{"fine", " fine\n", ""} {
		check(approve(comment))
	}
	w.refused(approve("mind the index"), api.CodeConflict, "has approved revision 1 already", "reply")
	equal(t, w.kinds(ids[0]), "proposal approve")

	report := api.ReportRequest{Post: w.post(w.op, "general", "hello"), Reason: "spam"}
	equal(t, must(do(w, api.CreateReport, owner, report)).ID, must(do(w, api.CreateReport, owner, report)).ID)
	report.Reason = "worse than spam"
	w.refused(errOf(do(w, api.CreateReport, owner, report)), api.CodeConflict, "has reported this post already")
}
