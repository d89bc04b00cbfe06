package notify_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

// endpoint answers as it is told to, and keeps what it was sent.
type endpoint struct {
	URL    string
	mu     sync.Mutex
	bodies []string
}

func listen(t *testing.T, answer func(w http.ResponseWriter, body string)) *endpoint {
	e := &endpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.bodies = append(e.bodies, string(body))
		if answer != nil {
			answer(w, string(body))
		}
	}))
	t.Cleanup(server.Close)
	e.URL = server.URL
	return e
}

func (e *endpoint) got() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.bodies)
}

func (e *endpoint) count(text string) int { return strings.Count(strings.Join(e.got(), "\n"), text) }

func create(t *testing.T, s *st.Server, in api.WebhookRequest) api.ByID {
	t.Helper()
	return api.ByID{ID: st.Call(t, s.Operator, api.CreateWebhook, in).ID}
}

func sample(t *testing.T, s *st.Server, hook api.ByID) api.WebhookTest {
	t.Helper()
	return st.Call(t, s.Operator, api.TestWebhook, api.WebhookTestRequest{ID: hook.ID, Wait: api.Duration(time.Minute)})
}

// flush returns once a webhook has been sent all that came before.
func flush(t *testing.T, s *st.Server, hook api.ByID) {
	t.Helper()
	if test := sample(t, s, hook); !test.Delivered {
		t.Fatalf("the sample came to %+v", test)
	}
}

func TestSlackGetsOneMessageASecondAndItsRetryAfter(t *testing.T) {
	t.Parallel()
	clock := clockwork.NewFakeClock()
	s := st.Start(t, st.Options{Clock: clock})
	if s.Config.Database != "" {
		s.Beside()
	}
	var times []time.Time
	slack := listen(t, func(w http.ResponseWriter, _ string) {
		if times = append(times, clock.Now()); len(times) == 4 {
			w.Header().Set("Retry-After", "30")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	for range 2 { // to one channel
		create(t, s, api.WebhookRequest{URL: slack.URL, Format: api.FormatSlack})
	}
	dev := s.Client(s.Agent("dev"))
	st.Call(t, dev, api.CreateAsk, api.AskRequest{Reason: "first"})
	st.Call(t, dev, api.CreateAsk, api.AskRequest{Reason: "second"})
	// The sender looks more than once in each of the clock's seconds.
	for poll, deadline := time.Tick(50*time.Millisecond), time.Now().Add(time.Minute); len(slack.got()) < 4; <-poll {
		if clock.Advance(100 * time.Millisecond); time.Now().After(deadline) {
			t.Fatal(slack.got())
		}
	}
	until(t, clock, func() bool { return len(slack.got()) == 5 })

	for i, least := range []time.Duration{time.Second, time.Second, time.Second, 30 * time.Second} {
		if gap := times[i+1].Sub(times[i]); gap < least {
			t.Errorf("message %d came after %s, and not %s", i+2, gap, least)
		}
	}
	if slack.count("first") != 2 || slack.count("second") != 3 || !strings.Contains(slack.got()[1], "first") {
		t.Error(slack.got())
	}
}

func TestARefusedMessageIsSetAsideAndOperatorsAreTold(t *testing.T) {
	t.Parallel()
	clock := clockwork.NewFakeClock()
	s := st.Start(t, st.Options{Clock: clock})
	picky := listen(t, func(w http.ResponseWriter, body string) {
		if strings.Contains(body, "indigestible") {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	hook := create(t, s, api.WebhookRequest{URL: picky.URL + "/private"})
	dev := s.Client(s.Agent("dev"))
	refused := st.Call(t, dev, api.CreateAsk, api.AskRequest{Reason: "indigestible"}).ID
	st.Call(t, dev, api.CreateAsk, api.AskRequest{Reason: "wholesome"})
	told := fmt.Sprintf("Webhook %d to %s refused event %d", hook.ID, strings.TrimPrefix(picky.URL, "http://"), refused)
	until(t, clock, func() bool { return picky.count(told) > 0 })

	if picky.count("indigestible") != 3 || picky.count("wholesome") != 1 {
		t.Error(picky.got())
	}
	if h := st.Call(t, s.Operator, api.ListWebhooks, api.None{}).Webhooks[0]; !slices.Equal(h.SetAside, []int64{refused}) || h.Failures != 0 {
		t.Errorf("%+v", h)
	}
	if inbox := string(s.Send(s.Token, "GET", "/v1/inbox", "").Body); !strings.Contains(inbox, told) || strings.Contains(inbox, "private") {
		t.Error(inbox)
	}
	st.Call(t, s.Operator, api.DeleteWebhook, hook)
	until(t, clock, func() bool {
		return !slices.ContainsFunc(st.Call(t, s.Operator, api.ListAlerts, api.ListAlertsRequest{}).Alerts, func(a api.Alert) bool { return a.Kind == api.AlertWebhook })
	})
}

func TestAWebhookGetsOnlyWhatIsWithinItsLimits(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateSpace, api.SpaceRequest{Name: "run"})
	for _, name := range []string{"db", "cache"} {
		st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: name})
	}
	cases := []struct {
		limits api.WebhookRequest
		want   string
		hook   api.ByID
		to     *endpoint
	}{
		{want: "alert.open alert.open proposal.create ask.create ask.create post.report freeze.start alert.close"},
		{limits: api.WebhookRequest{Space: " Run"}, want: "ask.create freeze.start"},
		{limits: api.WebhookRequest{Resource: "#DB"}, want: "alert.open proposal.create alert.close"},
		{limits: api.WebhookRequest{Resource: "db", Events: []string{"hold", "proposal.veto"}}, want: "hold.place proposal.veto"},
		{limits: api.WebhookRequest{Severity: api.SeverityWarning}, want: "alert.open alert.open post.report freeze.start alert.close"},
		{limits: api.WebhookRequest{Severity: api.SeverityCritical, Resource: "cache"}, want: "alert.open"},
	}
	for i := range cases {
		c := &cases[i]
		c.to = listen(t, nil)
		c.limits.URL = c.to.URL
		c.hook = create(t, s, c.limits)
	}
	dev := s.Client(s.Agent("dev", "use:*"))
	member := s.Client(st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{Name: "run.worker"}).Token)
	st.Call(t, s.Operator, api.RecordSignal, api.SignalRequest{Resource: "db", Kind: "down", Subject: "a"})
	st.Call(t, s.Operator, api.RecordSignal, api.SignalRequest{Resource: "cache", Kind: "down", Subject: "a"})
	proposal := st.Call(t, dev, api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: "Migrate", Plan: "p"}).ID
	st.Call(t, dev, api.CreateAsk, api.AskRequest{Reason: "r"})
	st.Call(t, member, api.CreateAsk, api.AskRequest{Reason: "r"})
	st.Call(t, dev, api.CreateReport, api.ReportRequest{Post: st.Call(t, dev, api.CreatePost, api.PostRequest{Board: "general", Body: "b"}).ID, Reason: "r"})
	st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Space: "run", Reason: "r"})
	st.Call(t, s.Operator, api.PlaceHold, api.HoldRequest{Resource: "db", Reason: "r"})
	st.Call(t, s.Operator, api.PlaceHold, api.HoldRequest{Resource: "cache", Reason: "r"})
	st.Call(t, s.Operator, api.Veto, api.EndRequest{ID: proposal, Reason: "r"})
	st.Call(t, s.Operator, api.RecordSignal, api.SignalRequest{Resource: "db", Kind: "up", Subject: "a"})
	awaitAllClear(t, s, "db")

	for _, c := range cases {
		flush(t, s, c.hook)
		var got []string
		for _, body := range c.to.got() {
			var n api.Notification
			if err := json.Unmarshal([]byte(body), &n); err != nil {
				t.Fatal(err)
			}
			got = append(got, n.Type)
		}
		if got := strings.Join(got, " "); got != c.want+" webhook.test" {
			t.Errorf("%+v got %s, want %s", c.limits, got, c.want)
		}
	}
}

