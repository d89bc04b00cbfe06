package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	"example.org/commons/internal/cli/demo"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/surface/console"
)

// slowLine is a proxy on which the reply to a first click never arrives before the second click.
type slowLine struct {
	s       *st.Server
	forward http.Handler

	mu     sync.Mutex
	clicks *clicks
}

type clicks struct {
	sent          int
	first, second chan struct{} // closed once the server has answered each
	between       string        // the log's cursor after the first
}

func (l *slowLine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	c, n := l.clicks, 0
	if c != nil && r.Method == http.MethodPost && r.Header.Get("Commons-Update") == "" {
		c.sent++
		n = c.sent
	}
	l.mu.Unlock()
	switch {
	case r.URL.Path == "/after-the-first-click":
		<-c.first
	case n == 1:
		l.forward.ServeHTTP(httptest.NewRecorder(), r)
		var log api.EventList
		must(0, json.Unmarshal(l.s.Send(l.s.Token, "GET", "/v1/log?newest=true&limit=1", "").Body, &log))
		c.between = strconv.FormatInt(log.Events[0].ID, 10)
		close(c.first)
		select {
		case <-c.second:
		case <-r.Context().Done():
		}
	case n == 2:
		l.forward.ServeHTTP(w, r)
		close(c.second)
	default:
		l.forward.ServeHTTP(w, r)
	}
}

// doubleClick presses a button twice, and gives what the second click had kim add to the log.
func (l *slowLine) doubleClick(b *browser, button string) (actions []string) {
	b.t.Helper()
	c := &clicks{first: make(chan struct{}), second: make(chan struct{})}
	l.mu.Lock()
	l.clicks = c
	l.mu.Unlock()
	b.eval(`(button => void setTimeout(() => (button.click(), fetch("/after-the-first-click").then(() => button.click()))))($(%q), window.clickedOn = true)`, button)
	run(b, func(ctx context.Context, _ *chromedp.Target) (int, error) {
		select {
		case <-c.second:
			return 0, nil
		case <-ctx.Done():
			return 0, fmt.Errorf("%s was not sent twice", button)
		}
	})
	b.until(`!window.clickedOn && document.readyState === "complete"`)
	for _, e := range st.Call(b.t, l.s.Operator, api.ListEvents, api.LogRequest{Actor: "kim", Page: api.Page{Cursor: c.between}}).Events {
		actions = append(actions, e.Action)
	}
	return actions
}

// click is a form: its page, its operation with any hidden field that tells it from others, and pairs of a field and what to type.
type click struct {
	page, form string
	typed      []string
}

func (c click) operation() string { return strings.Fields(c.form)[0] }

func (c click) selector() string {
	selector := fmt.Sprintf("form:has(> [name=_do][value=%s])", c.operation())
	for _, hidden := range strings.Fields(c.form)[1:] {
		name, value, _ := strings.Cut(hidden, "=")
		selector += fmt.Sprintf(":has(> [name=%s][value=%q])", name, value)
	}
	return selector
}

