// Package connections keeps a server's connections within its limit on open
// files, so that a person who comes to stop something always gets in. It
// chooses which connection to close, and never what a request may do.
package connections

import (
	"container/list"
	"context"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"example.org/commons/internal/surface/httpio"
)

const (
	mostFiles = 1 << 20
	// grace is the time that a new connection has to show a token, however many come after it.
	grace = 100 * time.Millisecond
)

// Capacity gives how many connections this process can hold, and still have files for its databases, uploads and webhooks.
func Capacity() int {
	files := fileLimit()
	return files - min(files/2, max(128, 8*runtime.GOMAXPROCS(0))+files/16)
}

// Pool is the connections of all of a server's listeners.
type Pool struct {
	capacity int
	// newcomers is how many strangers are left alone in a pool that is full. Everyone starts as one.
	newcomers int
	token     func(*http.Request) string
	identify  func(ctx context.Context, token string) (httpio.Sender, error)

	mu        sync.Mutex
	open      map[net.Conn]*connection
	strangers list.List // in the order in which they came
	known     map[httpio.Sender]*share
	unchecked list.List
	checkers  int
	checking  sync.WaitGroup
	stopped   bool
}

// share is one family's connections, or all people's. Each list starts with the one that has been in it longest.
type share struct{ idle, busy list.List }

func (s *share) size() int { return s.idle.Len() + s.busy.Len() }

type connection struct {
	net.Conn
	came time.Time

	sender httpio.Sender
	idle   bool
	token  string        // that is being checked
	queued *list.Element // its place among the unchecked, if it has had one
	list   *list.List
	place  *list.Element // nil once it has left the pool
}

// New makes a pool. token finds a request's token, and identify says whose that is.
func New(capacity int, token func(*http.Request) string, identify func(context.Context, string) (httpio.Sender, error)) *Pool {
	return &Pool{
		capacity: capacity, newcomers: min(capacity/8, 1024), token: token, identify: identify,
		open: map[net.Conn]*connection{}, known: map[httpio.Sender]*share{},
	}
}

func (p *Pool) add(conn net.Conn) {
	for p.size() >= p.capacity {
		p.closeOne()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	c := &connection{Conn: conn, came: time.Now()}
	p.open[conn] = c
	p.enlist(c)
}

func (p *Pool) size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.open)
}

// closeOne closes the connection with the least claim, or waits out its grace. It reports whether there was one.
func (p *Pool) closeOne() bool {
	p.mu.Lock()
	c := p.leastClaim()
	if c == nil {
		p.mu.Unlock()
		return false
	}
	if left := grace - time.Since(c.came); left > 0 && c.list == &p.strangers {
		p.mu.Unlock()
		time.Sleep(left)
		return true
	}
	p.remove(c)
	p.mu.Unlock()
	_ = c.Close() // its client may have gone already
	return true
}

// leastClaim is the oldest stranger. Where strangers are few, it is one of the
// family that has the most, idle if possible. People's come last of all.
func (p *Pool) leastClaim() *connection {
	if p.strangers.Len() > p.newcomers {
		return first(&p.strangers)
	}
	largest := new(share)
	for sender, s := range p.known {
		if !sender.Person && s.size() > largest.size() {
			largest = s
		}
	}
	if people := p.known[httpio.Sender{Person: true}]; people != nil && largest.size() == 0 {
		largest = people
	}
	return first(&largest.idle, &largest.busy, &p.strangers)
}

func first(lists ...*list.List) *connection {
	for _, l := range lists {
		if l.Len() > 0 {
			return l.Front().Value.(*connection)
		}
	}
	return nil
}

// enlist moves c to the end of the list that it now belongs in.
func (p *Pool) enlist(c *connection) {
	if c.place != nil {
		c.list.Remove(c.place)
	}
	c.list = &p.strangers
	if c.sender != (httpio.Sender{}) {
		if p.known[c.sender] == nil {
			p.known[c.sender] = new(share)
		}
		if c.list = &p.known[c.sender].busy; c.idle {
			c.list = &p.known[c.sender].idle
		}
	}
	c.place = c.list.PushBack(c)
}

func (p *Pool) remove(c *connection) {
	c.list.Remove(c.place)
	c.place = nil
	delete(p.open, c.Conn)
	if s := p.known[c.sender]; s != nil && s.size() == 0 {
		delete(p.known, c.sender)
	}
	if c.queued != nil {
		p.unchecked.Remove(c.queued)
	}
}
