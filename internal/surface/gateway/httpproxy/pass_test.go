package httpproxy_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/websocket"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/surface/gateway/httpproxy/proxytest"
)

func TestEveryClientReachesEveryUpstream(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, speech := range map[string]proxytest.Speech{"plain": proxytest.Plain, "both": proxytest.TLS, "one": proxytest.TLSOnlyHTTP1, "two": proxytest.TLSOnlyHTTP2} {
		up := w.site(name, api.ModeOpen, speech, echo)
		for _, http2 := range []bool{false, speech != proxytest.Plain} {
			c, large := w.browser(w.token, http2), strings.Repeat("x", 1<<20)
			got := fetch(c, "GET", up.URL+"/a?b=c", "")
			equal(t, got.String(), "200 GET /a?b=c")
			equal(t, got.ProtoMajor == 2, http2)
			equal(t, fetch(c, "PUT", up.URL+"/a", large, "Expect", "100-continue").text == "PUT /a "+large, true)
			equal(t, fetch(c, "HEAD", up.URL+"/a", "").ContentLength, int64(len("HEAD /a")))
		}
	}
	item := w.recorded(func(i api.TrafficItem) bool { return i.Resource == "both" && i.Read })
	has(t, fmt.Sprint(item.Client, " ", item.Result, " ", item.What), "ada 200 ", "https://both.upstream.test:")
}

func TestATunnelThatIsNotInspectedIsAWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := proxytest.Start(t, "closed", proxytest.TLS, http.HandlerFunc(echo))
	w.route(api.ModeLease, api.RouteRequest{Name: "closed", Hosts: []string{up.Host}})
	_, refusal := w.connect(up.Host)
	has(t, refusal.Status, "403 Commons: ", "every tunnel counts as a write")

	lease := servertest.Call(t, w.ada, api.TakeLease, api.LeaseRequest{Resource: "closed"})
	got := fetch(w.browser(w.token, true), "GET", up.URL+"/a", "")
	equal(t, got.String(), "200 GET /a")
	equal(t, got.TLS.PeerCertificates[0].Subject.CommonName, "upstream")
	item := w.recorded(func(i api.TrafficItem) bool { return i.Allowed })
	equal(t, fmt.Sprint(item.What, item.Read, item.Lease), fmt.Sprint("CONNECT "+up.Host, false, lease.ID))
}

func TestATunnelCarriesOtherProtocols(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	host := rawUpstream(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "hello\n")
		heard, _ := io.ReadAll(conn)
		fmt.Fprintln(conn, len(heard))
	})
	w.route(api.ModeOpen, api.RouteRequest{Name: "raw", Hosts: []string{host}})
	c := w.tunnel(host)
	equal(t, must(c.in.ReadString('\n')), "hello\n")
	c.write("SSH-2.0-" + strings.Repeat("x", 300_000))
	check(c.Conn.(*net.TCPConn).CloseWrite())
	equal(t, string(must(io.ReadAll(c))), "300008\n")
}

// gRPC without TLS speaks so.
func TestHTTP2InTheClearIsStreamedBothWays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := w.site("rpc", api.ModeOpen, proxytest.Plain, parrot)
	transport := &http.Transport{Protocols: new(http.Protocols), DialContext: func(context.Context, string, string) (net.Conn, error) { return w.tunnel(up.Host), nil }}
	transport.Protocols.SetUnencryptedHTTP2(true)
	converse(t, &http.Client{Transport: transport}, up.URL)
	equal(t, up.Seen()[0].ProtoMajor, 2)
}

func TestABodyAndItsReplyFlowAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, speech := range map[string]proxytest.Speech{"one": proxytest.TLSOnlyHTTP1, "two": proxytest.TLSOnlyHTTP2} {
		up := w.site(name, api.ModeOpen, speech, parrot)
		converse(t, w.browser(w.token, false), up.URL)
		converse(t, w.browser(w.token, true), up.URL)
	}
}

