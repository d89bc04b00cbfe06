package console

import (
	"bytes"
	"fmt"
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reveal shows the characters of a finished page that a reader could not see,
// or that would reorder others. Working on the whole page, it can miss no field.
// It relies on < and > being escaped everywhere but in tags.
func reveal(page []byte) []byte {
	var out []byte
	copied, tag, inTag, last := 0, 0, false, rune(0)
	for i := 0; i < len(page); {
		r, size := rune(page[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(page[i:])
		}
		if !unseen(r) {
			if r == '<' {
				tag, inTag = i, true
			}
			inTag, last, i = inTag && r != '>', r, i+size
			continue
		}
		end := len(page)
		if n := bytes.IndexFunc(page[i:], func(r rune) bool { return !unseen(r) }); n >= 0 {
			end = i + n
		}
		if run := string(page[i:end]); !shapes(last, run) && !bytes.HasPrefix(page[tag:], []byte("<textarea")) {
			shown := html.EscapeString(spell(run))
			if inTag || bytes.HasPrefix(page[tag:], []byte("<title")) {
				shown = "[" + shown + "]"
			} else {
				shown = `<mark class="unseen">` + shown + "</mark>"
			}
			out, copied = append(append(out, page[copied:i]...), shown...), end
		}
		i = end
	}
	if out == nil {
		return page
	}
	return append(out, page[copied:]...)
}

func unseen(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\n' && r != '\t' && r != '\r'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// shapes reports whether a run is the joiner or selector that an emoji or a script needs after a character.
func shapes(after rune, run string) bool {
	switch run {
	case "\ufe0f":
		return after > unicode.MaxASCII || strings.ContainsRune("0123456789#*", after)
	case "\ufe0e", "\u200c", "\u200d", "\ufe0f\u200d":
		return after > unicode.MaxLatin1
	}
	return false
}

// spell gives the text that tag characters stand for, and the code points of the rest.
func spell(run string) string {
	const tags, mostNamed = 0xE0000, 8
	var text strings.Builder
	var words []string
	others := 0
	for _, r := range run {
		if r >= tags+' ' && r <= tags+'~' {
			text.WriteRune(r - tags)
		} else if others++; others <= mostNamed {
			words = append(words, fmt.Sprintf("%U", r))
		}
	}
	if others > mostNamed {
		words = append(words, fmt.Sprintf("and %d more", others-mostNamed))
	}
	if text.Len() > 0 {
		words = append(words, "hidden text: "+text.String())
	}
	return strings.Join(words, " ")
}
