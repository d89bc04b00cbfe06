package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"

	"example.org/commons/internal/config"
)

// listeners is where a node listens. All but api are nil unless set.
type listeners struct{ api, metrics, proxy, postgres net.Listener }

func (s *Server) listenAll(ctx context.Context, cfg config.Config) (at listeners, err error) {
	for _, each := range []struct {
		into         *net.Listener
		address, key string
	}{
		{&at.api, cfg.Listen, "--listen"}, {&at.metrics, cfg.MetricsListen, "metrics_listen"},
		{&at.proxy, cfg.Gateway.HTTP, "--gateway-http"}, {&at.postgres, cfg.Gateway.Postgres, "--gateway-postgres"},
	} {
		if each.address == "" && each.into != &at.api {
			continue
		}
		if *each.into, err = new(net.ListenConfig).Listen(ctx, "tcp", each.address); err != nil {
			return at, fmt.Errorf("%w. Set %s to a free HOST:PORT", err, each.key)
		}
		s.listeners = append(s.listeners, *each.into)
	}
	return at, nil
}

// service is what runs on one listener.
type service struct {
	serve func() error
	stop  func(grace context.Context) error
}

// addHTTP has a server run on a listener, within the pool of connections.
func (s *Server) addHTTP(srv *http.Server, l net.Listener, secure *tls.Config) {
	s.pool.Watch(srv)
	l, srv.TLSConfig = s.pool.Listener(l), secure
	s.services = append(s.services, service{
		serve: func() error {
			if secure != nil {
				return srv.ServeTLS(l, "", "")
			}
			return srv.Serve(l)
		},
		stop: func(grace context.Context) error {
			if srv.Shutdown(grace) != nil {
				return srv.Close()
			}
			return nil
		},
	})
}

// localAddress gives where this machine reaches a listener.
func localAddress(addr net.Addr) string {
	tcp := *addr.(*net.TCPAddr)
	if tcp.IP.IsUnspecified() {
		tcp.IP = net.IPv4(127, 0, 0, 1)
	}
	return tcp.String()
}

func localURL(addr net.Addr, secure bool) string { return scheme(secure) + localAddress(addr) }

func scheme(secure bool) string {
	if secure {
		return "https://"
	}
	return "http://"
}
