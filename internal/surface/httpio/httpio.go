// Package httpio holds what every HTTP surface does alike: find the token, read
// a bounded body, and answer with JSON or a problem. It decides nothing.
package httpio

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"example.org/commons/api"
)

// Token gives the request's token, or "". Our own header comes first, since a
// client that sets it may use Authorization for another service.
func Token(r *http.Request) string {
	if token := r.Header.Get(api.HeaderToken); token != "" {
		return token
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// ReadBody reads a body of at most limit bytes. The error is an *api.Error.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	var body bytes.Buffer
	body.Grow(int(min(r.ContentLength, smallBytes)) + bytes.MinRead) // a greater length is only a claim so far
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge(limit)
	}
	if err != nil {
		return nil, unread(err)
	}
	return body.Bytes(), nil
}

// ReadStart reads the first limit bytes of a body, and passes over any more. The error is an *api.Error.
func ReadStart(r *http.Request, limit int64) (start []byte, whole bool, err error) {
	if start, err = io.ReadAll(io.LimitReader(r.Body, limit)); err != nil {
		return nil, false, unread(err)
	}
	rest, err := io.Copy(io.Discard, uncounted(r)) // a sender that is still writing would miss the answer
	if err != nil {
		return nil, false, unread(err)
	}
	return start, rest == 0, nil
}

func unread(err error) *api.Error {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal
	}
	return api.Errorf(api.CodeMalformed, "the request's body broke off or came too slowly").WithHint("Send it again.")
}

func tooLarge(limit int64) error {
	return api.Errorf(api.CodeTooLarge, "the request is larger than the limit of %d bytes", limit).
		WithHint("Send less at a time, or ask an operator to raise limits.request_bytes.")
}

// Problem gives what a caller may learn of err. What it hides, it logs.
func Problem(ctx context.Context, log *slog.Logger, operation string, err error) *api.Error {
	if e, ok := errors.AsType[*api.Error](err); ok {
		return e
	}
	if ctx.Err() != nil {
		return api.Errorf(api.CodeUnavailable, "the request was cancelled").WithHint("Send it again with the same idempotency key.")
	}
	log.ErrorContext(ctx, "request failed", "operation", operation, "error", err)
	return api.Errorf(api.CodeInternal, "the server failed").WithHint("Try again. If it fails again, ask an operator to read the server's output.")
}

// WriteProblem answers with e.
func WriteProblem(w http.ResponseWriter, e *api.Error) {
	switch e.Status {
	case http.StatusUnauthorized:
		w.Header().Add("WWW-Authenticate", `Bearer realm="commons"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(e.RetryAfter.Std().Seconds())))))
	}
	_ = writeJSON(w, e.Status, "application/problem+json", e) // an Error always encodes
}

// WriteJSON answers 200 with v. After an error nothing has been written.
func WriteJSON(w http.ResponseWriter, v any) error {
	return writeJSON(w, http.StatusOK, "application/json", v)
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func writeJSON(w http.ResponseWriter, status int, contentType string, v any) error {
	body := buffers.Get().(*bytes.Buffer)
	defer func() {
		if body.Reset(); body.Cap() <= 64<<10 {
			buffers.Put(body)
		}
	}()
	enc := json.NewEncoder(body)
	enc.SetEscapeHTML(false) // it would rewrite an event's details, whose bytes a leaf commits to
	if err := enc.Encode(v); err != nil {
		return err
	}
	write(w, status, contentType, body.Bytes())
	return nil
}

// WriteText answers 200 with plain text.
func WriteText(w http.ResponseWriter, text string) {
	write(w, http.StatusOK, "text/plain; charset=utf-8", []byte(text))
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) {
	h := w.Header()
	h.Set("Content-Type", contentType)
	h.Set("Content-Length", strconv.Itoa(len(body)))
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store") // a cached yes from the gate would outlive a veto
	w.WriteHeader(status)
	_, _ = w.Write(body) // nobody is left to tell
}

// HeaderText keeps to printable ASCII, and to what fits a proxy's header buffer.
func HeaderText(text string) string {
	const most = 900
	text = strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, text)
	return text[:min(len(text), most)]
}
