package pgproxy

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"net/netip"

	"github.com/jackc/pgx/v5/pgproto3"

	"example.org/commons/api"
)

const mostTokenBytes = 1024

// client is a client's connection, within TLS once it has asked for that.
type client struct {
	net.Conn
	raw net.Conn
}

func (c *client) secure() bool { return c.Conn != c.raw }

func (c *client) address() netip.Addr {
	return c.raw.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()
}

func (c *client) send(messages ...pgproto3.BackendMessage) (err error) {
	var out []byte
	for _, m := range messages {
		if out, err = m.Encode(out); err != nil {
			return err
		}
	}
	_, err = c.Write(out)
	return err
}

// hello is all that a client says before the gate is asked.
type hello struct {
	startup
	token string
}

var errNeedsTLS = api.Errorf(api.CodeUnauthenticated, "a token is taken only over TLS, or on loopback").
	WithHint(`Connect with sslmode=verify-full, as this sets up: eval "$(commons env)"`)

// greet reads no further than each message's end, so nothing that was sent before TLS began counts as within it.
func (p *Proxy) greet(c *client) (h hello, err error) {
	if h.startup, err = p.negotiate(c); err != nil || h.cancel != nil {
		return h, err
	}
	if !c.secure() && !c.address().IsLoopback() {
		return h, errNeedsTLS
	}
	if h.newer {
		if err := c.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: h.extensions}); err != nil {
			return h, err
		}
	}
	if err := c.send(&pgproto3.AuthenticationCleartextPassword{}); err != nil {
		return h, err
	}
	h.token, err = readPassword(c)
	return h, err
}

// negotiate answers each kind of request for encryption once, and gives the packet that follows.
func (p *Proxy) negotiate(c *client) (startup, error) {
	asked := map[encryption]bool{}
	for {
		s, err := readStartup(c)
		if err != nil || s.encryption == 0 {
			return s, err
		}
		if asked[s.encryption] || c.secure() {
			return s, malformed("encryption was asked for twice")
		}
		asked[s.encryption] = true
		answer := []byte{'N'}
		if s.encryption == byTLS {
			answer[0] = 'S'
		}
		if _, err := c.Write(answer); err != nil {
			return s, err
		}
		if s.encryption == byTLS {
			c.Conn = tls.Server(c.raw, p.opts.TLS)
		}
	}
}

func readPassword(c *client) (string, error) {
	var kind [1]byte
	if _, err := io.ReadFull(c, kind[:]); err != nil {
		return "", err
	}
	if kind[0] != 'p' {
		return "", malformed("a password was expected")
	}
	body, err := readPacket(c, "password", mostTokenBytes)
	return string(bytes.TrimSuffix(body, []byte{0})), err
}
