//go:build linux

package faults

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/storage/store/storetest"
)

func (n *node) dial() net.Conn {
	conn := must(new(net.Dialer).DialContext(context.Background(), "tcp", strings.TrimPrefix(*n.url.Load(), "http://")))
	n.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func answerOn(conn net.Conn) (status int, body string) {
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(err)
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body)))
}

func TestAFreezeGetsPastMoreConnectionsThanFiles(t *testing.T) {
	for _, crowd := range []string{"strangers", "agents"} {
		t.Run(crowd, func(t *testing.T) {
			n := newNode(t, sound(), storetest.Options(t))
			n.under = []string{"sh", "-c", `ulimit -n 1024 && exec "$@"`, "sh"}
			operator := n.start().client(tokenIn(n.data.Dir))
			agent := must(client.Call(t.Context(), operator, api.Spawn, api.SpawnRequest{Name: "ada"})).Token
			start, rest := "", "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
			if crowd == "agents" {
				start, rest = "POST /v1/posts HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "+agent+"\r\nContent-Length: 2\r\n\r\n{", "}"
			}
			var standing net.Conn // early enough to be accepted at once, and too late to have to make room
			for i := range 1100 {
				conn := n.dial()
				if must(io.WriteString(conn, start)); i == 700 {
					standing = conn
				}
			}
			fresh := client.New(*n.url.Load(), tokenIn(n.data.Dir), client.WithRetries(0), client.WithHTTPClient(&http.Client{Transport: new(http.Transport)}))
			must(client.Call(t.Context(), fresh, api.StartFreeze, api.FreezeRequest{Reason: "too many"}))
			// Had the freeze waited for the crowd to time out, it would have left none of it standing.
			must(io.WriteString(standing, rest))
			if status, body := answerOn(standing); status == http.StatusBadRequest {
				t.Error(body)
			}
		})
	}
}

func TestUnfinishedJoinsAreRefusedUnread(t *testing.T) {
	n := newNode(t, sound(), storetest.Options(t)).start()
	for i := range 500 {
		conn, path, want := n.dial(), "/v1/join", "for one without a valid token"
		if i%10 == 0 {
			path, want = "/v1/posts", "has no token"
		}
		must(fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n", path))
		if status, body := answerOn(conn); !strings.Contains(body, want) {
			t.Fatalf("%s: %d %s", path, status, body)
		}
	}
}
