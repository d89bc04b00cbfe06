package bench

import (
	"bytes"
	"cmp"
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
		for n := 0.0; err == nil && int(n) < len(agents); err = cmp.Or(err, pause(waitCtx, 200*time.Millisecond)) {
			n, err = s.metric(waitCtx, "commons_waiters")
		}
		if err == nil {
			waiting, err = s.memory(waitCtx, "memory, with all waiting")
		}
		if sent = time.Now(); err == nil {
			_, err = client.Call(waitCtx, s.operator, api.CreatePost, api.PostRequest{Board: "alerts", Kind: api.PostAnnouncement, Body: words})
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return []Figure{millis("alert to the last agent", slices.MaxFunc(arrived, time.Time.Compare).Sub(sent)), idle, waiting}, nil
}
