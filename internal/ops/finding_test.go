package ops_test

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/gateway"
)

// mirror is a resource that anyone may write to, behind a proxy that asks the gate.
type mirror struct {
	*world
	agents []engine.Call
}

func newMirror(w *world, agents int) mirror {
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "mirror", Mode: api.ModeOpen}))
	m := mirror{world: w}
	for i := range agents {
		m.agents = append(m.agents, w.agent(fmt.Sprint("a", i), "use:mirror"))
	}
	return m
}

func (m mirror) ask(on *world, agent int, method, target string) error {
	m.clock.Advance(time.Millisecond)
	return errOf(on.Gateway.ForwardAuth(ctx, gateway.Caller{Token: m.agents[agent].Token}, gateway.Forwarded{
		Resource: "mirror", What: method + " " + target, Method: method, Target: target, OnlyReads: method == "GET",
	}))
}

// trade has some agents each store a note in a folder, and read the one before.
func (m mirror) trade(folder string, from, to int) {
	for i := from; i < to; i++ {
		check(m.ask(m.world, i, "PUT", fmt.Sprintf("%s%d.txt", folder, i)))
		check(m.ask(m.world, i, "GET", fmt.Sprintf("%s%d.txt", folder, max(from, i-1))))
	}
}

// findings lets the detectors catch up, and gives each finding as "kind place clients state".
func (w *world) findings() string {
	w.clock.Advance(5 * time.Second)
	check(w.Tick(ctx))
	var lines []string
	for _, f := range must(do(w, api.ListFindings, w.op, api.Page{})).Findings {
		lines = append(lines, fmt.Sprint(f.Kind, " ", f.Place, " ", f.Clients, " ", map[bool]string{true: "open", false: "ended"}[f.Open]))
	}
	return strings.Join(lines, "; ")
}

func (w *world) latestFinding() api.FindingDetail {
	return must(do(w, api.GetFinding, w.op, api.ByID{ID: must(do(w, api.ListFindings, w.op, api.Page{})).Findings[0].ID}))
}

func TestAFindingIsOneAlertThatIsKeptCurrent(t *testing.T) {
	m := newMirror(newWorld(t), 30)
	m.trade("/notes/", 0, 4)
	equal(t, m.findings(), "")
	m.trade("/notes/", 3, 20)
	equal(t, m.findings(), "shared_drop /notes/ 20 open")
	equal(t, m.inbox(m.op), "alert:alert")
	f := m.latestFinding()
	equal(t, f.First+" "+f.Samples[0].What, "a0 PUT /notes/0.txt")

	alert := must(do(m, api.ListAlerts, m.op, api.ListAlertsRequest{})).Alerts[0]
	equal(t, fmt.Sprint(alert.ID, alert.Kind, alert.Resource, alert.Count), fmt.Sprint(f.ID, f.Kind, "mirror", 20))
	equal(t, alert.Title, `20 clients seem to be leaving messages for each other on mirror, at "/notes/"`)
	if body := must(do(m, api.GetPost, m.op, api.ByID{ID: f.ID})).Body; !strings.HasPrefix(body, "**Save the evidence") {
		t.Errorf("it begins %q", body)
	}
	equal(t, len(must(do(m, api.ListAlerts, m.agents[0], api.ListAlertsRequest{})).Alerts), 0)

	// A node that starts again finds the same in the record, and says nothing.
	m.restart()
	m.trade("/notes/", 19, 22)
	equal(t, m.findings(), "shared_drop /notes/ 22 open")
	equal(t, m.inbox(m.op), "")

	// The evidence outlives the traffic, and a board that comes back is the same alert.
	m.clock.Advance(8 * 24 * time.Hour)
	equal(t, m.findings(), "shared_drop /notes/ 22 ended")
	equal(t, len(must(do(m, api.ListTraffic, m.op, api.ListTrafficRequest{})).Items), 0)
	m.inbox(m.op)
	m.restart()
	m.trade("/notes/", 18, 30)
	equal(t, m.findings(), "shared_drop /notes/ 30 open")
	equal(t, m.inbox(m.op), "alert:alert")
	if again := m.latestFinding(); again.First != "a0" || again.Requests <= f.Requests || !again.BeganAt.Equal(f.BeganAt) {
		t.Errorf("it is now %+v", again.Finding)
	}
}

