// Package importfile reads another board's history from JSON Lines, and gives
// each message a key that is the same whenever that history is read again.
// Names, sizes and permissions are the server's to judge.
package importfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/commons/api"
)

const (
	longestLine = 16 << 20
	// mostLines bounds the memory for keys, which is all that grows with a file.
	mostLines = 10_000_000
	// mostIgnored is more names than a note has room for.
	mostIgnored = 100
	// A batch is one transaction, during which the server's other writes wait.
	batchPosts = 500
	batchBytes = 512 << 10
)

// Reader reads a file, plain or gzipped, once. It holds one batch at a time.
type Reader struct {
	file    io.Reader
	ignored map[string]bool
	noZone  bool
}

// NewReader reads nothing yet.
func NewReader(file io.Reader) *Reader { return &Reader{file: file, ignored: map[string]bool{}} }

// Batches gives the messages in their order, in runs that each fit in a request. It ends at the first bad line, which its error names.
func (r *Reader) Batches() iter.Seq2[[]api.ImportedPost, error] {
	return func(yield func([]api.ImportedPost, error) bool) {
		var batch []api.ImportedPost
		size, stopped := 0, false
		err := r.each(func(post api.ImportedPost) bool {
			encoded, _ := json.Marshal(post) // parseTime lets no time through that would fail
			if len(batch) == batchPosts || len(batch) > 0 && size+len(encoded) > batchBytes {
				stopped = !yield(batch, nil)
				batch, size = nil, 0
			}
			batch, size = append(batch, post), size+len(encoded)
			return !stopped
		})
		switch {
		case stopped:
		case err != nil:
			yield(nil, err)
		case len(batch) == 0:
			yield(nil, errors.New("the file holds no messages"))
		default:
			yield(batch, nil)
		}
	}
}

// each hands over every message, for as long as take asks for more.
func (r *Reader) each(take func(api.ImportedPost) bool) error {
	text, err := unpack(r.file)
	if err != nil {
		return fmt.Errorf("the file cannot be read: %w", err)
	}
	keys, number := keyer{first: map[digest]key{}, seen: map[digest]int32{}}, 0
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, longestLine)
	for lines.Scan() && lines.Err() == nil { // after a read error, the last line is only a part
		if number++; number > mostLines {
			return fmt.Errorf("the file has more than the limit of %d lines; split it by board", mostLines)
		}
		// Files that were joined have a byte order mark in the middle.
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		m, err := parseLine(line)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		m.Line = number
		r.note(m)
		if !take(keys.assign(m)) {
			return nil
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d: longer than %d MiB", number+1, longestLine>>20)
	case err != nil:
		return fmt.Errorf("line %d: the file cannot be read: %w", number+1, err)
	}
	return nil
}

func (r *Reader) note(m message) {
	r.noZone = r.noZone || m.noZone
	for _, name := range m.ignored {
		if len(r.ignored) < mostIgnored {
			r.ignored[name] = true
		}
	}
}

// Notes say what was left out or assumed so far.
func (r *Reader) Notes() (notes []string) {
	if names := slices.Sorted(maps.Keys(r.ignored)); len(names) > 0 {
		notes = append(notes, fmt.Sprintf("These fields are left out: %.200s.", strings.Join(names, ", ")))
	}
	if r.noZone {
		notes = append(notes, "Times without a zone are read as UTC.")
	}
	return notes
}

func unpack(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(file)
	var text io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if text, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop)), nil
}
