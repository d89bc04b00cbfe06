package httpproxy

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"example.org/commons/internal/ops/gateway"
)

// exchange is one request on its way.
type exchange struct {
	gateway.Request
	passage *gateway.Passage
	token   string
	w       http.ResponseWriter
	r       *http.Request
	body    *watchedBody // nil if there is none

	begun    atomic.Bool // the upstream's reply has
	recorded bool
	finished bool // the reply was passed on whole

	mu   sync.Mutex
	over bool // w may no longer be used
}

type exchangeKey struct{}

func exchangeOf(r *http.Request) *exchange { return r.Context().Value(exchangeKey{}).(*exchange) }

// pass asks the gate about a request, and sends it on.
func (p *Proxy) pass(w http.ResponseWriter, r *http.Request, by gateway.Caller, request gateway.Request) {
	declineH2C(r.Header)
	request.Method, request.Target, request.Upgrade = r.Method, target(r), len(r.Header["Upgrade"]) > 0
	if request.Doubt == nil {
		request.Doubt = doubt(r, by.Token)
	}
	passage, err := p.gateway.Request(r.Context(), by, request)
	if err != nil {
		p.refuse(w, r, err)
		return
	}
	x := &exchange{Request: request, passage: passage, token: by.Token, w: w, r: r}
	unwatch := context.AfterFunc(passage.Context(), x.cut)
	defer func() { // also when a reply breaks off, which is a panic
		unwatch()
		x.end()
	}()
	out := r.WithContext(context.WithValue(passage.Context(), exchangeKey{}, x))
	if r.ContentLength != 0 {
		x.body = &watchedBody{ReadCloser: r.Body, limit: p.opts.StallLimit}
		if out.Body = x.body; r.ContentLength > 0 {
			x.body.stall = time.AfterFunc(p.opts.StallLimit, func() { x.whileLive(x.stopReading) })
			x.body.stall.Stop()
		}
	}
	p.forward.ServeHTTP(w, out)
	x.finished = x.begun.Load() && !x.Upgrade
}

func (x *exchange) whileLive(f func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.over {
		f()
	}
}

func (x *exchange) stopReading() { _ = http.NewResponseController(x.w).SetReadDeadline(time.Now()) }

// cut frees a handler that waits on its client. The passage's context has ended the upstream's side.
func (x *exchange) cut() {
	if x.passage.Stop() == nil {
		return
	}
	x.whileLive(func() {
		conn := x.r.Context().Value(connKey{}).(net.Conn)
		switch {
		case !x.begun.Load():
			if x.body != nil {
				x.stopReading()
			}
		case x.r.ProtoMajor == 2:
			_ = http.NewResponseController(x.w).SetWriteDeadline(time.Now()) // which resets this stream alone
		case x.Upgrade:
			time.AfterFunc(grace, func() { abort(conn) })
		default:
			abort(conn)
		}
	})
}

func (x *exchange) end() {
	x.mu.Lock()
	x.over = true
	x.mu.Unlock()
	if x.passage.Stop() != nil && !x.finished {
		x.passage.CutInFlight(x.recorded)
	}
	x.passage.Close()
}

func (x *exchange) record(result string) {
	if !x.recorded {
		x.recorded = true
		x.passage.Passed(result)
	}
}

// abort closes a connection and throws away what it has not yet sent, which could take a slow reader minutes.
func abort(conn net.Conn) {
	for {
		switch c := conn.(type) {
		case interface{ NetConn() net.Conn }:
			conn = c.NetConn()
		case *net.TCPConn:
			_ = c.SetLinger(0)
			_ = c.Close()
			return
		default:
			_ = c.Close()
			return
		}
	}
}
