package engine

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.org/commons/api"
)

// LogTopic is woken by every event. A topic says what has changed, and carries
// no data: a waiter that wakes looks for itself, so a spare wake is harmless.
const LogTopic = "log"

// TokenTopic is woken when a token of a principal's is revoked.
func TokenTopic(principal string) string { return "t:" + principal }

// StandingTopic is woken when the standing or grants change of a principal, or of all from an origin. All below wait on it too.
func StandingTopic(principal string) string { return "a:" + principal }

const inTurn = "1"

// InTurn gives a topic for what any one of its waiters can use up. It wakes one on each node,
// who wakes another as it stops waiting. The first to find nothing goes on waiting, which ends the round.
func InTurn(topic string) string { return inTurn + topic }

// hub wakes the calls that wait on this node.
type hub struct {
	perPrincipal int
	wakes        atomic.Int64 // counts them
	drained      chan struct{}
	drain        func()

	mu      sync.Mutex
	byTopic map[string]map[*waiter]struct{}
	waiting map[string]int // by principal
	total   int
	// recent has the sorted topics of the last wakes, so that a call notices one between its look and its subscription. nil is all.
	recent [64][]string
}

type waiter struct {
	principal string
	topics    []string
	woken     chan struct{}
}

func newHub(perPrincipal int) *hub {
	h := &hub{perPrincipal: perPrincipal, drained: make(chan struct{}), byTopic: map[string]map[*waiter]struct{}{}, waiting: map[string]int{}}
	h.drain = sync.OnceFunc(func() { close(h.drained) })
	return h
}

func (h *hub) len() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.total
}

// has reports whether a principal has a call waiting on this node.
func (h *hub) has(principal string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.waiting[principal] > 0
}

func (h *hub) enter(principal string) (*waiter, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiting[principal] >= h.perPrincipal {
		e := api.Errorf(api.CodeTooFast, "%s already has %d calls waiting", principal, h.perPrincipal)
		e.RetryAfter = api.Duration(time.Second)
		return nil, e.WithHint("Let one end first, or call without wait.")
	}
	w := &waiter{principal: principal, woken: make(chan struct{}, 1)}
	h.waiting[principal]++
	h.total++
	return w, nil
}

// subscribe gives a waiter its topics, and reports whether it has missed a wake of one since a count of wakes.
func (h *hub) subscribe(w *waiter, topics []string, since int64) (missed bool) {
	if slices.Equal(w.topics, topics) {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unsubscribe(w)
	w.topics = topics
	for _, topic := range topics {
		if h.byTopic[topic] == nil {
			h.byTopic[topic] = map[*waiter]struct{}{}
		}
		h.byTopic[topic][w] = struct{}{}
	}
	return h.wokenSince(topics, since)
}

func (h *hub) wokenSince(topics []string, since int64) bool {
	now, kept := h.wakes.Load(), int64(len(h.recent))
	if now-since > kept {
		return true
	}
	for n := since + 1; n <= now; n++ {
		woken := h.recent[n%kept]
		if woken == nil || slices.ContainsFunc(topics, func(t string) bool { _, found := slices.BinarySearch(woken, t); return found }) {
			return true
		}
	}
	return false
}

func (h *hub) leave(w *waiter) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.total--
	if h.waiting[w.principal]--; h.waiting[w.principal] == 0 {
		delete(h.waiting, w.principal)
	}
	h.unsubscribe(w)
}

func (h *hub) unsubscribe(w *waiter) {
	for _, topic := range w.topics {
		if delete(h.byTopic[topic], w); len(h.byTopic[topic]) == 0 {
			delete(h.byTopic, topic)
		} else if strings.HasPrefix(topic, inTurn) {
			h.signalOn(topic)
		}
	}
}

func (h *hub) signalOn(topic string) {
	for w := range h.byTopic[topic] {
		signal(w.woken)
		if strings.HasPrefix(topic, inTurn) {
			return
		}
	}
}

func (h *hub) wake(topics []string) {
	if len(topics) == 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.recent[h.wakes.Add(1)%int64(len(h.recent))] = slices.Sorted(slices.Values(topics))
	for _, topic := range topics {
		h.signalOn(topic)
	}
}

func (h *hub) wakeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.recent[h.wakes.Add(1)%int64(len(h.recent))] = nil
	for _, waiters := range h.byTopic {
		for w := range waiters {
			signal(w.woken)
		}
	}
}

// listen wakes this node's waiters for other nodes' writes. While it is cut
// off it wakes them all at every attempt, so they fall back to polling.
func (e *Engine) listen(ctx context.Context) {
	const retry = 500 * time.Millisecond
	for {
		err := Safely(func() error { return e.DB.Listen(ctx, e.node, e.hub.wakeAll, e.hub.wake) })
		if ctx.Err() != nil {
			return
		}
		e.Logger.WarnContext(ctx, "not hearing from other nodes", "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(retry): // the network's time, not the clock's
			e.hub.wakeAll()
		}
	}
}
