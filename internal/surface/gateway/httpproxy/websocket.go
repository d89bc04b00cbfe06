package httpproxy

import (
	"encoding/binary"
	"io"
	"strings"

	"example.org/commons/api"
)

// webSocket is the upstream's side of a WebSocket. When a stop cuts it between
// two frames, it ends in a closing frame that tells the client why.
type webSocket struct {
	io.ReadWriteCloser
	stop func() *api.Error

	header []byte // of the next frame, so far
	left   uint64 // of the present frame's payload
	told   bool
}

func (s *webSocket) Read(p []byte) (int, error) {
	if s.told {
		return 0, io.EOF
	}
	n, err := s.ReadWriteCloser.Read(p)
	stop := s.stop()
	if stop == nil {
		s.follow(p[:n])
		return n, err
	}
	s.told = true
	if s.left > 0 || len(s.header) > 0 {
		return 0, stop
	}
	return copy(p, closingFrame("Commons: "+stop.Detail)), nil
}

// follow keeps track of where frames end.
func (s *webSocket) follow(data []byte) {
	for len(data) > 0 {
		if s.left > 0 {
			n := min(s.left, uint64(len(data)))
			s.left, data = s.left-n, data[n:]
			continue
		}
		s.header, data = append(s.header, data[0]), data[1:]
		if length, whole := payloadLength(s.header); whole {
			s.left, s.header = length, s.header[:0]
		}
	}
}

// payloadLength reads a server's frame header, which has no mask.
func payloadLength(header []byte) (length uint64, whole bool) {
	const twoBytes, eightBytes = 126, 127
	if len(header) < 2 {
		return 0, false
	}
	switch short := header[1] & 0x7f; {
	case short < twoBytes:
		return uint64(short), true
	case short == twoBytes && len(header) == 4:
		return uint64(binary.BigEndian.Uint16(header[2:])), true
	case short == eightBytes && len(header) == 10:
		return binary.BigEndian.Uint64(header[2:]), true
	}
	return 0, false
}

func closingFrame(reason string) []byte {
	const closing, policyViolation, longestReason = 0x88, 1008, 123
	reason = strings.ToValidUTF8(reason[:min(len(reason), longestReason)], "")
	return append(binary.BigEndian.AppendUint16([]byte{closing, byte(2 + len(reason))}, policyViolation), reason...)
}