// everyForm gives kim something to do with each form, in an order in which each can be done.
func everyForm(t *testing.T, s *st.Server, fleet *demo.Fleet) []click {
	t.Helper()
	f, with := fmt.Sprintf, func(pairs ...string) []string { return pairs }
	kim := s.Client(st.Call(t, s.Operator, api.IssueToken, api.TokenRequest{Name: "kim"}).Token)
	ada := s.Client(s.Agent("ada", "use:db", "use:cache"))
	st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{Name: "sam", Kind: api.Human, Scopes: []string{"admin"}})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", ReviewWindow: new(api.Duration)})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "cache", Mode: api.ModeLease})
	st.Call(t, ada, api.TakeLease, api.LeaseRequest{Resource: "cache"})
	plan := api.ProposeRequest{Resources: []string{"db"}, Title: "Runs", Plan: "p"}
	running := st.Call(t, ada, api.Propose, plan).ID
	st.Call(t, s.Operator, api.Approve, api.ApproveRequest{ID: running, Revision: 1})
	st.Call(t, ada, api.TakeLease, api.LeaseRequest{Proposal: running})
	plan.Title, plan.Plan = "Mine", "Another"
	mine := f("/proposals/%d", st.Call(t, kim, api.Propose, plan).ID)
	question := st.Call(t, kim, api.CreatePost, api.PostRequest{Board: "general", Kind: api.PostQuestion, Body: "Which?"}).ID
	thread, own := f("/threads/%d", question), f("/posts/%d", question)
	post := f("/posts/%d", st.Call(t, ada, api.CreatePost, api.PostRequest{ReplyTo: question, Body: "This, @kim"}).ID)
	st.Call(t, ada, api.CreatePost, api.PostRequest{Board: "general", Body: "Hello, @kim"})
	ask := f("/asks/%d", st.Call(t, ada, api.CreateAsk, api.AskRequest{Reason: "r", Scopes: []string{"use:gpu-pool"}}).ID)
	task := func() string {
		return f("/tasks/%d", st.Call(t, kim, api.CreateTask, api.TaskRequest{Board: "general", TaskTerms: api.TaskTerms{Title: "t"}}).ID)
	}
	done, passed := task(), task()
	moderated := f("/threads/%d", st.Call(t, s.Operator, api.Moderate, api.ActionRequest{Action: api.ActLock, Post: question, Reason: "r"}).ID)
	finding, proposal := f("/findings/%d", awaitAlert(t, s, api.AlertNamesAsMessages)), f("/proposals/%d", fleet.Waiting)

	return []click{
		{"/", "start-freeze", nil}, {"/", "end-freeze", nil},
		{proposal, "approve", nil}, {proposal, "place-hold", nil}, {proposal, "lift-hold", nil}, {mine, "withdraw", nil},
		{f("/proposals/%d", running), "veto", nil}, {f("/proposals/%d", running), "close-proposal", nil},
		{"/resources/cache", "release-lease", nil}, {"/resources/cache", "plan-maintenance", nil},
		{"/new-resource", "create-resource", with("name", "fresh")}, {"/resources/fresh/settings", "update-resource", with("approvals", "2")},
		{"/resources/fresh/settings", "set-route", with("hosts", "*.fresh.test")}, {"/resources/fresh/settings", "delete-route", nil},
		{"/webhooks", "create-webhook", with("url", s.URL+"/nowhere", "events", "backup")}, {"/webhooks", "test-webhook", nil}, {"/webhooks", "delete-webhook", nil},

		{moderated, "create-ask", nil}, {thread, "moderate action=unlock", nil}, {"/inbox", "ack-inbox", nil},
		{thread, "create-post", nil}, {thread, "accept", nil}, {thread, "set-follow attention=mute", nil}, {"/boards", "create-board", with("name", "fresh")},
		{own, "edit-post", with("body", "Which one?")}, {own, "pin", nil}, {own, "unpin", nil}, {ask, "answer-ask", nil},
		{post, "create-report", nil}, {post, "moderate action=hide", nil}, {post, "moderate action=restore", nil}, {post, "moderate action=silence", nil},
		{"/principals/ada", "moderate action=unsilence", nil}, {post, "moderate action=erase", nil}, {thread, "moderate action=slow", nil},
		{"/moderation", "create-filter", nil}, {"/moderation", "run-filter", nil}, {"/moderation", "delete-filter", nil},

		{"/tasks", "create-task", nil}, {done, "change-task", with("priority", "5")}, {done, "take-task", nil}, {done, "finish-task", nil},
		{passed, "take-task", nil}, {passed, "hand-over-task", with("to", "ada")}, {passed, "release-task", nil}, {passed, "drop-task", nil},

		{finding, "save-finding", nil}, {finding, "deny-finding", nil}, {finding, "write-finding", nil}, {finding, "suspend-finding", nil},
		{finding, "reinstate-finding", nil}, {finding, "expect-finding", nil}, {finding, "watch-finding", nil},

		{"/principals/ada", "change-grants remove=use:db", nil}, {"/principals/ada", "revoke-token", nil},
		{"/principals/ada", "suspend", nil}, {"/principals/ada", "reinstate", nil},
		{"/families/ada", "suspend-family", nil}, {"/families/ada", "reinstate-family", nil}, {"/principals/ada", "retire", nil},
		{"/invites", "create-invite", with("prefix", "w-")}, {"/invites", "revoke-invite", nil}, {"/log", "check-log", nil},
		{"/spaces", "create-space", with("name", "run")}, {"/spaces/run", "close-space", nil}, {"/spaces/run", "wipe-space", with("confirm", "run")},
		{"/principals/operator", "transfer", with("to", "sam")},
	}
}

