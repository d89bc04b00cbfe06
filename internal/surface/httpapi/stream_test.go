package httpapi_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

// eventSource reads a stream as a browser would, and keeps the last id across connections.
type eventSource struct {
	t      *testing.T
	lastID string
	lines  *bufio.Scanner
}

func (e *eventSource) connect(url, token string) {
	req, err := http.NewRequestWithContext(e.t.Context(), http.MethodGet, url+"/v1/stream", nil)
	if err != nil {
		e.t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Last-Event-ID", e.lastID)
	reply, err := http.DefaultClient.Do(req)
	if err != nil || reply.Header.Get("Content-Type") != "text/event-stream" {
		e.t.Fatal(reply, err)
	}
	e.t.Cleanup(func() { _ = reply.Body.Close() })
	e.lines = bufio.NewScanner(reply.Body)
}

// expect reads the next event, as its name and its post's body or its error's code. "" is the stream's end.
func (e *eventSource) expect(want string) {
	e.t.Helper()
	var name, got string
	for e.lines.Scan() && (got == "" || e.lines.Text() != "") {
		switch field, value, _ := strings.Cut(e.lines.Text(), ": "); field {
		case "id":
			e.lastID = value
		case "event":
			name = value
		case "data":
			var data struct {
				Post api.Post
				Code string
			}
			if err := json.Unmarshal([]byte(value), &data); err != nil {
				e.t.Fatal(err)
			}
			got = name + " " + data.Post.Body + data.Code
		}
	}
	if got != want {
		e.t.Fatalf("got %q, want %q", got, want)
	}
}

func TestAStreamResumesWithNoGapAndEndsWithItsToken(t *testing.T) {
	s := st.Start(t, st.Options{})
	reader := st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{Name: "reader", Scopes: []string{"read:general"}})
	post := func(board, body string) int64 {
		return st.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: board, Body: body}).ID
	}
	post("general", "before")
	stream := &eventSource{t: t}
	stream.connect(s.Operator.URL(), reader.Token)
	post("governance", "unseen")
	first := post("general", "one\n\nevent: forged")
	stream.expect("post one\n\nevent: forged")

	s.Restart()
	stream.expect("")
	post("general", "two")
	st.Call(t, s.Operator, api.EditPost, api.EditRequest{ID: first, Body: "one"})
	stream.connect(s.Operator.URL(), reader.Token)
	stream.expect("post two")
	stream.expect("change one")

	st.Call(t, s.Operator, api.RevokeToken, api.ByID{ID: reader.TokenID})
	stream.expect("error unauthenticated")
	stream.expect("")
}
