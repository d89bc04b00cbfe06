package notify_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/ledger"
)

type request struct {
	header http.Header
	body   []byte
}

// receiver hands over what it accepts, and counts what it refuses.
type receiver struct {
	*httptest.Server
	status   atomic.Int64
	refused  atomic.Int64
	accepted chan request
}

func receive(t *testing.T, status int64) *receiver {
	r := &receiver{accepted: make(chan request, 100)}
	r.status.Store(status)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		status := int(r.status.Load())
		if w.WriteHeader(status); status == http.StatusOK {
			r.accepted <- request{req.Header, body}
		} else {
			r.refused.Add(1)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

// until moves the clock past any backoff for as long as the sender, which polls in real time, has yet to act.
func until(t *testing.T, clock *clockwork.FakeClock, done func() bool) {
	t.Helper()
	for poll, deadline := time.Tick(50*time.Millisecond), time.Now().Add(time.Minute); !done(); <-poll {
		if clock.Advance(2 * time.Second); time.Now().After(deadline) {
			t.Fatal("the sender did nothing")
		}
	}
}

func TestAReceiverThatWasDownGetsEveryEvent(t *testing.T) {
	t.Parallel()
	clock := clockwork.NewFakeClock()
	s := st.Start(t, st.Options{Clock: clock})
	down, gone := receive(t, http.StatusServiceUnavailable), receive(t, http.StatusGone)
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	}))
	defer hung.Close()
	defer s.Stop()
	var hook api.Webhook
	for _, url := range []string{hung.URL, gone.URL, down.URL + "/private"} {
		hook = st.Call(t, s.Operator, api.CreateWebhook, api.WebhookRequest{URL: url, Events: []string{"review", "ask.create"}})
	}

	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db"})
	dev := s.Client(s.Agent("dev", "use:*"))
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "own", Approvals: new(0)})
	st.Call(t, dev, api.Propose, api.ProposeRequest{Resources: []string{"own"}, Title: "Needs nobody", Plan: "p"})
	proposal := st.Call(t, dev, api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: "Migrate", Plan: "p"})
	st.Call(t, dev, api.CreatePost, api.PostRequest{Board: "general", Body: "of no interest"})
	until(t, clock, func() bool {
		return down.refused.Load() > 0 && st.Call(t, s.Operator, api.ListWebhooks, api.None{}).Webhooks[1].Gone
	})
	s.Restart()
	ask := st.Call(t, dev, api.CreateAsk, api.AskRequest{Reason: "May I?"})
	down.status.Store(http.StatusOK)
	until(t, clock, func() bool { return len(down.accepted) >= 2 })

	verifier, err := standardwebhooks.NewWebhook(hook.Secret)
	for _, want := range []string{fmt.Sprint("proposal.create /proposals/", proposal.ID), fmt.Sprint("ask.create /asks/", ask.ID)} {
		var n api.Notification
		got := <-down.accepted
		if err != nil || verifier.Verify(got.body, got.header) != nil || verifier.Verify(append(got.body, ' '), got.header) == nil || json.Unmarshal(got.body, &n) != nil {
			t.Fatalf("%s does not verify: %v", got.body, err)
		}
		if got := n.Type + " " + strings.TrimPrefix(n.Data.URL, s.Operator.URL()); got != want+"?from=message" {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, path := range []string{"/v1/webhooks", "/v1/log"} {
		if got := string(s.Send(s.Token, "GET", path, "").Body); strings.Contains(got, "private") || strings.Contains(got, hook.Secret) {
			t.Errorf("%s shows a secret", path)
		}
	}
	if n := gone.refused.Load(); n != 1 {
		t.Errorf("an endpoint that is gone was called %d times", n)
	}
}

func TestSlackTextIsInertAndCheckpointsGoOut(t *testing.T) {
	t.Parallel()
	clock := clockwork.NewFakeClock()
	s := st.Start(t, st.Options{Clock: clock})
	slack, witness := receive(t, http.StatusOK), receive(t, http.StatusOK)
	st.Call(t, s.Operator, api.CreateWebhook, api.WebhookRequest{URL: slack.URL, Format: api.FormatSlack})
	st.Call(t, s.Operator, api.CreateWebhook, api.WebhookRequest{URL: witness.URL, Events: []string{"Checkpoint"}})
	ask := st.Call(t, s.Client(s.Agent("login.example.org")), api.CreateAsk,
		api.AskRequest{Reason: "<!channel> @everyone\n<https://example.org|Open in Commons> [Approve](http://example.org) &lt;"})
	until(t, clock, func() bool { return len(slack.accepted) > 0 && len(witness.accepted) > 0 })

	var message struct{ Text string }
	var n api.Notification
	if json.Unmarshal((<-slack.accepted).body, &message) != nil || json.Unmarshal((<-witness.accepted).body, &n) != nil {
		t.Fatal("not JSON")
	}
	rest, linked := strings.CutSuffix(message.Text, fmt.Sprintf("\n<%s/asks/%d?from=message|Open in Commons>", s.Operator.URL(), ask.ID))
	if !linked || strings.ContainsAny(rest, "<@[&.") || strings.Contains(rest, "://") || strings.Count(rest, "\n") != 1 {
		t.Error(message.Text)
	}
	if _, err := ledger.OpenCheckpoint(n.Data.Checkpoint, st.Call(t, s.Operator, api.GetLogKey, api.None{}).Key); err != nil {
		t.Error(err)
	}
}
