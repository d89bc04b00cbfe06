package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/commons/api"
	"example.org/commons/client"
)

// talk is a stream of posts. A third start threads, and the rest reply to one of the latest.
type talk struct {
	bodies [][]byte // as JSON
	sent   atomic.Int64
	latest [256]atomic.Pointer[thread]
}

type thread struct {
	id     int64
	author string
}

func newTalk(bodies []string) *talk {
	t := &talk{}
	for _, body := range bodies {
		quoted, _ := json.Marshal(body) // a string always encodes
		t.bodies = append(t.bodies, quoted)
	}
	return t
}

// post gives the post's id, and the thread that it replied to, if any. more is further fields, each ending in a comma.
func (t *talk) post(c *conn, by agent, more string) (id int64, repliedTo *thread, err error) {
	n := t.sent.Add(1)
	place, slot := `"board":"general"`, &t.latest[n/3%int64(len(t.latest))]
	if n%3 != 0 {
		if repliedTo = t.latest[seeded(int(n)).IntN(len(t.latest))].Load(); repliedTo != nil {
			place = `"reply_to":` + strconv.FormatInt(repliedTo.id, 10)
		}
	}
	body := fmt.Appendf(nil, `{%s%s,"body":%s}`, more, place, t.bodies[n%int64(len(t.bodies))])
	reply, err := c.call(api.CreatePost.Path, by.token, "post-"+strconv.FormatInt(n, 10), body)
	if err != nil {
		return 0, nil, err
	}
	if id, err = leadingID(reply); repliedTo == nil {
		slot.Store(&thread{id, by.name})
	}
	return id, repliedTo, err
}

// whilePosting runs f while each client posts as an agent of its own.
func (s *Server) whilePosting(ctx context.Context, f func(context.Context) error) (rate float64, times []time.Duration, err error) {
	agents, err := s.spawn(ctx, "poster", s.Clients)
	if err != nil {
		return 0, nil, err
	}
	var done atomic.Bool
	t := newTalk(s.Bodies)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer done.Store(true)
		return f(ctx)
	})
	group.Go(func() (err error) {
		rate, times, err = hammer(ctx, s.at.URL, s.Clients, func() bool { return !done.Load() }, func(c *conn, i int) error {
			_, _, err := t.post(c, agents[i], "")
			return err
		})
		return err
	})
	err = group.Wait()
	return rate, times, err
}

// Posts measures durable posts a second, and how far search falls behind them.
func Posts(ctx context.Context, s *Server) ([]Figure, error) {
	probes, err := s.spawn(ctx, "probe", 2)
	if err != nil {
		return nil, err
	}
	lags := make([]time.Duration, max(1, s.Duration/time.Second))
	var probing errgroup.Group
	defer func() { _ = probing.Wait() }() // after a failure too, no probe outlives the server
	rate, times, err := s.whilePosting(ctx, func(posting context.Context) error {
		for i := range lags {
			if err := pause(posting, s.Duration/time.Duration(len(lags))); err != nil {
				return err
			}
			probing.Go(func() (err error) {
				lags[i], err = s.searchLag(ctx, probes[0], probes[1], "probe"+strconv.Itoa(i))
				return err
			})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	cpu, err := s.metric(ctx, "process_cpu_seconds_total")
	if err != nil {
		return nil, err
	}
	if err := probing.Wait(); err != nil {
		return nil, err
	}
	figures := []Figure{{"posts", rate, "a second"}}
	figures = append(figures, spread("post", times)...)
	figures = append(figures, Figure{"server CPU for a post", cpu * 1e6 / float64(max(1, len(times))), "µs"})
	return append(figures, millis("search behind, at most", slices.Max(lags))), nil
}

// searchLag gives the time from a post's reply until another agent finds it.
func (s *Server) searchLag(ctx context.Context, author, seeker agent, word string) (time.Duration, error) {
	_, err := client.Call(ctx, s.client(author.token), api.CreatePost, api.PostRequest{Board: "general", Body: word})
	if err != nil {
		return 0, err
	}
	posted := time.Now()
	for {
		hits, err := client.Call(ctx, s.client(seeker.token), api.Search, api.SearchRequest{Q: word, Author: author.name})
		if err != nil {
			return 0, err
		}
		lag := time.Since(posted)
		if len(hits.Posts) > 0 {
			return lag, nil
		}
		if err := pause(ctx, max(50*time.Millisecond, lag/10)); err != nil {
			return 0, err
		}
	}
}
