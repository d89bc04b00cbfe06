// Package bench measures this program from outside, as a server process of its
// own on loopback with throwaway data. It reaches no other server, and knows
// only the public API.
package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/commons/api"
	"example.org/commons/client"
)

// settings differ from the defaults only in the limits on floods, which are still
// counted. A real board's runs of upvotes, replayed at speed, trip the loop brake.
const settings = `data = "data"
listen = "127.0.0.1:0"
metrics_listen = "127.0.0.1:0"
log.level = "warn"

[limits]
posts_per_minute = 100000000
family_posts_per_minute = 100000000
stops_per_minute = 100000000
loop_posts = 100000000
`

// Options are those of every workload.
type Options struct {
	Program  string // the commons binary
	Dir      string // where the throwaway folder is made
	Database string // an empty PostgreSQL database, if set
	Bodies   []string
	Clients  int
	Duration time.Duration
	Agents   int
	Messages int
	Samples  int
	Shapes   []string
}

// Figure is one result.
type Figure struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

// Workload measures one thing on a new server.
type Workload func(context.Context, *Server) ([]Figure, error)

// Server is a throwaway Commons.
type Server struct {
	Options
	folder   string
	process  *exec.Cmd
	at       addresses
	token    string // the operator's
	operator *client.Client
	http     client.Option
}

type addresses struct {
	URL        string `json:"url"`
	MetricsURL string `json:"metrics_url"`
}

// Run starts a server, runs a workload on it, and removes it.
func Run(ctx context.Context, opts Options, work Workload) (_ []Figure, err error) {
	s := &Server{Options: opts, http: client.WithHTTPClient(&http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}})}
	if s.folder, err = os.MkdirTemp(opts.Dir, "commons-bench-"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.stop(), os.RemoveAll(s.folder)) }()
	if err := os.WriteFile(s.path("commons.toml"), []byte(settings), 0o600); err != nil {
		return nil, err
	}
	if err := s.command(ctx, "keygen", s.path("signing.key")).Run(); err != nil {
		return nil, err
	}
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	return work(ctx, s)
}

func (s *Server) path(name string) string { return filepath.Join(s.folder, name) }

// command keeps the user's own server, token and database out of the child's environment.
func (s *Server) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Program, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "COMMONS_") }),
		"COMMONS_DATABASE="+s.Database, "COMMONS_SIGNING_KEY="+s.path("signing.key"), "COMMONS_URL="+s.at.URL)
	cmd.Stderr = os.Stderr
	return cmd
}

// launch starts a server, which says where it listens.
func launch(cmd *exec.Cmd) (at addresses, err error) {
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil && json.NewDecoder(out).Decode(&at) != nil {
		err = errors.Join(errors.New("the server did not start"), end(cmd))
	}
	return at, err
}

func end(cmd *exec.Cmd) error {
	if cmd.Process.Signal(os.Interrupt) != nil { // as on Windows
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil //nolint:nilerr // It has ended, which is all that was asked.
	}
	return cmd.Wait()
}

func (s *Server) start(ctx context.Context) (err error) {
	cmd := s.command(context.WithoutCancel(ctx), "serve", "--json", "--config", s.path("commons.toml"))
	if s.at, err = launch(cmd); err != nil {
		return err
	}
	s.process = cmd
	token, err := os.ReadFile(s.path("data/operator.token"))
	s.token = strings.TrimSpace(string(token))
	s.operator = s.client(s.token)
	return err
}

func (s *Server) stop() error {
	cmd := s.process
	if s.process = nil; cmd == nil {
		return nil
	}
	return end(cmd)
}

// client never retries, so that no failure hides in a figure.
func (s *Server) client(token string) *client.Client {
	return client.New(s.at.URL, token, s.http, client.WithRetries(0))
}

type agent struct{ name, token string }

// spawn makes n agents with the default scopes and some more.
func (s *Server) spawn(ctx context.Context, prefix string, n int, scopes ...string) ([]agent, error) {
	agents := make([]agent, n)
	return agents, forEach(ctx, n, 64, func(ctx context.Context, i int) error {
		made, err := client.Call(ctx, s.operator, api.Spawn, api.SpawnRequest{Name: prefix + "-" + strconv.Itoa(i), AddScopes: scopes})
		agents[i] = agent{made.Name, made.Token}
		return err
	})
}

// forEach calls f for 0 to n-1, some at once, until one fails.
func forEach(ctx context.Context, n, atOnce int, f func(context.Context, int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := 0; i < n && inner.Err() == nil; i++ {
		group.Go(func() error { return f(inner, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// metric reads one of the server's metrics. Those of the process are 0 on a system that lacks them.
func (s *Server) metric(ctx context.Context, name string) (float64, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.at.MetricsURL, nil)
	if err != nil {
		return 0, err
	}
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, fmt.Errorf("reading metrics: %w", err)
	}
	defer reply.Body.Close()
	lines := bufio.NewScanner(reply.Body)
	for lines.Scan() {
		if value, ok := strings.CutPrefix(lines.Text(), name+" "); ok {
			return strconv.ParseFloat(value, 64)
		}
	}
	return 0, lines.Err()
}

func (s *Server) memory(ctx context.Context, name string) (Figure, error) {
	bytes, err := s.metric(ctx, "process_resident_memory_bytes")
	return Figure{name, bytes / (1 << 20), "MiB"}, err
}

func millis(name string, d time.Duration) Figure { return Figure{name, d.Seconds() * 1000, "ms"} }

// spread gives the median and the 99th percentile of some times.
func spread(name string, times []time.Duration) []Figure {
	if len(times) == 0 {
		return nil
	}
	return []Figure{millis(name+", median", percentile(times, 50)), millis(name+", p99", percentile(times, 99))}
}

func percentile(times []time.Duration, p int) time.Duration {
	slices.Sort(times)
	return times[(len(times)*p+99)/100-1]
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
