package httpio

import (
	"io"
	"mime"
	"net/http"
	"time"
)

// A stream may take any time in all, so long as each stretch of it is quick.
const (
	stretchBytes = 256 << 10
	stretchTime  = 30 * time.Second
)

// pace moves a deadline on each time that a stretch has passed.
type pace struct {
	extend func(time.Time) error
	left   int
}

func (p *pace) before() {
	if p.left <= 0 {
		p.left = stretchBytes
		_ = p.extend(time.Now().Add(stretchTime)) // where it cannot be set, the server's own deadline holds
	}
}

type pacedReader struct {
	io.Reader
	pace
}

func (r *pacedReader) Read(p []byte) (int, error) {
	r.before()
	n, err := r.Reader.Read(p)
	r.left -= n
	return n, err
}

// LongBody gives a request's body, free of the limits on the time for a whole
// request and on the memory for bodies. done starts the time for the reply.
func LongBody(w http.ResponseWriter, r *http.Request) (body io.Reader, done func()) {
	c := http.NewResponseController(w)
	_ = c.SetWriteDeadline(time.Time{})
	return &pacedReader{uncounted(r), pace{extend: c.SetReadDeadline}}, func() { _ = c.SetWriteDeadline(time.Now().Add(stretchTime)) }
}

// Linger sends a refusal that has been written, and then takes what is left of the body for a moment.
// To close on a client that is still sending would reset its connection, and lose it the refusal.
func Linger(w http.ResponseWriter, r *http.Request) {
	c := http.NewResponseController(w)
	if c.Flush() == nil && c.SetReadDeadline(time.Now().Add(time.Second)) == nil {
		_, _ = io.Copy(io.Discard, uncounted(r))
	}
}

type pacedWriter struct {
	http.ResponseWriter
	pace
}

func (w *pacedWriter) Write(p []byte) (int, error) {
	w.before()
	n, err := w.ResponseWriter.Write(p)
	w.left -= n
	return n, err
}

// Attachment prepares a long reply that a browser saves, and never shows or runs.
func Attachment(w http.ResponseWriter, name string) http.ResponseWriter {
	h := w.Header()
	h.Set("Content-Type", "application/octet-stream")
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	h.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	return &pacedWriter{w, pace{extend: http.NewResponseController(w).SetWriteDeadline}}
}
