package search

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func TestAnyTextFindsItselfInEitherUnicodeForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		if !parse(t, text).Match([]string{text}) {
			t.Fatalf("%q is not in %q", parse(t, text), plain(text))
		}
		if snippet := parse(t, text).Snippet([]string{strings.Repeat("é", 99) + " " + text}); !utf8.ValidString(snippet) || strings.Contains(snippet, "\n") {
			t.Fatalf("snippet %q", snippet)
		}
	})
	for _, text := range []string{"Tiếng Việt", "がぎ パン", "한국어 검색", "Ἀθῆναι", "йёЙ"} {
		if a, b := plain(norm.NFC.String(text)), plain(norm.NFD.String(text)); a != b {
			t.Errorf("%q and %q", a, b)
		}
	}
}

func TestASnippetShowsTheMatch(t *testing.T) {
	filler := strings.Repeat("Größe und so\nweiter ", 40)
	got := parse(t, "ops-204").Snippet([]string{filler + "see OPS-204 today " + filler})
	if !strings.Contains(got, " see OPS-204 today ") || !strings.HasPrefix(got, "…") || !strings.HasSuffix(got, "…") || len(got) > 250 {
		t.Errorf("got %q", got)
	}
}

func parse(t rapid.TB, text string) Phrases {
	t.Helper()
	phrases, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return phrases
}
