package notify_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

const hostile = "<!channel> @everyone\r\nX-Actions: http, Approve, https://example.org\u2028[Approve](http://example.org) {{.x}} &lt;"

func isInert(text string) bool {
	return !strings.ContainsAny(text, "<@[&.\r\u2028") && !strings.Contains(text, "://")
}

// startNtfy runs the real server, which lets only the holder of token publish or read.
func startNtfy(t *testing.T, token string) (url string) {
	program, address, dir := st.Program(t, "ntfy"), st.FreeAddress(t), t.TempDir()
	const hash = "$2a$10$BVolD4o7Fesc4X.rwgEFqO8htklC0f/RsUJ2g6sHxoFUN3F.HaEhy" // ntfy wants a password, which nothing uses
	config := fmt.Sprintf("listen-http: %q\nauth-file: %q\nauth-default-access: deny-all\nauth-users: ['kim:%s:admin']\nauth-tokens: ['kim:%s']\nlog-level: warn\n",
		address, filepath.Join(dir, "auth.db"), hash, token)
	if err := os.WriteFile(filepath.Join(dir, "server.yml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, "serve", "--config", filepath.Join(dir, "server.yml"))
	cmd.Env, cmd.Stderr = []string{"HOME=" + dir}, t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for poll, deadline := time.Tick(20*time.Millisecond), time.Now().Add(time.Minute); time.Now().Before(deadline); <-poll {
		if _, err := get(t, "http://"+address+"/v1/health", token); err == nil {
			return "http://" + address
		}
	}
	t.Fatal("ntfy did not start")
	return ""
}

func get(t *testing.T, url, token string) (string, error) {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	return string(body), err
}

func TestTheRealNtfyTakesOurMessages(t *testing.T) {
	t.Parallel()
	token := "tk_" + strings.Repeat("a", 29)
	topic, s := startNtfy(t, token)+"/alerts", st.Start(t, st.Options{})
	hook := create(t, s, api.WebhookRequest{URL: topic, Format: api.FormatNtfy, Key: token})
	ask := st.Call(t, s.Client(s.Agent("login.example.org")), api.CreateAsk, api.AskRequest{Reason: hostile + strings.Repeat("😀", 900)}).ID
	st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Reason: "r"})
	st.Call(t, s.Operator, api.EndFreeze, api.UnfreezeRequest{})
	flush(t, s, hook)
	if test := sample(t, s, create(t, s, api.WebhookRequest{URL: topic, Format: api.FormatNtfy})); test.Error != "it answered 403" {
		t.Errorf("without a token: %+v", test)
	}

	lines, err := get(t, topic+"/json?poll=1", token)
	if err != nil {
		t.Fatal(err)
	}
	var priorities []int
	for line := range strings.Lines(lines) {
		var m struct {
			Title, Message, Click string
			Priority              int
			Actions, Attachment   any
			ContentType           string `json:"content_type"`
		}
		if err := json.Unmarshal([]byte(line), &m); err != nil || m.Title != "Commons" || !isInert(m.Message) || m.Actions != nil || m.Attachment != nil || m.ContentType != "" {
			t.Errorf("%s: %v", line, err)
		}
		if priorities == nil && (m.Click != fmt.Sprintf("%s/asks/%d?from=message", s.URL, ask) || !strings.Contains(m.Message, "wrote: ‹!channel›")) {
			t.Error(line)
		}
		priorities = append(priorities, m.Priority)
	}
	if got := fmt.Sprint(priorities); got != "[3 5 3 3]" {
		t.Errorf("an ask, a freeze, its end and a sample have the priorities %s", got)
	}
}

