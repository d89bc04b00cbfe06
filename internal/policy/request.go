package policy

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.org/commons/api"
)

// Request is what a gateway or a proxy is about to pass on. The zero value
// is one that it cannot see into, which counts as a write and matches no pattern.
type Request struct {
	Method  string
	Path    string // as it was sent
	Upgrade bool   // it starts as a GET, and can then carry anything
	HasBody bool

	exact, loose string
}

// Seen reports whether the request's method and path are known.
func (r Request) Seen() bool { return r.Method != "" }

// ParseRequest reads a method and a target as they came. It refuses a path that servers read in ways which no pattern could cover.
func ParseRequest(method, target string) (Request, error) {
	path, _, _ := strings.Cut(target, "?")
	r := Request{Method: strings.ToUpper(method), Path: path}
	var why string
	switch {
	case method == "" || !strings.HasPrefix(path, "/"):
		why = "is not a plain path"
	case strings.ContainsAny(target, "# "):
		why = "has a # or a space that is not escaped"
	case strings.HasPrefix(path, "//"):
		why = "starts with two slashes, as a host does"
	default:
		r.exact, r.loose, why = readings(path)
	}
	if why != "" {
		return Request{}, api.Errorf(api.CodeMalformed, "the request's path %s, so servers differ on what it means", why).WithHint("Send the path in its plain form.")
	}
	return r, nil
}

// readings gives a path as the strictest server would read it, and as the most lenient would.
// The first keeps an escaped slash apart from a real one. The second undoes escapes
// until none is left, and ignores case, ;parameters, repeated slashes and a last slash.
func readings(path string) (exact, loose, ambiguity string) {
	const mostLayers = 3
	exact, err := url.PathUnescape(keepEscapes.Replace(path))
	if err != nil {
		return "", "", "has a % that starts no escape"
	}
	loose = path
	for layers := 0; ; layers++ {
		unescaped := unescapeWherePossible(loose)
		if unescaped == loose {
			break
		}
		if loose = unescaped; layers == mostLayers {
			return "", "", "is escaped many times over"
		}
	}
	if !utf8.ValidString(loose) || strings.ContainsFunc(loose, func(c rune) bool { return c == '\\' || unicode.IsControl(c) }) {
		return "", "", "has a backslash, a control character or bytes that are not UTF-8"
	}
	if strings.Contains(loose, ";") && strings.Count(loose, "/") > strings.Count(path, "/") { // where does the parameter end?
		return "", "", "has both a ; and an escaped slash"
	}
	var b strings.Builder
	for segment := range strings.SplitSeq(foldCase(loose), "/") {
		segment, _, _ = strings.Cut(segment, ";")
		if segment = strings.TrimSpace(segment); segment == "." || segment == ".." {
			return "", "", "has a . or .. segment"
		}
		if segment != "" {
			b.WriteByte('/')
			b.WriteString(segment)
		}
	}
	return exact, b.String(), ""
}

// foldCase goes by way of upper case, where some servers compare, and where a long s is an S.
func foldCase(s string) string {
	return strings.Map(func(c rune) rune { return unicode.ToLower(unicode.ToUpper(c)) }, s)
}

var keepEscapes = strings.NewReplacer("%2f", "%252f", "%2F", "%252f", "%25", "%2525")

var escape = regexp.MustCompile(`%[0-9a-fA-F]{2}`)

func unescapeWherePossible(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	return escape.ReplaceAllStringFunc(s, func(e string) string {
		c, _ := url.PathUnescape(e) // it is well formed
		return c
	})
}

// safeMethod is false with a body, which a server that expects none may take for the next request.
func (r Request) safeMethod() bool {
	return !r.HasBody && (r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions)
}