// parrot repeats each line as it comes, and ends with a trailer.
func parrot(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Trailer", "Grpc-Status")
	for lines := bufio.NewScanner(r.Body); lines.Scan(); _ = control.Flush() {
		fmt.Fprintln(w, lines.Text())
	}
	w.Header().Set("Grpc-Status", "0")
}

func converse(t *testing.T, c *http.Client, url string) {
	t.Helper()
	body, say := io.Pipe()
	go fmt.Fprintln(say, "one")
	resp := must(c.Do(must(http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)))) //nolint:bodyclose // It is closed below.
	defer resp.Body.Close()
	heard := bufio.NewReader(resp.Body)
	equal(t, must(heard.ReadString('\n')), "one\n")
	fmt.Fprintln(say, "two")
	check(say.Close())
	equal(t, string(must(io.ReadAll(heard))), "two\n")
	equal(t, resp.Trailer.Get("Grpc-Status"), "0")
}

// events sends one event, and then waits for its client to go.
func events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, "data: one\n\n")
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

func TestAnEventArrivesBeforeItsStreamEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := w.site("events", api.ModeLease, proxytest.TLS, events)
	for _, http2 := range []bool{false, true} {
		resp := must(w.browser(w.token, http2).Do(request("GET", up.URL, ""))) //nolint:bodyclose // It is closed below.
		equal(t, must(bufio.NewReader(resp.Body).ReadString('\n')), "data: one\n")
		check(resp.Body.Close())
		await(t, up.Seen()[0].Context().Done())
	}
}

var socketEcho = websocket.Handler(func(c *websocket.Conn) { _, _ = io.Copy(c, c) })

func openSocket(t *testing.T, c wire, url string) {
	t.Helper()
	socket := must(websocket.NewClient(must(websocket.NewConfig(strings.Replace(url, "http", "ws", 1)+"/socket", url)), c))
	for _, size := range []int{5, 300} {
		sent, heard := strings.Repeat("x", size), make([]byte, size)
		check(websocket.Message.Send(socket, sent))
		must(io.ReadFull(socket, heard))
		equal(t, string(heard), sent)
	}
}

func TestAWebSocketIsAWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	plain, secure := w.site("plain", api.ModeOpen, proxytest.Plain, socketEcho.ServeHTTP), w.site("secure", api.ModeLease, proxytest.TLS, socketEcho.ServeHTTP)
	openSocket(t, w.tunnel(plain.Host), plain.URL)
	has(t, fetch(w.browser(w.token, false), "GET", secure.URL, "", "Connection", "Upgrade", "Upgrade", "websocket"), "403", "no lease")
	servertest.Call(t, w.ada, api.TakeLease, api.LeaseRequest{Resource: "secure"})
	openSocket(t, w.secure(secure.Host), secure.URL)
}

func TestTheRouteHasTheCredentialsAndTheAgentItsToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const secret = "the-upstreams-own-key"
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("ada:"+w.token))
	for name, speech := range map[string]proxytest.Speech{"plain": proxytest.Plain, "one": proxytest.TLSOnlyHTTP1, "two": proxytest.TLSOnlyHTTP2} {
		up := proxytest.Start(t, name, speech, http.HandlerFunc(echo))
		w.route(api.ModeOpen, api.RouteRequest{Name: name, Hosts: []string{up.Host}, Headers: []string{"x-api-key: " + secret}})
		c := w.browser(w.token, false)
		got := fetch(c, "GET", up.URL, "", "X-Api-Key", "mine", "Connection", "X-Api-Key", "Authorization", basic, "Cookie", "t="+w.token,
			"Proxy-Authorization", basic, "Commons-Principal", "operator", "Commons_Lease", "1", "commons.proposal", "1", "X_Api_Key", "mine",
			"X-Forwarded-For", "somebody", "Accept", "text/x")
		equal(t, got.String(), "200 GET /")
		equal(t, strings.Contains(fmt.Sprint(got.Header), secret), false)
		seen := up.Seen()[0]
		seen.Header.Del("User-Agent")
		equal(t, fmt.Sprint(seen.Host, seen.Header), up.Host+"map[Accept:[text/x] Accept-Encoding:[gzip] X-Api-Key:["+secret+"]]")

		has(t, fetch(c, "TRACE", up.URL, ""), "403", "never lets")
		has(t, fetch(c, "GET", up.URL+"/?token="+w.token, ""), "4", "your Commons token")
		equal(t, len(up.Seen()), 0)
	}
	item := w.recorded(func(i api.TrafficItem) bool { return i.Result == string(api.CodeSecretDetected) })
	equal(t, strings.Contains(item.What, w.token), false)
}

