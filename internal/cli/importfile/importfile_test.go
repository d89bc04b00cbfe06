package importfile_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"example.org/commons/api"
	"example.org/commons/internal/cli/importfile"
)

const clean = `{"thread":1,"board":"general","author":"ada","title":"Hi","body":" é\r\n","created_at":"2026-02-13T01:30:28Z"}
{"thread":1,"board":"general","author":"bob","body":"+1"}
{"thread":1,"board":"general","author":"bob","body":"+1"}
`

func readAll(file io.Reader) (posts []api.ImportedPost, err error) {
	for batch, err := range importfile.NewReader(file).Batches() {
		if err != nil {
			return nil, err
		}
		posts = append(posts, batch...)
	}
	return posts, nil
}

func read(t *testing.T, text string) []api.ImportedPost {
	t.Helper()
	posts, err := readAll(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return posts
}

func keys(posts []api.ImportedPost) (all string) {
	for _, p := range posts {
		all += p.Key + "<" + p.ThreadKey + " "
	}
	return all
}

func zipped(text string) string {
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return buf.String()
}

// The first key is pinned: if keys change, every history is imported a second time.
func TestKeys(t *testing.T) {
	posts := read(t, clean)
	if posts[0].Key != "a12a738e50d9ee7c0c9be719d712697c-1" || posts[0].Body != " é\r\n" {
		t.Errorf("first post: %+v", posts[0])
	}
	if posts[0].ThreadKey != "" || posts[1].ThreadKey != posts[0].Key || posts[2].ThreadKey != posts[0].Key || posts[1].Key == posts[2].Key {
		t.Errorf("a thread with a repeated reply: %s", keys(posts))
	}
	longer := read(t, `{"board":"general","author":"cy","body":"new"}`+"\n"+strings.ReplaceAll(clean, `"thread":1`, `"thread":2`))
	if keys(longer[1:]) != keys(posts) {
		t.Errorf("a longer export has other keys: %s", keys(longer))
	}
	if other := read(t, strings.Replace(clean, "Hi", "Another", 1)); other[1].Key == posts[1].Key || other[1].ThreadKey == posts[1].ThreadKey {
		t.Error("thread 1 of another file is merged with this one")
	}
	if boards := read(t, clean+strings.ReplaceAll(clean, "general", "ops")); boards[3].ThreadKey != "" {
		t.Error("thread 1 of another board is merged with this one")
	}
}

func TestUntidyFilesReadTheSame(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"gzip":            zipped(clean),
		"UTF-16":          utf16,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":     "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
		"no last newline": strings.TrimSpace(clean),
		"thread as text":  strings.Replace(clean, `"thread":1`, `"thread":"1"`, 1),
		"thread as float": strings.Replace(clean, `"thread":1`, `"thread":1.0`, 1),
		"case":            strings.NewReplacer("created_at", "createdAt", "body", "BODY", "general", "General").Replace(clean),
		"nulls, extras":   strings.ReplaceAll(clean, `"+1"`, `"+1","title":null,"votes":{"up":[1]}`),
	} {
		if got, want := keys(read(t, text)), keys(read(t, clean)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestTimes(t *testing.T) {
	want := time.Date(2026, 2, 13, 13, 30, 0, 0, time.UTC)
	for _, form := range []string{
		`"2026-02-13T14:30:00+01:00"`, `"2026-02-13t13:30:00.000z"`, `"2026-02-13 13:30"`, `"2026-02-13 13:30:00+00"`,
		`"2026-02-13 08:30:00 -0500"`, `"2026/02/13 13:30:00 UTC"`, `"Fri, 13 Feb 2026 13:30:00 GMT"`, `"February 13, 2026 1:30 pm"`,
		`1770989400`, `"1770989400.0"`, `1770989400000`,
	} {
		if got := read(t, `{"board":"b","author":"a","body":"x","created_at":`+form+`}`)[0].CreatedAt; !got.Equal(want) {
			t.Errorf("%s read as %v", form, got)
		}
	}
}

func TestBadLineIsNamed(t *testing.T) {
	const start = `{"board":"b","author":"a",`
	for line, want := range map[string]string{
		start:                            "not valid JSON",
		`[{"board":"b"}]`:                "not a JSON object",
		`null`:                           "not a JSON object",
		start + `"body":null}`:           "body is missing",
		start + `"body":["x"]}`:          "body must be a string",
		start + `"body":"x","Body":"y"}`: "Body is given twice",
		start + `"body":"\u0000"}`:       "body holds a NUL",
		start + `"body":"\ud83d"}`:       "body holds half",
		start + "\"body\":\"caf\xe9\"}":  "not valid UTF-8",
		start + `"body":"x","created_at":"01/02/2026"}`:           "created_at",
		start + `"body":"x","created_at":"2026-01-02 10:00 CST"}`: "created_at",
	} {
		if _, err := readAll(strings.NewReader(clean + "\n" + line)); err == nil || !strings.HasPrefix(err.Error(), "line 5: "+want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
	whole := zipped(clean)
	if _, err := readAll(strings.NewReader(whole[:len(whole)-12])); err == nil || !strings.Contains(err.Error(), "unexpected EOF") {
		t.Errorf("a cut archive gave %v", err)
	}
}

func TestBatchesFitInARequest(t *testing.T) {
	var text strings.Builder
	for i := range 1500 {
		size := 1
		if i < 20 {
			size = 40000
		}
		fmt.Fprintf(&text, `{"board":"b","author":"a","body":"%s"}`+"\n", strings.Repeat(`\u0001`, size))
	}
	next := 1
	for batch, err := range importfile.NewReader(strings.NewReader(text.String())).Batches() {
		if err != nil {
			t.Fatal(err)
		}
		encoded, _ := json.Marshal(api.ImportRequest{Posts: batch})
		if len(encoded) > 600<<10 || len(batch) > 1000 || batch[0].Line != next {
			t.Fatalf("%d posts in %d bytes from line %d", len(batch), len(encoded), batch[0].Line)
		}
		next += len(batch)
	}
	if next != 1501 {
		t.Errorf("the batches end before line %d", next)
	}
}

// A gzip may be many gzips, one after another.
func TestALargeArchiveIsReadNoFurtherThanItIsTaken(t *testing.T) {
	const line = `{"board":"b","author":"a","body":"x"}` + "\n"
	file := strings.NewReader(strings.Repeat(zipped(strings.Repeat(line, 25_000)), 1000))
	for batch, err := range importfile.NewReader(file).Batches() {
		if err != nil || len(batch) != 500 {
			t.Fatalf("%d posts, %v", len(batch), err)
		}
		break // as when the server refuses the first line
	}
	if read := file.Size() - int64(file.Len()); read > 16<<10 {
		t.Errorf("read %d of %d bytes", read, file.Size())
	}
}

func TestEndlessInputIsRefused(t *testing.T) {
	for want, piece := range map[string]string{
		"line 1: not a JSON object":                          "nonsense\n",
		"line 1: longer than 16 MiB":                         "x",
		"line 1: more than the limit of 10000 fields":        "{" + strings.Repeat(`"a":1,`, 20_000) + `"a":1}` + "\n",
		"the file has more than the limit of 10000000 lines": "\n",
	} {
		file := strings.NewReader(strings.Repeat(zipped(strings.Repeat(piece, 1<<20/len(piece))), 2000))
		_, err := readAll(file)
		if read := file.Size() - int64(file.Len()); err == nil || !strings.HasPrefix(err.Error(), want) || read > 32<<10 {
			t.Errorf("want %s, got %v after %d bytes", want, err, read)
		}
	}
}

func TestTheSecondReadingGivesWhatWasChecked(t *testing.T) {
	file := bytes.NewBufferString(clean)
	source, err := importfile.NewSource(file)
	if err != nil {
		t.Fatal(err)
	}
	checked, err := readAll(source)
	if err != nil {
		t.Fatal(err)
	}
	file.WriteString("a later line\n")
	if again, err := readAll(source.Again()); err != nil || keys(again) != keys(checked) {
		t.Errorf("got %s, %v", keys(again), err)
	}
	if err := source.Close(); err != nil {
		t.Error(err)
	}
}
