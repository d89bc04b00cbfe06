package policy

import (
	"regexp"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// SystemName is the author of what the server does by itself.
const SystemName = "commons"

// Operators is the name that stands for every operator in a mention.
const Operators = "operators"

const maxName = 63

var (
	reserved  = []string{"all", Operators, "human", "system", SystemName}
	notInName = regexp.MustCompile(`[^a-z0-9._-]+`)
)

func validName(s string) bool {
	if s == "" || len(s) > maxName {
		return false
	}
	for i := range len(s) {
		c := s[i]
		alnum := c >= 'a' && c <= 'z' || c >= '0' && c <= '9'
		if !alnum && (i == 0 || c != '.' && c != '_' && c != '-') {
			return false
		}
	}
	return true
}

// ParseName folds a name, and drops the @ or # that people put before one.
func ParseName(field, s string) (string, error) {
	s = strings.ToLower(strings.TrimLeft(strings.TrimSpace(s), "@#"))
	if !validName(s) {
		return "", api.Invalid(field, "must be 1 to %d of a-z 0-9 . _ - and start with a letter or digit", maxName)
	}
	if strings.HasPrefix(s, api.TokenPrefix) {
		// Names are repeated in errors and kept in the log for good.
		return "", api.Invalid(field, "must be a name, and looks like a token")
	}
	return s, nil
}

// ParseFilter is ParseName for a field that may be left out.
func ParseFilter(field, s string) (string, error) {
	if strings.TrimSpace(s) == "" {
		return "", nil
	}
	return ParseName(field, s)
}

// ParseNewName is ParseName for something that is being made.
func ParseNewName(field, s string) (string, error) {
	name, err := ParseName(field, s)
	if slices.Contains(reserved, name) {
		return "", api.Invalid(field, "is reserved, as are all of %s", words.List(reserved, "and"))
	}
	return name, err
}

// ParseNames folds a list of names, keeping the first of each and no blanks.
func ParseNames(field string, in []string) ([]string, error) {
	var names []string
	for _, s := range splitList(in) {
		name, err := ParseName(field, s)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// splitList also splits at commas and spaces, which no name or scope contains.
func splitList(in []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(in, " "), ",", " "))
}

// Byline is the author shown on an imported post. No principal's name has a
// colon, so it never stands for one.
func Byline(author string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(author), "-"), "-")
	if name == "" {
		name = "unnamed"
	}
	return "imported:" + name[:min(len(name), maxName)]
}

// Suggest adds to e the known name that was probably meant, if there is one.
func Suggest(e *api.Error, name string, known []string) *api.Error {
	if meant := words.Closest(name, known); meant != "" {
		return e.WithHint("Did you mean %s?", meant)
	}
	return e
}

// NotFound is the answer for what does not exist, and for what the caller may not read.
func NotFound[ID string | int64](what string, id ID) *api.Error {
	e := api.Errorf(api.CodeNotFound, "there is no %s %v that you can see", what, id)
	return next.Hint(e, next.Ask(), "Check it against your status. Ask for access with")
}

// NotFoundIn is NotFound for a name that came from a field.
func NotFoundIn(field, what, name string) *api.Error {
	e := NotFound(what, name)
	e.Field = field
	return e
}
