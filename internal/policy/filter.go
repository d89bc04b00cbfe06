package policy

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// Filter is an operator's rule about what agents write.
type Filter struct {
	api.Filter
	Compiled *regexp.Regexp // nil once its pattern is erased
}

// CompileFilter reads a filter's pattern.
func CompileFilter(pattern string) (*regexp.Regexp, error) {
	re, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return nil, api.Invalid("pattern", "is not an RE2 expression; put a backslash before ( [ * + or ? to match them as they are")
	}
	if re.MatchString("") {
		return nil, api.Invalid("pattern", "matches empty text, and so every post")
	}
	return re, nil
}

var strictness = map[api.FilterEffect]int{api.FilterReview: 1, api.FilterHide: 2, api.FilterRefuse: 3}

// Filtered reports whether any filter applies to a's words. People are not filtered.
func (a Actor) Filtered(filters []Filter) bool { return len(filters) > 0 && !a.Human() }

// strictest gives the strictest filter that matches a's text, if any does.
func strictest(a Actor, filters []Filter, text string) (match api.Filter) {
	if !a.Filtered(filters) {
		return match
	}
	text = visible(text)
	for _, f := range filters {
		if f.Compiled != nil && strictness[f.Effect] > strictness[match.Effect] && f.Compiled.MatchString(text) {
			match = f.Filter
		}
	}
	return match
}

func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if invisible(r) {
			return -1
		}
		return r
	}, text)
}

// MostQueuedByARun keeps a pattern that is too wide from burying the moderators and their webhooks.
const MostQueuedByARun = 1000

// FilteredLater reports whether a run over past posts looks at one. The server's and an imported one have no author.
func FilteredLater(author Lineage, imported bool) bool {
	return imported || author != nil && !author.Human()
}

// Matches reports whether any of the texts has the pattern.
func (f Filter) Matches(texts ...string) bool {
	return f.Compiled != nil && slices.ContainsFunc(texts, func(text string) bool { return f.Compiled.MatchString(visible(text)) })
}

// ScreenLater says what becomes of a past post that the filter matches, where last is the latest decision on it.
// What a moderator has passed is never hidden, and is queued again only by a filter that is newer than that decision.
func (f Filter) ScreenLater(last Action, editedAt time.Time) Screening {
	passed := last.passes(editedAt)
	if passed && last.ID > f.ID {
		return Screening{}
	}
	return Screening{Review: whyReview(f.Filter, ""), Hide: f.Effect == api.FilterHide && !passed}
}

func filtered(f api.Filter) error {
	e := api.Errorf(api.CodeFiltered, "an operator's rule refuses this text: %s", words.Quote(f.Reason))
	return next.Hint(e, next.Ask(), "Do not reword it to get past the rule. If the rule is wrong here, say so with")
}
