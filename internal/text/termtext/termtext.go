// Package termtext makes anyone's text safe to print on a terminal. It changes
// only how text is shown, and does no I/O.
package termtext

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// unsafe reports whether r can move the cursor, start an escape sequence or
// reorder what is around it.
func unsafe(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r >= 0xE0000 && r <= 0xE007F // tag characters
}

// Line gives s as one line, with each control character spelled out, as in \x1b.
func Line(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case size == 1 && (r == utf8.RuneError || unsafe(r)):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unsafe(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// Block gives the lines of s, each behind the margin. With columns above 0 it
// also wraps them, because a line that the terminal wrapped would go on without
// a margin and could pass for something else.
func Block(s, margin string, columns int) string {
	var b strings.Builder
	for line := range strings.Lines(s) {
		if text, ended := strings.CutSuffix(line, "\n"); ended {
			line = strings.TrimSuffix(text, "\r")
		}
		line = Line(strings.ReplaceAll(line, "\t", "    "))
		for first := true; first || line != ""; first = false {
			n := len(line)
			if columns > 0 {
				n = breakAt(line, max(columns-len(margin), 2))
			}
			b.WriteString(strings.TrimRight(margin+line[:n], " ") + "\n")
			line = line[n:]
		}
	}
	return b.String()
}

// breakAt gives how many bytes of line fit in room columns, ending on a word if it can.
func breakAt(line string, room int) int {
	word := 0
	for i, r := range line {
		if room -= mostColumns(r); room < 0 {
			if word > 0 {
				return word
			}
			return i
		}
		if r == ' ' {
			word = i + 1
		}
	}
	return len(line)
}

// mostColumns errs on the wide side, since terminals disagree about symbols.
func mostColumns(r rune) int {
	kind := width.LookupRune(r).Kind()
	if kind == width.EastAsianWide || kind == width.EastAsianFullwidth || r >= 0x2190 {
		return 2
	}
	return 1
}

// Brief gives the start of s as one line of at most n characters.
func Brief(s string, n int) string {
	runes := []rune(Line(strings.Join(strings.Fields(s), " ")))
	if len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return string(runes)
}

// JSON escapes the control characters that encoding/json leaves raw in
// strings. The result decodes to the same value.
func JSON(encoded []byte) []byte {
	out := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r >= ' ' && unsafe(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Command writes an argument list as a shell would read it, so that a reviewer
// sees where each argument ends.
func Command(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		switch {
		case plainWord.MatchString(arg):
			words[i] = arg
		case Line(arg) == arg:
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		default:
			words[i] = "$'" + Line(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(arg)) + "'"
		}
	}
	return strings.Join(words, " ")
}
