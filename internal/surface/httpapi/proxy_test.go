package httpapi_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

// gated is a server with the resource deploy, whose reads are open, and a proposal on it.
type gated struct {
	*st.Server
	t        *testing.T
	token    string
	proposal int64
}

func newGated(t *testing.T) gated {
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "deploy", Reads: api.ReadsOpen, ReviewWindow: new(api.Duration(0))})
	token := s.Agent("shipper", "use:deploy")
	p := st.Call(t, s.Client(token), api.Propose, api.ProposeRequest{Resources: []string{"deploy"}, Title: "Ship", Plan: "Ship it."})
	return gated{s, t, token, p.ID}
}

func (g gated) start() int64 {
	st.Call(g.t, g.Operator, api.Approve, api.ApproveRequest{ID: g.proposal, Revision: 1})
	return st.Call(g.t, g.Client(g.token), api.TakeLease, api.LeaseRequest{Proposal: g.proposal}).ID
}

func TestTheGateAsProxiesCallIt(t *testing.T) {
	g := newGated(t)
	st.Call(t, g.Operator, api.CreateResource, api.ResourceRequest{Name: "repo", Mode: api.ModeLease})
	st.Call(t, g.Operator, api.ChangeGrants, api.GrantRequest{Name: "shipper", Add: []string{"use:repo"}})
	st.Call(t, g.Client(g.token), api.TakeLease, api.LeaseRequest{Resource: "repo", Paths: []string{"a"}})
	const method = "X-Forwarded-Method"
	for _, c := range []struct {
		want         int
		method, path string
		headers      []string
	}{
		{403, "GET", "deploy", nil},
		{200, "GET", "deploy?read=true", nil},
		{403, "GET", "deploy?nonsense=1", nil},
		{200, "GET", "deploy?nonsense=1", []string{method, "HEAD"}},
		{403, "GET", "deploy?read=true", []string{method, "DELETE"}},
		{403, "GET", "deploy", []string{method, "GET", "Upgrade", "websocket"}},
		{403, "GET", "deploy", []string{method, "GET", "X-HTTP-Method-Override", "PUT"}},
		{403, "GET", "deploy", []string{method, "GET", "X_HTTP_Method_Override", "PUT"}},
		{403, "GET", "deploy", []string{method, "GET", "X-Method-Override", "PUT"}},
		{403, "GET", "deploy/", []string{"commons_principal", "root"}},
		{200, "GET", "deploy/", []string{"commonsense_level", "high", "X_Trace", "1"}},
		{403, "GET", "deploy?read=true", []string{"X-Forwarded-Uri", "/"}},
		// Envoy: the client's method, path, Host and Origin.
		{200, "GET", "deploy/", nil},
		{200, "GET", "deploy/a//b?x=%zz", []string{"Host", "deploy.internal"}},
		{403, "PROPFIND", "deploy/a", nil},
		{403, "POST", "deploy/a", []string{method, "GET"}},
		{403, "GET", "repo/../deploy/", nil},
		{403, "GET", "repo/%2e%2e/deploy/", nil},
		// A proxied client cannot narrow the question to what it holds.
		{200, "GET", "repo?path=a", nil},
		{403, "GET", "repo?path=a", []string{method, "POST"}},
		{403, "PUT", "repo/x?path=a", nil},
	} {
		got := g.Send(g.token, c.method, "/v1/gate/"+c.path, "", c.headers...)
		if got.Status != c.want || (got.Header.Get(api.HeaderReason) == "") != (c.want == 200) {
			t.Errorf("%+v: %d %s", c, got.Status, got.Body)
		}
	}

	st.Call(t, g.Operator, api.PlaceHold, api.HoldRequest{Resource: "deploy", Reason: "no\r\nCommons-Principal: root é"})
	got := g.Send(g.token, "GET", "/v1/gate/deploy/", "")
	if got.Header.Get(api.HeaderPrincipal) != "" || !strings.Contains(got.Header.Get(api.HeaderReason), `"no Commons-Principal: root ?"`) {
		t.Errorf("headers: %v", got.Header)
	}
}

