package importfile_test

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzLines(f *testing.F) {
	f.Add(`{"board":"b","author":"a","body":"x","thread":1,"created_at":"2026-02-13T01:30:28Z"}` + "\r\n\n" + `{"Board":"b","author":"a","body":"x","thread":"1"}`)
	f.Add(`{"board":"b","author":null,"body":"\ud800"}`)
	f.Add("\x1f\x8b\x08")
	f.Fuzz(func(t *testing.T, text string) {
		posts, err := readAll(strings.NewReader(text))
		if err != nil {
			return
		}
		keys := map[string]bool{}
		for _, p := range posts {
			if keys[p.Key] || p.ThreadKey != "" && !keys[p.ThreadKey] || p.Line < 1 || !utf8.ValidString(p.Body) {
				t.Errorf("%+v has a key twice, comes before its thread, or is not text", p)
			}
			keys[p.Key] = true
		}
	})
}
