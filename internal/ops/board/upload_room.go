package board

import (
	"io"

	"example.org/commons/internal/engine"
)

// whileRoom ends an upload when the disk runs low. Its size may be unknown, and others arrive beside it.
type whileRoom struct {
	io.Reader
	engine  *engine.Engine
	allowed int // bytes until the disk is measured again
}

func (r *whileRoom) Read(p []byte) (int, error) {
	const stretch = 128 << 10
	if r.allowed <= 0 {
		if err := r.engine.RoomForUpload(0); err != nil {
			return 0, err
		}
		r.allowed = stretch
	}
	n, err := r.Reader.Read(p)
	r.allowed -= n
	return n, err
}
