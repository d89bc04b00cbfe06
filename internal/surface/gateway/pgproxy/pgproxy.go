// Package pgproxy is the gateway's side of PostgreSQL's protocol. It frames each message, asks ops/gateway, and
// passes it on or says why not. It holds no rule about who may do what, and reads no SQL.
package pgproxy

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"runtime/debug"
	"sync"
	"time"

	"example.org/commons/internal/ops/gateway"
)

const (
	// greetWithin is how long a client has to say who it is.
	greetWithin = 10 * time.Second
	// grace is how long a client that has been cut has to take the reason.
	grace = 200 * time.Millisecond
	// acceptAgain is the pause after the system has failed to give a connection.
	acceptAgain = 50 * time.Millisecond
)

// Options configures a Proxy.
type Options struct {
	Log *slog.Logger
	TLS *tls.Config // which the proxy then owns
	// Release is told of a connection that has closed, or that the gateway's own limits now count.
	Release func(net.Conn)
}

// Proxy serves one node's PostgreSQL gateway.
type Proxy struct {
	gateway  *gateway.Gateway
	opts     Options
	sessions sync.Map // a *session for each cancelKey

	stopping context.Context
	stop     context.CancelFunc
	mu       sync.Mutex // orders the start of a connection and the stop
	serving  sync.WaitGroup
}

// New makes a proxy, which must be shut down.
func New(g *gateway.Gateway, opts Options) *Proxy {
	opts.TLS.NextProtos = []string{"postgresql"}
	p := &Proxy{gateway: g, opts: opts}
	p.stopping, p.stop = context.WithCancel(context.Background())
	return p
}

// Serve takes connections until l is closed.
func (p *Proxy) Serve(l net.Listener) error {
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return err
		}
		if err != nil {
			p.opts.Log.Warn("the PostgreSQL gateway could not take a connection", "error", err)
			time.Sleep(acceptAgain)
			continue
		}
		p.start(conn)
	}
}

func (p *Proxy) start(conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopping.Err() != nil {
		_ = conn.Close()
		return
	}
	p.serving.Go(func() {
		defer p.opts.Release(conn)
		defer func() { _ = conn.Close() }()
		defer p.survive()
		p.serve(&client{Conn: conn, raw: conn})
	})
}

// survive keeps a fault in one connection from ending the others.
func (p *Proxy) survive() {
	if fault := recover(); fault != nil {
		p.opts.Log.Error("the PostgreSQL gateway failed", "panic", fault, "stack", string(debug.Stack()))
	}
}

// Shutdown drops the clients that have no session yet, and waits for the backends of those that the gateway has cut.
func (p *Proxy) Shutdown(ctx context.Context) {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		p.serving.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-ctx.Done():
	}
}

func (p *Proxy) serve(c *client) {
	_ = c.SetDeadline(time.Now().Add(greetWithin))
	spare := context.AfterFunc(p.stopping, func() { _ = c.raw.Close() })
	hello, err := p.greet(c)
	spare()
	switch {
	case err != nil:
		p.refuse(c, err)
		return
	case hello.cancel != nil:
		p.cancel(*hello.cancel)
		return
	}
	passage, err := p.gateway.Database(context.Background(), gateway.Caller{Token: hello.token, Address: c.address().String()}, hello.database)
	if err != nil {
		p.refuseSession(c, err)
		return
	}
	defer passage.Close()
	p.opts.Release(c.raw)
	backend, err := passage.Connect(hello.settings)
	if err != nil {
		passage.Refused(err)
		p.refuseSession(c, err)
		return
	}
	_ = c.SetDeadline(time.Time{})
	p.newSession(c, passage, backend).run()
}
