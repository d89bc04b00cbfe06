package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
)

// Gate measures checks a second, by agents that each hold a shared lease, and
// then sends the same requests to an empty handler.
func Gate(ctx context.Context, s *Server) (_ []Figure, err error) {
	if _, err := client.Call(ctx, s.operator, api.CreateResource, api.ResourceRequest{Name: "db", Mode: api.ModeLease}); err != nil {
		return nil, err
	}
	agents, err := s.spawn(ctx, "user", s.Clients, "use:db")
	if err != nil {
		return nil, err
	}
	for _, a := range agents {
		lease := api.LeaseRequest{Resource: "db", Shared: true, TTL: api.Duration(s.Duration + time.Minute)}
		if _, err := client.Call(ctx, s.client(a.token), api.TakeLease, lease); err != nil {
			return nil, err
		}
	}
	check := func(c *conn, i int) error {
		_, err := c.call("/v1/gate/db", agents[i].token, "", nil)
		return err
	}
	rate, times, err := hammer(ctx, s.at.URL, s.Clients, during(s.Duration), check)
	if err != nil {
		return nil, err
	}
	empty := s.command(context.WithoutCancel(ctx), "bench", "empty")
	at, err := launch(empty)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, end(empty)) }()
	ceiling, _, err := hammer(ctx, at.URL, s.Clients, during(s.Duration), check)
	if err != nil {
		return nil, err
	}
	figures := []Figure{{"gate checks", rate, "a second"}, {"empty handler", ceiling, "a second"}}
	return append(figures, spread("check", times)...), nil
}

// ServeEmpty is the process that Gate compares with.
func ServeEmpty(ctx context.Context, out io.Writer) error {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go http.Serve(l, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})) //nolint:errcheck,gosec // The ceiling has no timeouts, and a failure shows at its clients.
	err = json.NewEncoder(out).Encode(addresses{URL: "http://" + l.Addr().String()})
	<-ctx.Done()
	return err
}

// AwaitSignal is the command that Veto stops. It prints a line when it is ready, and one when it is signalled.
func AwaitSignal(out io.Writer) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	_, err := fmt.Fprintln(out, "ready")
	if err == nil {
		<-signals
		_, err = fmt.Fprintln(out, "signalled")
	}
	return err
}

// Veto measures the time from sending a veto until the command under commons run
// has its signal, while the clients post.
func Veto(ctx context.Context, s *Server) ([]Figure, error) {
	users, err := s.spawn(ctx, "user", 1, "use:*")
	if err != nil {
		return nil, err
	}
	times := make([]time.Duration, s.Samples)
	rate, _, err := s.whilePosting(ctx, func(ctx context.Context) error {
		return forEach(ctx, len(times), 2, func(ctx context.Context, i int) (err error) {
			times[i], err = s.veto(ctx, users[0], "db-"+strconv.Itoa(i))
			return err
		})
	})
	return append(spread("veto to signal", times), Figure{"posts meanwhile", rate, "a second"}), err
}

func (s *Server) veto(ctx context.Context, user agent, resource string) (time.Duration, error) {
	if _, err := client.Call(ctx, s.operator, api.CreateResource, api.ResourceRequest{Name: resource, Approvals: new(0), ReviewWindow: new(api.Duration(0))}); err != nil {
		return 0, err
	}
	command := []string{s.Program, "bench", "await-signal"}
	p, err := client.Call(ctx, s.client(user.token), api.Propose, api.ProposeRequest{Resources: []string{resource}, Title: "Wait", Plan: "Wait for a signal.", Command: command})
	if err != nil {
		return 0, err
	}
	run := s.command(ctx, append([]string{"run", "--proposal", strconv.FormatInt(p.ID, 10), "--"}, command...)...)
	run.Env, run.Stderr = append(run.Env, "COMMONS_TOKEN="+user.token), nil
	run.Cancel = func() error { return run.Process.Signal(os.Interrupt) } // which it passes on
	out, err := run.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := run.Start(); err != nil {
		return 0, err
	}
	defer func() { _ = run.Cancel(); _ = run.Wait() }() // it fails, as it is meant to
	lines := bufio.NewScanner(out)
	if !lines.Scan() {
		return 0, errors.New("commons run did not start its command")
	}
	sent := time.Now()
	_, err = client.Call(ctx, s.operator, api.Veto, api.EndRequest{ID: p.ID, Reason: "to time it"})
	if err == nil && !lines.Scan() {
		err = errors.New("the command ended without a signal")
	}
	return time.Since(sent), err
}
