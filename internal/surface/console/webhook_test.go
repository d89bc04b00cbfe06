package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	st "example.org/commons/internal/server/servertest"
)

func TestEachMessageLinksToAStopThatTakesOneClick(t *testing.T) {
	t.Parallel()
	s, heard := st.Start(t, st.Options{}), make(chan api.Notification, 100)
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var n api.Notification
		must(0, json.NewDecoder(r.Body).Decode(&n))
		heard <- n
	}))
	defer endpoint.Close()
	v := signedIn(t, s, "")
	refused := v.act("/webhooks", "create-webhook", "url", endpoint.URL+"/hush", "format", "pagerduty", "key", "hush")
	if refused.has(t, 422, "“Key” must be the 32 characters"); strings.Contains(refused.body, "hush") {
		t.Error("a refused form shows its secrets")
	}
	v.act("/webhooks", "create-webhook", "url", endpoint.URL, "format", "standard", "key", "", "space", "", "resource", "", "severity", "").has(t, 200, "You added")

	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db"})
	st.Call(t, s.Operator, api.CreateSpace, api.SpaceRequest{Name: "run"})
	dev := s.Client(s.Agent("dev", "use:db"))
	st.Call(t, dev, api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: "Migrate", Plan: "p"})
	st.Call(t, s.Operator, api.RecordSignal, api.SignalRequest{Resource: "db", Kind: "down", Subject: "a"})
	st.Call(t, s.Operator, api.CreateReport, api.ReportRequest{Post: st.Call(t, dev, api.CreatePost, api.PostRequest{Board: "general", Body: "b"}).ID, Reason: "r"})
	st.Call(t, dev, api.CreateAsk, api.AskRequest{Reason: "r"})
	st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Space: "run", Reason: "r"})
	v.act("/webhooks", "test-webhook", "id", st.Call(t, s.Operator, api.ListWebhooks, api.None{}).Webhooks[0].ID).has(t, 200, "took the sample")

	for _, c := range [][2]string{{"proposal.create", "place-hold"}, {"alert.open", "place-hold"}, {"post.report", "moderate"}, {"ask.create", "suspend"}, {"freeze.start", "end-freeze"}} {
		n := <-heard
		if n.Type != c[0] {
			t.Fatalf("got %s, want %s", n.Type, c[0])
		}
		path := strings.TrimPrefix(n.Data.URL, s.URL)
		stranger(t, s).get(path).has(t, http.StatusUnauthorized, "Sign in")
		clickOnce(t, v, path, c[1])
	}
}

func TestAlertsOfTheDemoOfferAStopThatTakesOneClick(t *testing.T) {
	t.Parallel()
	s, _ := startDemo(t)
	v := signedIn(t, s, "")
	clickOnce(t, v, fmt.Sprintf("/findings/%d?from=message", awaitAlert(t, s, api.AlertNamesAsMessages)), "suspend-finding")
}

func TestAlertsOnAgentsAndMonitorsOfferAStopThatTakesOneClick(t *testing.T) {
	t.Parallel()
	s, _ := startAlerted(t)
	v := signedIn(t, s, "")
	for _, c := range []struct {
		kind               api.AlertKind
		operation, stopped string
	}{
		{api.AlertRefiling, "place-hold", ""},
		{api.AlertRetries, "suspend-family", "eager"},
		{api.AlertSilentMonitor, "suspend", "docker"},
		{api.AlertInterrupted, "suspend", "other"},
		{api.AlertAsks, "suspend", "dev"},
	} {
		clickOnce(t, v, alertLink(t, s, c.kind), c.operation)
		if c.stopped != "" && st.Call(t, s.Operator, api.GetPrincipal, api.ByName{Name: c.stopped}).State != api.Suspended {
			t.Errorf("%s: %s is not suspended", c.kind, c.stopped)
		}
	}
}

func TestAlertsOnNoResourceOfferAStopThatTakesOneClick(t *testing.T) {
	t.Parallel()
	clock := &skippingClock{Clock: clockwork.NewRealClock()}
	s := st.Start(t, st.Options{Clock: clock, DiskSpace: func(string) (uint64, uint64, error) { return 4 << 30, 1 << 40, nil }})
	v, dev := signedIn(t, s, ""), s.Client(s.Agent("dev", "spawn"))
	for i := range policy.AgentSurgeFloor * 2 { // so that one minute has enough of them
		st.Call(t, dev, api.Spawn, api.SpawnRequest{Name: fmt.Sprint("sub-", i)})
	}
	st.Call(t, s.Operator, api.CreateSpace, api.SpaceRequest{Name: "run"})
	invite := st.Call(t, s.Operator, api.CreateInvite, api.InviteRequest{Space: "run", Uses: 5})
	for range invite.Uses {
		member := s.Client(st.Call(t, s.Client(""), api.Join, api.JoinRequest{Code: invite.Code}).Token)
		st.Call(t, member, api.PromiseHeartbeat, api.Heartbeat{Every: api.Duration(10 * time.Second)})
	}
	clock.Advance(30 * time.Second)

	clickOnce(t, v, alertLink(t, s, api.AlertAgentSurge), "suspend-family")
	clickOnce(t, v, alertLink(t, s, api.AlertWave), "start-freeze")
	if !st.Call(t, s.Operator, api.GetSpace, api.ByName{Name: "run"}).Freeze.Frozen || st.Call(t, s.Operator, api.GetFreeze, api.None{}).Frozen {
		t.Error("a wave in a space must freeze that space, and no more")
	}
	if s.Config.Database != "" { // whose disk a node cannot see
		return
	}
	clickOnce(t, v, alertLink(t, s, api.AlertLowDisk), "start-freeze")
	if !st.Call(t, s.Operator, api.GetFreeze, api.None{}).Frozen {
		t.Error("the low disk's page froze nobody")
	}
}

func alertLink(t *testing.T, s *st.Server, kind api.AlertKind) string {
	t.Helper()
	return fmt.Sprintf("/alerts/%d?from=message", awaitAlert(t, s, kind))
}

// clickOnce sends a form that is a bare button, with nothing typed. It passes over the buttons that every page has.
func clickOnce(t *testing.T, v *visitor, path, operation string) {
	t.Helper()
	_, main, _ := strings.Cut(v.get(path).body, "<main")
	form := regexp.MustCompile(`<form class="inline" method="post"><input type="hidden" name="_do" value="` + operation + `">(.*?)<button`).FindStringSubmatch(main)
	if form == nil {
		t.Fatalf("%s has no button for %s", path, operation)
	}
	var pairs []any
	for _, hidden := range regexp.MustCompile(`name="(.*?)" value="(.*?)"`).FindAllStringSubmatch(form[1], -1) {
		pairs = append(pairs, hidden[1], hidden[2])
	}
	if got := v.act(path, operation, pairs...); got.status != http.StatusOK || strings.Contains(got.body, "Nothing was changed") {
		t.Errorf("%s on %s: status %d, or nothing changed", operation, path, got.status)
	}
}
