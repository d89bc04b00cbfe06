package httpproxy

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"

	"example.org/commons/api"
)

// inspect ends a tunnel's TLS, if it has any, and has each request in it read.
func (p *Proxy) inspect(t *tunnel) {
	context.AfterFunc(t.passage.Context(), func() {
		if t.passage.Stop() != nil {
			time.AfterFunc(grace, func() { abort(t) })
		}
	})
	conn, err := p.endTLS(t)
	if err != nil {
		_ = t.Close()
		return
	}
	p.handedOver.give(conn)
}

func (p *Proxy) endTLS(t *tunnel) (net.Conn, error) {
	if err := t.SetDeadline(time.Now().Add(p.opts.HeaderWithin)); err != nil {
		return nil, err
	}
	first, err := t.peek()
	if err != nil {
		return nil, err
	}
	if !isTLS(first) {
		return t, t.SetDeadline(time.Time{})
	}
	t.secure = true
	secure := tls.Server(t, &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}, SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if hello.ServerName != "" && !t.agrees(hello.ServerName) {
				return nil, errOtherHost
			}
			return p.gateway.Certificate(t.host.Name)
		},
	})
	if err := secure.HandshakeContext(t.passage.Context()); err != nil {
		// Most often the client does not trust the authority, which only the record can tell an operator.
		if api.CodeOf(err) == "" {
			err = api.Errorf(api.CodeMalformed, "the client gave up on TLS")
		}
		t.passage.Refused(err)
		return nil, err
	}
	return secure, t.SetDeadline(time.Time{})
}

type tunnelKey struct{}

// tunnelContext has a tunnel's requests end with its passage, and for the same reason.
func tunnelContext(server context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	t := conn.(*tunnel)
	// ReverseProxy breaks a reply off properly only where it finds its server.
	ctx := context.WithValue(t.passage.Context(), http.ServerContextKey, server.Value(http.ServerContextKey))
	return context.WithValue(context.WithValue(ctx, tunnelKey{}, t), connKey{}, conn)
}

// tunnelOf gives the tunnel that a request came through, or nil.
func tunnelOf(r *http.Request) *tunnel {
	t, _ := r.Context().Value(tunnelKey{}).(*tunnel)
	return t
}

// handOver is a listener whose connections come from the proxy itself.
type handOver struct {
	conns  chan net.Conn
	closed chan struct{}
	close  func()
}

func newHandOver() *handOver {
	l := &handOver{conns: make(chan net.Conn), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

func (l *handOver) give(conn net.Conn) {
	select {
	case l.conns <- conn:
	case <-l.closed:
		_ = conn.Close()
	}
}

func (l *handOver) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *handOver) Close() error {
	l.close()
	return nil
}

func (l *handOver) Addr() net.Addr { return &net.TCPAddr{} }
