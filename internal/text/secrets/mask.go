package secrets

import (
	"slices"
	"strings"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// named are secrets of no known shape, in places that say what they are.
var named = []rule{
	shape("", `(?i)[?&;][\w.-]*(?:token|secret|password|passwd|signature|credential|api[_-]?key|access[_-]?key)=([^\s&;]+)`, "="),
	shape("", `(?i)[?&;](?:key|sig|auth|jwt|code)=([^\s&;]{16,})`, "="),
	shape("", `(?i)password\s+E?'((?:[^']|'')+)`, "'"),
}

// Mask hides each secret in a text that must be kept all the same, such as a URL or a statement.
func Mask(text string) string {
	var p pairs
	p.add(text)
	for _, set := range [][]rule{rules, named} {
		for _, r := range set {
			if r.cued(text, &p) && (r.kind != "" || mayName(text)) {
				text = maskMatches(r, text)
			}
		}
	}
	return text
}

// mayName spares most statements a search.
func mayName(text string) bool {
	return strings.ContainsAny(text, "?&") || strings.Contains(strings.ToLower(text), "password")
}

func maskMatches(r rule, text string) string {
	for _, m := range slices.Backward(r.pattern().FindAllStringSubmatchIndex(text, -1)) {
		end := m[3]
		if r.kind == kindPrivateKey { // the pattern takes only its first line
			end = len(text)
			if i := strings.Index(text[m[3]:], "-----END"); i >= 0 {
				end = m[3] + i
			}
		}
		text = text[:m[2]] + Masked + text[end:]
	}
	return text
}
