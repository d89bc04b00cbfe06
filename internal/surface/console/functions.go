package console

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/termtext"
	"example.org/commons/internal/text/words"
)

func (s *console) functions() template.FuncMap {
	return template.FuncMap{
		"markdown": markdown, "command": termtext.Command, "form": s.newForm, "step": s.offer, "key": rand.Text, "version": staticVersion,
		"postLink": postLink, "targetLink": targetLink, "count": count, "number": number[int64], "size": size, "brief": brief,
		"sentence": sentence, "hue": hue, "isName": isName, "isVerdict": isVerdict, "policy": policyInWords, "join": strings.Join, "filterRun": words.FilterRun,
		"spaced": func(kind api.PostKind) string { return strings.ReplaceAll(string(kind), "_", " ") },
		"past":   func(t time.Time) bool { return !t.After(s.Clock.Now()) },
		"when": func(t time.Time) template.HTML {
			t = t.UTC()
			return template.HTML(`<time datetime="` + t.Format(time.RFC3339) + `" title="` + t.Format(time.DateTime) + ` UTC">` + //nolint:gosec // Only digits and our words.
				relative(t, s.Clock.Now()) + "</time>")
		},
	}
}

func relative(t, now time.Time) string {
	var span string
	switch d := now.Sub(t).Abs(); {
	case d < time.Minute && !t.After(now):
		return "just now"
	case d < time.Minute:
		span = fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		span = fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		span = fmt.Sprintf("%dh", d/time.Hour)
	case d < 31*24*time.Hour:
		span = fmt.Sprintf("%dd", d/(24*time.Hour))
	default:
		return t.Format("2 Jan 2006")
	}
	if t.After(now) {
		return "in " + span
	}
	return span + " ago"
}

func postLink(id int64) string { return fmt.Sprintf("/threads/%d#p%d", id, id) }

// targetLink gives the page of an event's target, or its own part of the log.
func targetLink(target string) string {
	kind, id, _ := strings.Cut(target, ":")
	switch kind {
	case "post", "thread":
		return "/threads/" + url.PathEscape(id)
	case "family":
		return "/families/" + url.PathEscape(id)
	case "proposal", "ask", "board", "resource", "principal", "space":
		return "/" + kind + "s/" + url.PathEscape(id)
	}
	return "/log?target=" + url.QueryEscape(target)
}

func number[N int | int64](n N) string {
	s := strconv.FormatInt(int64(n), 10)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return number(n) + " " + thing
}

func size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return count(int(bytes), "byte")
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	case bytes < 1<<30:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}

func brief(n int, text string) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// sentence ends a problem's detail. Its first word may be a name, whose case must stay.
func sentence(detail string) string { return strings.TrimSuffix(detail, ".") + "." }

// hue gives a name one of eight colours.
func hue(name string) (h int) {
	for _, r := range name {
		h = (h*31 + int(r)) % 1021
	}
	return h % 8
}

// isVerdict reports whether a post is an act that the server vouches for, and not talk.
func isVerdict(kind api.PostKind) bool {
	return !slices.Contains([]api.PostKind{api.PostMessage, api.PostQuestion, api.PostFinding, api.PostAnnouncement, api.PostTask}, kind)
}

// isName tells a principal from a client that is only an address, or from words that stand for many or for a stranger.
func isName(client string) bool {
	_, err := netip.ParseAddr(client)
	return err != nil && !strings.ContainsAny(client, "(: ")
}
