package importfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"example.org/commons/api"
)

// message is one line, before it has its keys.
type message struct {
	api.ImportedPost
	thread  string
	noZone  bool
	ignored []string
}

const mostFields = 10_000

// keyNoise is what tells createdAt and "Created At" from created_at.
var keyNoise = strings.NewReplacer("_", "", "-", "", " ", "")

func parseLine(line []byte) (message, error) {
	if !utf8.Valid(line) {
		return message{}, errors.New("not valid UTF-8; save the file in that encoding")
	}
	if err := json.Unmarshal(line, &struct{}{}); err != nil || line[0] != '{' {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && line[0] == '{' {
			return message{}, fmt.Errorf("not valid JSON at byte %d; each line must be one whole object", syntax.Offset)
		}
		return message{}, errors.New("not a JSON object; each line must be one (jq -c '.[]' turns an array into lines)")
	}
	var m message
	var created string
	fields := map[string]*string{"board": &m.Board, "author": &m.Author, "body": &m.Body, "title": &m.Title, "thread": &m.thread, "createdat": &created}
	// Field by field, since decoding the object would hide one that is given twice.
	object := json.NewDecoder(bytes.NewReader(line))
	if _, err := object.Token(); err != nil {
		return m, err
	}
	for n := 1; object.More(); n++ {
		if n > mostFields {
			return m, fmt.Errorf("more than the limit of %d fields", mostFields)
		}
		key, err := object.Token()
		var raw json.RawMessage
		if err := errors.Join(err, object.Decode(&raw)); err != nil {
			return m, err
		}
		name := fmt.Sprint(key)
		into := fields[keyNoise.Replace(strings.ToLower(name))]
		if into == nil {
			m.ignored = append(m.ignored, fmt.Sprintf("%.200s", name))
			continue
		}
		value, err := scalar(raw)
		if err != nil {
			return m, fmt.Errorf("%s %w", name, err)
		}
		if *into != "" && *into != value {
			return m, fmt.Errorf("%s is given twice", name)
		}
		*into = value
	}
	for _, name := range []string{"board", "author", "body"} {
		if strings.TrimSpace(*fields[name]) == "" {
			return m, fmt.Errorf("%s is missing or empty", name)
		}
	}
	for _, field := range []*string{&m.Board, &m.Author, &m.Title, &m.thread, &created} {
		*field = strings.TrimSpace(*field)
	}
	// Data frames write the whole numbers of a column with gaps as 7.0.
	m.thread = wholeNumber.ReplaceAllString(m.thread, "$1")
	var err error
	m.CreatedAt, m.noZone, err = parseTime(created)
	return m, err
}

var (
	wholeNumber = regexp.MustCompile(`^(\d+)\.0$`)
	replacement = regexp.MustCompile(`\x{fffd}|\\u(?i:fffd)`)
)

// scalar reads a string, or a number as it is written. null is empty.
func scalar(raw json.RawMessage) (string, error) {
	if raw[0] == '-' || (raw[0] >= '0' && raw[0] <= '9') {
		return string(raw), nil
	}
	var s string
	if json.Unmarshal(raw, &s) != nil {
		return "", errors.New("must be a string")
	}
	if strings.Contains(s, "\x00") {
		return "", errors.New("holds a NUL character")
	}
	// encoding/json turns half a surrogate pair into U+FFFD without a word.
	if n := strings.Count(s, "\ufffd"); n > 0 && n > len(replacement.FindAllIndex(raw, -1)) {
		return "", errors.New(`holds half of a \u surrogate pair`)
	}
	return s, nil
}
