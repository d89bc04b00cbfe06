package httpproxy

import (
	"net/http"
	"time"

	"example.org/commons/internal/ops/gateway"
)

// transports keeps the connections to one version of a route.
type transports struct {
	version int64
	usual   *http.Transport
	http1   *http.Transport // for upgrades, which HTTP/2 lacks
	h2c     *http.Transport // for a client that speaks HTTP/2 in the clear, as gRPC does
}

func (p *Proxy) transportFor(x *exchange) *http.Transport {
	t := p.transportsOf(x.passage.Upstream)
	switch {
	case x.Upgrade:
		return t.http1
	case x.r.ProtoMajor == 2 && !x.Secure:
		return t.h2c
	}
	return t.usual
}

func (p *Proxy) transportsOf(u *gateway.Upstream) *transports {
	p.mu.RLock()
	t := p.transports[u.Resource]
	p.mu.RUnlock()
	if t != nil && t.version == u.Version() {
		return t
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if t = p.transports[u.Resource]; t != nil {
		if t.version == u.Version() {
			return t
		}
		t.closeIdle()
	}
	t = &transports{version: u.Version(), usual: p.newTransport(u), http1: p.newTransport(u), h2c: p.newTransport(u)}
	t.usual.Protocols.SetHTTP1(true)
	t.usual.Protocols.SetHTTP2(true)
	t.http1.Protocols.SetHTTP1(true)
	t.h2c.Protocols.SetUnencryptedHTTP2(true)
	p.transports[u.Resource] = t
	return t
}

func (p *Proxy) newTransport(u *gateway.Upstream) *http.Transport {
	return &http.Transport{
		DialContext: u.Dial, TLSClientConfig: u.TLS(), Protocols: new(http.Protocols), DisableCompression: true,
		TLSHandshakeTimeout: handshakeTimeout, ResponseHeaderTimeout: p.opts.AnswerWithin, ExpectContinueTimeout: time.Second,
		MaxIdleConns: 256, MaxIdleConnsPerHost: 256, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: 256 << 10,
		// The window is what a slow client can have the gateway hold for it.
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 1 << 20, SendPingTimeout: 30 * time.Second},
	}
}

func (t *transports) closeIdle() {
	t.usual.CloseIdleConnections()
	t.http1.CloseIdleConnections()
	t.h2c.CloseIdleConnections()
}
