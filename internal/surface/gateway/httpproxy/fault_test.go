package httpproxy_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/surface/gateway/httpproxy/proxytest"
)

func TestAMalformedRequestIsAnsweredAndGoesNowhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	up := w.site("site", api.ModeOpen, proxytest.Plain, echo)
	headers := " HTTP/1.1\nHost: " + up.Host + "\n" + w.password()
	post := "POST " + up.URL + headers
	for text, status := range map[string]string{
		"nothing-but-nonsense\n\n":                             "400",
		"\x00\x01\x02 \x03 HTTP/1.1\n\n":                       "400",
		"GET " + up.URL + "/%zz" + headers + "\n":              "400",
		post + "Content-Length: 1\nContent-Length: 2\n\nab":    "400",
		post + "Content-Length: -1\n\n":                        "400",
		post + "Transfer-Encoding: gzip\n\n":                   "501",
		post + "Large: " + strings.Repeat("x", 1<<17) + "\n\n": "431",
	} {
		has(t, w.dial().ask(text), status)
		has(t, w.tunnel(up.Host).ask(text), status)
	}
	has(t, w.dial().ask("GET ftp://"+up.Host+"/"+headers+"\n"), "400", "http and https")
	for _, start := range []string{"GET http://é.test/", "CONNECT " + nameOf(up.Host), "CONNECT " + nameOf(up.Host) + ":0"} {
		has(t, w.dial().ask(start+headers+"\n"), "400", "a host and a port")
	}
	equal(t, len(up.Seen()), 0)
	// With two lengths, the upstream gets only the one that the gateway went by.
	equal(t, w.dial().ask(post+"Content-Length: 3\nTransfer-Encoding: chunked\n\n1\na\n0\n\n").String(), "200 POST / a")
	equal(t, up.Seen()[0].Header.Get("Content-Length"), "")
	has(t, w.dial().ask(post+"Transfer-Encoding: chunked\n\nzz\n"), "408", "broke off")
}

func TestASlowClientIsLetGo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *servertest.Options, _ *config.Config) {
		o.Proxy.HeaderWithin, o.Proxy.StallLimit = 2*time.Second, time.Second
	})
	up, closed := w.site("site", api.ModeOpen, proxytest.Plain, echo), proxytest.Start(t, "closed", proxytest.TLS, http.HandlerFunc(echo))
	w.route(api.ModeOpen, api.RouteRequest{Name: "closed", Hosts: []string{closed.Host}})
	put := "PUT " + up.URL + " HTTP/1.1\nHost: " + up.Host + "\nContent-Length: 100\n"
	var slow []wire
	start := func(c wire, text string) wire {
		c.write(text)
		slow = append(slow, c)
		return c
	}
	start(w.dial(), put)
	start(w.tunnel(up.Host), "")
	start(w.tunnel(up.Host), put)
	start(w.tunnel(up.Host), "\x16\x03\x01")
	start(w.tunnel(closed.Host), "\x16\x03\x01")
	stalled, stranger := start(w.dial(), put+w.password()+"\nsome"), start(w.dial(), put+"\nsome")
	has(t, stalled.ask(""), "408", "too slowly")
	has(t, stranger.ask(""), "407")
	for i, c := range slow {
		if !c.ended() {
			t.Errorf("connection %d is still open", i)
		}
	}
}

func TestAnEarlyAnswerDoesNotWaitForTheBody(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, speech := range map[string]proxytest.Speech{"one": proxytest.TLSOnlyHTTP1, "two": proxytest.TLSOnlyHTTP2} {
		up := w.site(name, api.ModeOpen, speech, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Connection", "close")
			http.Error(w, "too large", http.StatusRequestEntityTooLarge)
		})
		c := w.secure(up.Host)
		has(t, c.ask("PUT / HTTP/1.1\nHost: "+up.Host+"\nContent-Length: 1000\n\nsome"), "413 too large")
		equal(t, c.ended(), true)
	}
}

func TestAnUpstreamsFailureIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *servertest.Options, _ *config.Config) { o.Proxy.AnswerWithin = 2 * time.Second })
	answers := map[string]string{
		"/nothing":  "",
		"/nonsense": "secret nonsense\r\n\r\n",
		"/large":    "HTTP/1.1 200 OK\r\nLarge: " + strings.Repeat("x", 1<<20) + "\r\n\r\n",
		"/lengths":  "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
		"/upgrade":  "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
		"/short":    "HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n" + strings.Repeat("x", 50_000),
		"/chunks":   "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n",
		"/long":     "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nConnection: close\r\n\r\naHTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nb",
	}
	liar := rawUpstream(t, func(conn net.Conn) {
		r, err := http.ReadRequest(bufio.NewReader(conn))
		if err == nil && r.URL.Path == "/slow" {
			_, _ = io.Copy(io.Discard, conn)
		} else if err == nil {
			_, _ = io.WriteString(conn, answers[r.URL.Path])
		}
	})
	// Nothing listens at the port of a connection that this test has dialled, and nobody else can take it.
	down := w.dial().LocalAddr().String()
	plain, secure := proxytest.Start(t, "plain", proxytest.Plain, http.HandlerFunc(echo)), proxytest.Start(t, "a.b", proxytest.TLS, http.HandlerFunc(echo))
	w.route(api.ModeOpen, api.RouteRequest{Name: "faulty", Hosts: []string{liar, down, plain.Host, secure.Host, "unknown.test"}, Inspect: true})
	c := w.browser(w.token, false)
	for url, want := range map[string][]string{
		"http://" + down:               {"502", "takes no connection"},
		"https://unknown.test":         {"502", "does not resolve"},
		"https://" + plain.Host:        {"502", "does not speak TLS"},
		secure.URL:                     {"502", "does not trust"},
		"http://" + liar + "/slow":     {"504", "no answer in time"},
		"http://" + liar + "/nothing":  {"502", "broke off"},
		"http://" + liar + "/nonsense": {"502", "not its protocol"},
		"http://" + liar + "/large":    {"502", "not its protocol"},
		"http://" + liar + "/lengths":  {"502", "not its protocol"},
		"http://" + liar + "/upgrade":  {"502", "not its protocol"},
		"http://" + liar + "/short":    {"200 broke off"},
		"http://" + liar + "/chunks":   {"200 broke off"},
		"http://" + liar + "/long":     {"200 a"},
	} {
		got := fetch(c, "GET", url, "")
		has(t, got, want[0], want[1:]...)
		equal(t, strings.Contains(got.text, "secret"), false)
	}
	waiting := w.dial()
	has(t, waiting.ask("PUT http://"+down+" HTTP/1.1\nHost: a\nContent-Length: 9\nExpect: 100-continue\n"+w.password()+"\n"), "502", "takes no connection")
	equal(t, waiting.ended(), true)
	equal(t, len(secure.Seen()), 0)
	w.recorded(func(i api.TrafficItem) bool {
		return strings.HasSuffix(i.What, "/slow") && i.Result == string(api.CodeUpstream)
	})

	operate(w, api.SetRoute, api.RouteRequest{Name: "faulty", Hosts: []string{down}, Private: true})
	_, refusal := w.connect(down)
	has(t, refusal.Status, "502", "takes no connection")
}