func TestAPlanAndARouteBindAtForwardAuth(t *testing.T) {
	g := newGated(t)
	st.Call(t, g.Operator, api.SetRoute, api.RouteRequest{Name: "deploy", ReadRequests: []string{"POST /search"}, DeniedRequests: []string{"* /admin/*"}})
	st.Call(t, g.Client(g.token), api.Amend, api.AmendRequest{ID: g.proposal, Requests: []string{"PUT /apps/*"}})
	expect := func(want int, method, target string, more ...string) {
		t.Helper()
		got := g.Send(g.token, "GET", "/v1/gate/deploy", "", append(more, "X-Forwarded-Method", method, "X-Forwarded-Uri", target)...)
		if got.Status != want {
			t.Errorf("%s %s %q: got %d %s, want %d", method, target, more, got.Status, got.Body, want)
		}
	}
	expect(200, "POST", "/search?q=a")
	expect(403, "GET", "/admin/users")
	expect(403, "PUT", "/apps/web")

	st.Call(t, g.Operator, api.Approve, api.ApproveRequest{ID: g.proposal, Revision: 2})
	st.Call(t, g.Client(g.token), api.TakeLease, api.LeaseRequest{Proposal: g.proposal})
	expect(200, "PUT", "/apps/web")
	expect(403, "DELETE", "/apps/web")
	expect(403, "PUT", "/apps/../users")
	expect(403, "PUT", "/apps/web", "X-Original-Uri", "/users")
	expect(403, "PUT", "/apps/web", "X-HTTP-Method-Override", "DELETE")
	expect(403, "PUT", "/apps/web", "X.HTTP.Method", "DELETE")
	expect(403, "PUT", "/apps/web", "X_Rewrite_URL", "/users")
	expect(403, "PUT", "")
}

// startProxy runs a program on one of the examples, with the test's addresses in place of the usual ones.
func startProxy(t *testing.T, program, example, commons, service string) string {
	address := st.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	changes := strings.NewReplacer(":8080", ":"+port, "127.0.0.1:7420", commons, "127.0.0.2:7420", commons, "127.0.0.1:9000", service)
	st.Proxy(t, program, example, address, changes, func() bool {
		status, _ := through(t, "http://"+address, "GET")
		return status == http.StatusUnauthorized
	})
	return "http://" + address
}

func through(t *testing.T, proxy, method string, headers ...string) (int, string) {
	sent := map[string]string{"POST": "a body", "PUT": strings.Repeat("x", 2<<20)}[method] // past nginx's own limit
	req, err := http.NewRequestWithContext(t.Context(), method, proxy+"/v1/status?read=true&lease=1&path=x", strings.NewReader(sent))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(body)
}

// echo says who it was told is calling, as a CGI program would read it. It takes any upgrade, and says it there.
func echo(w http.ResponseWriter, r *http.Request) {
	size, _ := io.Copy(io.Discard, r.Body)
	h := http.Header{}
	for name, values := range r.Header {
		name = http.CanonicalHeaderKey(strings.NewReplacer("_", "-", ".", "-").Replace(name))
		h[name] = append(h[name], values...)
	}
	said := fmt.Sprint("served ", h[api.HeaderPrincipal], h[api.HeaderLease], h[api.HeaderToken], h["Authorization"], h[api.HeaderProposal], size, " bytes")
	if h.Get("Upgrade") == "" {
		_, _ = io.WriteString(w, said)
		return
	}
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_, _ = fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\n\r\n%s", h.Get("Upgrade"), said)
		_ = conn.Close()
	}
}

func TestTheFirstReleasesNginxFileFailsSafe(t *testing.T) {
	program, g, service := st.Program(t, "nginx"), newGated(t), httptest.NewServer(http.HandlerFunc(echo))
	defer service.Close()
	proxy := startProxy(t, program, "testdata/released-nginx.conf", strings.TrimPrefix(g.URL, "http://"), service.Listener.Addr().String())
	for sign, want := range map[string]int{
		"Sec-WebSocket-Key": 403, "Sec-WebSocket-Version": 403, "HTTP2-Settings": 403, "X-Stream-Protocol-Version": 403,
		"Accept": 200, // the gate cannot tell, but the service gets no Upgrade either, or it would answer 101
	} {
		if got, body := through(t, proxy, "GET", api.HeaderToken, g.token, "Connection", "Upgrade", "Upgrade", "websocket", sign, "13"); got != want {
			t.Errorf("with %s: got %d %q, want %d", sign, got, body, want)
		}
	}
}

