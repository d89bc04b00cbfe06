package httpproxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/ops/gateway"
)

// tunnel is a client's connection after its CONNECT.
type tunnel struct {
	net.Conn
	unread  []byte // that has been taken from Conn
	by      gateway.Caller
	host    gateway.Host
	passage *gateway.Passage
	secure  bool // the gateway has ended TLS
}

func (t *tunnel) Read(p []byte) (int, error) {
	if len(t.unread) == 0 {
		return t.Conn.Read(p)
	}
	n := copy(p, t.unread)
	if t.unread = t.unread[n:]; len(t.unread) == 0 {
		t.unread = nil
	}
	return n, nil
}

// NetConn gives the connection beneath, as that of TLS does.
func (t *tunnel) NetConn() net.Conn { return t.Conn }

// Close ends the passage too.
func (t *tunnel) Close() error {
	t.passage.Close()
	return t.Conn.Close()
}

// peek gives the first bytes that the client has sent, and leaves them to be read.
func (t *tunnel) peek() ([]byte, error) {
	if len(t.unread) > 0 {
		return t.unread, nil
	}
	first := make([]byte, 16)
	n, err := io.ReadAtLeast(t.Conn, first, 1)
	t.unread = first[:n]
	return t.unread, err
}

func (p *Proxy) connect(w http.ResponseWriter, r *http.Request, by gateway.Caller) {
	host, err := gateway.ParseHost(r.RequestURI, 0)
	if err != nil {
		p.refuseTunnel(w, r, err)
		return
	}
	// The tunnel outlives this handler, so that an idle one keeps none of the server's buffers.
	passage, err := p.gateway.Tunnel(context.Background(), by, host) //nolint:contextcheck // As above.
	if err != nil {
		p.refuseTunnel(w, r, err)
		return
	}
	var upstream net.Conn
	if !passage.Upstream.Inspect {
		if upstream, err = dialTunnel(passage, host); err != nil {
			passage.Close()
			p.refuseTunnel(w, r, err)
			return
		}
	}
	t, err := establish(w, &tunnel{by: by, host: host, passage: passage})
	switch {
	case err != nil:
		if passage.Close(); upstream != nil {
			_ = upstream.Close()
		}
	case upstream == nil:
		go p.inspect(t)
	default:
		go p.relay(t, upstream)
	}
}

func dialTunnel(passage *gateway.Passage, host gateway.Host) (net.Conn, error) {
	upstream, err := passage.Upstream.Dial(passage.Context(), "tcp", host.String())
	if err != nil {
		return nil, failure(passage, host, err)
	}
	passage.Passed("200")
	return upstream, nil
}

// failure puts on record that an upstream gave no answer, or was not dialled, and says why.
func failure(passage *gateway.Passage, host gateway.Host, err error) *api.Error {
	problem := passage.Upstream.Failure(host.Pattern(), err)
	if problem.Denied() {
		passage.Refused(problem)
	} else {
		passage.Passed(string(problem.Code))
	}
	return problem
}

func establish(w http.ResponseWriter, t *tunnel) (*tunnel, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered()) // which cannot fail
	t.Conn, t.unread = conn, bytes.Clone(early)
	if _, err := io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return t, nil
}

func isTLS(first []byte) bool {
	const handshake = 0x16
	return first[0] == handshake
}

// agrees reports whether a name in TLS is the tunnel's host. A client sends none for an address.
func (t *tunnel) agrees(serverName string) bool {
	if serverName == "" {
		return net.ParseIP(t.host.Name) != nil
	}
	return strings.EqualFold(strings.TrimSuffix(serverName, "."), t.host.Name)
}
