package intake_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/agent/monitor"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/text/intake"
)

func read(t testing.TB, stream string, format intake.Format) string {
	var out []string
	err := intake.Read(strings.NewReader(stream), format,
		func(s api.SignalRequest) error { out = append(out, s.Kind+" "+s.Subject); return nil },
		func(line int, _ error) { out = append(out, fmt.Sprint("skip ", line)) })
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(out, ", ")
}

const dockerStream = `{"Type":"container","Action":"start","Actor":{"ID":"a1","Attributes":{"name":"box-1"}},"time":1,"timeNano":1}
{"Type":"container","Action":"die","Actor":{"ID":"a1","Attributes":{"exitCode":"137","name":"box-1"}},"scope":"local","time":2,"timeNano":2}
{"Type":"container","Action":"die","Actor":{"ID":"a2","Attri

{"status":"die","id":"a3","from":"img","Type":"container","Action":"die","Actor":{"ID":"a3","Attributes":{"exitCode":"0"}},"timeNano":3}
Error response from daemon
{"Type":"container","Action":"die","Actor":{"ID":"a4"},"timeNano":"soon"}
{"Type":"container","Action":"die","Actor":{"ID":"a5"},"timeNano":5}`

func kubernetesStream() string {
	var out bytes.Buffer
	for _, event := range []string{
		`{"kind":"Event","type":"Normal","reason":"Killing","count":1,"metadata":{"uid":"u1"},"involvedObject":{"kind":"Pod","namespace":"n","name":"p1"}}`,
		`{"kind":"Event","reason":"Pulled","involvedObject":{"kind":"Pod","name":"p1"}}`,
		`{"type":"ADDED","object":{"reason":"Evicted","series":{"count":2},"lastTimestamp":null,"involvedObject":{"kind":"Pod","namespace":"n","name":"p2"}}}`,
		`{"type":"DELETED","object":{"reason":"Evicted","involvedObject":{"kind":"Pod","namespace":"n","name":"p3"}}}`,
		`{"reason":"TaintManagerEviction","message":"Cancelling deletion of Pod n/p4","involvedObject":{"kind":"Pod","namespace":"n","name":"p4"}}`,
		`{"reason":"TaintManagerEviction","note":"Cancelling deletion of Pod n/p4","regarding":{"kind":"Pod","namespace":"n","name":"p4"}}`,
		`{"reason":"TaintManagerEviction","message":"Marking for deletion Pod n/p5","involvedObject":{"kind":"Pod","namespace":"n","name":"p5"}}`,
		`{"reason":"OOMKilling","message":"Killed process 7 (python)","involvedObject":{"kind":"Node","name":"w1"}}`,
		`{"reason":"NodeNotReady","involvedObject":{"kind":"Node","name":"w2"}}`,
	} {
		_ = json.Indent(&out, []byte(event+"\n"), "", "    ")
	}
	return out.String()
}

