package pgproxy

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

const (
	// nameBytes is how much of a statement's or a portal's name PostgreSQL tells apart.
	nameBytes = 63
	// mostNameBytes keeps a long name from pushing the statement out of what is looked at.
	mostNameBytes = 512
)

// step is what the gateway needs to know of a client's message.
type step struct {
	kind   byte
	sql    string // its start, for a query or a parse
	name   object // what it makes, runs or closes
	source object // the statement of a bind
}

// object is a prepared statement or a portal.
type object struct {
	portal bool
	name   string
}

// runs reports whether the step is a statement, which the gate is asked about and the record has.
func (s step) runs() bool { return s.kind == query || s.kind == execute || s.kind == functionCall }

// endsGroup reports whether the database answers the step by saying that it is ready.
func (s step) endsGroup() bool {
	return s.kind == query || s.kind == functionCall || s.kind == syncPoint
}

func readStep(m message) (s step, err error) {
	s.kind = m.kind
	rest := m.head
	switch m.kind {
	case query:
		s.sql, _ = text(rest)
	case parse:
		s.name, rest, err = readObject(false, rest)
		s.sql, _ = text(rest)
	case bind:
		if s.name, rest, err = readObject(true, rest); err == nil {
			s.source, _, err = readObject(false, rest)
		}
	case execute:
		s.name, _, err = readObject(true, rest)
	case closeObject:
		if len(rest) == 0 {
			return s, malformed("a Close message names nothing")
		}
		s.name, _, err = readObject(rest[0] == 'P', rest[1:])
	case functionCall:
		if len(rest) < 4 {
			return s, malformed("a FunctionCall message names no function")
		}
		s.sql = fmt.Sprintf("(a call of function %d)", binary.BigEndian.Uint32(rest))
	case describe, flush, syncPoint, copyData, copyDone, copyFail, terminate:
	default:
		return s, malformed("there is no message of the kind %q", m.kind)
	}
	return s, err
}

func readObject(portal bool, b []byte) (object, []byte, error) {
	name, rest, ended := bytes.Cut(b, []byte{0})
	if !ended || len(name) > mostNameBytes {
		return object{}, nil, malformed("a statement's or a portal's name must end within %d bytes", mostNameBytes)
	}
	return object{portal, string(name[:min(len(name), nameBytes)])}, rest, nil
}
