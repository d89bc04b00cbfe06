package policy

import (
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// longestGist is the size in bytes beyond which a post is a repeat only if it is exact.
const longestGist = 2000

// gist is what a post says, but for order, letter case, punctuation and mentions. Both are sorted sets of hashes.
type gist struct {
	words, figures []uint32
}

func gistOf(body string) (g gist) {
	var letters, digits []byte
	for field := range strings.FieldsFuncSeq(body, endsAWord) {
		if field[0] == '@' {
			continue
		}
		letters, digits = letters[:0], digits[:0]
		for _, r := range field {
			if unicode.IsLetter(r) {
				letters = append(letters, string(unicode.ToLower(r))...)
			} else if unicode.IsDigit(r) {
				digits = append(digits, string(r)...)
			}
		}
		g.words, g.figures = appendHash(g.words, letters), appendHash(g.figures, digits)
	}
	slices.Sort(g.words)
	slices.Sort(g.figures)
	return gist{slices.Compact(g.words), slices.Compact(g.figures)}
}

// endsAWord also parts the clauses of scripts that have no spaces.
func endsAWord(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.IsPunct(r) }

func appendHash(hashes []uint32, text []byte) []uint32 {
	if len(text) == 0 {
		return hashes
	}
	h := fnv.New32a()
	_, _ = h.Write(text) // it never fails
	return append(hashes, h.Sum32())
}

func has(set []uint32, hash uint32) bool {
	_, found := slices.BinarySearch(set, hash)
	return found
}

// hasNewWord reports whether g has a word that none of the earlier posts had.
func (g gist) hasNewWord(earlier []gist) bool {
	return slices.ContainsFunc(g.words, func(word uint32) bool {
		return !slices.ContainsFunc(earlier, func(e gist) bool { return has(e.words, word) })
	})
}

// newFigures counts the figures that the last of the earlier posts lacked.
func (g gist) newFigures(earlier []gist) (n int) {
	for _, figure := range g.figures {
		if len(earlier) == 0 || !has(earlier[len(earlier)-1].figures, figure) {
			n++
		}
	}
	return n
}

// partOfATotal is 40%, 17/200 or 17 of 200, in any language that has a short word for it.
var partOfATotal = regexp.MustCompile(`(?:^|[^\d/.,])(\d[\d,]*)(?:(?:\.\d+)? ?%|(?: ?/ ?| \pL{1,3} | out of )(\d[\d,]*)(?:$|[^\d/]))`)

// progressIn gives the counts toward a total that a post states. Such a count ends by itself.
func progressIn(body string) (counts string) {
	if !strings.ContainsAny(body, "0123456789") {
		return ""
	}
	number := func(s string) int {
		n, _ := strconv.Atoi(strings.ReplaceAll(s, ",", "")) // too large a number is the largest
		return n
	}
	for _, m := range partOfATotal.FindAllStringSubmatch(body, 4) {
		total := 100
		if m[2] != "" {
			total = number(m[2])
		}
		if number(m[1]) < total {
			counts += strings.TrimSpace(m[0]) + " "
		}
	}
	return counts
}