func TestStreamsAreReadPastBrokenRecords(t *testing.T) {
	const docker = "reset box-1, skip 3, skip 6, skip 7, reset a5"
	kubernetes := kubernetesStream()
	for _, c := range [][2]string{
		{read(t, dockerStream, intake.Docker), docker},
		{read(t, "\ufeff"+strings.ReplaceAll(dockerStream, "\n", "\r\n"), intake.Docker), docker},
		{read(t, `{"a":"`+strings.Repeat("x", 3<<20)+"\"}\n"+dockerStream[strings.LastIndex(dockerStream, "\n")+1:], intake.Docker), "skip 1, reset a5"},
		{read(t, kubernetes, intake.Kubernetes), "reset n/p1, reset n/p2, reset n/p5, reset node w1"},
		{read(t, "{\n    \"kind\": \"Ev\n"+kubernetes+"{\n", intake.Kubernetes), fmt.Sprint("skip 1, reset n/p1, reset n/p2, reset n/p5, reset node w1, skip ", strings.Count(kubernetes, "\n")+3)},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzStreams(f *testing.F) {
	f.Add(dockerStream)
	f.Add(kubernetesStream())
	f.Fuzz(func(t *testing.T, junk string) {
		// Whatever came before, the next whole record is read.
		const good = `{"Type":"container","Action":"die","Actor":{"ID":"last"}}`
		if got := read(t, junk+"\n"+good, intake.Docker); !strings.HasSuffix(got, "reset last") {
			t.Errorf("got %q", got)
		}
		read(t, junk, intake.Kubernetes)
		_, _ = intake.Alertmanager([]byte(`{"alerts":[`+junk), false, "db")
	})
}

type watched struct {
	*st.Server
	t      *testing.T
	token  string
	cursor string
}

func watch(t *testing.T) *watched {
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db"})
	m := st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{Name: "monitor", Kind: api.Monitor, Scopes: []string{"signal:db"}})
	return &watched{Server: s, t: t, token: m.Token}
}

// hears waits for the operator's next item.
func (w *watched) hears(words string) {
	w.t.Helper()
	inbox := st.Call(w.t, w.Operator, api.GetInbox, api.InboxRequest{Wait: api.Duration(50 * time.Second), Limit: 1, Cursor: w.cursor})
	if w.cursor = inbox.Cursor; len(inbox.Items) == 0 || !strings.Contains(inbox.Items[0].Post.Body, words) {
		w.t.Fatalf("got %+v, want %q", inbox.Items, words)
	}
}

func TestCloudEventsInEachForm(t *testing.T) {
	w := watch(t)
	const event = `{"specversion":"1.0","id":"%d","source":"/fleet","type":"org.example.sandbox.reset","subject":"box-%[1]d","resource":"db","data":{"a":1}}`
	for _, c := range []struct {
		path, body, want string
		headers          []string
	}{
		{"", fmt.Sprintf(event, 1), `"recorded":1`, []string{"Content-Type", "application/cloudevents+json; charset=utf-8"}},
		{"/cloudevents", "[" + fmt.Sprintf(event, 1) + "," + fmt.Sprintf(event, 2) + "]", `"recorded":1,"repeats":1`, []string{"Content-Type", "application/cloudevents-batch+json"}},
		{"?resource=db", "any bytes", `"repeats":1`, []string{"ce-specversion", "1.0", "ce-id", "2", "ce-source", "%2Ffleet", "ce-type", "reset"}},
		{"/cloudevents", `{"source":"s","type":"t"}`, `"status":422`, nil},
		{"/cloudevents", `{"id":7}`, `"field":"id"`, nil},
		{"/alertmanager", `{"version":"4"}`, `"field":"alerts"`, nil},
	} {
		if got := w.Send(w.token, "POST", "/v1/signals"+c.path, c.body, c.headers...); !bytes.Contains(got.Body, []byte(c.want)) {
			t.Errorf("%+v: %s", c, got.Body)
		}
	}
}

func TestAProbeReportsDownAndUp(t *testing.T) {
	w := watch(t)
	var status atomic.Int64
	status.Store(http.StatusBadGateway)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	defer service.Close()
	target, _ := url.Parse(service.URL + "/healthz?key=private")
	m, ended := monitor.Monitor{Client: w.Client(w.token), Resource: "db", Tell: func(string, ...any) {}}, make(chan error, 1)
	go func() { ended <- m.Probe(t.Context(), target, time.Millisecond, 3) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	w.hears("/healthz`")
	status.Store(http.StatusOK)
	w.hears("All clear")
}

func TestACloudEventsKindIsNotItsVersion(t *testing.T) {
	for eventType, want := range map[string]string{
		"com.example.object.deleted.v2": "deleted", "org.example.reset.V1beta1": "reset", "dev.cdevents.service.removed.0.1.1": "removed",
		"google.cloud.storage.object.v1.deleted": "deleted", "org.example.s3": "s3", "org.example.vanished": "vanished", "v2": "v2",
	} {
		got, err := intake.CloudEvents(nil, fmt.Appendf(nil, `{"id":"1","source":"s","type":%q}`, eventType), "db")
		if err != nil || got[0].Kind != want {
			t.Errorf("%s: got %+v, %v", eventType, got, err)
		}
	}
}
