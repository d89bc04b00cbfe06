package logtail

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	"example.org/commons/internal/text/accesslog"
)

// Mark is a hash of a file's first line. A file with no whole line has none.
type Mark string

// source is an open file.
type source struct {
	name   string
	file   *os.File
	info   fs.FileInfo
	mark   Mark
	start  int64 // of its first line
	reader *accesslog.Reader
	heard  time.Time // when it last had a line
}

func packed(name string) bool { return strings.HasSuffix(name, ".gz") }

func openSource(name string) (*source, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	s := &source{name: name, file: file}
	if s.info, err = file.Stat(); err != nil {
		s.close()
		return nil, err
	}
	s.mark, s.start = s.markFrom(0)
	return s, nil
}

func (s *source) close() { _ = s.file.Close() } // it was only read

func (s *source) cursor() Cursor { return Cursor{s.mark, s.reader.Position} }

func (s *source) text() (io.Reader, error) {
	return accesslog.Unpack(io.NewSectionReader(s.file, 0, math.MaxInt64))
}

// rewritten reports whether the file now has another first line than it had, which may have been none.
func (s *source) rewritten() bool {
	mark, _ := s.markFrom(s.start)
	return mark != s.mark
}

// markFrom also gives where the first line starts, which is after a hole if the file was emptied under a writer that does not append.
func (s *source) markFrom(start int64) (Mark, int64) {
	text, err := accesslog.Unpack(io.NewSectionReader(s.file, start, math.MaxInt64-start))
	if err != nil {
		return "", 0
	}
	buffer, hash := make([]byte, 4<<10), sha256.New()
	for seen := 0; err == nil; {
		var n int
		n, err = text.Read(buffer)
		part := buffer[:n]
		if seen == 0 {
			part = bytes.TrimLeft(part, "\x00\r\n")
			start += int64(n - len(part))
		}
		line, _, ended := bytes.Cut(part, []byte("\n"))
		hash.Write(line)
		if seen += len(line); ended {
			return Mark(hex.EncodeToString(hash.Sum(nil)[:16])), start
		}
	}
	return "", 0
}

// begin makes ready to read from a position.
func (s *source) begin(at accesslog.Position) {
	var text io.Reader = &growing{file: s.file, offset: at.Offset}
	if packed(s.name) {
		text = &skipping{open: s.text, skip: at.Offset}
	}
	s.reader = accesslog.NewReader(text)
	s.reader.Position = at
}

// read gives nil if take has had enough, and io.EOF at the end. On the last read, a line with no end counts too.
func (s *source) read(now time.Time, last bool, take func(Line) bool) error {
	s.reader.Growing = !last
	if s.heard.IsZero() {
		s.heard = now
	}
	if s.mark == "" && !last {
		return io.EOF
	}
	for {
		e, err := s.reader.Next()
		bad, isLine := errors.AsType[*accesslog.LineError](err)
		if err != nil && !isLine {
			return err
		}
		s.heard = now
		if !take(Line{e, s.name, bad}) {
			return nil
		}
	}
}

var errEmptied = errors.New("the file was emptied")

// growing reads a file that may be emptied and written again at any time. Each read takes in the end of the one before, which must still be there.
type growing struct {
	file   *os.File
	offset int64
	end    []byte
	buffer []byte
}

func (g *growing) Read(p []byte) (int, error) {
	const overlap = 512
	if g.end == nil && g.offset > 0 {
		g.end = []byte("\n") // reading begins after a line
	}
	g.buffer = append(g.buffer[:0], make([]byte, len(g.end)+len(p))...)
	n, err := g.file.ReadAt(g.buffer, g.offset-int64(len(g.end)))
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	fresh, same := bytes.CutPrefix(g.buffer[:n], g.end)
	switch {
	case !same:
		return 0, errEmptied
	case len(fresh) == 0:
		return 0, io.EOF
	}
	g.offset += int64(len(fresh))
	g.end = append(g.end[:0], g.buffer[max(0, n-overlap):n]...)
	return copy(p, fresh), nil
}

// skipping reads a text from an offset. It opens it at the first read, since unpacking takes time and memory.
type skipping struct {
	open func() (io.Reader, error)
	skip int64
	text io.Reader
}

func (s *skipping) Read(p []byte) (int, error) {
	if s.text == nil {
		text, err := s.open()
		if err != nil {
			return 0, err
		}
		if _, err := io.CopyN(io.Discard, text, s.skip); err != nil {
			return 0, err
		}
		s.text = text
	}
	return s.text.Read(p)
}
