package intake

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"example.org/commons/api"
)

const mostRecord = 1 << 20

// Format reads one record of a stream. A signal without a kind is a record of no interest.
type Format func(record []byte) (api.SignalRequest, error)

// Read calls each for every record of a stream of JSON objects, one to a line or
// indented, until it ends. A broken record goes to skip with its line, and the
// stream goes on at the next line that starts with a brace.
func Read(r io.Reader, format Format, each func(api.SignalRequest) error, skip func(line int, why error)) error {
	lines := bufio.NewReaderSize(r, mostRecord)
	var record []byte
	start, open := 0, 0
	for n := 1; ; n++ {
		line, err := lines.ReadSlice('\n')
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		for errors.Is(err, bufio.ErrBufferFull) { // too long to be a record, so only its first byte matters
			line = []byte("{")
			_, err = lines.ReadSlice('\n')
		}
		if len(record) > 0 && (bytes.HasPrefix(line, []byte("{")) || len(record) > mostRecord) {
			skip(start, errors.New("it is not a whole JSON object"))
			record = nil
		}
		if len(record) == 0 {
			start, open = n, 0
		}
		if trimmed := bytes.TrimSpace(line); len(trimmed) > 0 {
			record = append(record, line...)
			// Checking at every line that ends in a brace would take time by the square of a record's size.
			var closed bool
			if open, closed = braces(trimmed, open); closed && json.Valid(record) {
				s, formatErr := format(record)
				if record = nil; formatErr != nil {
					skip(start, formatErr)
				} else if s.Kind != "" {
					if err := each(s); err != nil {
						return err
					}
				}
			}
		}
		if err != nil && len(record) > 0 {
			skip(start, errors.New("it is not a whole JSON object"))
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// braces follows how many objects are open across a line, and reports whether it ends the outermost.
// After that the count is below zero for good, so a record ends once.
func braces(line []byte, open int) (_ int, closed bool) {
	quoted := false
	for i := 0; i < len(line) && open >= 0; i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '{' && !quoted:
			open++
		case c == '}' && !quoted:
			if open--; open == 0 {
				return -1, i == len(line)-1
			}
		}
	}
	return open, false
}

// Docker reads a record of `docker events --format json`. A container that dies
// with a status other than 0 is a reset, which takes in kills and running out of memory.
func Docker(record []byte) (s api.SignalRequest, err error) {
	e, err := decode[struct {
		Type, Action string
		TimeNano     int64
		Actor        struct {
			ID         string
			Attributes map[string]string
		}
	}]("docker events", record)
	switch {
	case err != nil:
		return s, err
	case e.Type == "" || e.Action == "":
		return s, errors.New("it has no Type and Action, as a Docker event has")
	case e.Type != "container" || e.Action != "die" || e.Actor.Attributes["exitCode"] == "0":
		return s, nil
	case e.Actor.ID == "":
		return s, errors.New("it names no container")
	}
	return signal("", api.SignalReset, cmp.Or(e.Actor.Attributes["name"], e.Actor.ID), fmt.Sprint(e.Actor.ID, " ", e.TimeNano)), nil
}
