package pgproxy

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"example.org/commons/api"
)

// mostStartupBytes is PostgreSQL's own limit.
const mostStartupBytes = 10_000

// encryption is the code of a packet that asks for it.
type encryption uint32

const (
	byTLS      encryption = 1234<<16 | 5679
	byGSS      encryption = 1234<<16 | 5680
	cancelCode            = 1234<<16 | 5678
)

// startup is a first packet: a request for encryption, a cancel, or the start of a session.
type startup struct {
	encryption encryption
	cancel     *cancelKey

	database   string
	settings   map[string]string // for the database, without those that choose what is connected to
	newer      bool              // it asks for more than version 3.0 has
	extensions []string
}

// readPacket reads a length, which counts itself, and then the bytes.
func readPacket(r io.Reader, what string, most uint32) ([]byte, error) {
	var length [4]byte
	if _, err := io.ReadFull(r, length[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(length[:])
	if size < 4 || size-4 > most {
		return nil, malformed("this is Commons' gateway for PostgreSQL, and a %s has at most %d bytes", what, most)
	}
	body := make([]byte, size-4)
	_, err := io.ReadFull(r, body)
	return body, err
}

func readStartup(r io.Reader) (startup, error) {
	body, err := readPacket(r, "startup packet", mostStartupBytes)
	if err != nil {
		return startup{}, err
	}
	if len(body) < 4 {
		return startup{}, malformed("the startup packet has no version")
	}
	switch code := binary.BigEndian.Uint32(body); {
	case len(body) == 4 && (encryption(code) == byTLS || encryption(code) == byGSS):
		return startup{encryption: encryption(code)}, nil
	case code == cancelCode:
		var request pgproto3.CancelRequest
		if request.Decode(body) != nil {
			return startup{}, malformed("the cancel request has no key")
		}
		return startup{cancel: &cancelKey{request.ProcessID, string(request.SecretKey)}}, nil
	case code>>16 != 3:
		return startup{}, malformed("the gateway speaks version 3 of the protocol, and not %d.%d", code>>16, code&0xffff)
	}
	return parseSession(body)
}

func parseSession(body []byte) (startup, error) {
	s := startup{newer: binary.BigEndian.Uint32(body) != pgproto3.ProtocolVersion30, settings: map[string]string{}}
	binary.BigEndian.PutUint32(body, pgproto3.ProtocolVersion30) // all of version 3 share the layout
	var m pgproto3.StartupMessage
	if m.Decode(body) != nil {
		return s, malformed("the startup packet is not a list of names and values")
	}
	s.database = cmp.Or(m.Parameters["database"], m.Parameters["user"])
	for name, value := range m.Parameters {
		switch {
		case name == "":
			return s, malformed("the startup packet has a setting with no name")
		case name == "replication" && !slices.Contains([]string{"false", "off", "no", "0"}, strings.ToLower(value)):
			return s, api.Errorf(api.CodeForbidden, "the gateway passes no replication").WithHint("Connect without that setting.")
		case strings.HasPrefix(name, "_pq_."):
			s.newer, s.extensions = true, append(s.extensions, name)
		case name != "user" && name != "database" && name != "replication":
			s.settings[name] = value
		}
	}
	return s, nil
}
