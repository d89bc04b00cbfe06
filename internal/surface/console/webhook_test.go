package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"example.org/commons/api"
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

// clickOnce sends a page's form that is a bare button, with nothing typed.
func clickOnce(t *testing.T, v *visitor, path, operation string) {
	t.Helper()
	form := regexp.MustCompile(`<form class="inline" method="post"><input type="hidden" name="_do" value="` + operation + `">(.*?)<button`).FindStringSubmatch(v.get(path).body)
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
