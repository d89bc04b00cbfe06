package httpproxy

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"example.org/commons/api"
)

func (p *Proxy) newForwarder() *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Rewrite: rewrite, ModifyResponse: beginReply, ErrorHandler: p.fail,
		Transport:  roundTripper(func(r *http.Request) (*http.Response, error) { return p.transportFor(exchangeOf(r)).RoundTrip(r) }),
		BufferPool: &buffers{},
		// It would print what an upstream sent.
		ErrorLog: log.New(io.Discard, "", 0),
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func rewrite(pr *httputil.ProxyRequest) {
	x := exchangeOf(pr.In)
	to := &url.URL{Scheme: "http", Host: x.Host.String()}
	if x.Secure {
		to.Scheme = "https"
	}
	to.Opaque, to.RawQuery, to.ForceQuery = strings.Cut(x.Target, "?") // Opaque keeps net/url from writing the path afresh
	pr.Out.URL = to
	if x.body != nil {
		pr.Out.Body = x.body
	}
	dropOwnHeaders(pr.Out.Header, x.token)
	if u, header := x.passage.Upstream, pr.Out.Header; u.HasHeaders() {
		// Only once there is a connection is it known whether that is safe for them.
		trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { u.SetHeaders(header, got.Conn) }}
		pr.Out = pr.Out.WithContext(httptrace.WithClientTrace(pr.Out.Context(), trace))
	}
}

// beginReply runs when the upstream's headers have come.
func beginReply(reply *http.Response) error {
	x := exchangeOf(reply.Request)
	x.recorded = true
	x.passage.Answered(reply.StatusCode, reply.ContentLength)
	if reply.StatusCode == http.StatusSwitchingProtocols && !x.Upgrade {
		return errors.New("an upgrade that nobody asked for")
	}
	if stop := x.begin(); stop != nil {
		return stop
	}
	if x.body.unread() { // the upstream answers early, and may want the rest or not
		_ = http.NewResponseController(x.w).EnableFullDuplex()
		reply.Header.Set("Connection", "close")
	}
	// curl 7.88 stops reading at the end of a success, and then waits for ever for room to send the rest.
	if x.success = reply.StatusCode < http.StatusMultipleChoices; x.success && x.body.drains() {
		reply.Header.Del("Content-Length")
	}
	reply.Header.Del(api.HeaderReason) // an upstream must not speak as the gateway
	reply.Header.Del("Alt-Svc")        // which would lead the client around it
	if len(reply.Header["Content-Type"]) == 0 {
		x.w.Header()["Content-Type"] = nil // or net/http would guess one
	}
	if socket, ok := reply.Body.(io.ReadWriteCloser); ok && strings.EqualFold(reply.Header.Get("Upgrade"), "websocket") {
		reply.Body = &webSocket{ReadWriteCloser: socket, stop: x.passage.Stop}
	}
	return nil
}

// fail answers a request that has no reply from its upstream.
func (p *Proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	x := exchangeOf(r)
	switch stop := x.passage.Stop(); {
	case stop != nil:
		err = stop
	case x.body != nil && x.body.failed.Load(), x.r.Context().Err() != nil:
		x.record("abandoned")
		err = errStalled
	case x.recorded:
		err = x.passage.Upstream.Failure(x.Host.Pattern(), err)
	default:
		x.recorded = true
		err = failure(x.passage, x.Host, err)
	}
	if x.body.unread() {
		_ = http.NewResponseController(w).EnableFullDuplex() // or the reply would wait for the body
		w.Header().Set("Connection", "close")
	}
	p.refuse(w, x.r, err)
}

// buffers spares each request 32 KiB of garbage.
type buffers struct{ pool sync.Pool }

type buffer = [32 << 10]byte

func (b *buffers) Get() []byte {
	if kept, ok := b.pool.Get().(*buffer); ok {
		return kept[:]
	}
	return new(buffer)[:]
}

func (b *buffers) Put(used []byte) { b.pool.Put((*buffer)(used)) }
