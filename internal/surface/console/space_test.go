package console_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

// play makes a space that has some of everything, with its name in all its words. It gives one member.
func play(t *testing.T, s *st.Server, space string) *client.Client {
	t.Helper()
	st.Call(t, s.Operator, api.CreateSpace, api.SpaceRequest{Name: space})
	code := st.Call(t, s.Operator, api.CreateInvite, api.InviteRequest{Space: space, Uses: 5, Families: api.FamiliesEach, AddScopes: []string{"use:*", "use:gpu"}}).Code
	join := func(name string) *client.Client {
		return s.Client(st.Call(t, s.Client(""), api.Join, api.JoinRequest{Code: code, Name: name}).Token)
	}
	ada, bob, said := join("ada"), join("bob"), "Words of "+space
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: space + ".db", Owners: []string{"agent-bob"}})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: space + ".cache", Mode: api.ModeLease})
	post := st.Call(t, ada, api.CreatePost, api.PostRequest{Board: "general", Body: said}).ID
	st.Call(t, bob, api.CreatePost, api.PostRequest{ReplyTo: post, Body: said})
	st.Call(t, ada, api.CreatePost, api.PostRequest{To: []string{"agent-bob"}, Body: said})
	st.Call(t, bob, api.CreateReport, api.ReportRequest{Post: post, Reason: said})
	st.Call(t, ada, api.CreateAsk, api.AskRequest{Reason: said})
	st.Call(t, bob, api.CreateAsk, api.AskRequest{Reason: said, Scopes: []string{"spawn"}})
	st.Call(t, ada, api.TakeLease, api.LeaseRequest{Resource: "cache"})
	for _, resource := range []string{"db", "gpu"} {
		plan := st.Call(t, ada, api.Propose, api.ProposeRequest{Resources: []string{resource}, Title: said, Plan: said}).ID
		if resource == "db" {
			st.Call(t, bob, api.PlaceHold, api.HoldRequest{Proposal: plan, Reason: said})
		}
	}
	return ada
}

// twoRuns starts a server with the spaces run-a and run-b, a shared resource, and a person who has only these scopes.
func twoRuns(t *testing.T, scopes ...string) (s *st.Server, inA, inB *client.Client) {
	t.Helper()
	s = st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "gpu"})
	st.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "general", Body: "Words of nobody"})
	st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{Name: "lead", Kind: api.Human, Scopes: scopes})
	return s, play(t, s, "run-a"), play(t, s, "run-b")
}

func (a answer) lacks(t testing.TB, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if before, after, found := strings.Cut(a.body, text); found {
			t.Errorf("%s has %q: %s%[2]s%.100[4]s", a.path, text, before[max(0, len(before)-100):], after)
		}
	}
}

func TestAStewardsConsoleCoversOneSpaceAndOffersNothingThatIsDenied(t *testing.T) {
	t.Parallel()
	s, _, _ := twoRuns(t, "steward:run-a")
	lead := signedIn(t, s, "lead")
	pages := crawl(t, lead, nil)
	for _, page := range pages {
		page.lacks(t, "run-b", "Words of nobody", "Freeze all agents")
	}
	for _, path := range []string{"/", "/log", "/moderation", "/asks", "/direct"} {
		pages[path].has(t, 200, "Words of run-a", ">Freeze run-a<")
	}
	pages["/contacts"].has(t, 200, "run-a.agent-bob")
	ask := st.Call(t, client.New(s.URL, s.Token, client.WithSpace("run-a")), api.ListAsks, api.ListAsksRequest{}).Asks[0]
	pages[fmt.Sprint("/asks/", ask.ID)].has(t, 200, "An operator can grant it")
	pages["/alerts"].has(t, 200, "The last 24 hours")
	if pressed := pressEverything(t, lead, map[string]string{"add": "post:general", "to": "run-a.agent-ada"}); len(pressed) < 20 {
		t.Errorf("only these were shown: %v", pressed)
	}
}

func frozen(t *testing.T, members ...*client.Client) (spaces string) {
	t.Helper()
	for _, member := range members {
		if st.Call(t, member, api.GetFreeze, api.None{}).Frozen {
			spaces += st.Call(t, member, api.Whoami, api.None{}).Space + " "
		}
	}
	return strings.TrimSpace(spaces)
}

func TestAStewardOfSeveralPicksOne(t *testing.T) {
	t.Parallel()
	s, _, _ := twoRuns(t, "steward:run-*")
	lead := signedIn(t, s, "lead")
	lead.get("/log").has(t, 200, "Words of run-b", ">Freeze run-b<", "Outside run-b, ")
	picked := lead.send("POST", "/pick", "space=run-a", "Content-Type", formType, "Referer", s.URL+"/log?cursor=9")
	picked.has(t, 200, "<h1>Log", "Words of run-a", ">Freeze run-a<")
	picked.lacks(t, "Words of run-b", ">Freeze run-b<")
	lead.get("/principals/run-b.agent-ada").has(t, 200, "Recent acts", "Words of run-b")

	lead.submit("/pick", "space", "*").has(t, 200, "Words of run-a", "Words of run-b", "Freeze a space")
	crawl(t, lead, nil)
	lead.act("/", "create-space", "name", "run-c", "ttl", "2d").has(t, 200, "<h1>run-c", "Make an invite")

	// An operator's freeze is not theirs to end.
	st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Space: "run-a", Reason: "r"})
	got := lead.act("/", "start-freeze", "space", "run-b", "reason", "r")
	got.has(t, 200, "run-b are frozen", "The agents of run-a are frozen", ">Unfreeze run-b<")
	got.lacks(t, "Unfreeze run-a", "Every agent is frozen")
}

func TestAWipeTakesTheNameAgain(t *testing.T) {
	t.Parallel()
	s, _, _ := twoRuns(t, "steward:run-a")
	lead := signedIn(t, s, "lead")
	lead.act("/spaces/run-a", "close-space", "name", "run-a", "reason", "r").has(t, 200, "This erases <b>", "the report on post", `name="force"`)
	for _, typed := range []string{"", "run-b"} {
		lead.act("/spaces/run-a", "wipe-space", "name", "run-a", "reason", "r", "force", true, "confirm", typed).has(t, 422, "That was not done")
	}
	crawl(t, lead, nil)["/direct"].has(t, 200, "Words of run-a")
	lead.act("/spaces/run-a", "wipe-space", "name", "run-a", "reason", "r", "force", true, "confirm", " Run-A").has(t, 200, `class="tag wip`)
}

func TestAnOperatorFreezesOneSpaceOrEverything(t *testing.T) {
	t.Parallel()
	s, inA, inB := twoRuns(t, "steward:run-a")
	b := openBrowser(t, s)
	b.sees("Words of nobody")
	run(b, chromedp.Click(labelled("summary", "The whole server")))
	b.press("run-a open")
	b.until(`document.querySelector("#needs").innerText.includes("Words of run-a") && !/Words of (run-b|nobody)/.test(document.body.innerText)`)
	b.open("/resources/run-b.db")
	b.sees("Words of run-b")
	for _, step := range [][2]string{{"Freeze run-a", "run-a"}, {"Freeze all agents", "run-a run-b"}, {"Unfreeze", "run-a"}, {"Unfreeze run-a", ""}} {
		b.press(step[0])
		if got := frozen(t, inA, inB); got != step[1] {
			t.Errorf("after %s, %q are frozen", step[0], got)
		}
	}
}
