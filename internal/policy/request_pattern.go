package policy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"example.org/commons/api"
)

// Patterns is a list of METHOD PATH. A * stands for any method, and in a path for any run of characters, slashes too.
type Patterns []pattern

type pattern struct{ text, method, exact, loose string }

const longestPattern = 1024

var methodName = regexp.MustCompile(`^(\*|[A-Z][A-Z_-]{1,23})$`)

// ParsePatterns reads patterns, and passes over empty rows.
func ParsePatterns(field string, in []string) (patterns Patterns, err error) {
	n := 0
	for _, lines := range in {
		for line := range strings.Lines(lines) {
			if strings.TrimSpace(line) == "" {
				continue
			}
			n++
			p, why := parsePattern(line)
			if why != "" {
				return nil, api.Invalid(field, "must each be METHOD PATH, such as PUT /pkg/*, and item %d %s", n, why)
			}
			if !slices.Contains(patterns, p) {
				patterns = append(patterns, p)
			}
			if n > mostPatterns {
				return nil, api.Invalid(field, "may have at most %d patterns", mostPatterns)
			}
		}
	}
	return patterns, nil
}

const mostPatterns = 200

func parsePattern(line string) (p pattern, fault string) {
	words := strings.Fields(line)
	switch {
	case len(line) > longestPattern:
		return p, fmt.Sprintf("is longer than %d bytes", longestPattern)
	case len(words) != 2 || !methodName.MatchString(strings.ToUpper(words[0])):
		return p, "is not a method and a path"
	case strings.Contains(words[1], "://") && !strings.HasPrefix(words[1], "/"):
		return p, "has a host, which is for the resource's route to say"
	case strings.ContainsAny(words[1], "?#"):
		return p, "has a query, which is not matched"
	case words[1][0] != '/' && words[1][0] != '*':
		return p, "has a path that does not start with /"
	}
	p.method = strings.ToUpper(words[0])
	p.text = p.method + " " + words[1]
	if p.exact, p.loose, fault = readings(words[1]); words[1][0] == '*' {
		p.loose = strings.TrimPrefix(p.loose, "/")
	}
	if stars := strings.Count(words[1], "*"); fault == "" && (strings.Count(p.exact, "*") > stars || strings.Count(p.loose, "*") > stars) {
		return p, "has an escaped *, which would match more than it seems to"
	}
	return p, fault
}

// Strings gives each pattern as it is written.
func (ps Patterns) Strings() (texts []string) {
	for _, p := range ps {
		texts = append(texts, p.text)
	}
	return texts
}

// MarshalJSON gives the patterns as a list of texts.
func (ps Patterns) MarshalJSON() ([]byte, error) { return json.Marshal(ps.Strings()) }

// UnmarshalJSON reads a list of texts.
func (ps *Patterns) UnmarshalJSON(data []byte) (err error) {
	var texts []string
	if err := json.Unmarshal(data, &texts); err != nil {
		return err
	}
	*ps, err = ParsePatterns("patterns", texts)
	return err
}

// Cover reports whether a pattern matches the request however a server reads it. That is what allows.
func (ps Patterns) Cover(r Request) bool {
	return r.Seen() && slices.ContainsFunc(ps, func(p pattern) bool {
		return (p.method == "*" || p.method == r.Method) && glob(p.exact, r.exact) && p.matchesLoosely(r)
	})
}

// Touch reports whether a pattern could match the request, as some server reads it. That is what denies.
func (ps Patterns) Touch(r Request) bool {
	return slices.ContainsFunc(ps, func(p pattern) bool {
		method := p.method == "*" || p.method == r.Method || p.method == http.MethodGet && r.Method == http.MethodHead
		return !r.Seen() || method && (glob(p.exact, r.exact) || p.matchesLoosely(r))
	})
}

func (p pattern) matchesLoosely(r Request) bool {
	return glob(p.loose, r.loose) || glob(p.loose, r.loose+"/")
}

// glob takes each piece between stars at its first place, so it never goes back.
func glob(pattern, s string) bool {
	first, pattern, starred := strings.Cut(pattern, "*")
	s, ok := strings.CutPrefix(s, first)
	if !ok || !starred {
		return ok && s == ""
	}
	for {
		piece, rest, more := strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(s, piece)
		}
		if _, s, ok = strings.Cut(s, piece); !ok {
			return false
		}
		pattern = rest
	}
}
