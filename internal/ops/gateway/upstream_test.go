package gateway

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"testing"

	"example.org/commons/internal/policy"
)

// connTo only has an address. Nothing is dialled.
type connTo struct {
	net.Conn
	address string
}

func (c connTo) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.address))
}

func TestHeadersGoOnlyOverTLSOrToAPrivateAddress(t *testing.T) {
	u := &Upstream{secrets: policy.RouteSecrets{Headers: http.Header{"Authorization": {"the route's"}}}}
	public, private := connTo{address: "203.0.113.1:80"}, connTo{address: "10.0.0.1:80"}
	// One request's headers serve each of its attempts.
	h := http.Header{"Authorization": {"the client's"}}
	for i, attempt := range []struct {
		conn net.Conn
		want string
	}{{private, "the route's"}, {public, ""}, {tls.Client(public, nil), "the route's"}} {
		if u.SetHeaders(h, attempt.conn); h.Get("Authorization") != attempt.want {
			t.Errorf("attempt %d has %q", i+1, h.Get("Authorization"))
		}
	}
}
