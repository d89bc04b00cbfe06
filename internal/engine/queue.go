package engine

import (
	"context"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

// job is one operation, waiting for the writer.
type job struct {
	ctx   context.Context
	needs store.Needs
	run   func(*batch) error
	err   error
	done  chan struct{}
}

// queue has two lanes. Stops and renewals go first, and are never turned away.
type queue struct {
	urgent, ordinary chan *job

	mu     sync.RWMutex // held to send, so that nothing is sent after close
	closed bool
}

func newQueue(size int) *queue {
	return &queue{urgent: make(chan *job, size), ordinary: make(chan *job, size)}
}

func (q *queue) len() int { return len(q.urgent) + len(q.ordinary) }

// Busy is the answer to a write that was not begun, and may be sent again.
func Busy(why string) *api.Error {
	e := api.Errorf(api.CodeUnavailable, "%s", why).WithHint("Nothing was changed. Try again shortly.")
	e.RetryAfter = api.Duration(time.Second)
	return e
}

func (q *queue) add(j *job, urgent bool) error {
	q.mu.RLock()
	defer q.mu.RUnlock()
	if q.closed {
		return Busy("the server is stopping")
	}
	if urgent {
		select {
		case q.urgent <- j:
			return nil
		case <-j.ctx.Done():
			return j.ctx.Err()
		}
	}
	select {
	case q.ordinary <- j:
		return nil
	default:
		return Busy("the server has too many writes waiting")
	}
}

// poll gives the next job, or nil if none is waiting.
func (q *queue) poll() (j *job, urgent bool) {
	select {
	case j = <-q.urgent:
	default:
	}
	if j != nil {
		return j, true
	}
	select {
	case j = <-q.ordinary:
	default:
	}
	return j, false
}

// take waits for the next job. It gives nil once the queue is closed and empty.
func (q *queue) take() (j *job, urgent bool) {
	if j, urgent = q.poll(); j != nil {
		return j, urgent
	}
	select {
	case j = <-q.urgent:
		urgent = true
	case j = <-q.ordinary:
	}
	if j == nil {
		return q.poll()
	}
	return j, urgent
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	close(q.urgent)
	close(q.ordinary)
}
