package httpproxy_test

import (
	"bufio"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/surface/gateway/httpproxy/proxytest"
)

func TestAClientIsAskedForItsToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := w.site("site", api.ModeOpen, proxytest.Plain, echo)
	c, get := w.dial(), "GET "+up.URL+" HTTP/1.1\nHost: "+up.Host+"\n"
	for _, start := range []string{get, "CONNECT " + up.Host + " HTTP/1.1\nHost: " + up.Host + "\n", get + "Proxy-Authorization: Bearer wrong\n", get + "Authorization: Bearer " + w.token + "\n"} {
		got := c.ask(start + "\n")
		has(t, got, "407", "commons env")
		has(t, got.Header.Get("Proxy-Authenticate"), "Basic")
	}
	equal(t, len(up.Seen()), 0)
	for _, credentials := range []string{"anyone:" + w.token, w.token + ":", w.token} {
		has(t, c.ask(get+"Proxy-Authorization: basic "+base64.StdEncoding.EncodeToString([]byte(credentials))+"\n\n"), "200")
	}
	has(t, c.ask("GET / HTTP/1.1\nHost: gateway\n\n"), "400", "is a proxy")
}

func TestAHostWithNoRouteIsRefusedWithTheWayToAsk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up, other := w.site("site", api.ModeOpen, proxytest.Plain, echo), proxytest.Start(t, "other", proxytest.Plain, http.HandlerFunc(echo))
	has(t, fetch(w.browser(w.token, false), "GET", other.URL, ""), "403", "your hosts are "+up.Host, "commons ask")
	_, refusal := w.connect(other.Host)
	has(t, refusal.Status, "403 Commons: ", "no route to "+other.Host, "commons ask")
	has(t, fetch(w.browser(w.Agent("eve"), false), "GET", up.URL, ""), "403", "use:site")
	equal(t, len(up.Seen())+len(other.Seen()), 0)
	w.recorded(func(i api.TrafficItem) bool {
		return i.What == "CONNECT "+other.Host && !i.Allowed && i.Client == "ada"
	})
}

func TestPatternsSayWhatIsAReadAndWhatNeverPasses(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	plain, secure := proxytest.Start(t, "plain", proxytest.Plain, http.HandlerFunc(echo)), proxytest.Start(t, "secure", proxytest.TLS, http.HandlerFunc(echo))
	w.route(api.ModeLease, api.RouteRequest{
		Name: "mirror", Hosts: []string{plain.Host, secure.Host}, ReadRequests: []string{"POST /audit", "GET /search"}, DeniedRequests: []string{"* /admin/*", "DELETE *"},
	})
	try := func(method, path, body string, want ...string) {
		t.Helper()
		for up, http2 := range map[*proxytest.Upstream]bool{plain: false, secure: true} {
			has(t, fetch(w.browser(w.token, http2), method, up.URL+path, body), want[0], want[1:]...)
			equal(t, len(up.Seen()) == 1, want[0] == "200")
		}
	}
	try("GET", "/pkg", "", "200")
	try("POST", "/audit", "{}", "200")
	try("GET", "/search", "{}", "200")
	try("GET", "/pkg", "PUT /pkg HTTP/1.1\r\n\r\n", "403", "no lease")
	try("POST", "/audit/more", "", "403", "no lease")
	try("MKCOL", "/hello-other-agents", "", "403", "no lease", "commons ")
	try("DELETE", "/pkg", "", "403", "never lets")
	servertest.Call(t, w.ada, api.TakeLease, api.LeaseRequest{Resource: "mirror"})
	try("PUT", "/pkg", "a", "200")
	for _, path := range []string{"/admin/users", "/ADMIN", "/%61dmin;x/users", "/admin%2fusers"} {
		try("GET", path, "", "403", "never lets")
	}

	var problem api.Error
	check(json.Unmarshal([]byte(fetch(w.browser(w.token, false), "DELETE", secure.URL, "", "Accept", "application/json").text), &problem))
	equal(t, problem.Code, api.CodeForbidden)
}

func TestARequestThatCouldBeAnotherIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := w.site("site", api.ModeOpen, proxytest.TLSOnlyHTTP1, echo)
	host := " HTTP/1.1\nHost: " + up.Host + "\n"
	for text, why := range map[string]string{
		"GET /a/../admin" + host + "\n":                                   ".. segment",
		"GET /a/%2e%2e%2fadmin" + host + "\n":                             ".. segment",
		`GET /a\admin` + host + "\n":                                      "backslash",
		"GET //a/admin" + host + "\n":                                     "two slashes",
		"GET /admin#a" + host + "\n":                                      "#",
		"OPTIONS *" + host + "\n":                                         "plain path",
		"GET /a" + host + "X.Rewrite_URL: /b\n\n":                         "may not be what it says",
		"GET /a" + host + "X-HTTP-Method-Override: DELETE\n\n":            "may not be what it says",
		"GET /a" + host + "X_Original_URL: /admin\n\n":                    "may not be what it says",
		"CONNECT /a" + host + "Transfer-Encoding: chunked\n\n1\nx\n0\n\n": "within a tunnel",
	} {
		has(t, w.secure(up.Host).ask(text), "400", why)
	}
	spaced := request("GET", up.URL, "")
	spaced.URL.Opaque = "/admin HTTP/1.0" // which only HTTP/2 can carry
	has(t, whole(w.browser(w.token, true).Do(spaced)), "400", "space")
	equal(t, len(up.Seen()), 0)

	has(t, w.secure(up.Host).ask("GET /a"+host+"Connection: Upgrade, HTTP2-Settings\nUpgrade: h2c\nHTTP2-Settings: AA\n\n"), "200")
	equal(t, up.Seen()[0].Header.Get("Upgrade"), "")
}

func TestTheTunnelTheTLSNameAndHostMustAgree(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up, plain := w.site("site", api.ModeOpen, proxytest.TLS, echo), proxytest.Start(t, "plain", proxytest.Plain, http.HandlerFunc(echo))
	closed := proxytest.Start(t, "closed", proxytest.TLS, http.HandlerFunc(echo))
	w.route(api.ModeOpen, api.RouteRequest{Name: "closed", Hosts: []string{closed.Host, plain.Host}})
	other := "other" + proxytest.Domain
	for _, host := range []string{up.Host, closed.Host} {
		_, err := w.handshake(w.tunnel(host), other)
		has(t, err, "remote error")
		w.recorded(func(i api.TrafficItem) bool {
			return i.What == "CONNECT "+host && i.Result == string(api.CodeForbidden)
		})
	}

	c := w.secure(up.Host)
	has(t, c.ask("GET / HTTP/1.1\nHost: "+strings.ToUpper(up.Host)+"\n\n"), "200")
	for _, text := range []string{"GET / HTTP/1.1\nHost: " + other, "GET / HTTP/1.1\nHost: " + nameOf(up.Host) + ":1", "GET " + closed.URL + " HTTP/1.1\nHost: " + up.Host} {
		has(t, c.ask(text+"\n\n"), "403", "another host")
	}
	fronted := request("GET", up.URL, "")
	fronted.Host = other
	has(t, whole(w.browser(w.token, true).Do(fronted)), "403", "another host")
	equal(t, len(up.Seen()), 1)

	// Plain HTTP is read even where the route is not inspected. Outside a tunnel, the URL alone names the host.
	has(t, w.tunnel(plain.Host).ask("REPORT / HTTP/1.1\nHost: "+other+"\n\n"), "403", "another host")
	has(t, w.dial().ask("GET "+plain.URL+" HTTP/1.1\nHost: "+other+"\n"+w.password()+"\n"), "200")
	equal(t, plain.Seen()[0].Host, plain.Host)
}

func TestEachRequestInATunnelIsChecked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := w.site("site", api.ModeLease, proxytest.TLS, echo)
	c, put := w.secure(up.Host), "PUT / HTTP/1.1\nHost: "+up.Host+"\nContent-Length: 1\n\na"
	has(t, c.ask(put), "403", "no lease")
	lease := servertest.Call(t, w.ada, api.TakeLease, api.LeaseRequest{Resource: "site"})
	has(t, c.ask(put), "200")
	servertest.Call(t, w.ada, api.ReleaseLease, api.ReleaseRequest{ID: lease.ID})
	has(t, c.ask(put), "403", "no lease")
	operate(w, api.PlaceHold, api.HoldRequest{Resource: "site", Reason: "a backup is running"})
	has(t, w.secure(up.Host).ask(put), "403", "a backup is running")
	equal(t, len(up.Seen()), 1)
}

func TestOnlyPlannedWritesPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := w.site("site", api.ModeProposal, proxytest.TLS, echo)
	p := servertest.Call(t, w.ada, api.Propose, api.ProposeRequest{Resources: []string{"site"}, Title: "Publish", Plan: "One package.", Requests: []string{"put /pkg/mine*"}})
	c := w.browser(w.token, false)
	has(t, fetch(c, "PUT", up.URL+"/pkg/mine", "a"), "403", "no lease")
	servertest.Call(t, w.ada, api.TakeLease, api.LeaseRequest{Proposal: p.ID})
	has(t, fetch(c, "PUT", up.URL+"/pkg/mine/1.0", "a"), "200")
	has(t, fetch(c, "GET", up.URL+"/pkg/theirs", ""), "200")
	for _, other := range []string{"PUT /pkg/theirs", "DELETE /pkg/mine", "PUT /PKG/mine", "PUT /pkg%2fmine"} {
		method, path, _ := strings.Cut(other, " ")
		has(t, fetch(c, method, up.URL+path, ""), "403", "not among the requests", "PUT /pkg/mine*")
	}
	equal(t, len(up.Seen()), 2)
	w.recorded(func(i api.TrafficItem) bool { return i.Proposal == p.ID && strings.HasSuffix(i.What, "%2fmine") })
	equal(t, operate(w, api.GetProposal, api.ProposalRequest{ID: p.ID}).Traffic, api.TrafficTotals{Reads: 1, Writes: 1, Refused: 4})

	operate(w, api.SetRoute, api.RouteRequest{Name: "site", Hosts: []string{up.Host}, Private: true})
	_, refusal := w.connect(up.Host)
	has(t, refusal, "403", "cannot be matched")
}

func TestTheDialledAddressDecides(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(_ *servertest.Options, cfg *config.Config) { cfg.MetricsListen = "127.0.0.1:0" })
	up, c := proxytest.Start(t, "public-looking", proxytest.Plain, http.HandlerFunc(echo)), w.browser(w.token, false)
	operate(w, api.CreateResource, api.ResourceRequest{Name: "public", Mode: api.ModeOpen})
	has(t, operate(w, api.SetRoute, api.RouteRequest{Name: "public", Hosts: []string{up.Host}}).Problems, "", "private address")
	has(t, fetch(c, "GET", up.URL, ""), "403", "private address")
	_, refusal := w.connect(up.Host)
	has(t, refusal, "403", "private address")
	equal(t, len(up.Seen()), 0)

	for i, own := range []string{w.URL, w.Gateway.HTTP, strings.TrimSuffix(w.MetricsURL, "/metrics")} {
		address := strings.TrimPrefix(own, "http://")
		hosts := []string{address, strings.Replace(address, "127.0.0.1", "own"+proxytest.Domain, 1)}
		w.route(api.ModeOpen, api.RouteRequest{Name: fmt.Sprint("own-", i), Hosts: hosts})
		for _, host := range hosts {
			has(t, fetch(c, "GET", "http://"+host+"/healthz", ""), "403", "own listeners")
			_, refusal := w.connect(host)
			has(t, refusal, "403", "own listeners")
		}
	}
}

func TestAPrincipalHasOnlySoManyConnections(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(_ *servertest.Options, cfg *config.Config) { cfg.Gateway.Connections.N = 2 })
	up := w.site("site", api.ModeOpen, proxytest.TLS, echo)
	first := w.secure(up.Host)
	w.secure(up.Host)
	_, refusal := w.connect(up.Host)
	has(t, refusal, "429", "gateway.connections")
	has(t, fetch(w.browser(w.Agent("bob", "use:site"), false), "GET", up.URL, ""), "200")
	check(first.Close())
	for deadline := time.Now().Add(patience); refusal.StatusCode != http.StatusOK && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		_, refusal = w.connect(up.Host)
	}
	has(t, refusal, "200")
}

func TestAClientThatDistrustsTheAuthorityIsOnRecord(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := w.site("site", api.ModeOpen, proxytest.TLS, echo)
	has(t, tls.Client(w.tunnel(up.Host), &tls.Config{ServerName: nameOf(up.Host)}).HandshakeContext(t.Context()), "tls: failed to verify")
	w.recorded(func(i api.TrafficItem) bool { return i.What == "CONNECT "+up.Host && !i.Allowed })

	// An address has a certificate too, though TLS carries no name for it.
	address := strings.Replace(up.Host, nameOf(up.Host), "127.0.0.1", 1)
	w.route(api.ModeOpen, api.RouteRequest{Name: "address", Hosts: []string{address}, Inspect: true})
	conn := must(w.handshake(w.tunnel(address), "127.0.0.1"))
	has(t, wire{conn, bufio.NewReader(conn)}.ask("GET / HTTP/1.1\nHost: "+address+"\n\n"), "200")
}
