package detect

import (
	"net/http"
	"slices"
	"strings"
)

// wording is the part of a request that has the most to say.
type wording struct {
	phrase
	key     key
	depth   int // of the folder that it is in. For a query, that is the whole path.
	inQuery bool
	search  bool // it was given to what looks like a search box
	foreign bool // most of its words are in no real name nearby
}

// wordingOf takes the first wordy segment, since a package's files repeat its name.
func wordingOf(r *request) (w wording) {
	for depth, part := range r.parts {
		if p := phraseIn(part); p.count > w.count {
			w = wording{key: r.folders[depth+1], phrase: p, depth: depth, search: searches(r.parts[:depth])}
		}
		if w.count >= fewestWords {
			return w
		}
	}
	for pair := range strings.SplitSeq(r.query, "&") {
		field, value, _ := strings.Cut(pair, "=")
		if p := longer(phraseIn(field), phraseIn(value)); p.count > w.count {
			search := searches(r.parts) || slices.Contains(searchFields, field)
			w = wording{key: r.path.with("?" + pair), phrase: p, depth: r.segments(), inQuery: true, search: search}
		}
	}
	return w
}

// A search box is known by convention. That only raises the length from which a query counts.
var searchFields = []string{"q", "query", "search", "s"}

const fewestSearchWords = 12

func searches(parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(part), "search") })
}

// smallestPage is more than an error or an empty answer takes.
const smallestPage = 4 << 10

// hasAPage reports whether the server had something of its own for the name, which its client then did not make up.
// lastBytes is the size of its answer to the wordy name before, since some servers give one page for every name.
func hasAPage(r *request, w wording, lastBytes int64) bool {
	switch {
	case r.failed() || !r.reads():
		return false
	case w.search && w.count < fewestSearchWords, r.Browser && r.Status != 0:
		return true
	case w.inQuery:
		return false
	case r.Status == http.StatusNotModified, r.Status == http.StatusPartialContent, r.Status == http.StatusMovedPermanently:
		return true
	}
	return r.Bytes == Streamed || r.Bytes >= smallestPage && r.Bytes != lastBytes
}

// vocabularyDepth is that of the folders which each have a vocabulary, as a repository does.
const vocabularyDepth = 2

func (w wording) wordAt(r *request, i int) key {
	return r.folders[min(w.depth, vocabularyDepth)].and(w.words[i])
}

// learn takes the words of a real name as usual for their place.
func (d *Detector) learn(r *request, w wording) {
	for i := range w.known {
		d.vocabulary.put(w.wordAt(r, i), struct{}{})
	}
}

func (d *Detector) isForeign(r *request, w wording) bool {
	usual := 0
	for i := range w.known {
		if _, ok := d.vocabulary.peek(w.wordAt(r, i)); ok {
			usual++
		}
	}
	return usual*2 <= w.known
}

// name is a wordy name that has been used.
type name struct {
	sighting
	first, second key // of its clients
	written       bool
	foreign       bool
	explained     bool // it has a page, or is popular
}

// usedBy reports whether the name has just become popular. Many ask for the same package, but a message is new.
func (n *name) usedBy(client key) bool {
	switch {
	case n.written || n.explained || client == n.first || client == n.second:
		return false
	case n.second == 0:
		n.second = client
		return false
	}
	n.explained = true
	return true
}
