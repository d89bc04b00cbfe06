package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var secretName = regexp.MustCompile(`(?i)token|secret|passw|credential|_key$|api_?key`)

// MaskVariables hides the values of those variables, given as NAME=VALUE, whose names say that they are secret.
// Such a value may have no shape to know it by. A short one is left, as it would blot out ordinary words.
func MaskVariables(text string, environ []string) string {
	const shortest = 6
	var values []string
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortest && secretName.MatchString(name) {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may be part of another
	for _, value := range values {
		text = strings.ReplaceAll(text, value, Masked)
	}
	return text
}
