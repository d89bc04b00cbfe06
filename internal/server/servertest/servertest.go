// Package servertest starts a real server inside a test's process, on a fresh
// database of the kind that the suite is running on.
package servertest

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	"example.org/commons/internal/storage/store/storetest"
	"example.org/commons/internal/surface/gateway/httpproxy"
)

// Options changes how a server starts. The zero value is a default server.
type Options struct {
	Clock     clockwork.Clock // the real one if nil
	Resolver  *net.Resolver   // for the gateway; the system's if nil
	Proxy     httpproxy.Options
	DiskSpace func(dir string) (free, total uint64, err error)
	Configure func(*config.Config) // edits the configuration before the start
}

// Server is a running server. It stops when its test ends.
type Server struct {
	*server.Server
	Config   config.Config
	Token    string         // the first operator's
	Operator *client.Client // acts with Token

	t    testing.TB
	opts Options
	stop func()
}

// Start starts a server on a free port of the loopback interface.
func Start(t testing.TB, opts Options) *Server {
	t.Helper()
	db, cfg := storetest.Migrated(t), config.Default()
	cfg.Data, cfg.Database, cfg.Listen = db.Dir, db.URL, "127.0.0.1:0"
	cfg.SigningKey = filepath.Join(db.Dir, "signing.key")
	if err := server.Keygen(cfg.SigningKey); err != nil {
		t.Fatal(err)
	}
	if opts.Configure != nil {
		opts.Configure(&cfg)
	}
	s := &Server{Config: cfg, t: t, opts: opts}
	s.start()
	token, err := os.ReadFile(s.TokenFile)
	if err != nil {
		t.Fatal(err)
	}
	s.Token = strings.TrimSpace(string(token))
	s.Operator = s.Client(s.Token)
	return s
}

func (s *Server) start() {
	s.t.Helper()
	log := slog.New(slog.NewTextHandler(s.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	srv, err := server.Open(s.t.Context(), s.Config, server.Options{Logger: log, Clock: s.opts.Clock, Resolver: s.opts.Resolver, Proxy: s.opts.Proxy, DiskSpace: s.opts.DiskSpace})
	if err != nil {
		s.t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- srv.Serve(ctx) }()
	s.Server = srv
	_, s.Config.Listen, _ = strings.Cut(srv.URL, "://")
	s.stop = sync.OnceFunc(func() {
		// A connection that was dialled and never used would delay the stop.
		http.DefaultClient.CloseIdleConnections()
		cancel()
		if err := <-done; err != nil {
			s.t.Errorf("stopping the server: %v", err)
		}
		http.DefaultClient.CloseIdleConnections()
	})
	s.t.Cleanup(s.stop)
}

// Beside starts another node on the same database, which must be PostgreSQL.
func (s *Server) Beside() *Server {
	s.t.Helper()
	other := &Server{Config: s.Config, Token: s.Token, t: s.t, opts: s.opts}
	other.Config.Data, other.Config.Listen = s.t.TempDir(), "127.0.0.1:0"
	other.start()
	other.Operator = other.Client(s.Token)
	return other
}

// Stop stops the server gracefully.
func (s *Server) Stop() { s.stop() }

// Restart stops the server if it runs, and starts it on the same data and port.
func (s *Server) Restart() {
	s.t.Helper()
	s.stop()
	s.start()
}

// Client acts with a token, and never retries.
func (s *Server) Client(token string) *client.Client {
	return client.New(s.URL, token, client.WithRetries(0), client.WithHTTPClient(http.DefaultClient))
}

// Agent makes an agent, in a family of its own, with the default scopes and
// these. It returns the agent's token.
func (s *Server) Agent(name string, addScopes ...string) string {
	s.t.Helper()
	return Call(s.t, s.Operator, api.Spawn, api.SpawnRequest{Name: name, AddScopes: addScopes}).Token
}

// Call calls a route, and ends the test if that fails.
func Call[In, Out any](t testing.TB, c *client.Client, route api.Route[In, Out], in In) Out {
	t.Helper()
	out, err := client.Call(t.Context(), c, route, in)
	if err != nil {
		t.Fatalf("%s: %v", route.Name, err)
	}
	return out
}

// Reply is the answer to a raw request.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send sends a request just as it is given. Headers come as name, value, name, value.
func (s *Server) Send(token, method, path, body string, headers ...string) Reply {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, bytes.NewBufferString(body))
	if err != nil {
		s.t.Fatal(err)
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return Reply{resp.StatusCode, resp.Header, data}
}

// Lacks ends a test that cannot run here: it skips it, or fails it in CI.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

// Program gives the path of a program that a test needs. See Lacks.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Lacks(t, name+" on the PATH")
	}
	return path
}
