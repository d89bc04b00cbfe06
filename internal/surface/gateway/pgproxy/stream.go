package pgproxy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
)

const (
	bufferBytes = 16 << 10
	// headBytes is all that is looked at of a message. The rest is only passed on, so size costs no memory.
	headBytes = 4 << 10
	// mostMessageBytes is PostgreSQL's own limit.
	mostMessageBytes = 1 << 30
	headerBytes      = 5
)

// The kinds of message that a client sends.
const (
	query        = 'Q'
	functionCall = 'F'
	parse        = 'P'
	bind         = 'B'
	describe     = 'D'
	execute      = 'E'
	closeObject  = 'C'
	flush        = 'H'
	syncPoint    = 'S'
	copyData     = 'd'
	copyDone     = 'c'
	copyFail     = 'f'
	terminate    = 'X'
)

// The kinds of message that say how far the database has come.
const (
	parseComplete   = '1'
	bindComplete    = '2'
	closeComplete   = '3'
	rowDescription  = 'T'
	noData          = 'n'
	commandComplete = 'C'
	emptyQuery      = 'I'
	portalSuspended = 's'
	copyInResponse  = 'G'
	errorResponse   = 'E'
	readyForQuery   = 'Z'
)

// message is the start of a message. It is good until the stream is next used.
type message struct {
	kind byte
	size int    // of its body
	head []byte // the start of its body
}

func (m message) whole() bool { return len(m.head) == m.size }

// text gives the bytes up to a zero, or up to the end of what is there, and what follows.
func text(b []byte) (string, []byte) {
	first, rest, _ := bytes.Cut(b, []byte{0})
	return string(first), rest
}

// stream is one direction of a session.
type stream struct {
	from *bufio.Reader
	to   *bufio.Writer
	// midMessage says that only a part of a message has been passed on, so no other can follow.
	midMessage bool
}

func newStream(from io.Reader, to io.Writer) *stream {
	out := bufio.NewWriterSize(to, bufferBytes)
	return &stream{from: bufio.NewReaderSize(flushFirst{from, out}, bufferBytes), to: out}
}

// flushFirst sends what has gathered before it waits for more, so messages that came together leave together.
type flushFirst struct {
	from io.Reader
	to   *bufio.Writer
}

func (f flushFirst) Read(p []byte) (int, error) {
	if err := f.to.Flush(); err != nil {
		return 0, err
	}
	return f.from.Read(p)
}

// next waits for the next message, and leaves it in the stream.
func (s *stream) next() (message, error) {
	header, err := s.from.Peek(headerBytes)
	if err != nil {
		return message{}, err
	}
	length := binary.BigEndian.Uint32(header[1:])
	if length < 4 || length > mostMessageBytes {
		return message{}, malformed("a message states a length of %d, and it must be from 4 to %d", length, mostMessageBytes)
	}
	m := message{kind: header[0], size: int(length) - 4}
	start, err := s.from.Peek(headerBytes + min(m.size, headBytes))
	if err != nil {
		return message{}, err
	}
	m.head = start[headerBytes:]
	return m, nil
}

// pass sends on the message that next gave.
func (s *stream) pass(m message) error {
	s.midMessage = true
	for left := headerBytes + m.size; left > 0; {
		part, err := s.from.Peek(min(left, max(1, s.from.Buffered())))
		if err != nil {
			return err
		}
		if _, err := s.to.Write(part); err != nil {
			return err
		}
		_, _ = s.from.Discard(len(part)) // they are buffered
		left -= len(part)
	}
	s.midMessage = false
	return nil
}

// replace sends another message in place of the whole one that next gave.
func (s *stream) replace(m message, with []byte) error {
	_, _ = s.from.Discard(headerBytes + m.size) // it is buffered
	_, err := s.to.Write(with)
	return err
}
