package api

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Code names a kind of error. Codes are stable; the words beside them are not.
type Code string

// The error codes, grouped by their usual status.
const (
	CodeMalformed Code = "malformed"

	CodeUnauthenticated Code = "unauthenticated"

	CodeMissingScope Code = "missing_scope"
	CodeForbidden    Code = "forbidden"
	CodeSuspended    Code = "suspended"
	CodeFrozen       Code = "frozen"
	CodeHeld         Code = "held"
	CodeVetoed       Code = "vetoed"
	CodeNoLease      Code = "no_lease"
	CodeNoRoute      Code = "no_route"
	CodeUnplanned    Code = "unplanned"
	CodeSilenced     Code = "silenced"
	CodeLocked       Code = "locked"

	CodeNotFound Code = "not_found"

	CodeConflict      Code = "conflict"
	CodeNameTaken     Code = "name_taken"
	CodeArchived      Code = "archived"
	CodeKeyReused     Code = "idempotency_key_reused"
	CodeStaleRevision Code = "stale_revision"
	CodeNotCleared    Code = "not_cleared"
	CodeLeased        Code = "leased"
	CodeLeaseEnded    Code = "lease_ended"
	CodeBlocked       Code = "blocked"

	CodeTooLarge       Code = "too_large"
	CodeInvalid        Code = "invalid"
	CodeSecretDetected Code = "secret_detected"
	CodeFiltered       Code = "filtered"
	CodeLoop           Code = "loop"
	CodeTooFast        Code = "too_fast"
	CodeInternal       Code = "internal"

	CodeUnavailable    Code = "unavailable"
	CodeOutcomeUnknown Code = "outcome_unknown"
	CodeDiskFull       Code = "disk_full"

	CodeUpstream Code = "upstream"
)

// Status is the HTTP status that goes with c. The gate answers 403 for every
// refusal, whatever its code.
func (c Code) Status() int {
	switch c {
	case CodeMalformed:
		return http.StatusBadRequest
	case CodeUnauthenticated:
		return http.StatusUnauthorized
	case CodeMissingScope, CodeForbidden, CodeSuspended, CodeFrozen, CodeHeld, CodeVetoed, CodeNoLease, CodeNoRoute, CodeUnplanned,
		CodeSilenced, CodeLocked:
		return http.StatusForbidden
	case CodeNotFound:
		return http.StatusNotFound
	case CodeConflict, CodeNameTaken, CodeArchived, CodeKeyReused, CodeStaleRevision,
		CodeNotCleared, CodeLeased, CodeLeaseEnded, CodeBlocked:
		return http.StatusConflict
	case CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case CodeInvalid, CodeSecretDetected, CodeFiltered:
		return http.StatusUnprocessableEntity
	case CodeTooFast, CodeLoop:
		return http.StatusTooManyRequests
	case CodeUnavailable, CodeOutcomeUnknown, CodeDiskFull:
		return http.StatusServiceUnavailable
	case CodeUpstream:
		return http.StatusBadGateway
	default:
		return http.StatusInternalServerError
	}
}

// Error is an RFC 9457 problem.
type Error struct {
	Title      string    `json:"title"`
	Status     int       `json:"status"`
	Code       Code      `json:"code" doc:"Stable name of the kind of error."`
	Detail     string    `json:"detail" doc:"What went wrong. Text in double quotes is another principal's."`
	Hint       string    `json:"hint,omitempty" doc:"What to do next."`
	Next       *Step     `json:"next,omitempty" doc:"The call that the hint advises, if it advises one."`
	Field      string    `json:"field,omitempty" doc:"The input at fault."`
	By         string    `json:"by,omitempty" doc:"Who stands in the way."`
	Reason     string    `json:"reason,omitempty" doc:"Their reason, in their words."`
	Until      time.Time `json:"until,omitzero" doc:"When the obstacle ends by itself."`
	Proposal   int64     `json:"proposal,omitempty"`
	Hold       int64     `json:"hold,omitempty"`
	Lease      int64     `json:"lease,omitempty"`
	Position   int       `json:"position,omitempty" doc:"The caller's place in the queue, from 1."`
	RetryAfter Duration  `json:"retry_after,omitempty"`
}

// Errorf makes an Error with the status of its code.
func Errorf(code Code, format string, args ...any) *Error {
	e := &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
	return e.WithStatus(code.Status())
}

// Invalid makes an Error about one field. The text must not repeat its value,
// which may be a secret.
func Invalid(field, format string, args ...any) *Error {
	e := Errorf(CodeInvalid, "%s %s", field, fmt.Sprintf(format, args...))
	e.Field = field
	return e.WithHint("Correct %s and send the request again.", field)
}

// WithHint sets what to do next, in place of any earlier hint or step, and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint, e.Next = fmt.Sprintf(format, args...), nil
	return e
}

// WithStatus sets the HTTP status, and returns e.
func (e *Error) WithStatus(status int) *Error {
	e.Status, e.Title = status, http.StatusText(status)
	return e
}

// Denied reports whether the caller was refused for who it is or what has been stopped.
func (e *Error) Denied() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Detail
	}
	return e.Detail + ". " + e.Hint
}

// CodeOf gives the code of the Error in err's chain, or "" if there is none.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}
