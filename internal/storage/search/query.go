package search

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

const (
	// The index is asked for no more words than this, and no more in all of its
	// phrases, since it walks a list of posts for each. Match checks the rest.
	mostTerms = 32

	mostWords   = 256
	mostPhrases = 16 // of several words
	mostBytes   = 64 << 10
)

// Query is what to look for. A zero field asks for nothing.
type Query struct {
	Phrases      Phrases
	Board        string
	Author       string
	Kind         api.PostKind
	Since, Until time.Time // Until is just outside
	// Reach is where the caller may be able to read, or nil for anywhere.
	Reach *Reach
}

// Reach narrows a search within the index, so that it costs no more for what its caller cannot read.
type Reach struct {
	Boards    []string
	Member    string   // threads that this principal is in
	Resources []string // threads about these
	Spaces    []string // their direct threads
}

// Phrases are runs of words, in their plain form and between spaces.
type Phrases []string

// Parse reads any string as phrases, and refuses only one that asks too much. Words
// that no space parts, as in OPS-204, are one phrase, as are those between a pair of quotes.
func Parse(q string) (Phrases, error) {
	if len(q) > mostBytes {
		return nil, tooMuch("is longer than the limit of %d bytes", mostBytes)
	}
	var phrases Phrases
	parts := strings.Split(strings.NewReplacer("“", `"`, "”", `"`, "„", `"`).Replace(q), `"`)
	for i, part := range parts {
		terms := strings.Fields(part)
		if quoted := i%2 == 1 && i < len(parts)-1; quoted {
			terms = []string{part}
		}
		for _, term := range terms {
			if phrase := plain(term); phrase != " " {
				phrases = append(phrases, phrase)
			}
		}
	}
	slices.Sort(phrases)
	phrases = slices.Compact(phrases)
	return phrases, phrases.checkSize()
}

func (p Phrases) checkSize() error {
	words, several := 0, 0
	for _, phrase := range p {
		n := strings.Count(phrase, " ") - 1
		if words += n; n > 1 {
			several++
		}
	}
	switch {
	case several > mostPhrases:
		return tooMuch("has more than the limit of %d phrases", mostPhrases)
	case words > mostWords:
		return tooMuch("has more than the limit of %d words", mostWords)
	}
	return nil
}

func tooMuch(format string, limit int) error {
	return api.Invalid("q", format, limit).WithHint("Search for the few words that are rarest. Words joined by punctuation count as a phrase.")
}

// Match reports whether a post's texts, as they are now, hold every phrase.
func (p Phrases) Match(texts []string) bool {
	all := plain(texts...)
	return !slices.ContainsFunc(p, func(phrase string) bool { return !strings.Contains(all, phrase) })
}

// Snippet gives the part of texts where a phrase first occurs, or else their start.
func (p Phrases) Snippet(texts []string) string {
	for _, text := range texts {
		all, first := plain(text), -1
		for _, phrase := range p {
			if i := strings.Index(all, phrase); i >= 0 && (first < 0 || i < first) {
				first = i
			}
		}
		if first < 0 {
			continue
		}
		skip := strings.Count(all[:first], " ")
		for at := range words(text) {
			if skip--; skip < 0 {
				return around(text, at)
			}
		}
	}
	return around(strings.Join(texts, " "), 0)
}

func around(text string, at int) string {
	const before, length = 70, 240
	from := max(at-before, 0)
	to := min(from+length, len(text))
	for from < at && !utf8.RuneStart(text[from]) {
		from++
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to--
	}
	lead, trail := "", ""
	if from > 0 {
		lead, from = "…", from+max(strings.IndexAny(text[from:at], " \n"), 0)
	}
	if to < len(text) {
		trail = "…"
		if i := strings.LastIndexAny(text[at:to], " \n"); i > length/3 {
			to = at + i
		}
	}
	return lead + strings.Join(strings.Fields(text[from:to]), " ") + trail
}

