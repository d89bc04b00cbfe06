package httpio

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"example.org/commons/api"
)

const (
	// smallBytes of any body are read with no question asked. A stop, a join and a
	// sign-in fit in them, so nothing that others send can keep these out.
	smallBytes = 4 << 10
	// strangerBytes holds a workload's ID token, or a post from a session that has ended.
	strangerBytes = 128 << 10
	// strangerTime is for a body whose sender is not known.
	strangerTime = 10 * time.Second

	// The room for the bodies of all requests that are being read or served.
	strangersRoom = 4 << 20
	familyRoom    = 32 << 20
	agentsRoom    = 2 * familyRoom
)

// Sender is whose share of the server a request takes. The zero value is a
// stranger, who has shown no valid token. It grants nothing.
type Sender struct {
	Person bool
	Family string // of an agent
}

// Bodies bounds the memory that the bodies of all requests take together.
type Bodies struct {
	identify     func(context.Context, *http.Request) (Sender, error)
	requestBytes int64

	mu     sync.Mutex
	taken  map[Sender]int64
	agents int64
}

// NewBodies leaves room for a body of requestBytes, however large that is set.
func NewBodies(identify func(context.Context, *http.Request) (Sender, error), requestBytes int64) *Bodies {
	return &Bodies{identify: identify, requestBytes: requestBytes, taken: map[Sender]int64{}}
}

// Wrap counts what next reads of each body, until it returns. A read that is refused gives an *api.Error.
func (b *Bodies) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength == 0 {
			next.ServeHTTP(w, r)
			return
		}
		b.serve(next, w, r)
	})
}

// serve is apart from Wrap, whose frame is on the stack of every waiting agent.
func (b *Bodies) serve(next http.Handler, w http.ResponseWriter, r *http.Request) {
	body := &countedBody{ReadCloser: r.Body, bodies: b, w: w, r: r}
	defer func() { b.give(body.sender, body.taken) }()
	inner := *r // net/http goes by the type of its own request's body
	inner.Body = body
	next.ServeHTTP(w, &inner)
}

func (b *Bodies) take(s Sender, n int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case s.Person:
	case s.Family == "":
		if b.taken[s]+n > strangersRoom {
			return false
		}
	case b.taken[s]+n > max(familyRoom, b.requestBytes), b.agents+n > max(agentsRoom, 2*b.requestBytes):
		return false
	default:
		b.agents += n
	}
	b.taken[s] += n
	return true
}

func (b *Bodies) give(s Sender, n int64) {
	if n == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if s.Family != "" {
		b.agents -= n
	}
	if b.taken[s] -= n; b.taken[s] == 0 {
		delete(b.taken, s)
	}
}

// countedBody takes room as bytes arrive, so a length that is only claimed takes none.
type countedBody struct {
	io.ReadCloser
	bodies *Bodies
	w      http.ResponseWriter
	r      *http.Request

	begun       bool
	sender      Sender
	read, taken int64
	refusal     error
}

func (c *countedBody) Read(p []byte) (n int, err error) {
	if !c.begun {
		c.begun, c.refusal = true, c.begin()
	}
	if c.refusal == nil {
		n, err = c.ReadCloser.Read(p)
		c.refusal = c.count(n)
	}
	if c.refusal != nil {
		c.w.Header().Set("Connection", "close") // or net/http would wait for the rest before it answers
		return 0, c.refusal
	}
	return n, err
}

// begin finds the sender, unless the body is too small to be worth a look at the database.
func (c *countedBody) begin() (err error) {
	if c.r.ContentLength < 0 || c.r.ContentLength > smallBytes {
		if c.sender, err = c.bodies.identify(c.r.Context(), c.r); err != nil {
			return api.Errorf(api.CodeUnavailable, "the server cannot check the request's token").WithHint("Try again shortly.")
		}
	}
	if c.sender != (Sender{}) {
		return nil
	}
	if c.r.ContentLength > strangerBytes {
		return tooLargeForStranger()
	}
	// Where it cannot be set, the server's own deadline holds.
	_ = http.NewResponseController(c.w).SetReadDeadline(time.Now().Add(strangerTime))
	return nil
}

func (c *countedBody) count(n int) error {
	c.read += int64(n)
	if c.sender == (Sender{}) && c.read > strangerBytes {
		return tooLargeForStranger()
	}
	more := c.read - smallBytes - c.taken
	if more <= 0 {
		return nil
	}
	if !c.bodies.take(c.sender, more) {
		return api.Errorf(api.CodeUnavailable, "the server has no room for another large request at the moment").
			WithHint("Send it again shortly, or send fewer at a time.")
	}
	c.taken += more
	return nil
}

func tooLargeForStranger() error {
	return api.Errorf(api.CodeTooLarge, "the request is larger than the limit of %d bytes for one without a valid token", strangerBytes).
		WithHint("Send less, or send a token.")
}

// uncounted gives the body of a request that is streamed, and so is never held in memory.
func uncounted(r *http.Request) io.Reader {
	if c, ok := r.Body.(*countedBody); ok {
		return c.ReadCloser
	}
	return r.Body
}
