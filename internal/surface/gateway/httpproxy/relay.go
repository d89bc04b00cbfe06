package httpproxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"regexp"
	"sync/atomic"
	"time"
)

// relay copies bytes both ways through a tunnel that is not inspected, once the client's first
// message has agreed with its CONNECT. Plain HTTP can be seen into after all, and so is.
func (p *Proxy) relay(t *tunnel, upstream net.Conn) {
	unwatch := context.AfterFunc(t.passage.Context(), func() {
		if t.passage.Stop() != nil {
			t.passage.CutInFlight(true)
			abort(upstream)
			abort(t)
		}
	})
	var plain atomic.Bool
	down := make(chan struct{})
	go func() { // at once, since in some protocols the server speaks first
		defer close(down)
		if err := pour(t.Conn, upstream); !plain.Load() {
			finish(t.Conn, err)
		}
	}()
	first, err := t.peek()
	switch {
	case err != nil:
		finish(upstream, err)
	case startOfHTTP.Match(first):
		plain.Store(true)
		_ = upstream.Close()
		<-down
		unwatch()
		p.inspect(t)
		return
	case isTLS(first) && !t.helloAgrees(p.opts.HeaderWithin):
		t.passage.Refused(errOtherHost)
		_, _ = t.Write(alertAccessDenied)
		finish(upstream, errOtherHost)
	default:
		finish(upstream, pour(upstream, t))
	}
	<-down
	_ = upstream.Close()
	_ = t.Close()
}

// alertAccessDenied is a fatal alert, as a TLS record.
var alertAccessDenied = []byte{21, 3, 3, 0, 2, 2, 49}

// pour copies until the end, which it gives as io.EOF. It hides the connections' own ways of copying, which hold two more files each.
func pour(to io.Writer, from io.Reader) error {
	if _, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, 16<<10)); err != nil {
		return err
	}
	return io.EOF
}

// finish passes on the end of one direction. The other goes on only after a clean end, and not for ever.
func finish(conn net.Conn, why error) {
	if half, ok := conn.(interface{ CloseWrite() error }); ok && errors.Is(why, io.EOF) && half.CloseWrite() == nil {
		_ = conn.SetReadDeadline(time.Now().Add(halfOpenFor))
		return
	}
	_ = conn.Close()
}

const halfOpenFor = 5 * time.Minute

// startOfHTTP matches a request line, or any start of one, so that sending it byte by byte changes nothing.
var startOfHTTP = regexp.MustCompile(`^[\r\n]*([A-Z_-]*$|[A-Z_-]+ (/|\*|http|(h|ht|htt)?$))`)

// helloAgrees reads the client's TLS hello, and leaves it to be read again.
func (t *tunnel) helloAgrees(within time.Duration) bool {
	if t.SetReadDeadline(time.Now().Add(within)) != nil {
		return false
	}
	var hello bytes.Buffer
	agrees := false
	_ = tls.Server(listening{t, io.TeeReader(t, &hello)}, &tls.Config{
		GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
			agrees = t.agrees(info.ServerName)
			return nil, io.EOF
		},
	}).HandshakeContext(context.Background())
	t.unread = append(hello.Bytes(), t.unread...)
	return agrees && t.SetReadDeadline(time.Time{}) == nil
}

// listening is a connection that only reads.
type listening struct {
	net.Conn
	from io.Reader
}

func (l listening) Read(p []byte) (int, error) { return l.from.Read(p) }
func (l listening) Write([]byte) (int, error)  { return 0, io.ErrClosedPipe }
