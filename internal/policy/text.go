package policy

import (
	"slices"
	"strings"
	"unicode/utf8"

	"example.org/commons/api"
	"example.org/commons/internal/event"
)

// NothingNew refuses a repeat that changes nothing and has new words, which would be lost.
// did says what was done before, and said has the words that went with that.
func NothingNew(did, reason string, said ...string) *api.Error {
	reason = strings.TrimSpace(reason)
	if reason == "" || slices.ContainsFunc(said, func(s string) bool { return strings.TrimSpace(s) == reason }) {
		return nil
	}
	return api.Errorf(api.CodeConflict, "%s already. That stands, and these new words were not added", did)
}

// Required refuses a field that is blank.
func Required(field, value string) error {
	if strings.TrimSpace(value) == "" {
		return api.Invalid(field, "must not be empty")
	}
	return nil
}

// UnlessBlank gives s, or otherwise if the request left s blank.
func UnlessBlank(s, otherwise string) string {
	if strings.TrimSpace(s) == "" {
		return otherwise
	}
	return s
}

// Storable refuses a text that is too long, or that a database could not keep as it is.
func (l Limits) Storable(t event.Text) error {
	switch {
	case len(t.Body) > l.PostBytes && t.Speech != event.Naming: // names have limits of their own
		e := api.Errorf(api.CodeTooLarge, "%s is %d bytes, and the limit is %d", t.Field, len(t.Body), l.PostBytes)
		e.Field = t.Field
		return e.WithHint("Shorten it, or send it in parts.")
	case !utf8.ValidString(t.Body):
		return api.Invalid(t.Field, "is not valid UTF-8")
	case strings.ContainsRune(t.Body, 0):
		return api.Invalid(t.Field, "contains a NUL character")
	}
	return nil
}
