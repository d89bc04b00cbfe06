package bench

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/commons/api"
	"example.org/commons/client"
)

// Alert measures how long one alert takes to reach the last of many waiting
// agents, and the server's memory before they come and while they wait.
func Alert(ctx context.Context, s *Server) ([]Figure, error) {
	if err := pause(ctx, time.Second); err != nil { // for the first timed work
		return nil, err
	}
	idle, err := s.memory(ctx, "memory, idle")
	if err != nil {
		return nil, err
	}
	agents, err := s.spawn(ctx, "waiter", s.Agents)
	if err != nil {
		return nil, err
	}
	const words = "The database is being reset."
	arrived := make([]time.Time, len(agents))
	group, waitCtx := errgroup.WithContext(ctx)
	for i, a := range agents {
		c, err := dial(waitCtx, s.at.URL)
		if err != nil {
			return nil, err
		}
		group.Go(func() error {
			reply, err := c.call(api.GetInbox.Path+"?wait=50s", a.token, "", nil)
			if arrived[i] = time.Now(); err == nil && !bytes.Contains(reply, []byte(words)) {
				err = fmt.Errorf("%s did not get the alert", a.name)
			}
			return err
		})
	}
	var waiting Figure
	var sent time.Time
	group.Go(func() (err error) {
		if err := s.awaitWaiters(waitCtx, len(agents)); err != nil {
			return err
		}
		waiting, err = s.memory(waitCtx, "memory, with all waiting")
		if err != nil {
			return err
		}
		sent = time.Now()
		_, err = client.Call(waitCtx, s.operator, api.CreatePost, api.PostRequest{Board: "alerts", Kind: api.PostAnnouncement, Body: words})
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return []Figure{millis("alert to the last agent", slices.MaxFunc(arrived, time.Time.Compare).Sub(sent)), idle, waiting}, nil
}

// awaitWaiters returns a moment after the server has counted n waiting calls.
func (s *Server) awaitWaiters(ctx context.Context, n int) error {
	for {
		waiters, err := s.metric(ctx, "commons_waiters")
		if err != nil {
			return err
		}
		if err := pause(ctx, 200*time.Millisecond); err != nil {
			return err
		}
		if int(waiters) >= n {
			return nil
		}
	}
}
