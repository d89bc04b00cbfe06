// Package client is the Go client for Commons.
//
// One function, [Call], performs any route of package api:
//
//	c := client.New("http://127.0.0.1:7420", token)
//	post, err := client.Call(ctx, c, api.CreatePost, api.PostRequest{Board: "general", Body: "hello"})
//
// The package owns transport, idempotency keys and retries. It decides nothing,
// and imports only api and the standard library.
package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"time"

	"example.org/commons/api"
)

// Client talks to one server as one principal. It is safe for concurrent use.
type Client struct {
	url     string
	token   string
	http    http.Client
	retries int
	timeout time.Duration
	key     string
	space   string
}

// Option changes a Client, or one call.
type Option func(*Client)

// WithHTTPClient sends requests through h. Redirects are still not followed.
func WithHTTPClient(h *http.Client) Option { return func(c *Client) { c.http = *h } }

// WithRetries sets how often a request is sent again; 4 unless set, and 0 for never.
func WithRetries(n int) Option { return func(c *Client) { c.retries = n } }

// WithTimeout bounds each attempt, beyond the wait that the request asks for;
// 30 seconds unless set, and 0 for no bound.
func WithTimeout(d time.Duration) Option { return func(c *Client) { c.timeout = d } }

// WithIdempotencyKey gives a write the caller's key in place of a random one,
// so that it can be repeated safely after a crash. Pass it to [Call]: a key
// stands for one request.
func WithIdempotencyKey(key string) Option { return func(c *Client) { c.key = key } }

// WithSpace narrows lists and counts to one space, for its stewards and for operators.
func WithSpace(name string) Option { return func(c *Client) { c.space = name } }

// New makes a client for the server at url.
func New(url, token string, opts ...Option) *Client {
	return Client{url: strings.TrimRight(url, "/"), token: token, retries: 4, timeout: 30 * time.Second}.with(opts)
}

// URL is the server's address.
func (c *Client) URL() string { return c.url }

func (c Client) with(opts []Option) *Client {
	for _, opt := range opts {
		opt(&c)
	}
	// A redirect could carry the token to a server that it was not meant for.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &c
}

// Call performs one operation. Connection failures, 429, 502, 503 and 504 are
// retried, a write always under the same idempotency key.
//
// The error is an *api.Error, or the context's once that has ended. A server
// that cannot be reached gives [api.CodeUnavailable], or [api.CodeOutcomeUnknown]
// if a write may have arrived.
func Call[In, Out any](ctx context.Context, c *Client, route api.Route[In, Out], in In, opts ...Option) (Out, error) {
	var out Out
	req, err := encode(route.Method, route.Path, in)
	if err != nil {
		return out, err
	}
	c = c.with(opts)
	if req.writes() && c.key == "" {
		c.key = rand.Text()
	}
	body, err := c.send(ctx, req)
	if err != nil {
		return out, err
	}
	return decode[Out](body)
}

// send makes attempts until one gives an answer that another would not change.
func (c *Client) send(ctx context.Context, req request) ([]byte, error) {
	uncertain := false
	for attempt := 0; ; attempt++ {
		body, problem := c.attempt(ctx, req)
		if problem == nil {
			return body, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		uncertain = uncertain || problem.Code == api.CodeOutcomeUnknown
		pause, again := backoff(attempt, problem)
		if !again || attempt >= c.retries {
			if uncertain && problem.Code == api.CodeUnavailable {
				problem.Code, problem.Hint = api.CodeOutcomeUnknown, uncertainHint
			}
			return nil, problem
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (c *Client) attempt(ctx context.Context, req request) ([]byte, *api.Error) {
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout+req.wait)
		defer cancel()
	}
	var content io.Reader = bytes.NewReader(req.body)
	if req.stream != nil {
		content = req.stream()
	}
	r, err := http.NewRequestWithContext(ctx, req.method, c.url+req.target, content)
	if err != nil || r.URL.Host == "" || (r.URL.Scheme != "http" && r.URL.Scheme != "https") {
		return nil, api.Invalid("url", "must be an address such as http://127.0.0.1:7420")
	}
	if !fitsHeader(c.token) {
		return nil, api.Invalid("token", "holds a character that no token has")
	}
	if !fitsHeader(c.key) {
		return nil, api.Invalid("idempotency key", "must be printable ASCII")
	}
	if !fitsHeader(c.space) {
		return nil, api.Invalid("space", "holds a character that no space's name has")
	}
	if c.space != "" {
		r.Header.Set(api.HeaderSpace, c.space)
	}
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	if req.body != nil {
		r.Header.Set("Content-Type", "application/json")
	}
	if section, ok := content.(*io.SectionReader); ok {
		r.ContentLength = section.Size()
	}
	if req.stream != nil {
		r.Header.Set("Expect", "100-continue") // so that a refusal comes before the bytes go
	}
	if req.writes() {
		r.Header.Set(api.HeaderIdempotencyKey, c.key)
	}
	resp, err := c.http.Do(r)
	if err != nil {
		return nil, unreachable(r, err)
	}
	if req.take != nil && resp.StatusCode/100 == 2 {
		req.take(resp.Body)
		return nil, nil
	}
	defer func() { _ = resp.Body.Close() }()
	var body bytes.Buffer
	if _, err := body.ReadFrom(resp.Body); err != nil {
		return nil, unreachable(r, err)
	}
	if resp.StatusCode/100 != 2 {
		return nil, problemOf(resp, body.Bytes())
	}
	return body.Bytes(), nil
}

func fitsHeader(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}
