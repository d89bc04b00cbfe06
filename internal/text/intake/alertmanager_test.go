package intake_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/text/intake"
)

func TestTheStartOfAGroupGivesItsWholeAlerts(t *testing.T) {
	const first, second = `{"status":"firing","alerts":[{"status":"firing","fingerprint":"a"}`, `,{"labels":{"pod":"p"},"fingerprint":"b"}`
	const body = first + second + `],"truncatedAlerts":0,"version":"4"}`
	for n := 1; n < len(body); n++ {
		signals, unread := 0, 1
		switch {
		case n > len(first+second):
			signals, unread = 2, 0
		case n == len(first+second):
			signals = 2
		case n >= len(first):
			signals = 1
		}
		if g, err := intake.Alertmanager([]byte(body[:n]), false, "db"); err != nil || len(g.Signals) != signals || len(g.Unread) != unread {
			t.Errorf("%s: got %+v, %v", body[:n], g, err)
		}
		if _, err := intake.Alertmanager([]byte(body[:n]), true, "db"); err == nil {
			t.Errorf("%s passed as a whole message", body[:n])
		}
	}
}

// leftOut gives what the operator can learn of the open alert about what was left out.
func (w *watched) leftOut() string {
	var subjects []string
	for _, a := range st.Call(w.t, w.Operator, api.ListAlerts, api.ListAlertsRequest{}).Alerts {
		if a.Kind != api.AlertLeftOut {
			continue
		}
		for _, s := range st.Call(w.t, w.Operator, api.GetAlert, api.ByID{ID: a.ID}).Subjects {
			subjects = append(subjects, s.Subject)
		}
	}
	return strings.Join(subjects, "\n")
}

func TestNoAlertLosesItsGroup(t *testing.T) {
	w := watch(t)
	st.Call(t, w.Operator, api.CreateResource, api.ResourceRequest{Name: "other"})
	alert := func(name, labels string) string {
		return fmt.Sprintf(`{"status":"firing","fingerprint":%q,"labels":{%s}}`, name, labels)
	}
	send := func(token, want string, alerts ...string) {
		t.Helper()
		got := w.Send(token, "POST", "/v1/signals/alertmanager?resource=db", `{"alerts":[`+strings.Join(alerts, ",")+`]}`)
		if !strings.Contains(string(got.Body), want) {
			t.Errorf("got %s, want %s", got.Body, want)
		}
	}
	agent := w.Agent("ada")
	send(agent, `"status":40`, alert("a", `"commons_resource":"gone"`))
	if got := w.leftOut(); got != "" {
		t.Errorf("one who is no monitor raised an alert: %s", got)
	}

	long := `"alertname":"` + strings.Repeat("é", 2000) + `\u0000"`
	mixed := []string{
		alert("b", `"commons_resource":"other"`), alert("c", `"commons_kind":"not a kind"`), alert("d", `"pod":"`+agent+`"`),
		alert("e", long), alert("f", long), alert("g", `"pod":"\u0000","commons_resource":" DB "`),
	}
	send(w.token, `"recorded":3,"repeats":0,"left_out":3`, mixed...)
	send(w.token, `"recorded":0,"repeats":3,"left_out":3`, mixed...)
	send(w.token, `"status":404`, alert("h", `"commons_resource":"gone"`))
	send(w.token, `"recorded":1,"repeats":0,"left_out":1`, alert("i", ""), alert("j", `"x":"`+strings.Repeat("x", 17<<20)+`"`))
	w.Send(w.token, "POST", "/v1/signals/alertmanager", `{"alerts":[],"truncatedAlerts":2}`)
	got := w.leftOut()
	for _, want := range []string{
		`b, for "other": the sender `, `c, for "db": its kind is missing or not valid`, "looks like a secret",
		`h, for "gone": the sender can see no such resource`, "past the first 1 of a message", "2 alerts that Alertmanager cut",
	} {
		if strings.Count(got, want) != 1 || strings.Contains(got, agent) {
			t.Errorf("want %q once, and no token, in:\n%s", want, got)
		}
	}
	if seen := st.Call(t, w.Client(w.Agent("bob")), api.ListSignals, api.ListSignalsRequest{Kind: api.SignalLeftOut}).Signals; len(seen) > 0 {
		t.Errorf("an agent sees %+v", seen)
	}
}

func TestARealAlertmanager(t *testing.T) {
	program, w, dir, address := st.Program(t, "prometheus-alertmanager"), watch(t), t.TempDir(), st.FreeAddress(t)
	err := os.WriteFile(filepath.Join(dir, "config.yml"), fmt.Appendf(nil, `
route: { receiver: commons, group_wait: 0s, group_interval: 1s }
receivers:
  - name: commons
    webhook_configs:
      - url: %s/v1/signals/alertmanager?resource=db
        http_config: { authorization: { credentials: %s } }
`, w.Operator.URL(), w.token), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, "--config.file="+dir+"/config.yml", "--storage.path="+dir, "--web.listen-address="+address, "--cluster.listen-address=")
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })

	began := time.Now().Add(-time.Minute).Format(time.RFC3339)
	send := func(endsIn time.Duration, labels, summary string) {
		body := fmt.Sprintf(`[{"labels":{%s},"annotations":{"summary":%q},"startsAt":%q,"endsAt":%q}]`, labels, summary, began, time.Now().Add(endsIn).Format(time.RFC3339))
		for poll, deadline := time.Tick(20*time.Millisecond), time.Now().Add(time.Minute); time.Now().Before(deadline); <-poll { // until it listens
			req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+"/api/v2/alerts", strings.NewReader(body))
			req.Header.Set("Content-Type", "application/json")
			if reply, err := http.DefaultClient.Do(req); err == nil {
				_ = reply.Body.Close()
				return
			}
		}
	}
	// From here on, each message has this alert too, and is over 1 MiB.
	send(time.Hour, `"alertname":"Stray","commons_resource":"gone"`, strings.Repeat("x", 2<<20))
	w.hears("could not take all")
	const disk = `"alertname":"DiskFull","instance":"db-1"`
	for range 2 { // with the same startsAt
		send(time.Hour, disk, "")
		w.hears("DiskFull db-1")
		send(-time.Second, disk, "")
		w.hears("All clear")
	}
	if got := w.leftOut(); !strings.HasPrefix(got, "Stray ") || strings.Contains(got, "\n") {
		t.Errorf("left out: %s", got)
	}
}