func awaitAllClear(t *testing.T, s *st.Server, resource string) {
	t.Helper()
	for poll, deadline := time.Tick(20*time.Millisecond), time.Now().Add(time.Minute); time.Now().Before(deadline); <-poll {
		if !slices.ContainsFunc(st.Call(t, s.Operator, api.ListAlerts, api.ListAlertsRequest{}).Alerts, func(a api.Alert) bool { return a.Resource == resource }) {
			return
		}
	}
	t.Fatal("there was no all-clear")
}

func TestNoRefusalOrFailureRepeatsASecret(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	parrot := listen(t, func(w http.ResponseWriter, _ string) {
		w.Header().Set("Location", "http://%zz/hush") // which Go's error would quote
		w.WriteHeader(http.StatusFound)
	})
	url := parrot.URL + "/hush"
	for field, in := range map[string]api.WebhookRequest{
		"url must start":       {URL: "hush"},
		"url must end":         {URL: parrot.URL + "/?hush", Format: api.FormatNtfy},
		"key must be the 32":   {URL: url, Format: api.FormatPagerDuty, Key: "hush"},
		"key must be one word": {URL: url, Format: api.FormatNtfy, Key: "hush\nX-Actions: view"},
		"key is only":          {URL: url, Key: "hush"},
		"200":                  {URL: url, Format: api.FormatNtfy, Key: strings.Repeat("hush", 60)},
		"nowhere":              {URL: url, Space: "nowhere"},
		"nothing":              {URL: url, Resource: "nothing"},
		"severity":             {URL: url, Severity: "dire"},
	} {
		if _, err := client.Call(t.Context(), s.Operator, api.CreateWebhook, in); err == nil || !strings.Contains(err.Error(), field) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", field, err)
		}
	}
	hook := create(t, s, api.WebhookRequest{URL: url, Format: api.FormatNtfy, Key: "tk_hush"})
	if test := sample(t, s, hook); test.Delivered || test.Error != "its answer could not be read" {
		t.Errorf("%+v", test)
	}
	for _, path := range []string{"/v1/webhooks", "/v1/log"} {
		if got := string(s.Send(s.Token, "GET", path, "").Body); strings.Contains(got, "hush") {
			t.Errorf("%s shows a secret: %s", path, got)
		}
	}
}
