package httpproxy

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"example.org/commons/api"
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

	recorded bool
	success  bool // the upstream's reply does not tell the client to stop sending
	answered bool // a whole reply was written, the upstream's or the gateway's

	mu    sync.Mutex
	begun bool // the upstream's reply is being passed on
	over  bool // w may no longer be used
}

type exchangeKey struct{}

func exchangeOf(r *http.Request) *exchange { return r.Context().Value(exchangeKey{}).(*exchange) }

// pass asks the gate about a request, and sends it on.
func (p *Proxy) pass(w http.ResponseWriter, r *http.Request, by gateway.Caller, request gateway.Request) {
	declineH2C(r.Header)
	request.Method, request.Target, request.Upgrade = r.Method, target(r), len(r.Header["Upgrade"]) > 0
	request.HasBody = r.ContentLength != 0
	if request.Doubt == nil {
		request.Doubt = doubt(r, by.Token)
	}
	passage, err := p.gateway.Request(r.Context(), by, request)
	if err != nil {
		p.refuseUnread(w, r, err)
		return
	}
	x := &exchange{Request: request, passage: passage, token: by.Token, w: w, r: r}
	if request.HasBody {
		x.body = watchBody(x, p.opts.StallLimit)
	}
	unwatch := context.AfterFunc(passage.Context(), x.cut)
	defer func() { // also when a reply breaks off, which is a panic
		unwatch()
		x.end()
	}()
	out := r.WithContext(context.WithValue(passage.Context(), exchangeKey{}, x))
	if x.body.drains() {
		awaitStart(x.body)
	}
	p.forward.ServeHTTP(w, out)
	x.answered = true
}

func (x *exchange) whileLive(f func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.over {
		f()
	}
}

// begin lets the upstream's reply through, unless a stop has come first.
func (x *exchange) begin() *api.Error {
	x.mu.Lock()
	defer x.mu.Unlock()
	stop := x.passage.Stop()
	x.begun = stop == nil
	return stop
}

// cut frees a handler that waits on its client. The passage's context has ended the upstream's side.
func (x *exchange) cut() {
	if x.passage.Stop() == nil {
		return
	}
	x.whileLive(func() {
		conn := x.r.Context().Value(connKey{}).(net.Conn)
		switch {
		case !x.begun:
			if x.body != nil {
				stopReading(x.w, 0)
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
	if finished := x.answered && x.begun && !x.Upgrade; !finished && x.passage.Stop() != nil {
		x.passage.CutInFlight(x.recorded)
	}
	x.passage.Close()
	if x.body != nil {
		x.body.discard()
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.over = true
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
