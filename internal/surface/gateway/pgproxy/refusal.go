package pgproxy

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"example.org/commons/api"
	"example.org/commons/internal/text/termtext"
)

// The SQLSTATEs that the gateway gives or reads.
const (
	stateConnectionFailure = "08006"
	stateProtocolViolation = "08P01"
	stateReadOnly          = "25006"
	stateInvalidPassword   = "28P01"
	stateNoSuchDatabase    = "3D000"
	stateNoPrivilege       = "42501"
	stateTooManyClients    = "53300"
	stateCannotConnectNow  = "57P03"
)

func stateOf(code api.Code) string {
	switch code {
	case api.CodeMalformed:
		return stateProtocolViolation
	case api.CodeUnauthenticated:
		return stateInvalidPassword
	case api.CodeNoRoute:
		return stateNoSuchDatabase
	case api.CodeTooFast:
		return stateTooManyClients
	case api.CodeUnavailable, api.CodeDiskFull, api.CodeInternal:
		return stateCannotConnectNow
	case api.CodeUpstream:
		return stateConnectionFailure
	default:
		return stateNoPrivilege
	}
}

func malformed(format string, args ...any) error {
	return api.Errorf(api.CodeMalformed, format, args...)
}

// refuseSession lets a good token in before it refuses, or libpq would try again without TLS.
func (p *Proxy) refuseSession(c *client, why error) {
	if api.CodeOf(why) != api.CodeUnauthenticated {
		_ = c.SetDeadline(time.Now().Add(grace))
		_ = c.send(&pgproto3.AuthenticationOk{}) // the refusal then fails too
	}
	p.refuse(c, why)
}

// refuse gives a client its last message, unless why is a failure of the connection itself.
func (p *Proxy) refuse(c *client, why error) {
	if errors.Is(why, os.ErrDeadlineExceeded) {
		why = malformed("the client did not say who it is within %s", greetWithin)
	}
	e, ok := errors.AsType[*api.Error](why)
	if !ok {
		return
	}
	hint := e.Hint
	if e.Code == api.CodeUnauthenticated && e != errNeedsTLS {
		hint = `Give a live token as the password, as this does: eval "$(commons env)"`
	}
	_ = c.SetDeadline(time.Now().Add(grace))
	err := c.send(&pgproto3.ErrorResponse{
		Severity: "FATAL", SeverityUnlocalized: "FATAL", Code: stateOf(e.Code), Message: "Commons: " + plain(e.Detail), Hint: plain(hint),
	})
	if err != nil {
		return
	}
	// To close with something unread would reset the connection, and the client might lose the reason.
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, c.raw)
	}
}

// plain keeps a text within its field, and from driving the terminal that psql prints it on.
func plain(text string) string { return termtext.Line(text) }

// errorField gives one field of an ErrorResponse, of which the start is enough.
func errorField(body []byte, field byte) string {
	for each := range bytes.SplitSeq(body, []byte{0}) {
		if len(each) > 0 && each[0] == field {
			return string(each[1:])
		}
	}
	return ""
}

// explained gives the database's refusal of a reading role with our next step as its hint, or nil for any other message.
func explained(m message, why *api.Error) []byte {
	if why == nil || m.kind != errorResponse || !m.whole() {
		return nil
	}
	var e pgproto3.ErrorResponse
	if e.Decode(m.head) != nil || e.Code != stateNoPrivilege && e.Code != stateReadOnly {
		return nil
	}
	e.Hint = plain("Commons gave this session the role that only reads, since " + why.Detail + ". " + why.Hint)
	out, _ := e.Encode(nil) // nil if it cannot be
	return out
}
