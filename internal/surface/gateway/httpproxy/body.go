package httpproxy

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"example.org/commons/api"
)

// linger is how long the rest of a body that nobody wants is read. Closing at once could destroy the
// reply on its way. In HTTP/2 it resets the stream, at which curl 7.88 drops even a whole reply.
const linger = time.Second

var errStalled = api.Errorf(api.CodeMalformed, "the request's body broke off or came too slowly").WithHint("Send it again.").WithStatus(http.StatusRequestTimeout)

// watchedBody is a request's body. It notes a client's failure, which would otherwise pass for the upstream's.
type watchedBody struct {
	x     *exchange
	stall *time.Timer // nil for a stream, which may pause for as long as it likes
	limit time.Duration

	reading               sync.Mutex
	whole, closed, failed atomic.Bool
}

func watchBody(x *exchange, stallLimit time.Duration) *watchedBody {
	b := &watchedBody{x: x, limit: stallLimit}
	if x.r.ContentLength > 0 {
		b.stall = time.AfterFunc(stallLimit, func() { x.whileLive(func() { stopReading(x.w, 0) }) })
		b.stall.Stop()
	}
	return b
}

// awaitStart returns when a body of HTTP/2 has begun, and takes none of it. The first read
// sends any "100 Continue" that the client waits for, which must not come after the reply.
func awaitStart(body io.Reader) { _, _ = body.Read(nil) } // a later read gets the same error

func (b *watchedBody) Read(p []byte) (int, error) {
	b.reading.Lock()
	defer b.reading.Unlock()
	if b.whole.Load() { // net/http may have closed it since, and an error would break off the reply
		return 0, io.EOF
	}
	if b.closed.Load() {
		return 0, http.ErrBodyReadAfterClose
	}
	if b.stall != nil {
		b.stall.Reset(b.limit)
		defer b.stall.Stop()
	}
	n, err := b.x.r.Body.Read(p)
	if errors.Is(err, io.EOF) {
		b.whole.Store(true)
	} else if err != nil && !b.closed.Load() {
		b.failed.Store(true)
	}
	return n, err
}

// Close frees a Read that waits. It does not itself wait for the client, as closing a body of HTTP/1 would.
func (b *watchedBody) Close() error {
	if b.closed.Swap(true) {
		return nil
	}
	if b.unread() || b.drains() {
		b.x.whileLive(func() { stopReading(b.x.w, linger) })
	} else if b.x.r.ProtoMajor == 2 {
		return b.x.r.Body.Close()
	}
	return nil
}

// drains reports whether a body of HTTP/2 has a rest that is worth waiting for. A stream, as of gRPC, may have no end.
func (b *watchedBody) drains() bool {
	return b != nil && b.x.r.ProtoMajor == 2 && b.x.r.ContentLength > 0 && !b.whole.Load()
}

// unread reports whether some of a body stands before the next request on an HTTP/1 connection.
func (b *watchedBody) unread() bool { return b != nil && b.x.r.ProtoMajor == 1 && !b.whole.Load() }

// discard ends the body within its handler. Afterwards net/http would wait for the rest with no deadline.
func (b *watchedBody) discard() {
	_ = b.Close()
	if b.unread() && !b.x.Upgrade {
		if b.x.answered {
			_ = http.NewResponseController(b.x.w).Flush()
		}
		_ = b.x.r.Body.Close()
	}
	if b.drains() && b.x.answered {
		if !b.x.success {
			_ = http.NewResponseController(b.x.w).Flush()
		}
		b.reading.Lock()
		defer b.reading.Unlock()
		_, _ = io.Copy(io.Discard, b.x.r.Body)
	}
}

func stopReading(w http.ResponseWriter, after time.Duration) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(after))
}
