package main

import (
	"context"
	"errors"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// broker is a running peer. Each client connects for itself, as an agent would.
type broker struct {
	connect func() (publisher, error)
	stored  func() (int64, error)
	stop    func()
}

type publisher struct {
	publish func(key string, body []byte) error // returns once the broker says that it is synced
	close   func()
}

func (o *options) peer(name string, start func(ctx context.Context, dir string) (broker, error), clients int, d time.Duration) system {
	return system{name, func(ctx context.Context) (_ []figure, err error) {
		dir, err := os.MkdirTemp(o.dir, name)
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
		b, err := start(ctx, dir)
		if err != nil {
			return nil, err
		}
		defer b.stop()
		publishers := make([]publisher, clients)
		for i := range publishers {
			if publishers[i], err = b.connect(); err != nil {
				return nil, err
			}
			defer publishers[i].close()
		}
		var sent atomic.Int64
		var group errgroup.Group
		began := time.Now()
		for _, p := range publishers {
			group.Go(func() (err error) {
				for err == nil && time.Since(began) < d {
					n := sent.Add(1)
					err = p.publish("post-"+strconv.FormatInt(n, 10), o.bodies[n%int64(len(o.bodies))])
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		rate := float64(sent.Load()) / time.Since(began).Seconds()
		if stored, err := b.stored(); err != nil || stored != sent.Load() {
			return nil, errors.Join(errors.New("it did not store what it acknowledged"), err)
		}
		return []figure{{"posts", rate, "a second"}}, nil
	}}
}
