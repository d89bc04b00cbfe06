package connections_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"example.org/commons/internal/server/connections"
	"example.org/commons/internal/surface/httpio"
)

// site is a server in memory, on which synctest controls the clock. A token is
// its family's name, or "person", or "wrong". The path /wait never answers.
type site struct {
	t       *testing.T
	pipes   chan net.Conn
	noFiles atomic.Bool // the next Accept fails
}

func (s *site) Addr() net.Addr { return &net.TCPAddr{} }
func (s *site) Close() error   { close(s.pipes); return nil }
func (s *site) Accept() (net.Conn, error) {
	if s.noFiles.Swap(false) {
		return nil, &net.OpError{Op: "accept", Err: syscall.EMFILE}
	}
	if conn, ok := <-s.pipes; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func serve(t *testing.T, capacity int) *site {
	pool := connections.New(capacity, httpio.Token, func(_ context.Context, token string) (httpio.Sender, error) {
		switch token {
		case "wrong":
			return httpio.Sender{}, nil
		case "person":
			return httpio.Sender{Person: true}, nil
		}
		return httpio.Sender{Family: token}, nil
	})
	srv := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/wait" {
			<-r.Context().Done()
		}
	})}
	pool.Watch(srv)
	s := &site{t: t, pipes: make(chan net.Conn)}
	go func() { _ = srv.Serve(pool.Listener(s)) }()
	t.Cleanup(func() { _ = srv.Close() })
	return s
}

type peer struct {
	net.Conn
	answered, closed atomic.Bool
}

// dial opens n connections, and sends a request on each unless path is empty.
func (s *site) dial(n int, token, path string) (peers []*peer) {
	for range n {
		near, far := net.Pipe()
		p := &peer{Conn: near}
		s.pipes <- far
		go func() {
			for lines := bufio.NewScanner(near); lines.Scan(); {
				p.answered.Store(true)
			}
			p.closed.Store(true)
		}()
		if path != "" {
			p.send(token, path)
		}
		peers = append(peers, p)
	}
	return peers
}

func (p *peer) send(token, path string) {
	_, _ = fmt.Fprintf(p, "GET %s HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n\r\n", path, token)
}

// settle lets the bubble's clock pass every check and grace.
func settle() {
	<-time.After(time.Second)
	synctest.Wait()
}

// wantClosed expects the first n of peers to be closed, and no other.
func (s *site) wantClosed(who string, peers []*peer, n int) {
	s.t.Helper()
	settle()
	for i, p := range peers {
		if p.closed.Load() != (i < n) {
			s.t.Fatalf("%s: connection %d is closed: %v, but the first %d should be", who, i, p.closed.Load(), n)
		}
	}
}

func TestTheOldestStrangersMakeRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serve(t, 4000)
		fleet := s.dial(3000, "fleet", "/wait")
		pretenders := s.dial(100, "wrong", "/wait")
		silent := s.dial(1100, "", "")
		person := s.dial(1, "person", "/")
		s.wantClosed("the fleet", fleet, 0)
		s.wantClosed("those with a wrong token", pretenders, 100)
		s.wantClosed("those with none", silent, 101)
		if !person[0].answered.Load() {
			t.Error("the person has no answer")
		}
	})
}

func TestTheLargestFamilyMakesRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serve(t, 100)
		people, small := s.dial(50, "person", "/wait"), s.dial(10, "small", "/")
		waiting := s.dial(2, "large", "/wait")
		settle()
		waiting, idle := append(waiting, s.dial(35, "large", "/wait")...), s.dial(3, "large", "/")
		settle()
		late := s.dial(5, "person", "/")
		s.wantClosed("its idle ones", idle, 3)
		s.wantClosed("its waiting ones", waiting, 2)
		s.wantClosed("another family", small, 0)
		s.wantClosed("people", append(people, late...), 0)
	})
}

func TestANewcomerHasTimeToShowItsToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serve(t, 100)
		person := s.dial(1, "", "")
		time.AfterFunc(50*time.Millisecond, func() { person[0].send("person", "/wait") })
		s.wantClosed("strangers", s.dial(1000, "", ""), 901)
		s.wantClosed("the person", person, 0)
	})
}

func TestRoomIsMadeWhenOtherFilesTakeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serve(t, 100)
		silent := s.dial(20, "", "")
		settle()
		s.noFiles.Store(true)
		s.dial(1, "person", "/")
		s.wantClosed("strangers", silent, 1)
	})
}
