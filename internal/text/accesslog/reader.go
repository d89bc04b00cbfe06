package accesslog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const (
	longestLine = 1 << 20
	// bufferSize is small, since a thousand logs may be read at once.
	bufferSize = 16 << 10
)

// Unpack gives the text of a log, which may be gzipped.
func Unpack(r io.Reader) (io.Reader, error) {
	in := bufio.NewReaderSize(r, bufferSize)
	start, err := in.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(start) != "\x1f\x8b" {
		return in, nil
	}
	return gzip.NewReader(in)
}

// Position is the end of a line in a log's text.
type Position struct {
	Offset int64 `json:"offset"`
	Line   int   `json:"line"`
}

// LineError says why a line gave no entry. Reading can go on after it.
type LineError struct {
	Line int
	Why  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Why) }

func (e *LineError) Unwrap() error { return e.Why }

// Reader gives the entries of a log.
type Reader struct {
	Parser
	// Position is after the last whole line. Set it first if the text does not begin at its start.
	Position Position
	// Growing says that more may be written, so a last line with no end is kept back until it has one.
	Growing bool

	in      *bufio.Reader
	partial []byte // what is kept of the line so far
	taken   int64  // its length in the text
	tooLong bool
}

// NewReader reads a log's text.
func NewReader(text io.Reader) *Reader { return &Reader{in: bufio.NewReaderSize(text, bufferSize)} }

// Next reads the next line that is not blank. Its error is a *LineError, io.EOF, or that of the text.
func (r *Reader) Next() (Entry, error) {
	for {
		line, ended, err := r.readLine()
		if err != nil {
			return Entry{}, err
		}
		if r.tooLong {
			r.tooLong = false
			return Entry{}, &LineError{r.Position.Line, ErrTooLong}
		}
		// Logs that were joined can have a byte-order mark anywhere.
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) == 0 {
			continue
		}
		// With carriage returns alone for line ends, the first line would pass for the whole log.
		if !ended && bytes.IndexByte(line, '\r') >= 0 {
			return Entry{}, &LineError{r.Position.Line, ErrUnknown}
		}
		e, err := r.Parse(string(line))
		switch {
		case err == nil:
			return e, nil
		case !ended && errors.Is(err, ErrUnknown):
			err = ErrCutOff
		}
		return Entry{}, &LineError{r.Position.Line, err}
	}
}

func (r *Reader) readLine() (line []byte, ended bool, err error) {
	for {
		part, err := r.in.ReadSlice('\n')
		r.taken += int64(len(part))
		if len(r.partial) == 0 {
			// A file that is emptied under a writer that does not append starts with a hole.
			part = bytes.TrimLeft(part, "\x00")
		}
		if r.tooLong = r.tooLong || len(r.partial)+len(part) > longestLine; r.tooLong {
			r.partial, part = nil, nil
		}
		if err != nil || len(r.partial) > 0 {
			r.partial = append(r.partial, part...)
			part = r.partial
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && (!errors.Is(err, io.EOF) || r.Growing || r.taken == 0):
			return nil, false, err
		}
		r.Position = Position{r.Position.Offset + r.taken, r.Position.Line + 1}
		r.partial, r.taken = nil, 0
		return part, err == nil, nil
	}
}
