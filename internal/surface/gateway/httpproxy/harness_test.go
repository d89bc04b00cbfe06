package httpproxy_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/surface/gateway/httpproxy/proxytest"
)

// patience is how long a test waits for what must happen.
const patience = 30 * time.Second

// world is a server with its gateway on, and an agent, ada, who may use every resource.
type world struct {
	*servertest.Server
	t     *testing.T
	token string
	ada   *client.Client
	roots *x509.CertPool // the gateway's authority and the upstreams'
}

func newWorld(t *testing.T, changes ...func(*servertest.Options, *config.Config)) *world {
	t.Helper()
	opts := servertest.Options{Resolver: proxytest.Resolver()}
	for _, change := range changes {
		change(&opts, new(config.Config))
	}
	opts.Configure = func(cfg *config.Config) {
		cfg.Gateway.HTTP = "127.0.0.1:0"
		for _, change := range changes {
			change(new(servertest.Options), cfg)
		}
	}
	w := &world{Server: servertest.Start(t, opts), t: t, roots: x509.NewCertPool()}
	w.token = w.Agent("ada", "use:*")
	w.ada = w.Client(w.token)
	w.roots.AppendCertsFromPEM([]byte(proxytest.CA()))
	w.roots.AppendCertsFromPEM(w.Send("", "GET", api.GetGatewayCA.Path, "").Body)
	return w
}

func operate[In, Out any](w *world, route api.Route[In, Out], in In) Out {
	w.t.Helper()
	return servertest.Call(w.t, w.Operator, route, in)
}

// route makes a resource that anyone with the scope may read, and gives it a route to loopback.
func (w *world) route(mode api.Mode, in api.RouteRequest) {
	w.t.Helper()
	operate(w, api.CreateResource, api.ResourceRequest{Name: in.Name, Mode: mode, Reads: api.ReadsOpen, Approvals: new(0), ReviewWindow: new(api.Duration(0))})
	in.Private, in.CA = true, proxytest.CA()
	operate(w, api.SetRoute, in)
}

// site starts an upstream, with a resource of the same name and an inspected route.
func (w *world) site(name string, mode api.Mode, speech proxytest.Speech, h http.HandlerFunc) *proxytest.Upstream {
	w.t.Helper()
	up := proxytest.Start(w.t, name, speech, h)
	w.route(mode, api.RouteRequest{Name: name, Hosts: []string{up.Host}, Inspect: true})
	return up
}

// echo answers with the request's method, target and body.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = io.WriteString(w, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body)))
}

// browser is Go's client, with a token as the proxy's password.
func (w *world) browser(token string, http2 bool) *http.Client {
	proxy := must(url.Parse(w.Gateway.HTTP))
	proxy.User = url.UserPassword("commons", token)
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: w.roots}, Protocols: new(http.Protocols)}
	transport.Protocols.SetHTTP1(!http2)
	transport.Protocols.SetHTTP2(http2)
	w.t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport, Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

type reply struct {
	*http.Response
	text string
}

func (r reply) String() string { return fmt.Sprint(r.StatusCode, " ", r.text) }

func whole(resp *http.Response, err error) reply {
	if err != nil {
		return reply{&http.Response{}, err.Error()}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return reply{resp, "broke off: " + err.Error()}
	}
	return reply{resp, string(body)}
}

func request(method, url, body string, headers ...string) *http.Request {
	r := must(http.NewRequestWithContext(context.Background(), method, url, strings.NewReader(body)))
	for pair := range slices.Chunk(headers, 2) {
		r.Header[pair[0]] = append(r.Header[pair[0]], pair[1])
	}
	return r
}

func fetch(c *http.Client, method, url, body string, headers ...string) reply {
	return whole(c.Do(request(method, url, body, headers...)))
}

// wire is a connection on which a test writes the bytes itself.
type wire struct {
	net.Conn
	in *bufio.Reader
}

func (w *world) dial() wire {
	conn := must(new(net.Dialer).DialContext(w.t.Context(), "tcp", must(url.Parse(w.Gateway.HTTP)).Host))
	w.t.Cleanup(func() { _ = conn.Close() })
	check(conn.SetDeadline(time.Now().Add(patience)))
	return wire{conn, bufio.NewReader(conn)}
}

func (c wire) Read(p []byte) (int, error) { return c.in.Read(p) }

// write sends text whose lines end in \n.
func (c wire) write(text string) { _, _ = io.WriteString(c, strings.ReplaceAll(text, "\n", "\r\n")) }

func (c wire) ask(text string) reply {
	c.write(text)
	return whole(http.ReadResponse(c.in, nil))
}

// ended waits for the connection's end, and reports whether that came in time.
func (c wire) ended() bool {
	_, err := io.Copy(io.Discard, c.in)
	slow, ok := err.(net.Error) //nolint:errorlint // It is not wrapped.
	return !ok || !slow.Timeout()
}

func (w *world) password() string { return "Proxy-Authorization: Bearer " + w.token + "\n" }

func (w *world) connect(host string) (wire, reply) {
	c := w.dial()
	c.write("CONNECT " + host + " HTTP/1.1\nHost: " + host + "\n" + w.password() + "\n")
	resp := must(http.ReadResponse(c.in, nil)) //nolint:bodyclose // A tunnel has no body, and whole closes any other.
	if resp.StatusCode == http.StatusOK {
		return c, reply{Response: resp}
	}
	return c, whole(resp, nil)
}

func (w *world) tunnel(host string) wire {
	w.t.Helper()
	c, answer := w.connect(host)
	has(w.t, answer, "200")
	return c
}

func (w *world) handshake(c wire, name string, offers ...string) (*tls.Conn, error) {
	secure := tls.Client(c, &tls.Config{ServerName: name, RootCAs: w.roots, NextProtos: offers})
	return secure, secure.HandshakeContext(w.t.Context())
}

// secure opens a tunnel with TLS, for HTTP/1.1.
func (w *world) secure(host string) wire {
	w.t.Helper()
	conn := must(w.handshake(w.tunnel(host), nameOf(host)))
	return wire{conn, bufio.NewReader(conn)}
}

func nameOf(host string) string {
	name, _, _ := strings.Cut(host, ":")
	return name
}

// recorded waits until the traffic has an item that is so.
func (w *world) recorded(so func(api.TrafficItem) bool) api.TrafficItem {
	w.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		items := operate(w, api.ListTraffic, api.ListTrafficRequest{}).Items
		if i := slices.IndexFunc(items, so); i >= 0 {
			return items[i]
		}
		if time.Now().After(deadline) {
			w.t.Fatalf("the item is not among %+v", items)
		}
	}
}

// has checks that a value's text starts with the first part, and has the others.
func has(t *testing.T, got any, start string, parts ...string) {
	t.Helper()
	text := fmt.Sprint(got)
	if !strings.HasPrefix(text, start) || slices.ContainsFunc(parts, func(p string) bool { return !strings.Contains(text, p) }) {
		t.Errorf("got %.500q, want %q with %q", text, start, parts)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func await[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(patience):
		t.Fatal("it did not happen")
		panic("not reached")
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
