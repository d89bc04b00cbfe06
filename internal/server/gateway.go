package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"

	"example.org/commons/internal/config"
	"example.org/commons/internal/ops/gateway"
	"example.org/commons/internal/server/connections"
	"example.org/commons/internal/surface/gateway/httpproxy"
	"example.org/commons/internal/surface/gateway/pgproxy"
)

const usualGatewayConnections = 512

// gatewayOptions also gives what is left for the pool of connections. A passage
// takes two files, and all of them together get half, so that a person's stop always has room.
func (s *Server) gatewayOptions(cfg config.Config, at listeners, opts Options) (g gateway.Options, forPool int) {
	g = gateway.Options{Resolver: opts.Resolver, Each: cmp.Or(cfg.Gateway.Connections.N, usualGatewayConnections)}
	for _, l := range s.listeners {
		g.Listening = append(g.Listening, l.Addr().(*net.TCPAddr).AddrPort())
	}
	if at.proxy != nil {
		s.Gateway.HTTP = localURL(at.proxy.Addr(), cfg.Gateway.TLS)
		g.Addresses.HTTP = cmp.Or(cfg.Gateway.PublicHTTP.URL, scheme(cfg.Gateway.TLS)+advertised(at.proxy.Addr()))
	}
	if at.postgres != nil {
		s.Gateway.Postgres = localAddress(at.postgres.Addr())
		g.Addresses.Postgres = cmp.Or(cfg.Gateway.PublicPostgres, advertised(at.postgres.Addr()))
	}
	forPool = connections.Capacity()
	if at.proxy != nil || at.postgres != nil {
		g.All, forPool = forPool/4, forPool/2
	}
	return g, forPool
}

// advertised leaves out the host of a listener on every interface, for a client to take the API's.
func advertised(addr net.Addr) string {
	if tcp := addr.(*net.TCPAddr); tcp.IP.IsUnspecified() {
		return ":" + strconv.Itoa(tcp.Port)
	}
	return addr.String()
}

func (s *Server) addGateway(cfg config.Config, at listeners, own *tls.Config, opts Options) {
	g := s.node.ops.Gateway
	if at.postgres != nil {
		proxy := pgproxy.New(g, pgproxy.Options{Log: opts.Logger, TLS: gatewayTLS(cfg, g, own), Release: s.pool.Release})
		l := s.pool.Listener(at.postgres)
		s.services = append(s.services, service{
			serve: func() error { return proxy.Serve(l) },
			stop: func(grace context.Context) error {
				_ = l.Close() // the server closes it again
				proxy.Shutdown(grace)
				return nil
			},
		})
	}
	if at.proxy == nil {
		return
	}
	opts.Proxy.Log = opts.Logger
	proxy := httpproxy.New(g, opts.Proxy)
	var secure *tls.Config
	if cfg.Gateway.TLS {
		secure = gatewayTLS(cfg, g, own)
	}
	s.addHTTP(proxy.Server(), at.proxy, secure)
	outer := &s.services[len(s.services)-1]
	stopOuter := outer.stop
	outer.stop = func(grace context.Context) error { return errors.Join(stopOuter(grace), proxy.Close()) }
}

// gatewayTLS uses the server's own certificate, or else one from the gateway's authority. That is for a name of the server's,
// or else for the address that was dialled: a stranger must not choose what the authority signs.
func gatewayTLS(cfg config.Config, g *gateway.Gateway, own *tls.Config) *tls.Config {
	if own != nil {
		return own.Clone()
	}
	names := []string{"localhost", cfg.PublicURL.Host, cfg.Gateway.PublicHTTP.Host, hostname(cfg.Gateway.PublicPostgres)}
	for _, h := range cfg.AllowedHosts {
		names = append(names, h.Name)
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if name := strings.ToLower(hello.ServerName); name != "" && slices.Contains(names, name) {
			return g.Certificate(name)
		}
		return g.Certificate(hostname(hello.Conn.LocalAddr().String()))
	}}
}
