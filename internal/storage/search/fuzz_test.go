package search_test

import (
	"testing"
	"unicode/utf8"

	"example.org/commons/internal/storage/search"
)

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{`OPS-204 "store/sqlite.go`, "数据库 Straße", "TODO: fix 🚀", "a\u0301\u200d ﾃﾞｰﾀ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		query, err := search.Parse(text)
		if err != nil || !utf8.ValidString(text) || len(query) == 0 {
			return
		}
		if !query.Match([]string{text}) {
			t.Errorf("%q does not find a post that says just that", text)
		}
		if snippet := query.Snippet([]string{text}); !utf8.ValidString(snippet) {
			t.Errorf("%q gives the snippet %q", text, snippet)
		}
	})
}