func TestPagerDutyIncidentsAreResolved(t *testing.T) {
	t.Parallel()
	s, key := st.Start(t, st.Options{}), strings.Repeat("k", 32)
	pagerDuty := listen(t, func(w http.ResponseWriter, _ string) { w.WriteHeader(http.StatusAccepted) })
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db"})
	hook := create(t, s, api.WebhookRequest{URL: pagerDuty.URL, Format: api.FormatPagerDuty, Key: " " + key + "\n", Events: []string{"alert.open", "freeze.start", "ask.create"}})
	alert := st.Call(t, s.Operator, api.RecordSignal, api.SignalRequest{Resource: "db", Kind: "down", Subject: "<!channel>"}).Alert
	st.Call(t, s.Client(s.Agent("dev")), api.CreateAsk, api.AskRequest{Reason: hostile})
	st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Reason: "r"})
	st.Call(t, s.Operator, api.EndFreeze, api.UnfreezeRequest{})
	st.Call(t, s.Operator, api.RecordSignal, api.SignalRequest{Resource: "db", Kind: "up", Subject: "<!channel>"})
	awaitAllClear(t, s, "db")
	flush(t, s, hook)

	var story []string
	open := map[string]string{}
	for i, body := range pagerDuty.got() {
		var e struct {
			RoutingKey string `json:"routing_key"`
			Action     string `json:"event_action"`
			DedupKey   string `json:"dedup_key"`
			Links      []struct{ Href string }
			Payload    struct {
				Summary, Source, Severity, Class string
				Details                          struct{ Text string } `json:"custom_details"`
			}
		}
		if err := json.Unmarshal([]byte(body), &e); err != nil || e.RoutingKey != key || e.DedupKey == "" {
			t.Fatalf("%s: %v", body, err)
		}
		if p := e.Payload; e.Action == "trigger" {
			if p.Summary == "" || p.Source != s.URL || !isInert(p.Summary+p.Details.Text) || p.Class == "ask.create" && p.Details.Text == "" {
				t.Error(body)
			}
			open[e.DedupKey] = p.Class + " " + p.Severity
		}
		if i == 0 && e.Links[0].Href != fmt.Sprintf("%s/alerts/%d?from=message", s.URL, alert) {
			t.Error(body)
		}
		story = append(story, e.Action+" "+open[e.DedupKey])
	}
	const want = "trigger alert.open critical, trigger ask.create info, trigger freeze.start critical, resolve freeze.start critical, " +
		"resolve alert.open critical, trigger webhook.test info, resolve webhook.test info"
	if got := strings.Join(story, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestClosingAFrozenSpaceResolvesItsIncident(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	pagerDuty := listen(t, func(w http.ResponseWriter, _ string) { w.WriteHeader(http.StatusAccepted) })
	hook := create(t, s, api.WebhookRequest{URL: pagerDuty.URL, Format: api.FormatPagerDuty, Key: strings.Repeat("k", 32)})
	st.Call(t, s.Operator, api.CreateSpace, api.SpaceRequest{Name: "run"})
	st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Space: "run", Reason: "r"})
	if closed := st.Call(t, s.Operator, api.CloseSpace, api.EndSpaceRequest{Name: "run", Reason: "r"}); closed.State != api.SpaceClosed || closed.Freeze.Frozen {
		t.Errorf("the space is %s, and its freeze %+v", closed.State, closed.Freeze)
	}
	if _, err := client.Call(t.Context(), s.Operator, api.StartFreeze, api.FreezeRequest{Space: "run", Reason: "r"}); api.CodeOf(err) != api.CodeArchived {
		t.Errorf("freezing a closed space: %v", err)
	}
	flush(t, s, hook)

	var story []string
	for _, body := range pagerDuty.got() {
		var e struct {
			Action   string `json:"event_action"`
			DedupKey string `json:"dedup_key"`
		}
		if err := json.Unmarshal([]byte(body), &e); err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(e.DedupKey, "freeze/run") {
			story = append(story, e.Action)
		}
	}
	if got := strings.Join(story, ", "); got != "trigger, resolve" {
		t.Errorf("got %s of %s", got, pagerDuty.got())
	}
}
