package console

import (
	"fmt"
	"html/template"
	"net/netip"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/termtext"
	"example.org/commons/internal/text/words"
)

func (s *console) functions(r *renderer) template.FuncMap {
	return template.FuncMap{
		"form": r.button, "does": func(operation string, pairs ...any) (*form, error) { return r.form(operation, pairs...) },
		"step": r.offer, "seen": digest, "key": func() string { return r.formKey() },
		"opens":     func(kind, name string) (bool, error) { return r.opens(kind, name) },
		"stoppable": func(name string) bool { return r.stoppable(name) },
		"beyond":    func(name string) bool { return r.beyond(name) },
		"list":      func(items ...any) []any { return items }, "markdown": markdown, "command": termtext.Command, "version": staticVersion,
		"postLink": postLink, "targetLink": targetLink, "count": count, "number": numberOf, "size": size, "brief": brief,
		"sentence": sentence, "hue": hue, "isName": isName, "isResource": isResource, "isVerdict": isVerdict, "policy": policyInWords, "join": strings.Join, "filterRun": words.FilterRun,
		"spaced": func(word any) string { return strings.ReplaceAll(fmt.Sprint(word), "_", " ") },
		"past":   func(t time.Time) bool { return !t.After(s.Clock.Now()) },
		"when":   func(t time.Time) template.HTML { return timeTag(t, relative(t, s.Clock.Now())) },
		"at": func(t time.Time) template.HTML {
			return timeTag(t, relative(t, s.Clock.Now())+" ("+onTheClock(t, s.Clock.Now())+")")
		},
	}
}

func threadLink(post int64) string { return fmt.Sprintf("/threads/%d", post) }

func postLink(id int64) string { return fmt.Sprintf("%s#p%d", threadLink(id), id) }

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

// isResource tells a resource's name from what stands for a whole fleet, in a missed heartbeat that named none.
func isResource(name string) bool { return name != "" && !strings.HasSuffix(name, ".") }

// numberOf is number for a template, which cannot choose between the two types.
func numberOf(n any) string { return number(reflect.ValueOf(n).Int()) }
