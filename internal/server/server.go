// Package server assembles a running Commons: the data folder, the database, the
// operations, and the listeners in front of it. It owns what is true of every request,
// such as timeouts and the Host check, and no rule about who may do what.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"runtime/debug"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/server/connections"
	"example.org/commons/internal/surface/console"
	"example.org/commons/internal/surface/federation"
	"example.org/commons/internal/surface/gateway/httpproxy"
	"example.org/commons/internal/surface/guide"
	"example.org/commons/internal/surface/httpapi"
	"example.org/commons/internal/surface/httpio"
	"example.org/commons/internal/surface/mcpapi"
	"example.org/commons/internal/surface/notify"
)

const (
	headerTimeout = 10 * time.Second
	bodyTimeout   = 30 * time.Second // to send a request, and again to take the reply
	idleTimeout   = 2 * time.Minute
	stopTimeout   = 10 * time.Second
	readyTimeout  = 2 * time.Second
)

// Options is what a server needs beside its configuration.
type Options struct {
	Logger    *slog.Logger
	Clock     clockwork.Clock // the real one if nil
	Resolver  *net.Resolver   // for the gateway; the system's if nil
	Proxy     httpproxy.Options
	DiskSpace engine.DiskSpace // the system's measure if nil
	Demo      bool             // the console says that the fleet is scripted
}

func (o Options) now() time.Time {
	if o.Clock == nil {
		return time.Now()
	}
	return o.Clock.Now()
}

// Server is a Commons that is listening.
type Server struct {
	URL        string      // where this machine reaches it
	MetricsURL string      // empty unless metrics are on
	TokenFile  string      // holds the first operator's token, if this start or an earlier one here made it
	Gateway    api.Gateway // where this machine reaches each part that is on
	First      bool        // this start made the first operator

	node      *node
	webhooks  notify.Sender
	pool      *connections.Pool
	listeners []net.Listener
	services  []service
}

// Open takes the data folder, opens the database and starts to listen. Requests
// wait until Serve, which must follow.
func Open(ctx context.Context, cfg config.Config, opts Options) (_ *Server, err error) {
	s := &Server{TokenFile: tokenFile(cfg)}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	var tlsConfig *tls.Config
	if cfg.TLS.Cert != "" {
		if tlsConfig, err = loadTLS(cfg.TLS); err != nil {
			return nil, err
		}
	}
	if s.node, err = openNode(ctx, cfg, opts); err != nil {
		return nil, err
	}
	at, err := s.listenAll(ctx, cfg)
	if err != nil {
		return nil, err
	}
	front := at.api
	gatewayOpts, capacity := s.gatewayOptions(cfg, at, opts)
	if err := s.node.openOps(ctx, cfg, opts, gatewayOpts); err != nil {
		return nil, err
	}
	s.URL = localURL(front.Addr(), tlsConfig != nil)
	meters := newMetrics(s.node.ops)
	guard, err := newGuard(cfg, front.Addr())
	if err != nil {
		return nil, err
	}
	mux := s.routes(cfg, opts.Logger)
	pages := s.consoleOptions(cfg, opts)
	withPages := console.Register(mux, s.node.ops, pages)
	people := federation.People{Config: cfg.OIDC, Engine: s.node.ops.Engine, BaseURL: cmp.Or(cfg.PublicURL.URL, s.URL), Now: opts.now, Log: opts.Logger}
	s.webhooks = notify.Sender{Engine: s.node.ops.Engine, BaseURL: people.BaseURL, Log: opts.Logger}
	if err := people.Register(mux); err != nil {
		return nil, err
	}
	handler := observe(guard.wrap(httpapi.DropGateSuffix(withPages)), meters, cfg.TrustedProxies, opts.Logger)
	who := senders{s.node.ops.Engine, pages}
	handler = httpio.NewBodies(who.ofRequest, pages.RequestBytes).Wrap(handler)
	s.pool = connections.New(capacity, who.token, who.ofToken)
	s.addHTTP(newHTTPServer(handler, limits(cfg).Wait, opts.Logger), front, tlsConfig)
	if at.metrics != nil {
		s.addHTTP(newHTTPServer(meters.handler(), 0, opts.Logger), at.metrics, nil)
		s.MetricsURL = localURL(at.metrics.Addr(), false) + "/metrics"
	}
	s.addGateway(cfg, at, tlsConfig, opts)
	// Last, so that a start that fails leaves the first start still to come.
	s.First, err = identity.Bootstrap(ctx, s.node.ops.Engine, func(token string) error { return saveToken(cfg, token) })
	if err != nil {
		return nil, fmt.Errorf("making the first operator: %w", err)
	}
	return s, nil
}

