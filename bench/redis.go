package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

func startRedis(ctx context.Context, dir string) (b broker, err error) {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return b, err
	}
	address := free.Addr().(*net.TCPAddr)
	_ = free.Close()
	cmd := command(ctx, "redis-server", "--bind", "127.0.0.1", "--port", fmt.Sprint(address.Port), "--dir", dir,
		"--appendonly", "yes", "--appendfsync", "always", "--auto-aof-rewrite-percentage", "0", "--save", "")
	out, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		return b, err
	}
	b.stop = func() { _ = cmd.Process.Kill(); _ = cmd.Wait() }
	// Only its own word shows that the port is still its own.
	for lines := bufio.NewScanner(out); !strings.Contains(lines.Text(), "Ready to accept connections"); {
		if !lines.Scan() {
			b.stop()
			return b, errors.New("it did not start")
		}
	}
	connect := func() *redis.Client {
		return redis.NewClient(&redis.Options{Addr: address.String(), PoolSize: 1, MaxRetries: -1, ReadTimeout: time.Minute})
	}
	b.stored = func() (int64, error) {
		c := connect()
		defer c.Close()
		return c.XLen(ctx, "posts").Result()
	}
	b.connect = func() (publisher, error) {
		c := connect()
		return publisher{
			publish: func(key string, body []byte) error {
				return c.XAdd(ctx, &redis.XAddArgs{Stream: "posts", Values: []any{"key", key, "body", body}}).Err()
			},
			close: func() { _ = c.Close() },
		}, c.Ping(ctx).Err()
	}
	return b, nil
}
