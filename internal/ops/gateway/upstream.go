package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"example.org/commons/api"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/headers"
)

const dialTimeout = 10 * time.Second

// Upstream is where one version of a route leads. Only the gateway's protocols see it.
type Upstream struct {
	Resource string
	Inspect  bool

	gateway *Gateway
	route   int64
	private bool
	roots   *x509.CertPool // nil for the system's
	secrets policy.RouteSecrets
}

// upstreamOf gives the same value for as long as the route stays the same.
func (g *Gateway) upstreamOf(r policy.Route) (*Upstream, error) {
	if known, ok := g.upstreams.Load(r.Resource); ok && known.(*Upstream).route == r.ID {
		return known.(*Upstream), nil
	}
	secrets, err := govern.Unseal(g.engine, r)
	if err != nil {
		return nil, err
	}
	u, err := g.newUpstream(r, secrets)
	if err != nil {
		return nil, err
	}
	g.upstreams.Store(r.Resource, u)
	return u, nil
}

func (g *Gateway) newUpstream(r policy.Route, secrets policy.RouteSecrets) (u *Upstream, err error) {
	u = &Upstream{Resource: r.Resource, Inspect: r.Inspect, gateway: g, route: r.ID, private: r.Private, secrets: secrets}
	if r.CA != "" {
		if u.roots, err = x509.SystemCertPool(); err != nil {
			return nil, err
		}
		u.roots.AppendCertsFromPEM([]byte(r.CA))
	}
	return u, nil
}

// Version tells one setting of a resource's route from another.
func (u *Upstream) Version() int64 { return u.route }

// TLS gives a new configuration for speaking to the upstream.
func (u *Upstream) TLS() *tls.Config {
	return &tls.Config{RootCAs: u.roots, MinVersion: tls.VersionTLS12}
}

// HasHeaders reports whether the route sets any.
func (u *Upstream) HasHeaders() bool { return len(u.secrets.Headers) > 0 }

// SetHeaders puts the route's headers in place of a client's own. They are
// set only for a connection that has TLS or leads to a private address.
func (u *Upstream) SetHeaders(h http.Header, conn net.Conn) {
	_, safe := conn.(*tls.Conn)
	if to, ok := conn.RemoteAddr().(*net.TCPAddr); ok && !safe {
		safe = policy.PrivateAddress(to.AddrPort().Addr())
	}
	for name, values := range u.secrets.Headers {
		for other := range h {
			if other != name && headers.Same(other, name) && u.secrets.Headers[other] == nil {
				delete(h, other) // the upstream might take the agent's for the route's
			}
		}
		switch {
		case !safe:
			delete(h, name)
		case !slices.Equal(h[name], values): // on a retry they are there already, and may still be being read
			h[name] = values
		}
	}
}

// Dial connects to one of the route's hosts, under the address rule.
func (u *Upstream) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return u.gateway.dialer(u.private).DialContext(ctx, network, address)
}

// dialer checks each address once it has been resolved, so a name that changes its answer gains nothing.
func (g *Gateway) dialer(allowPrivate bool) *net.Dialer {
	return &net.Dialer{Timeout: dialTimeout, Resolver: g.opts.Resolver, Control: func(network, address string, _ syscall.RawConn) error {
		if network == "unix" { // only an operator's URL of a database can name one
			return nil
		}
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		own, err := g.listenersAt(to.Port())
		if err != nil {
			return err
		}
		return policy.MayDial(to, allowPrivate, own)
	}}
}

// listenersAt gives what this node listens on at a port. Its machine's addresses can change, so they are read each time.
func (g *Gateway) listenersAt(port uint16) (own policy.Listeners, err error) {
	if !slices.ContainsFunc(g.opts.Listening, func(l netip.AddrPort) bool { return l.Port() == port }) {
		return own, nil
	}
	own.Ports = []uint16{port}
	addresses, err := net.InterfaceAddrs()
	for _, a := range addresses {
		if prefix, err := netip.ParsePrefix(a.String()); err == nil {
			own.Addresses = append(own.Addresses, prefix.Addr().Unmap())
		}
	}
	return own, err
}

// Failure says why an upstream failed, in words that hold no secret.
func (u *Upstream) Failure(what string, err error) *api.Error {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal
	}
	e := api.Errorf(api.CodeUpstream, "on the route of %s, %s %s", u.Resource, what, cause(err)).WithHint("Try again, and tell an operator if it lasts.")
	if timedOut(err) {
		return e.WithStatus(http.StatusGatewayTimeout)
	}
	return e
}

func timedOut(err error) bool {
	slow, ok := errors.AsType[net.Error](err)
	return ok && slow.Timeout() || errors.Is(err, context.DeadlineExceeded)
}

// cause leaves out the error's own text, which may have a URL or what a lying upstream sent.
func cause(err error) string {
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Sprintf("refused the gateway: %.200q", refused.Message)
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Sprintf("has a certificate that the route does not trust: %.200q", untrusted.Err)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "has a name that does not resolve"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "does not speak TLS"
	}
	switch op, _ := errors.AsType[*net.OpError](err); {
	case timedOut(err):
		return "gave no answer in time"
	case op != nil && op.Op == "dial":
		return "takes no connection"
	}
	return "broke off, or answered with something that is not its protocol"
}
