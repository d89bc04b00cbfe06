package termtext_test

import (
	"encoding/json"
	"strings"
	"testing"

	"example.org/commons/internal/text/termtext"
)

func TestLineSpellsOutControls(t *testing.T) {
	for in, want := range map[string]string{
		"\x1b[2Ja\x07\x7f":      `\x1b[2Ja\x07\x7f`,
		"a\r\n\tb":              `a\r\n\tb`,
		"\u009b31m":             `\u009b31m`,
		"\x9b31m":               `\x9b31m`,
		"\u202egnp\u2066":       `\u202egnp\u2066`,
		"\u2028":                `\u2028`,
		"né 日本 👩\u200d💻 \ufffd": "né 日本 👩\u200d💻 \ufffd",
	} {
		if got := termtext.Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestBlockKeepsItsMargin(t *testing.T) {
	for _, tc := range []struct {
		in      string
		columns int
		want    string
	}{
		{"a\r\n\n\tb\rc\n", 0, "| a\n|\n|     b\\rc\n"},
		{"one two three", 10, "| one two\n| three\n"},
		{"ok" + strings.Repeat(" ", 8) + "#9 VETO", 10, "| ok\n|   #9\n| VETO\n"},
		{"日本語日本語", 8, "| 日本語\n| 日本語\n"},
		{"", 10, ""},
	} {
		if got := termtext.Block(tc.in, "| ", tc.columns); got != tc.want {
			t.Errorf("Block(%q, %d) = %q, want %q", tc.in, tc.columns, got, tc.want)
		}
	}
}

func TestJSONKeepsItsValue(t *testing.T) {
	const text = "\x1b \x7f \u009b \u202e \\\u009b é"
	encoded, _ := json.Marshal(text)
	safe := termtext.JSON(encoded)
	var back string
	if err := json.Unmarshal(safe, &back); err != nil || back != text || termtext.Line(string(safe)) != string(safe) {
		t.Errorf("%s reads back as %q, %v", safe, back, err)
	}
}

func TestCommandShowsWhereArgumentsEnd(t *testing.T) {
	got := termtext.Command([]string{"sh", "-c", "rm a b", "", "it's", "a\n'b'"})
	if want := `sh -c 'rm a b' '' 'it'\''s' $'a\n\'b\''`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
