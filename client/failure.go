package client

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"example.org/commons/api"
)

const (
	addressHint   = "Check that the address is that of a Commons server."
	uncertainHint = "The change may have been made. Look before you send it again, or repeat it with the same idempotency key."

	firstPause = 100 * time.Millisecond
	// A longer Retry-After goes back to the caller, who may have better things to do.
	longestPause = 10 * time.Second
)

// unreachable describes an attempt that brought no answer.
func unreachable(r *http.Request, err error) *api.Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	problem := api.Errorf(api.CodeUnavailable, "cannot reach Commons at %s://%s: %v", r.URL.Scheme, r.URL.Host, err)
	op, ok := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if unsent := untrusted || (ok && op.Op == "dial"); unsent || r.Method == http.MethodGet {
		return problem.WithHint("Check the address, and that the server runs (commons serve).")
	}
	problem.Code = api.CodeOutcomeUnknown
	return problem.WithHint(uncertainHint)
}

// problemOf reads a refusal, which may come from a proxy and not from Commons.
func problemOf(resp *http.Response, body []byte) *api.Error {
	problem := new(api.Error)
	if json.Unmarshal(body, problem) != nil || problem.Code == "" {
		problem = foreign(resp)
	}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil && problem.RetryAfter == 0 {
		problem.RetryAfter = api.Duration(time.Duration(seconds) * time.Second)
	}
	return problem.WithStatus(resp.StatusCode)
}

func foreign(resp *http.Response) *api.Error {
	problem := api.Errorf(api.CodeInternal, "%s answered with status %d, and not as Commons does", resp.Request.URL.Host, resp.StatusCode).WithHint(addressHint)
	switch status := resp.StatusCode; {
	case status/100 == 3:
		return problem.WithHint("Redirects are not followed. Use the address that it leads to, if you trust it.")
	case status == http.StatusTooManyRequests:
		problem.Code = api.CodeTooFast
	case status == http.StatusRequestEntityTooLarge:
		problem.Code, problem.Hint = api.CodeTooLarge, "A proxy in front of Commons refuses a body of this size. An operator can raise its limit."
	case transient(status) && resp.Request.Method == http.MethodGet:
		problem.Code = api.CodeUnavailable
	case transient(status):
		problem.Code, problem.Hint = api.CodeOutcomeUnknown, uncertainHint
	}
	return problem
}

func transient(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusBadGateway ||
		status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout
}

// backoff says whether to try again after problem, and how much later.
func backoff(attempt int, problem *api.Error) (time.Duration, bool) {
	if !transient(problem.Status) || problem.RetryAfter.Std() > longestPause {
		return 0, false
	}
	pause := firstPause << min(attempt, 6)
	// Jitter keeps a fleet that lost its server from coming back in step.
	return max(problem.RetryAfter.Std(), pause/2) + rand.N(pause/2), true //nolint:gosec // not a secret
}