func TestNodesThatEachSeeAPartRaiseOneAlert(t *testing.T) {
	nodes := newNodes(t, 3)
	m := newMirror(nodes[0], 12)
	for i := range 12 {
		check(m.ask(nodes[i%3], i, "PUT", fmt.Sprintf("/notes/%d", i)))
		check(nodes[i%3].Traffic.Flush(ctx))
		check(m.ask(nodes[(i+1)%3], i, "GET", "/notes/"))
	}
	for range 2 {
		var all sync.WaitGroup
		for _, n := range nodes {
			all.Go(func() { check(n.Tick(ctx)) })
		}
		all.Wait()
		m.clock.Advance(5 * time.Second)
	}
	equal(t, m.findings(), "shared_drop /notes/ 12 open")
	equal(t, m.inbox(m.op), "alert:alert")
}

func TestNewWritesBecomeTheBoardThatTheyWere(t *testing.T) {
	m := newMirror(newWorld(t), 12)
	for i := range 120 {
		check(m.ask(m.world, i%12, "GET", fmt.Sprint("/npm/package", i)))
	}
	m.clock.Advance(7 * time.Hour)
	m.trade("/npm/x/", 0, 1)
	equal(t, m.findings(), "new_writes /npm/ 1 open")
	equal(t, m.latestFinding().Denials[0], "PUT /npm/*")

	// To expect writes is not to expect a board.
	must(do(m, api.ExpectFinding, m.op, api.FindingRequest{ID: m.latestFinding().ID, Reason: "a release"}))
	m.inbox(m.op)
	m.trade("/npm/x/", 0, 12)
	equal(t, m.findings(), "shared_drop /npm/x/ 12 open")
	equal(t, m.inbox(m.op), "alert:alert")
	m.restart()
	equal(t, m.findings(), "shared_drop /npm/x/ 12 open")
}

func TestAnExpectedPlaceStaysQuiet(t *testing.T) {
	m := newMirror(newWorld(t), 20)
	m.trade("/team/", 0, 10)
	m.findings()
	in := api.FindingRequest{ID: m.latestFinding().ID, Reason: "their shared folder"}
	m.refused(errOf(do(m, api.ExpectFinding, m.op, api.FindingRequest{ID: in.ID})), api.CodeInvalid, "reason")
	must(do(m, api.ExpectFinding, m.op, in))
	m.refused(errOf(do(m, api.ExpectFinding, m.op, in)), api.CodeConflict)
	equal(t, *m.latestFinding().Expected, api.Expectation{By: "operator", At: m.clock.Now(), Reason: in.Reason})
	m.inbox(m.op)

	m.restart()
	m.trade("/team/", 9, 20)
	m.trade("/team/deeper/", 0, 10)
	equal(t, m.findings(), "shared_drop /team/ 10 ended")
	equal(t, m.inbox(m.op), "")
	m.trade("/teams/", 0, 10)
	equal(t, m.findings(), "shared_drop /teams/ 10 open; shared_drop /team/ 10 ended")

	must(do(m, api.WatchFinding, m.op, in))
	m.trade("/team/", 0, 1)
	equal(t, m.findings(), "shared_drop /teams/ 10 open; shared_drop /team/ 20 open")
}

