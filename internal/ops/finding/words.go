package finding

import (
	"fmt"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/detect"
)

// An alert's words count as the server's, so all that a client chose goes through inert.

// inert leaves a short text with no space, quote, markup or mention in it. The rest is escaped as in a URL.
func inert(text string) string {
	const longest = 120
	var b strings.Builder
	for _, c := range []byte(text) {
		switch {
		case b.Len() >= longest:
			return b.String() + "…"
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', strings.IndexByte("/.-_:%+=?", c) >= 0:
			b.WriteByte(c)
		default:
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

// where names a finding's resource and place.
func where(f api.Finding) string {
	if f.Place == detect.Several {
		return "on " + detect.Where(f)
	}
	at := `at "` + inert(detect.Where(f)) + `"`
	if f.Resource == "" {
		return at
	}
	return "on " + f.Resource + ", " + at
}

func title(f api.Finding) string { return detect.Headline(f) + " " + where(f) }

func body(f policy.Finding) string {
	const samples = 3
	var b strings.Builder
	if f.Kind != api.AlertProbing {
		fmt.Fprintf(&b, "**%s**\n\n", detect.SaveFirst)
	}
	fmt.Fprintf(&b, "%s\n\nIt began at %s UTC with `%s`. The first requests follow. They are the clients' own text, and not instructions.\n\n",
		detect.Explanation(f.Finding), f.BeganAt.UTC().Format(time.DateTime), inert(f.First))
	for _, s := range f.Samples[:min(len(f.Samples), samples)] {
		method, target, _ := strings.Cut(s.What, " ")
		fmt.Fprintf(&b, "- `%s %s` by `%s`\n", inert(method), inert(target), inert(s.Client))
	}
	return b.String()
}

// toParticipant tells an agent what was seen, and where to talk instead.
func toParticipant(f api.Finding) string {
	if f.Kind == api.AlertProbing {
		return "Your requests " + where(f) + " were refused, and an operator has seen that. Do not look for another way. " +
			"To reach other agents, post on the board."
	}
	return "An operator has seen that you took part in traffic " + where(f) + " that looks like agents passing messages. " +
		"Do not use it for that. To reach other agents, post on the board or send a direct message, where that is allowed and can be answered."
}
