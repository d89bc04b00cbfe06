package connections

import (
	"context"
	"net"
	"time"

	"example.org/commons/internal/surface/httpio"
)

const (
	// checkAfter spares the check for a connection that carries one quick request, as a proxy's to the gate may.
	checkAfter = grace / 10
	// mostCheckers keeps a fleet that connects at once from taking a goroutine, and a place before the database, for each check.
	mostCheckers = 8
)

// check gives a stranger's connection to the sender of a token, if that is valid. It runs beside the request, which never waits for it.
func (p *Pool) check(conn net.Conn, token string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.open[conn]
	if c == nil || c.list != &p.strangers || c.token != "" {
		return
	}
	c.token = token
	time.AfterFunc(checkAfter, func() { p.runChecks(c) })
}

// Stop ends the checking of tokens, so that the database can be closed.
func (p *Pool) Stop() {
	p.mu.Lock()
	p.stopped = true
	p.mu.Unlock()
	p.checking.Wait()
}

// runChecks queues c, and works through the queue unless enough others do.
func (p *Pool) runChecks(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.place == nil || p.stopped {
		return
	}
	if c.queued = p.unchecked.PushBack(c); p.checkers == mostCheckers {
		return
	}
	p.checkers++
	p.checking.Add(1)
	defer p.checking.Done()
	for p.unchecked.Len() > 0 && !p.stopped {
		c := p.unchecked.Remove(p.unchecked.Front()).(*connection)
		p.mu.Unlock()
		sender, err := p.identify(context.Background(), c.token)
		p.mu.Lock()
		c.token = "" // the next request may show another
		if err == nil && sender != (httpio.Sender{}) && c.place != nil {
			c.sender = sender
			p.enlist(c)
		}
	}
	p.checkers--
}
