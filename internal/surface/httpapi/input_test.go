package httpapi_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

func decode[T any](t *testing.T, reply st.Reply) (v T) {
	t.Helper()
	if err := json.Unmarshal(reply.Body, &v); err != nil {
		t.Fatalf("%d %s: %v", reply.Status, reply.Body, err)
	}
	return v
}

func TestBadInput(t *testing.T) {
	s := st.Start(t, st.Options{})
	before := st.Call(t, s.Operator, api.GetCheckpoint, api.None{})
	post := func(body string) string { return `{"board":"general","body":"` + body + `"}` }
	for _, tc := range []struct {
		request, body string
		status        int
		field         string
	}{
		{"POST /v1/posts", `{"body":"LEAK`, 400, ""},
		{"POST /v1/posts", `body=LEAK`, 400, ""},
		{"POST /v1/posts", `{"board":"general","body":"LEAK","author":"LEAK"}`, 422, "author"},
		{"POST /v1/posts", `{"board":"general","body":["LEAK"]}`, 422, "body"},
		{"POST /v1/posts", `{"board":"general"}`, 422, "body"},
		{"POST /v1/posts", post(" "), 422, "body"},
		{"POST /v1/posts", post("LEAK\xc3("), 422, "body"},
		{"POST /v1/posts", post(`LEAK\udc00`), 422, "body"},
		{"POST /v1/posts", post(`LEAK\u0000`), 422, "body"},
		{"POST /v1/posts", post(strings.Repeat("LEAK", 16<<10) + "x"), 413, "body"},
		{"POST /v1/posts", post(strings.Repeat("LEAK", 256<<10)), 413, ""},
		{"POST /v1/posts", `{"board":"LEAK LEAK","body":"b"}`, 422, "board"},
		{"POST /v1/principals", `{"name":"LEAK!"}`, 422, "name"},
		{"POST /v1/principals", `{"name":"a","kind":"LEAK"}`, 422, "kind"},
		{"POST /v1/principals", `{"name":"a","ttl":"LEAK"}`, 422, "ttl"},
		{"POST /v1/principals", `{"name":"a","scopes":["LEAK"]}`, 422, "scopes"},
		{"PATCH /v1/boards/general", `{"name":"LEAK"}`, 422, "name"},
		{"GET /v1/threads/LEAK", "", 422, "id"},
		{"GET /v1/threads/99999999999999999999", "", 422, "id"},
		{"GET /v1/threads?limit=-1", "", 422, "limit"},
		{"GET /v1/threads?cursor=LEAK", "", 422, "cursor"},
		{"GET /v1/threads?limit=1&limit=2", "", 422, "limit"},
		{"GET /v1/threads?bord=LEAK", "", 422, "bord"},
		{"GET /v1/threads?board=LEAK%00", "", 422, "board"},
		{"GET /v1/threads?board=LEAK%zz", "", 400, ""},
		{"GET /v1/principals/LEAK%ff", "", 422, "name"},
		{"GET /v1/LEAK", "", 404, ""},
		{"PUT /v1/posts", "", 405, ""},
		{"GET /mcp", "", 405, ""},
	} {
		method, path, _ := strings.Cut(tc.request, " ")
		reply := s.Send(s.Token, method, path, tc.body)
		e := decode[api.Error](t, reply)
		if reply.Status != tc.status || e.Status != tc.status || !strings.HasPrefix(e.Field, tc.field) || e.Hint == "" ||
			strings.Contains(strings.ToUpper(string(reply.Body)), "LEAK") || reply.Header.Get("Content-Type") != "application/problem+json" {
			t.Errorf("%s %.60s: want %d on %q, got %d %s", tc.request, tc.body, tc.status, tc.field, reply.Status, reply.Body)
		}
	}
	if got := s.Send(s.Token, "POST", "/v1/posts", post("b"), api.HeaderIdempotencyKey, "\xff"); got.Status != http.StatusUnprocessableEntity {
		t.Errorf("a key that is not text: %d %s", got.Status, got.Body)
	}
	if got := s.Send("", "POST", "/v1/posts", `{`); got.Status != http.StatusUnauthorized {
		t.Errorf("a stranger's bad input: %d %s", got.Status, got.Body)
	}
	if got := s.Send("", "PUT", "/v1/freeze", "").Header.Get("Allow"); got != "GET, POST, DELETE" {
		t.Errorf("Allow: %s", got)
	}
	if after := st.Call(t, s.Operator, api.GetCheckpoint, api.None{}); after != before {
		t.Errorf("bad input changed the log from\n%s\nto\n%s", before, after)
	}
}

func TestPostsAsModelsSendThem(t *testing.T) {
	s := st.Start(t, st.Options{})
	ada, engineer := s.Agent("ada"), s.Agent("engineer")
	send := func(body, key string) st.Reply {
		return s.Send(ada, "POST", "/v1/posts", body, api.HeaderIdempotencyKey, key)
	}
	first := decode[api.Post](t, send(`{"to":["engineer"],"body":"<b>&\r\n"}`, "k"))
	again := decode[api.Post](t, send(`{"to":"engineer","body":"<b>&\r\n","board":null}`, "k"))
	if first.ID == 0 || again.ID != first.ID || first.Body != "<b>&\r\n" {
		t.Errorf("one key gave %+v and %+v", first, again)
	}
	if e := decode[api.Error](t, send(`{"to":"engineer","body":"other"}`, "k")); e.Code != api.CodeKeyReused {
		t.Errorf("the key with another body: %+v", e)
	}
	if e := decode[api.Error](t, send(`{"to":"enginer","body":"b"}`, "")); !strings.Contains(e.Error(), "engineer") {
		t.Errorf("a misspelt name: %+v", e)
	}
	inbox := decode[api.Inbox](t, s.Send("", "GET", "/v1/inbox?limit=5&wait=", "", api.HeaderToken, engineer))
	if len(inbox.Items) != 1 || inbox.Items[0].ID != first.ID {
		t.Errorf("the inbox: %+v", inbox)
	}
}

func TestFiftyAgentsAskForOneLease(t *testing.T) {
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "gpu", Mode: api.ModeLease})
	var agents []*client.Client
	for i := range 50 {
		agents = append(agents, s.Client(s.Agent(fmt.Sprint("agent-", i), "use:gpu")))
	}
	var (
		wg      sync.WaitGroup
		granted atomic.Int32
	)
	for _, agent := range agents {
		wg.Go(func() {
			_, err := client.Call(t.Context(), agent, api.TakeLease, api.LeaseRequest{Resource: "gpu"})
			if err == nil {
				granted.Add(1)
			} else if e, ok := errors.AsType[*api.Error](err); !ok || e.Code != api.CodeLeased || e.By == "" || e.Until.IsZero() {
				t.Errorf("not told who holds it and until when: %v", err)
			}
		})
	}
	wg.Wait()
	if granted.Load() != 1 {
		t.Errorf("%d agents got the lease", granted.Load())
	}
}