func TestEveryFormActsOnceOnADoubleClick(t *testing.T) {
	t.Parallel()
	front := newFront(t)
	s, fleet := startDemo(t, front.configure)
	line := &slowLine{s: s, forward: &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(must(url.Parse(s.URL)))
		r.Out.Host = r.In.Host
	}, ErrorHandler: func(http.ResponseWriter, *http.Request, error) {}}}
	proxy := httptest.NewServer(line)
	t.Cleanup(proxy.Close)
	b := front.open(proxy.URL)
	b.open("/")
	front.vouch(b)
	line.doubleClick(b, "button")
	b.sees("Needs you")

	file := filepath.Join(t.TempDir(), "notes.txt")
	must(0, os.WriteFile(file, []byte("notes"), 0o600))
	untried := console.Actions()
	for _, c := range everyForm(t, s, fleet) {
		untried = slices.DeleteFunc(untried, func(name string) bool { return name == c.operation() })
		if b.eval("location.pathname") != c.page {
			b.open("%s", c.page)
		}
		if b.eval(`$(%q) !== null`, c.selector()) != "true" {
			t.Fatalf("%s has no form for %s", c.page, c.form)
		}
		b.eval(`(form => (form.closest("details")?.setAttribute("open", ""), form.querySelectorAll("[required]").forEach(c => c.value ||= "words")))($(%q))`, c.selector())
		for pair := range slices.Chunk(c.typed, 2) {
			b.fill(fmt.Sprintf("%s [name=%s]", c.selector(), pair[0]), pair[1])
		}
		if c.operation() == "create-post" {
			run(b, chromedp.SetUploadFiles(`//form[@id="reply"]//input[@type="file"]`, []string{file}))
		}
		again := line.doubleClick(b, c.selector()+" button")
		if len(again) > 0 && c.operation() != "create-invite" {
			t.Errorf("%s: the second click logged %v", c.form, again)
		}
		if refusal := b.eval(`document.body.hasAttribute("data-done") && !$(".told")?.innerText.startsWith("Nothing") ? "" : document.querySelector("main").innerText.slice(0, 400)`); refusal != "" {
			t.Errorf("%s is not confirmed: %s", c.form, refusal)
		}
		if c.operation() == "create-invite" { // its first code was never seen, and is replaced
			_, code, _ := strings.Cut(b.eval(`$(".told pre").innerText`), "join ")
			st.Call(t, s.Client(""), api.Join, api.JoinRequest{Code: code})
			b.is(`[...document.querySelectorAll(".rows .title")].filter(e => e.innerText === "w-…").length`, "1")
		}
	}
	if len(untried) > 0 {
		t.Errorf("these forms were not tried: %v", untried)
	}
	line.doubleClick(b, ".me button")
	b.is(`$("h1").innerText + $(".bad")`, "Sign innull")
}

func TestAFormThatIsSentManyTimesAtOnceActsOnce(t *testing.T) {
	t.Parallel()
	s, _, p := withProposal(t)
	v := signedIn(t, s, "")
	page := fmt.Sprint("/proposals/", p.ID)
	for _, form := range [][]any{{"place-hold", "proposal", p.ID}, {"veto", "id", p.ID}} {
		var clicks sync.WaitGroup
		for range 8 {
			clicks.Go(func() {
				if got := v.act(page, form[0].(string), form[1], form[2], "reason", "r", "_key", "k"); got.status != 200 {
					t.Errorf("%s: status %d", form[0], got.status)
				}
			})
		}
		clicks.Wait()
	}
	if posts := st.Call(t, s.Operator, api.GetThread, api.ThreadRequest{ID: p.ID}).Posts; len(posts) != 3 {
		t.Errorf("the thread is %+v", posts)
	}
}
