package notify

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"example.org/commons/internal/ops/oversight"
)

type statusError struct {
	status     int
	retryAfter time.Duration
}

func (e statusError) Error() string { return fmt.Sprint("it answered ", e.status) }

// retryAfter reads that header, which has seconds or a date.
func retryAfter(h http.Header) time.Duration {
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(h.Get("Retry-After"))
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(h.Get("Date")); err == nil { // by the endpoint's own clock
		return until.Sub(now)
	}
	return time.Until(until)
}

func failureOf(err error) oversight.Failure {
	if e, ok := errors.AsType[statusError](err); ok {
		return oversight.Failure{Why: e.Error(), Status: e.status, RetryAfter: e.retryAfter}
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return oversight.Failure{Why: withoutSecrets(e)}
	}
	why, _, _ := strings.Cut(err.Error(), "\n") // without a panic's trace
	return oversight.Failure{Why: why}
}

// withoutSecrets passes on only the errors that quote neither the URL nor the answer, which may repeat the URL or the key.
func withoutSecrets(e *url.Error) string {
	if network, ok := errors.AsType[*net.OpError](e); ok {
		return network.Error()
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](e); ok {
		return certificate.Error()
	}
	switch {
	case e.Timeout():
		return fmt.Sprint("it gave no answer within ", sendWithin)
	case errors.Is(e, io.EOF):
		return "it hung up without an answer"
	case errors.Is(e, http.ErrSchemeMismatch):
		return http.ErrSchemeMismatch.Error()
	}
	return "its answer could not be read"
}