func TestATargetIsSentOnByteForByte(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	plain, one, two := w.site("plain", api.ModeOpen, proxytest.Plain, echo), w.site("one", api.ModeOpen, proxytest.TLSOnlyHTTP1, echo), w.site("two", api.ModeOpen, proxytest.TLS, echo)
	outside, toOne, toTwo := w.dial(), w.secure(one.Host), w.secure(two.Host)
	for _, target := range []string{
		"/@scope%2fname", "/@scope%2Fname/-/a.tgz", "/%7e%41", "/a//b/", "/a;v=1", "/a?", "/a?b=%zz;c=+&&d=/../", "/!a/@v/v1.0.0+x.zip", `/a|b{c}"%2f`, "/é", "/100%25", "/.well-known/...",
	} {
		want := "200 GET " + target
		equal(t, outside.ask("GET "+plain.URL+target+" HTTP/1.1\nHost: "+plain.Host+"\n"+w.password()+"\n").String(), want)
		equal(t, toOne.ask("GET "+target+" HTTP/1.1\nHost: "+one.Host+"\n\n").String(), want)
		equal(t, toTwo.ask("GET "+target+" HTTP/1.1\nHost: "+two.Host+"\n\n").String(), want)
	}
	equal(t, outside.ask("GET "+plain.URL+"?a HTTP/1.1\nHost: "+plain.Host+"\n"+w.password()+"\n").String(), "200 GET /?a")
}

func TestAReplyGoesBackAsItCame(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other := w.site("other", api.ModeOpen, proxytest.TLS, echo)
	up := w.site("moved", api.ModeOpen, proxytest.TLS, func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = nil
		w.Header().Set("Location", other.URL)
		w.Header().Set(api.HeaderReason, "the operator says to go on")
		w.Header().Set("Alt-Svc", `h3=":443"`)
		w.WriteHeader(http.StatusFound)
		fmt.Fprint(w, "<html>")
	})
	got := fetch(w.browser(w.token, false), "GET", up.URL, "")
	got.Header.Del("Date")
	equal(t, fmt.Sprint(got, got.Header), "302 <html> map[Content-Length:[6] Location:["+other.URL+"]]")
	equal(t, len(other.Seen()), 0)
}

func TestTheGatewayListensWithTLS(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(_ *servertest.Options, cfg *config.Config) { cfg.Gateway.TLS = true })
	has(t, w.Gateway.HTTP, "https://127.0.0.1:")
	plain, inspected := w.site("plain", api.ModeOpen, proxytest.Plain, echo), w.site("inspected", api.ModeOpen, proxytest.TLS, echo)
	closed := proxytest.Start(t, "closed", proxytest.TLS, http.HandlerFunc(echo))
	w.route(api.ModeOpen, api.RouteRequest{Name: "closed", Hosts: []string{closed.Host}})
	for _, up := range []*proxytest.Upstream{plain, inspected, closed} {
		equal(t, fetch(w.browser(w.token, false), "PUT", up.URL, "a").String(), "200 PUT / a")
	}
	w.dial().ask("GET " + plain.URL + " HTTP/1.1\nHost: " + plain.Host + "\n" + w.password() + "\n")
	equal(t, len(plain.Seen()), 1)
	// A stranger does not choose what the authority signs.
	stranger := tls.Client(w.dial(), &tls.Config{ServerName: nameOf(inspected.Host), RootCAs: w.roots})
	has(t, stranger.HandshakeContext(t.Context()), "tls: failed to verify")
}

// rawUpstream gives each connection to serve, and then closes it.
func rawUpstream(t *testing.T, serve func(net.Conn)) (host string) {
	l := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return l.Addr().String()
}
