package connections

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"syscall"
)

// Listener gives a listener that makes room for each connection. Its server must be one that the pool watches, or call Release.
func (p *Pool) Listener(l net.Listener) net.Listener { return listener{l, p} }

type listener struct {
	net.Listener
	pool *Pool
}

func (l listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if errors.Is(err, syscall.EMFILE) && l.pool.closeOne() { // other files have taken more than their part
			continue
		}
		if err == nil {
			l.pool.add(conn)
		}
		return conn, err
	}
}

// Release takes a connection out of the pool, for a server that is not watched. It has closed, or is counted elsewhere.
func (p *Pool) Release(conn net.Conn) { p.setState(conn, http.StateHijacked) }

type connKey struct{}

// Watch has a server, whose Handler is set, tell the pool what its connections do.
func (p *Pool) Watch(srv *http.Server) {
	next, earlier := srv.Handler, srv.ConnContext
	srv.ConnState = p.setState
	srv.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		if earlier != nil {
			ctx = earlier(ctx, conn)
		}
		return context.WithValue(ctx, connKey{}, beneathTLS(conn))
	}
	srv.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := p.token(r); token != "" {
			p.check(r.Context().Value(connKey{}).(net.Conn), token)
		}
		next.ServeHTTP(w, r)
	})
}

func beneathTLS(conn net.Conn) net.Conn {
	if secure, ok := conn.(*tls.Conn); ok {
		return secure.NetConn()
	}
	return conn
}

func (p *Pool) setState(conn net.Conn, state http.ConnState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch c := p.open[beneathTLS(conn)]; {
	case c == nil:
	case state == http.StateClosed, state == http.StateHijacked:
		p.remove(c)
	default:
		c.idle = state == http.StateIdle
		if c.list != &p.strangers { // a stranger gains no time by keeping busy
			p.enlist(c)
		}
	}
}
