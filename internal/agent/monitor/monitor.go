// Package monitor runs `commons monitor`: it watches something, and reports
// signals, traffic or posts, and a heartbeat, through the client. It judges nothing of a wave.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
	"example.org/commons/internal/text/intake"
)

// Monitor reports on one resource, or on the board.
type Monitor struct {
	Client    *client.Client
	Resource  string
	Heartbeat time.Duration // 0 promises none
	Tell      func(format string, args ...any)
}

// Run keeps the heartbeat while watch runs. Only a stop that was asked for
// withdraws the promise: a source that ends leaves its resource unwatched, which is worth an alert.
func (m Monitor) Run(ctx context.Context, watch func(context.Context) error) error {
	// This fails at once where the token cannot see the resource.
	if _, err := client.Call(ctx, m.Client, api.ListSignals, api.ListSignalsRequest{Resource: m.Resource, Page: api.Page{Limit: 1}}); err != nil {
		return err
	}
	return m.beating(ctx, watch)
}

func (m Monitor) beating(ctx context.Context, watch func(context.Context) error) error {
	if m.Heartbeat == 0 {
		return watch(ctx)
	}
	if _, err := client.Call(ctx, m.Client, api.PromiseHeartbeat, api.Heartbeat{Every: api.Duration(m.Heartbeat), Resource: m.Resource}); err != nil {
		return err
	}
	beating, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for await.Sleep(beating, m.Heartbeat/3) == nil {
			_, _ = client.Call(beating, m.Client, api.GetFreeze, api.None{}) // any call will do, and a miss is the server's to tell
		}
	}()
	err := watch(ctx)
	if ctx.Err() != nil {
		_, err = client.Call(context.WithoutCancel(ctx), m.Client, api.PromiseHeartbeat, api.Heartbeat{})
	}
	return err
}

// send outlasts a server that is down. A signal that the server finds fault with is told and dropped.
func (m Monitor) send(ctx context.Context, s api.SignalRequest) error {
	s.Resource = m.Resource
	for {
		_, err := client.Call(ctx, m.Client, api.RecordSignal, s)
		switch {
		case err == nil:
			return nil
		case api.CodeOf(err).Status() == http.StatusUnprocessableEntity:
			m.Tell("skipped a signal: %v", err)
			return nil
		case !await.Passing(err):
			return err
		}
		m.Tell("trying again: %v", err)
		if err := await.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

// Stream reports what a tool's event stream says, until ctx ends. A stream that
// ends is a failure, since nothing is watched from then on. Only a saved file may end.
func (m Monitor) Stream(ctx context.Context, r io.Reader, format intake.Format) error {
	ended := make(chan error, 1)
	go func() { // a read of standard input cannot be interrupted
		ended <- intake.Read(r, format,
			func(s api.SignalRequest) error { return m.send(ctx, s) },
			func(line int, why error) { m.Tell("skipped the record at line %d: %v", line, why) })
	}()
	select {
	case err := <-ended:
		if err != nil || isFile(r) {
			return err
		}
	case <-ctx.Done():
		return nil
	}
	// Ctrl-C ends the source too, and its end may be seen before the signal.
	select {
	case <-time.After(100 * time.Millisecond):
		return fmt.Errorf("the stream of events has ended, so nothing watches %s now. Start it again, as the example in --help does", m.Resource)
	case <-ctx.Done():
		return nil
	}
}

func isFile(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// Probe reports a service down after some failures in a row, and up when it answers again.
func (m Monitor) Probe(ctx context.Context, target *url.URL, every time.Duration, failures int) error {
	const repeatAfter = time.Hour // the server forgets trouble that nobody repeats
	var said string
	var saidAt time.Time
	for failed := 0; ctx.Err() == nil; _ = await.Sleep(ctx, every) {
		state, why := api.SignalUp, probe(ctx, target, min(10*time.Second, max(every, time.Second)))
		if failed++; why == nil {
			failed = 0
		} else if state = api.SignalDown; failed < failures || ctx.Err() != nil {
			continue
		}
		if state == said && (state == api.SignalUp || time.Since(saidAt) < repeatAfter) {
			continue
		}
		said, saidAt = state, time.Now()
		subject := target.Host + target.Path // its password and query may be secrets
		if why != nil {
			m.Tell("%s is down: %v", subject, why)
		}
		if err := m.send(ctx, api.SignalRequest{Kind: state, Subject: subject}); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

func probe(ctx context.Context, target *url.URL, within time.Duration) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	reply, err := (&http.Client{Timeout: within, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}).Do(req)
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	} else if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("it answered %d", reply.StatusCode)
	}
	return nil
}
