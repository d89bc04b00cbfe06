package server

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.org/commons/internal/config"
	"example.org/commons/internal/surface/httpio"
)

// pipes is a listener in memory, on which synctest controls the clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func TestSlowClientsAreDroppedAndWaitersAreNot(t *testing.T) {
	const wait, head = 50 * time.Second, "POST / HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: 2\r\n"
	const chunked = "POST / HTTP/1.1\r\nHost: x\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n"
	bodies := httpio.NewBodies(func(_ context.Context, r *http.Request) (httpio.Sender, error) {
		return httpio.Sender{Family: httpio.Token(r)}, nil
	}, 10)
	for _, tc := range []struct {
		sent, want string
		after      time.Duration
	}{
		{head, "", headerTimeout},
		{head + "\r\n{", "too slowly", 10 * time.Second},
		{chunked + "\r\n1\r\n{", "too slowly", 10 * time.Second},
		{chunked + "Commons-Token: ada\r\n\r\n1\r\n{", "too slowly", bodyTimeout},
		{chunked + "\r\n2\r\n{}\r\n0\r\n\r\n", "waited", wait},
		{head + "\r\n{}", "waited", wait},
	} {
		synctest.Test(t, func(t *testing.T) {
			srv := newHTTPServer(bodies.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if _, err := httpio.ReadBody(w, r, 10); err != nil {
					httpio.WriteText(w, err.Error())
					return
				}
				select {
				case <-time.After(wait):
					httpio.WriteText(w, "waited")
				case <-r.Context().Done():
				}
			})), wait, slog.New(slog.DiscardHandler))
			l := make(pipes)
			go func() { _ = srv.Serve(l) }()
			defer srv.Close()
			near, far := net.Pipe()
			l <- far
			start := time.Now()
			_, _ = io.WriteString(near, tc.sent)
			got, _ := io.ReadAll(near)
			if took := time.Since(start); !strings.Contains(string(got), tc.want) || took.Truncate(time.Second) != tc.after {
				t.Errorf("%q: after %s, got %q", tc.sent, took, got)
			}
		})
	}
}

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	proxies := []config.Network{{Prefix: netip.MustParsePrefix("10.0.0.0/8")}}
	for _, tc := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:1", "198.51.100.1", "192.0.2.1"},
		{"10.0.0.1:1", "", "10.0.0.1"},
		{"10.0.0.1:1", "nonsense", "10.0.0.1"},
		{"[::ffff:10.0.0.1]:1", "203.0.113.9, 198.51.100.1, 10.0.0.2", "198.51.100.1"},
	} {
		r := &http.Request{RemoteAddr: tc.peer, Header: http.Header{"X-Forwarded-For": {tc.forwarded}}}
		if got := clientAddr(r, proxies).String(); got != tc.want {
			t.Errorf("%+v: got %s", tc, got)
		}
	}
}
