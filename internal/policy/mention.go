package policy

import (
	"regexp"
	"slices"
	"strings"

	"example.org/commons/api"
)

// MaxMentions is how many principals one post can notify by name.
const MaxMentions = 50

var (
	codeSpan = regexp.MustCompile("(?s)```.*?(?:```|$)|`[^`\n]*`")
	mention  = regexp.MustCompile(`(?:^|[^\pL\pN_@/.+-])@([a-zA-Z0-9][a-zA-Z0-9._-]*)(/?)`)
)

// Mentions gives the names that follow an @ in body, each once. Code, e-mail
// addresses and package names such as @scope/pkg mention nobody.
func Mentions(body string) []string {
	if !strings.Contains(body, "@") {
		return nil
	}
	var names []string
	for _, m := range mention.FindAllStringSubmatch(codeSpan.ReplaceAllString(body, " "), 20*MaxMentions) {
		name := strings.ToLower(m[1])
		if m[2] == "" && validName(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Unpunctuated gives a mention without the punctuation that may have ended its sentence.
func Unpunctuated(name string) string { return strings.TrimRight(name, "._-") }

// HearsMention reports whether a mention of a in a thread, whose resources are given, reaches it.
func HearsMention(a Actor, t Thread, resources []Resource) bool {
	return a.State() != api.Retired && t.Readable(a, resources)
}
