// Package search owns what a word is, what a query means, and keeping the index
// up with the log. Both databases get their words from here, so they find the
// same. It does not decide who may read what it finds.
package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// wordBytes is how much of a word counts. It holds a SHA-512 in hexadecimal.
const wordBytes = 128

// words yields each word of text in its plain form, with the offset at which it
// starts. The slice is good until the next one.
//
// A word is a run of letters and digits. In scripts that are written without
// spaces each character is a word, and a query's run of them is a phrase.
func words(text string) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var word, parts []byte
		start, alone, more := 0, false, true // alone: only marks may follow in this word
		end := func() {
			if len(word) > 0 && more {
				more = yield(start, word)
			}
			word, alone = word[:0], false
		}
		add := func(at int, r rune, c class) {
			if c == gap || c == single || c == letter && alone {
				end()
			}
			if c == gap || c == ignored || c == mark && len(word) == 0 {
				return
			}
			if len(word) == 0 {
				start, alone = at, c == single
			}
			if len(word) < wordBytes {
				word = appendFolded(word, r)
			}
		}
		for at, r := range text {
			switch {
			case !more:
				return
			case 'a' <= r && r <= 'z' && !alone && len(word) > 0 && len(word) < wordBytes: // most of most texts
				word = append(word, byte(r))
			case r == ' ':
				end()
			case r < utf8.RuneSelf || unicode.In(r, unicode.So, unicode.Sk): // as letters, ™ would join the word before it
				add(at, r, classOf(r))
			default:
				parts = norm.NFKD.AppendString(parts[:0], string(r))
				for _, part := range string(parts) {
					add(at, part, classOf(part))
				}
			}
		}
		end()
	}
}

type class int

const (
	gap     class = iota
	ignored       // an accent, or something unseen
	letter
	single // a word by itself
	mark   // tells one letter from another, as in が or कि
)

func classOf(r rune) class {
	const firstVowel, lastFinal = 0x1160, 0x11FF // what follows the first part of a Hangul syllable
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return letter
	case r < utf8.RuneSelf, r == utf8.RuneError, r == '\u200b':
		return gap
	case 0x300 <= r && r <= 0x36F, unicode.In(r, unicode.Cf, unicode.Variation_Selector),
		unicode.IsMark(r) && 0x590 <= r && r <= 0x6FF: // Hebrew and Arabic vowel points
		return ignored
	case unicode.IsMark(r), firstVowel <= r && r <= lastFinal:
		return mark
	case unicode.Is(unicode.So, r), r == 'ー':
		return single
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return gap
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return single
	}
	return letter
}

func appendFolded(word []byte, r rune) []byte {
	if r < utf8.RuneSelf {
		return append(word, byte(unicode.ToLower(r)))
	}
	r = unicode.ToLower(unicode.ToUpper(r))
	// Unicode does not take these apart, but people type them so.
	const special, plain = "ß æ œ ø ł đ ħ", "ss ae oe o l d h"
	if i := strings.IndexRune(special, r); i >= 0 {
		return append(word, strings.Fields(plain)[strings.Count(special[:i], " ")]...)
	}
	return utf8.AppendRune(word, r)
}

// plain gives the words of texts, each between spaces. An underscore, which is
// in no word, keeps a phrase from running on into the next text.
func plain(texts ...string) string {
	var b strings.Builder
	for _, text := range texts {
		if text == "" {
			continue
		}
		if b.Grow(len(text) + 3); b.Len() > 0 {
			b.WriteString(" _")
		}
		for _, word := range words(text) {
			b.WriteByte(' ')
			b.Write(word)
		}
	}
	b.WriteByte(' ')
	return b.String()
}
