package bench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// conn is one HTTP/1.1 connection. The load shares its cores with the server,
// and http.Client would take about as much of them as it leaves.
type conn struct {
	net.Conn
	in      *bufio.Reader
	request []byte
	reply   bytes.Buffer
}

// dial opens a connection, which closes when ctx ends.
func dial(ctx context.Context, url string) (*conn, error) {
	c, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(url, "http://"))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = c.Close() })
	return &conn{Conn: c, in: bufio.NewReader(c)}, nil
}

// call sends a GET, or with a key a POST. The reply is good until the next call.
func (c *conn) call(path, token, key string, body []byte) ([]byte, error) {
	b := c.request[:0]
	if key == "" {
		b = fmt.Appendf(b, "GET %s HTTP/1.1\r\n", path)
	} else {
		b = fmt.Appendf(b, "POST %s HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: %d\r\nIdempotency-Key: %s\r\n", path, len(body), key)
	}
	c.request = append(fmt.Appendf(b, "Host: 127.0.0.1\r\nAuthorization: Bearer %s\r\n\r\n", token), body...)
	if _, err := c.Write(c.request); err != nil {
		return nil, err
	}
	reply, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	c.reply.Reset()
	if _, err = c.reply.ReadFrom(reply.Body); err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", path, reply.Status, &c.reply)
	}
	return c.reply.Bytes(), err
}

// leadingID reads the id that a reply starts with, without decoding the rest.
func leadingID(reply []byte) (int64, error) {
	first, _, _ := bytes.Cut(reply, []byte(","))
	return strconv.ParseInt(string(bytes.TrimPrefix(first, []byte(`{"id":`))), 10, 64)
}

// hammer has each client make one call after another while more says so. It
// gives the calls a second, and how long each took.
func hammer(ctx context.Context, url string, clients int, more func() bool, call func(c *conn, client int) error) (float64, []time.Duration, error) {
	times, began := make([][]time.Duration, clients), time.Now()
	err := forEach(ctx, clients, clients, func(ctx context.Context, i int) error {
		c, err := dial(ctx, url)
		for err == nil && more() {
			sent := time.Now()
			err = call(c, i)
			times[i] = append(times[i], time.Since(sent))
		}
		return err
	})
	took, all := time.Since(began), slices.Concat(times...)
	return float64(len(all)) / took.Seconds(), all, err
}

func during(d time.Duration) func() bool {
	began := time.Now()
	return func() bool { return time.Since(began) < d }
}
