package httpproxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

// refusal is a reply that the gateway gives in its own name.
type refusal struct {
	status int
	header http.Header
	body   []byte
}

// refusalOf gives text, which git and go show to their users, unless the client asks for JSON.
func (p *Proxy) refusalOf(r *http.Request, err error) refusal {
	problem := httpio.Problem(r.Context(), p.opts.Log, "gateway", err)
	words := "Commons: " + problem.Error()
	out := refusal{status: problem.Status, body: []byte(words + "\n"), header: http.Header{
		"Content-Type": {"text/plain; charset=utf-8"}, "X-Content-Type-Options": {"nosniff"}, "Cache-Control": {"no-store"},
		api.HeaderReason: {httpio.HeaderText(problem.Error())},
	}}
	if strings.Contains(r.Header.Get("Accept"), "json") || r.Header.Get("Npm-Command") != "" {
		out.header.Set("Content-Type", "application/problem+json")
		out.body, _ = json.Marshal(struct { // an Error always encodes
			*api.Error
			Words string `json:"error"` // which npm shows
		}{problem, words})
	}
	out.header.Set("Content-Length", strconv.Itoa(len(out.body)))
	switch {
	case problem.Status == http.StatusUnauthorized && tunnelOf(r) != nil: // a 401 would have the client offer the upstream's password
		out.status = http.StatusForbidden
	case problem.Status == http.StatusUnauthorized:
		out.status = http.StatusProxyAuthRequired
		out.header.Set("Proxy-Authenticate", `Basic realm="commons"`)
	case problem.RetryAfter > 0:
		out.header.Set("Retry-After", "1")
	}
	return out
}

func (p *Proxy) refuse(w http.ResponseWriter, r *http.Request, err error) {
	out := p.refusalOf(r, forProxy(err))
	if r.ProtoMajor == 1 && r.ContentLength != 0 {
		stopReading(w, linger)
	}
	maps.Copy(w.Header(), out.header)
	w.WriteHeader(out.status)
	_, _ = w.Write(out.body) // nobody is left to tell
}

// refuseUnread is refuse for a request whose body nothing has begun to read.
func (p *Proxy) refuseUnread(w http.ResponseWriter, r *http.Request, err error) {
	if r.ProtoMajor == 2 && r.ContentLength != 0 {
		stopReading(w, linger)
		awaitStart(r.Body)
		defer httpio.Linger(w, r)
	}
	p.refuse(w, r, err)
}

// refuseTunnel has the reason in the status line too, which is all of a refused CONNECT that most clients show.
func (p *Proxy) refuseTunnel(w http.ResponseWriter, r *http.Request, err error) {
	out := p.refusalOf(r, forProxy(err))
	if out.status == http.StatusProxyAuthRequired { // the client may go on, with its password
		p.refuse(w, r, err)
		return
	}
	conn, _, hijackErr := http.NewResponseController(w).Hijack()
	if hijackErr != nil {
		return
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(p.opts.HeaderWithin))
	_ = (&http.Response{
		StatusCode: out.status, Status: fmt.Sprintf("%d Commons: %s", out.status, out.header.Get(api.HeaderReason)), ProtoMajor: 1, ProtoMinor: 1,
		Header: out.header, Body: io.NopCloser(bytes.NewReader(out.body)), ContentLength: int64(len(out.body)), Close: true,
	}).Write(conn)
}

// forProxy says where a proxy takes its token.
func forProxy(err error) error {
	if e, ok := errors.AsType[*api.Error](err); ok && e.Code == api.CodeUnauthenticated {
		own := *e
		return own.WithHint(`Give a live token as the proxy's password, as this does: eval "$(commons env)"`)
	}
	return err
}
