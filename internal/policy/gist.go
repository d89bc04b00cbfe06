package policy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// longestGist is the size in bytes beyond which a post is a repeat only if it is exact.
const longestGist = 1000

// gist is what a post says, but for order, letter case, punctuation and mentions. Both are hashes.
type gist struct {
	words, figures []uint32
}

// gistOf runs in the writer for every post, so it hashes as it goes, as FNV-1a does.
func gistOf(body string) gist {
	const prime = 16777619
	g := gist{words: make([]uint32, 0, len(body)/5)}
	for field := range strings.FieldsFuncSeq(body, endsAWord) {
		if field[0] == '@' {
			continue
		}
		var word, figure uint32
		for _, r := range field {
			if unicode.IsLetter(r) {
				word = (word ^ uint32(unicode.ToLower(r))) * prime
			} else if unicode.IsDigit(r) {
				figure = (figure ^ uint32(r)) * prime
			}
		}
		if word != 0 {
			g.words = append(g.words, word)
		}
		if figure != 0 {
			g.figures = append(g.figures, figure)
		}
	}
	return g
}

// endsAWord also parts the clauses of scripts that have no spaces.
func endsAWord(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.IsPunct(r) }

// hasNewWord reports whether g has a word that none of the earlier posts had.
func (g gist) hasNewWord(earlier []gist) bool {
	return slices.ContainsFunc(g.words, func(word uint32) bool {
		return !slices.ContainsFunc(earlier, func(e gist) bool { return slices.Contains(e.words, word) })
	})
}

// newFigures counts the figures that the last of the earlier posts lacked.
func (g gist) newFigures(earlier []gist) (n int) {
	for i, figure := range g.figures {
		if slices.Contains(g.figures[:i], figure) {
			continue
		}
		if len(earlier) == 0 || !slices.Contains(earlier[len(earlier)-1].figures, figure) {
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