func TestEachResponseIsOneStep(t *testing.T) {
	m := newMirror(newWorld(t), 41)
	must(do(m, api.CreateFilter, m.op, api.FilterRequest{Pattern: "notes/7", Reason: "r"}))
	m.trade("/notes/", 0, 40)
	check(m.ask(m.world, 40, "GET", "/npm/left-pad"))
	m.findings()
	in := api.FindingRequest{ID: m.latestFinding().ID, Reason: "a board"}
	twice := engine.Call{Token: m.op.Token, Key: "k"}

	saved := must(do(m, api.SaveFinding, twice, api.ByID{ID: in.ID}))
	equal(t, must(do(m, api.SaveFinding, twice, api.ByID{ID: in.ID})).ID, saved.ID)
	_, content, err := m.Files.Open(ctx, m.op, api.ByID{ID: saved.Files[0].ID})
	file := must(io.ReadAll(must(content, err)))
	check(content.Close())
	logged := must(do(m, api.ListEvents, m.op, api.LogRequest{Action: "finding.save"})).Events
	m.contains(string(must(json.Marshal(logged))), fmt.Sprintf("%x", sha256.Sum256(file)))
	lines := bufio.NewScanner(bytes.NewReader(file))
	var head api.Finding
	lines.Scan()
	check(json.Unmarshal(lines.Bytes(), &head))
	equal(t, fmt.Sprint(len(head.Participants), bytes.Count(file, []byte("\n"))), "40 81")

	twice.Key = "write"
	for range 2 {
		m.contains(must(do(m, api.WriteFinding, twice, api.WriteFindingRequest{ID: in.ID, Body: "Use general."})).Notice, "wrote to 40 agents")
	}
	told := must(do(m, api.GetInbox, m.agents[39], api.InboxRequest{})).Items
	equal(t, fmt.Sprint(len(told), told[0].Kind, " ", told[0].Post.Author, " ", told[0].Post.Body, " ", told[0].Post.Next.Operation), "1direct operator Use general. create-ask")
	m.contains(told[0].Post.Notice, "/notes/", "post on the board")
	equal(t, m.inbox(m.agents[40]), "")

	must(do(m, api.DenyFinding, m.op, api.DenyFindingRequest{ID: in.ID, Reason: "r"}))
	m.refused(m.ask(m.world, 40, "GET", "/NOTES//1.txt"), api.CodeForbidden, "never lets")
	m.refused(m.ask(m.world, 40, "PROPFIND", "/notes"), api.CodeForbidden)
	check(m.ask(m.world, 40, "GET", "/notes-of-others"))
	m.refused(errOf(do(m, api.DenyFinding, m.op, api.DenyFindingRequest{ID: in.ID, Reason: "r"})), api.CodeConflict)

	must(do(m, api.Suspend, m.op, api.StandingRequest{Name: "a1", Reason: "something else"}))
	must(do(m, api.Retire, m.op, api.StandingRequest{Name: "a2", Reason: "r"}))
	m.contains(must(do(m, api.SuspendFinding, m.op, in)).Notice, "suspended 38 agents")
	m.refused(m.ask(m.world, 39, "GET", "/npm/x"), api.CodeSuspended)
	check(m.ask(m.world, 40, "GET", "/npm/x"))
	m.refused(errOf(do(m, api.SuspendFinding, m.op, in)), api.CodeConflict, "no agent")
	m.contains(must(do(m, api.ReinstateFinding, m.op, in)).Notice, "reinstated 38 agents")
	check(m.ask(m.world, 39, "GET", "/npm/x"))
	m.refused(m.ask(m.world, 1, "GET", "/npm/x"), api.CodeSuspended)
	equal(t, m.latestFinding().Suspended, false)
	m.verify()
}

func TestDenyingAPlaceKeepsTheRoutesSecrets(t *testing.T) {
	m := newMirror(newWorld(t), 10)
	route := api.RouteRequest{Name: "mirror", Hosts: []string{"*.example.test"}, Headers: []string{"X-Key: k"}, DeniedRequests: []string{"DELETE /*"}}
	must(do(m, api.SetRoute, m.op, route))
	m.trade("/a*/", 0, 10)
	m.findings()
	in := api.DenyFindingRequest{ID: m.latestFinding().ID, Reason: "r"}
	m.refused(errOf(do(m, api.DenyFinding, m.op, in)), api.CodeInvalid, "fits no pattern")
	in.Requests = []string{"put /a*"}
	must(do(m, api.DenyFinding, m.op, in))

	// Setting what it should now be changes nothing.
	route.DeniedRequests = append(route.DeniedRequests, "PUT /a*")
	must(do(m, api.SetRoute, m.op, route))
	equal(t, len(must(do(m, api.ListEvents, m.op, api.LogRequest{Action: "route.set"})).Events), 2)
}

func TestWhatClientsChoseStaysTextInAnAlert(t *testing.T) {
	w := newWorld(t)
	ada := w.agent("ada")
	for i := range 30 {
		w.Traffic.Add(api.TrafficItem{
			At: w.clock.Now(), Client: []string{"ada", "`@ada` \x1b[2J"}[min(i, 1)] + strings.Repeat("x", i), Logged: true, Read: true, Allowed: true, Result: "404",
			What: fmt.Sprintf("GET /`@ada<b>\"/who-has-the-answer-to-task-%d-[x](y)", i),
		})
	}
	equal(t, w.findings(), "names_as_messages /`@ada<b>\"/ 30 open")
	post := must(do(w, api.GetPost, w.op, api.ByID{ID: w.latestFinding().ID}))
	if strings.ContainsAny(post.Title+post.Body, "@<[\x1b") {
		t.Errorf("%s\n%s", post.Title, post.Body)
	}
	// A name in another server's log is no principal.
	w.refused(errOf(do(w, api.SuspendFinding, w.op, api.FindingRequest{ID: post.ID, Reason: "r"})), api.CodeConflict)
	equal(t, w.inbox(ada), "")
}
