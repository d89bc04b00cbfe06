package client_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
)

func TestFieldsTravelWhereTheRouteSays(t *testing.T) {
	var got string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got = r.Header.Get("Authorization") + " " + r.Method + " " + r.RequestURI + " " + string(body)
		_, _ = io.WriteString(w, `{"id":7}`)
	}))
	defer server.Close()
	c := client.New(server.URL+"/", "cmn_x")
	want := func(err error, request string) {
		t.Helper()
		if err != nil || got != "Bearer cmn_x "+request {
			t.Errorf("got %q, %v; want %q", got, err, request)
		}
	}
	_, err := client.Call(t.Context(), c, api.Gate, api.GateRequest{Resource: "a/b?", Path: "x&y=1", Lease: 1 << 52, Read: true})
	want(err, "GET /v1/gate/a%2Fb%3F?lease=4503599627370496&path=x%26y%3D1&read=true ")
	proposal, err := client.Call(t.Context(), c, api.Veto, api.EndRequest{ID: 7, Reason: "<no>"})
	want(err, "POST /v1/proposals/7/veto {\"reason\":\"<no>\"}\n")
	checkpoint, err := client.Call(t.Context(), c, api.GetCheckpoint, api.None{})
	want(err, "GET /v1/log/checkpoint ")
	if proposal.ID != 7 || checkpoint != `{"id":7}` {
		t.Errorf("replies read as %d and %q", proposal.ID, checkpoint)
	}

	got = ""
	_, badText := client.Call(t.Context(), c, api.CreatePost, api.PostRequest{Body: "caf\xe9"})
	_, badName := client.Call(t.Context(), c, api.GetResource, api.ByName{Name: ".."})
	if api.CodeOf(badText) != api.CodeInvalid || api.CodeOf(badName) != api.CodeInvalid || got != "" {
		t.Errorf("bad input gave %v and %v, and sent %q", badText, badName, got)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("followed") }))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	c := client.New(server.URL, "cmn_x", client.WithHTTPClient(server.Client()))
	_, err := client.Call(t.Context(), c, api.Whoami, api.None{})
	if problem, ok := errors.AsType[*api.Error](err); !ok || problem.Status != http.StatusTemporaryRedirect {
		t.Errorf("got %v", err)
	}
}

// faults answers each attempt with the next status, and repeats the last.
type faults struct {
	statuses   []int
	retryAfter string
	keys       []string
}

const refused, cut = -1, -2

func (f *faults) RoundTrip(r *http.Request) (*http.Response, error) {
	status := f.statuses[min(len(f.keys), len(f.statuses)-1)]
	f.keys = append(f.keys, r.Header.Get(api.HeaderIdempotencyKey))
	switch status {
	case refused:
		return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
	case cut:
		return nil, io.ErrUnexpectedEOF
	}
	w := httptest.NewRecorder()
	w.Header().Set("Retry-After", f.retryAfter)
	w.WriteHeader(status)
	_, _ = w.WriteString(map[int]string{200: `{}`, 409: `{"code":"leased"}`}[status])
	resp := w.Result()
	resp.Request = r
	return resp, nil
}

func TestRetries(t *testing.T) {
	for name, tc := range map[string]struct {
		faults   faults
		opts     []client.Option
		attempts int
		code     api.Code
		atLeast  time.Duration
	}{
		"until it works":      {faults: faults{statuses: []int{refused, cut, 503, 200}}, attempts: 4},
		"after Retry-After":   {faults: faults{statuses: []int{429, 200}, retryAfter: "3"}, attempts: 2, atLeast: 3 * time.Second},
		"not for an hour":     {faults: faults{statuses: []int{429}, retryAfter: "3600"}, attempts: 1, code: api.CodeTooFast},
		"not a refusal":       {faults: faults{statuses: []int{409}}, attempts: 1, code: api.CodeLeased},
		"bounded":             {faults: faults{statuses: []int{refused}}, attempts: 5, code: api.CodeUnavailable},
		"doubt is remembered": {faults: faults{statuses: []int{cut, refused}}, attempts: 5, code: api.CodeOutcomeUnknown},
		"turned off":          {faults: faults{statuses: []int{refused}}, opts: []client.Option{client.WithRetries(0)}, attempts: 1, code: api.CodeUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := client.New("http://commons.test", "cmn_x", client.WithHTTPClient(&http.Client{Transport: &tc.faults}))
				start := time.Now()
				_, err := client.Call(t.Context(), c, api.CreatePost, api.PostRequest{}, tc.opts...)
				keys := tc.faults.keys
				if api.CodeOf(err) != tc.code || len(keys) != tc.attempts || time.Since(start) < tc.atLeast {
					t.Errorf("%d attempts in %v: %v", len(keys), time.Since(start), err)
				}
				if keys[0] == "" || len(slices.Compact(keys)) != 1 {
					t.Errorf("keys %q", keys)
				}
			})
		})
	}
}

func TestEachWriteHasItsOwnKey(t *testing.T) {
	f := &faults{statuses: []int{200}}
	c := client.New("http://commons.test", "cmn_x", client.WithHTTPClient(&http.Client{Transport: f}))
	for _, opts := range [][]client.Option{{client.WithIdempotencyKey("mine")}, nil, nil} {
		if _, err := client.Call(context.Background(), c, api.CreatePost, api.PostRequest{}, opts...); err != nil {
			t.Fatal(err)
		}
	}
	if f.keys[0] != "mine" || len(slices.Compact(f.keys)) != 3 {
		t.Errorf("keys %q", f.keys)
	}
}
