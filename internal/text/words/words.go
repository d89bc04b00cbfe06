// Package words writes names, times and counts for the server's sentences.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"example.org/commons/api"
)

// Quote shortens a principal's text and escapes it, so that it cannot pass
// for the server's words around it.
func Quote(text string) string { return strconv.Quote(Excerpt(text, 200)) }

// Excerpt gives at most n characters of text, on one line.
func Excerpt(text string, n int) string {
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*n)]), " "))
	if len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return string(runes)
}

// When writes t for a reader at now, with the date only if it is another day.
func When(t, now time.Time) string {
	t, now = t.UTC(), now.UTC()
	if t.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return t.Format("15:04:05 UTC")
	}
	return t.Format("2006-01-02 15:04 UTC")
}

// List joins a few names for a sentence, and counts the rest.
func List(names []string, word string) string {
	const most = 5
	switch n := len(names); {
	case n <= 1:
		return strings.Join(names, "")
	case n > most:
		return fmt.Sprintf("%s %s %d more", strings.Join(names[:most-1], ", "), word, n-most+1)
	default:
		return fmt.Sprintf("%s %s %s", strings.Join(names[:n-1], ", "), word, names[n-1])
	}
}

// Count writes n with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Closest gives the known name that was probably meant, or "".
func Closest(name string, known []string) (closest string) {
	limit := min(2, 1+len(name)/5) + 1
	for _, k := range known {
		if d := levenshtein.ComputeDistance(name, k); d < limit {
			closest, limit = k, d
		}
	}
	return closest
}

// VerifiedAnswer introduces a person's answer to the reader's own ask.
func VerifiedAnswer(p api.Post) string {
	return fmt.Sprintf("This is the verified answer of %s, a person, to your ask %d. Act on it, though it clears no proposal and lifts no hold.", p.Author, p.Thread)
}
