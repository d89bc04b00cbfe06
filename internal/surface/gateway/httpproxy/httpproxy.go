// Package httpproxy is the gateway's forward proxy. It reads each request, asks ops/gateway, and
// passes it on or says why not. It holds no rule about who may do what.
package httpproxy

import (
	"cmp"
	"context"
	"encoding/base64"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/ops/gateway"
)

const (
	handshakeTimeout = 10 * time.Second
	closeWithin      = 3 * time.Second
	idleTimeout      = 2 * time.Minute
	// grace is how long a client that has been cut has to take the reason.
	grace = 250 * time.Millisecond
)

// Options configures a Proxy. A zero leaves the default.
type Options struct {
	Log *slog.Logger
	// HeaderWithin is how long a client may take over a request's headers, or over TLS's handshake.
	HeaderWithin time.Duration
	// AnswerWithin is how long an upstream may take to begin its reply. A model's API can need minutes.
	AnswerWithin time.Duration
	// StallLimit is how long a client may pause within a body whose length it has stated.
	StallLimit time.Duration
}

// Proxy serves one node's HTTP gateway.
type Proxy struct {
	gateway *gateway.Gateway
	opts    Options
	forward *httputil.ReverseProxy

	inside     *http.Server // reads the requests within tunnels
	handedOver *handOver

	mu         sync.RWMutex
	transports map[string]*transports // by resource
}

// New makes a proxy, which must be closed.
func New(g *gateway.Gateway, opts Options) *Proxy {
	opts.AnswerWithin, opts.StallLimit = cmp.Or(opts.AnswerWithin, 10*time.Minute), cmp.Or(opts.StallLimit, idleTimeout)
	opts.HeaderWithin = cmp.Or(opts.HeaderWithin, handshakeTimeout)
	p := &Proxy{gateway: g, opts: opts, handedOver: newHandOver(), transports: map[string]*transports{}}
	p.forward = p.newForwarder()
	p.inside = p.newServer(p.serveInside)
	p.inside.Protocols.SetHTTP2(true)
	p.inside.Protocols.SetUnencryptedHTTP2(true)
	p.inside.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: 100, MaxReceiveBufferPerStream: 256 << 10}
	p.inside.ConnContext = tunnelContext
	go func() { _ = p.inside.Serve(p.handedOver) }() // it ends only with Close
	return p
}

// Server gives a server for the proxy's listener.
func (p *Proxy) Server() *http.Server {
	srv := p.newServer(p.serveOutside)
	srv.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, conn)
	}
	return srv
}

// connKey finds the client's connection in a request's context.
type connKey struct{}

// newServer sets no limit on a whole request, which may be a stream.
func (p *Proxy) newServer(h http.HandlerFunc) *http.Server {
	srv := &http.Server{
		Handler: h, ReadHeaderTimeout: p.opts.HeaderWithin, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10, Protocols: new(http.Protocols),
		DisableGeneralOptionsHandler: true, ErrorLog: slog.NewLogLogger(p.opts.Log.Handler(), slog.LevelDebug),
	}
	srv.Protocols.SetHTTP1(true)
	return srv
}

// Close ends the connections within tunnels, and those that wait upstream. It follows the
// gateway's Close, and gives what that has cut the time to say why and to go on record.
func (p *Proxy) Close() error {
	for began := time.Now(); p.gateway.Open() > 0 && time.Since(began) < closeWithin; {
		time.Sleep(10 * time.Millisecond)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.transports {
		t.closeIdle()
	}
	return p.inside.Close()
}

// Token gives the token in a request to the proxy, or "". It is the password, or the user if there is none.
func Token(r *http.Request) string {
	scheme, credentials, _ := strings.Cut(r.Header.Get("Proxy-Authorization"), " ")
	if credentials = strings.TrimSpace(credentials); strings.EqualFold(scheme, "Bearer") {
		return credentials
	}
	user, password, _ := strings.Cut(basic(scheme, credentials), ":")
	return cmp.Or(password, user)
}

func basic(scheme, credentials string) string {
	decoded, err := base64.StdEncoding.DecodeString(credentials)
	if err != nil || !strings.EqualFold(scheme, "Basic") {
		return ""
	}
	return string(decoded)
}

func (p *Proxy) serveOutside(w http.ResponseWriter, r *http.Request) {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	by := gateway.Caller{Token: Token(r), Address: address}
	if r.Method == http.MethodConnect {
		p.connect(w, r, by)
		return
	}
	request := gateway.Request{Secure: r.URL.Scheme == "https"}
	if r.URL.Scheme != "http" && !request.Secure {
		p.refuse(w, r, api.Errorf(api.CodeMalformed, "this is Commons' gateway, which is a proxy for http and https").
			WithHint(`Send a shell's programs through it with: eval "$(commons env)"`))
		return
	}
	port := uint16(80)
	if request.Secure {
		port = 443
	}
	var err error
	if request.Host, err = gateway.ParseHost(r.URL.Host, port); err != nil {
		p.refuse(w, r, err)
		return
	}
	p.pass(w, r, by, request)
}

// serveInside holds each request in a tunnel to the tunnel's host and token.
func (p *Proxy) serveInside(w http.ResponseWriter, r *http.Request) {
	t := tunnelOf(r)
	request := gateway.Request{Host: t.host, Secure: t.secure}
	if named, err := gateway.ParseHost(r.Host, t.host.Port); err != nil || named != t.host {
		request.Doubt = errOtherHost
	}
	p.pass(w, r, t.by, request)
}

var errOtherHost = api.Errorf(api.CodeForbidden, "the request names another host than its tunnel").WithHint("Open a tunnel for each host.")
