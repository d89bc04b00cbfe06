// Package importfile reads another board's history from JSON Lines, and gives
// each message a key that is the same whenever that history is read again.
// Names, sizes and permissions are the server's to judge.
package importfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/commons/api"
)

const (
	longestLine = 16 << 20
	// A batch is one transaction, during which the server's other writes wait.
	batchPosts = 500
	batchBytes = 512 << 10
)

// History is a file's messages, in its order.
type History struct {
	Posts []api.ImportedPost
	// Notes say what was left out or assumed.
	Notes []string
}

// Read reads a whole file, plain or gzipped. Its error names the first bad line.
func Read(file io.Reader) (History, error) {
	text, err := unpack(file)
	if err != nil {
		return History{}, fmt.Errorf("the file cannot be read: %w", err)
	}
	var (
		history History
		keys    = keyer{first: map[threadName]string{}, seen: map[string]int{}}
		ignored = map[string]bool{}
		noZone  = false
		number  = 0
	)
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, longestLine)
	for lines.Scan() && lines.Err() == nil { // after a read error, the last line is only a part
		number++
		// Files that were joined have a byte order mark in the middle.
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		m, err := parseLine(line)
		if err != nil {
			return History{}, fmt.Errorf("line %d: %w", number, err)
		}
		m.Line = number
		history.Posts = append(history.Posts, keys.assign(m))
		noZone = noZone || m.noZone
		for _, name := range m.ignored {
			ignored[name] = true
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return History{}, fmt.Errorf("line %d: longer than %d MiB", number+1, longestLine>>20)
	case err != nil:
		return History{}, fmt.Errorf("line %d: the file cannot be read: %w", number+1, err)
	case len(history.Posts) == 0:
		return History{}, errors.New("the file holds no messages")
	}
	if names := slices.Sorted(maps.Keys(ignored)); len(names) > 0 {
		history.Notes = append(history.Notes, fmt.Sprintf("These fields are left out: %.200s.", strings.Join(names, ", ")))
	}
	if noZone {
		history.Notes = append(history.Notes, "Times without a zone are read as UTC.")
	}
	return history, nil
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

// threadName is what a file calls a thread. Boards may each count from 1.
type threadName struct{ board, thread string }

// keyer keys messages by content, since two files may both have a thread 1 and
// a later export may number its threads anew.
type keyer struct {
	first map[threadName]string // the key of each thread's first message
	seen  map[string]int        // how often each content has occurred
}

// assign is part of the data format: with other keys, a history would be imported twice.
func (k keyer) assign(m message) api.ImportedPost {
	post := m.ImportedPost
	name := threadName{strings.ToLower(post.Board), m.thread}
	post.ThreadKey = k.first[name]
	content := digest(post.ThreadKey, name.board, strings.ToLower(post.Author), post.Title, post.Body, post.CreatedAt.UTC().Format(time.RFC3339Nano))
	k.seen[content]++
	post.Key = fmt.Sprintf("%s-%d", content, k.seen[content])
	if m.thread != "" && post.ThreadKey == "" {
		k.first[name] = post.Key
	}
	return post
}

func digest(parts ...string) string {
	var joined []byte
	for _, part := range parts {
		joined = fmt.Appendf(joined, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:16])
}

// Batches cuts the posts into runs that each fit in a request.
func (h History) Batches() iter.Seq[[]api.ImportedPost] {
	return func(yield func([]api.ImportedPost) bool) {
		start, size := 0, 0
		for i, post := range h.Posts {
			encoded, _ := json.Marshal(post) // parseTime lets no time through that would fail
			if i > start && (i-start == batchPosts || size+len(encoded) > batchBytes) {
				if !yield(h.Posts[start:i]) {
					return
				}
				start, size = i, 0
			}
			size += len(encoded)
		}
		yield(h.Posts[start:])
	}
}