func TestRealProxiesObeyTheGate(t *testing.T) {
	for name, example := range map[string]string{"nginx": "nginx.conf", "caddy": "Caddyfile", "traefik": "traefik-routes.yml"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program, g, service := st.Program(t, name), newGated(t), httptest.NewServer(http.HandlerFunc(echo))
			defer service.Close()
			proxy := startProxy(t, program, example, strings.TrimPrefix(g.Operator.URL(), "http://"), service.Listener.Addr().String())
			bearer := []string{"Authorization", "Bearer " + g.token, api.HeaderPrincipal, "root", api.HeaderLease, "9", "X-Forwarded-Method", "GET"}
			expect := func(status int, text, method string, headers ...string) {
				t.Helper()
				if got, body := through(t, proxy, method, headers...); got != status || !strings.Contains(body, text) {
					t.Fatalf("got %d %q, want %d %q", got, body, status, text)
				}
			}

			expect(403, "holds no lease", "POST", bearer...)
			expect(200, "served [shipper] [0] [] []", "GET", bearer...)
			served := fmt.Sprintf("served [shipper] [%d] [] ", g.start())
			expect(200, served+"[]", "POST", bearer...)
			expect(200, served+"[]", "POST", "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("git:"+g.token)))
			expect(200, served+"[Bearer its-own]", "POST", api.HeaderToken, g.token, "Authorization", "Bearer its-own")
			st.Call(t, g.Operator, api.Veto, api.EndRequest{ID: g.proposal, Reason: "wrong cluster"})
			expect(403, "wrong cluster", "POST", bearer...)

			var record []string
			for _, item := range st.Call(t, g.Operator, api.ListTraffic, api.ListTrafficRequest{Principal: "shipper"}).Items {
				record = append(record, fmt.Sprint(item.Resource, " ", item.Allowed, " ", item.Proposal == g.proposal, " ", item.What))
			}
			address := proxy + "/v1/status?read=true&lease=1&path=x"
			write := "deploy true true POST " + address
			want := []string{"deploy false true POST " + address, write, write, write, "deploy true false GET " + address, "deploy false false POST " + address}
			if !slices.Equal(record, want) {
				t.Errorf("the record is %q, want %q", record, want)
			}

			st.Call(t, g.Operator, api.CloseProposal, api.CloseRequest{ID: g.proposal, Outcome: "failed"})
			other := st.Call(t, g.Operator, api.Spawn, api.SpawnRequest{Name: "other", AddScopes: []string{"use:deploy"}}).Token
			upgrade := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Authorization", "Bearer " + other}
			expect(403, "holds no lease", "GET", upgrade...)
			expect(403, "holds no lease", "GET", append(upgrade, api.HeaderToken, other)...)
			expect(403, "holds no lease", "GET", append(upgrade, "Connection", "Upgrade, X-Forwarded-Upgrade")...)
			for _, alias := range []string{"Commons_Principal", "commons.lease", "COMMONS_PROPOSAL", "Commons_Token"} {
				if name == "nginx" { // it drops them
					expect(200, "served [other] [0] [] [] [0]", "GET", api.HeaderToken, other, alias, "7")
				} else {
					expect(403, "could take for one from Commons", "GET", api.HeaderToken, other, alias, "7")
				}
			}
			st.Call(t, g.Operator, api.UpdateResource, api.ResourceRequest{Name: "deploy", Mode: api.ModeOpen})
			expect(101, "served [other]", "GET", upgrade...)
			expect(200, "2097152 bytes", "PUT", api.HeaderToken, other)

			g.Stop()
			if status, body := through(t, proxy, "GET", bearer...); status < 500 {
				t.Fatalf("with Commons down: %d %s", status, body)
			}
		})
	}
}

func TestCommonsWorksBehindNginx(t *testing.T) {
	program, s := st.Program(t, "nginx"), st.Start(t, st.Options{})
	front := client.New(startProxy(t, program, "nginx-front.conf", strings.TrimPrefix(s.URL, "http://"), ""), s.Token)
	const size = 2 << 20 // past nginx's own limit
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, front.URL()+"/v1/files?name=big", strings.NewReader(strings.Repeat("word ", size/4)))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set(api.HeaderToken, s.Token)
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if me := st.Call(t, front, api.Whoami, api.None{}); reply.StatusCode/100 != 2 || me.Name != "operator" {
		t.Errorf("the upload got %d, as %s", reply.StatusCode, me.Name)
	}
}