func (s *Server) routes(cfg config.Config, log *slog.Logger) *http.ServeMux {
	c, requestBytes := s.node.ops, int64(cfg.Limits.RequestBytes.N)
	mux := http.NewServeMux()
	httpapi.Register(mux, c, log, requestBytes, func(r *http.Request) netip.Addr { return clientAddr(r, cfg.TrustedProxies) })
	mux.Handle("POST /mcp", mcpapi.Handler(c, log, Version(), requestBytes))
	guide.Register(mux)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { httpio.WriteText(w, "ok\n") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		if err := c.Ready(ctx); err != nil {
			log.WarnContext(ctx, "not ready", "error", err)
			httpio.WriteProblem(w, api.Errorf(api.CodeUnavailable, "this node is not ready").WithHint("Its output says why."))
			return
		}
		httpio.WriteText(w, "ok\n")
	})
	return mux
}

// newHTTPServer drops slow clients. A reply's deadline leaves room for the longest wait.
func newHTTPServer(h http.Handler, wait time.Duration, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler:           h,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		WriteTimeout:      bodyTimeout + wait + bodyTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}

// Serve answers requests until ctx ends. Then it ends all waits, cuts the gateway's connections, lets the
// requests in flight finish, and closes everything.
func (s *Server) Serve(ctx context.Context) (err error) {
	failed := make(chan error, len(s.services))
	for _, each := range s.services {
		go func() { failed <- each.serve() }()
	}
	sending, stopSending := context.WithCancel(ctx)
	var sender sync.WaitGroup
	sender.Go(func() { s.webhooks.Run(sending) })
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	stopSending()
	sender.Wait()
	s.node.ops.Drain()
	s.node.ops.Gateway.Close()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	for _, each := range s.services {
		err = errors.Join(err, each.stop(grace))
	}
	return errors.Join(err, s.close())
}

func (s *Server) close() error {
	for _, l := range s.listeners {
		_ = l.Close() // Shutdown may have closed it already
	}
	if s.pool != nil {
		s.pool.Stop()
	}
	return s.node.close()
}

func limits(cfg config.Config) policy.Limits {
	l, set := policy.DefaultLimits(), cfg.Limits
	l.PostBytes = cmp.Or(set.PostBytes.N, l.PostBytes)
	l.Wait = cmp.Or(set.Wait.Duration, l.Wait)
	l.SpawnDepth = cmp.Or(set.SpawnDepth.N, l.SpawnDepth)
	l.FamilySize = cmp.Or(set.FamilySize.N, l.FamilySize)
	l.Waiters = cmp.Or(set.Waiters.N, l.Waiters)
	l.Queue = cmp.Or(set.Queue.N, l.Queue)
	l.FileBytes = cmp.Or(int64(set.FileBytes.N), l.FileBytes)
	l.FamilyFileBytes = cmp.Or(set.FamilyFileBytes.N, l.FamilyFileBytes)
	l.PostsPerMinute = set.PostsPerMinute.Or(l.PostsPerMinute)
	l.FamilyPostsPerMinute = set.FamilyPostsPerMinute.Or(l.FamilyPostsPerMinute)
	l.WakesPerDay = set.WakesPerDay.Or(l.WakesPerDay)
	l.StopsPerMinute = set.StopsPerMinute.Or(l.StopsPerMinute)
	l.LoopPosts = set.LoopPosts.Or(l.LoopPosts)
	l.ReportsToHide = set.ReportsToHide.Or(l.ReportsToHide)
	l.IdleRetirement = set.IdleRetirement.Or(l.IdleRetirement)
	l.AskEscalation = set.AskEscalation.Or(l.AskEscalation)
	return l
}

func loadTLS(files config.TLS) (*tls.Config, error) {
	pair, err := tls.LoadX509KeyPair(files.Cert, files.Key)
	if err != nil {
		return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// Version is the version of the module that this program was built from.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// release is set by the linker, in scripts/release.
var release string
