package secrets

import (
	"slices"
	"strings"
)

var (
	placeholderWords = []string{"example", "xxxxxx", "redacted", "placeholder", "your_", "your-", "changeme"}
	dummyPasswords   = []string{"password", "passwd", "pass", "pwd", "secret", "token", "mypassword", "yourpassword"}
	// variableStarts begin a variable in a shell, a template or a format string.
	variableStarts = []string{"$", "<", "{", "[", "(", "#{", "%(", "%{", "%7b", "%3c", "%24", "__", `\u003c`}
	variableEnds   = []string{"%", "_password", "_token"}
)

// placeholder reports whether a value only stands where a secret would. before is the start of its match.
func placeholder(kind, before, value string) bool {
	value = strings.ToLower(value)
	distinct := len(slices.Compact(slices.Sorted(slices.Values([]rune(value)))))
	switch {
	case slices.ContainsFunc(placeholderWords, func(w string) bool { return strings.Contains(value, w) }):
		return true
	case kind == kindURL:
		// A password that is the user's name is a well-known default, such as postgres:postgres.
		return distinct == 1 || standsForPassword(value) || strings.HasSuffix(strings.ToLower(before), "://"+value+":")
	case kind == kindQuery:
		return distinct < 6 || standsForPassword(value) || value == "postgres"
	default:
		return distinct < 6
	}
}

func standsForPassword(value string) bool {
	return slices.Contains(dummyPasswords, strings.TrimRight(value, ".,)")) ||
		slices.ContainsFunc(variableStarts, func(start string) bool { return strings.HasPrefix(value, start) }) ||
		slices.ContainsFunc(variableEnds, func(end string) bool { return strings.HasSuffix(value, end) })
}