// Within reports whether a time is in the query's range.
func (q Query) Within(t time.Time) bool {
	return !t.Before(q.Since) && (q.Until.IsZero() || t.Before(q.Until))
}

// A tag is a fact that is indexed as a word. No word of a text has a colon.
func tag(kind, name string) string { return kind + ":" + name }

func tags(kind string, names ...string) []string {
	out := make([]string, len(names))
	for i, name := range names {
		out[i] = tag(kind, name)
	}
	return out
}

// The kinds of tag.
const (
	tagBoard    = "b"
	tagAuthor   = "a"
	tagKind     = "k"
	tagMember   = "m"
	tagResource = "r"
	tagSpace    = "s"
)

// Texts gives what is searched of a post, in the order in which snippets are sought.
func Texts(p api.Post) []string {
	texts := []string{p.Body, p.Title, p.Notice}
	for _, f := range p.Files {
		texts = append(texts, f.Name)
	}
	return texts
}

func document(p store.Post, t policy.Thread, files []string) store.Document {
	author, written := p.Actor, p.At
	if !p.ImportedAt.IsZero() {
		author, written = policy.Byline(p.Byline), p.ImportedAt
	}
	texts := append(Texts(api.Post{Title: p.Title, Body: p.Body, Notice: p.Notice}), files...)
	facts := slices.Concat([]string{tag(tagBoard, t.Board), tag(tagAuthor, author), tag(tagKind, string(p.Kind))},
		tags(tagMember, t.Members...), tags(tagResource, t.Resources...))
	if t.Space != "" {
		facts = append(facts, tag(tagSpace, t.Space))
	}
	return store.Document{ID: p.ID, At: written, Words: plain(texts...) + strings.Join(facts, " ")}
}

func (q Query) lookup() store.Lookup {
	l := store.Lookup{Since: q.Since, Until: q.Until}
	var several [][]string
	for _, phrase := range q.Phrases {
		terms := strings.Fields(phrase)
		if l.All = append(l.All, terms...); len(terms) > 1 {
			several = append(several, terms)
		}
	}
	// Long words are likelier to be rare.
	slices.SortFunc(l.All, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	l.All = slices.Compact(l.All)
	l.All = l.All[:min(len(l.All), mostTerms)]
	// Each phrase gets an even share, with what shorter ones leave.
	slices.SortStableFunc(several, func(a, b []string) int { return len(a) - len(b) })
	left := mostTerms
	for i, terms := range several {
		n := min(len(terms), left/(len(several)-i))
		l.Phrases, left = append(l.Phrases, terms[:n]), left-n
	}
	for _, filter := range [][2]string{{tagBoard, q.Board}, {tagAuthor, q.Author}, {tagKind, string(q.Kind)}} {
		if filter[1] != "" {
			l.All = append(l.All, tag(filter[0], filter[1]))
		}
	}
	if r := q.Reach; r != nil {
		l.Any = slices.Concat(tags(tagBoard, r.Boards...), tags(tagMember, r.Member), tags(tagResource, r.Resources...), tags(tagSpace, r.Spaces...))
	}
	return l
}

// ParseTime reads a date, a time or an age, in UTC unless it names a zone. With
// end, a date stands for the end of its day.
func ParseTime(field, s string, now time.Time, end bool) (time.Time, error) {
	if s = strings.TrimSpace(s); s == "" {
		return time.Time{}, nil
	}
	if day, err := time.Parse(time.DateOnly, s); err == nil {
		if end {
			day = day.AddDate(0, 0, 1)
		}
		return day, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, strings.Replace(strings.ToUpper(s), " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	if age, err := api.ParseDuration(s); err == nil {
		return now.Add(-age.Std()), nil
	}
	return time.Time{}, api.Invalid(field, "must be a date such as 2026-03-01, a time such as 2026-03-01T14:05:00Z, or an age such as 7d")
}
