package pgproxy

import (
	"errors"
	"net"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// remote is a connection that seems to come from another machine.
type remote struct{ net.Conn }

func (remote) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)} }

func TestATokenIsNotAskedForInTheClear(t *testing.T) {
	ours, theirs := net.Pipe()
	go func() {
		packet, _ := (&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "db"}}).Encode(nil)
		_, _ = theirs.Write(packet)
		_ = theirs.Close()
	}()
	conn := remote{ours}
	if _, err := new(Proxy).greet(&client{Conn: conn, raw: conn}); !errors.Is(err, errNeedsTLS) {
		t.Errorf("got %v", err)
	}
}
