package console_test

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	"example.org/commons/internal/cli/demo"
	st "example.org/commons/internal/server/servertest"
)

type address struct{ name, path string }

// tour gives an address for each page, on a server where the demo has played.
func tour(t testing.TB, s *st.Server, fleet *demo.Fleet) []address {
	t.Helper()
	f := fmt.Sprintf
	found := func(q string) api.Hit {
		for {
			if hits := st.Call(t, s.Operator, api.Search, api.SearchRequest{Q: q, Board: "general", Author: "indexer"}); !hits.Incomplete {
				return hits.Posts[0]
			}
		}
	}
	threads := st.Call(t, s.Operator, api.ListThreads, api.ListThreadsRequest{Page: api.Page{Limit: 1000}}).Threads
	threads = slices.DeleteFunc(threads, func(t api.Thread) bool { return t.Title == "Thanks, everyone" })
	longest := slices.MaxFunc(threads, func(a, b api.Thread) int { return a.Count - b.Count })
	invite := st.Call(t, s.Operator, api.ListInvites, api.Page{}).Invites[0]
	return []address{
		{"wave", f("/alerts/%d", awaitAlert(t, s, api.AlertWave))}, {"finding", f("/findings/%d", awaitAlert(t, s, api.AlertNamesAsMessages))},
		{"findings", "/findings"}, {"all-signals", "/signals"}, {"found-signals", "/signals?kind=reset&subject=EVAL-0"},
		{"leases", "/leases"}, {"holds", "/holds"}, {"reviews", "/proposals?only=review"}, {"refiled", "/proposals?only=refiled"},
		{"now", "/"}, {"inbox", "/inbox"}, {"boards", "/boards"}, {"board", "/boards/" + longest.Board}, {"direct", "/direct"},
		{"thread", f("/threads/%d", found("history").ID)}, {"long-thread", f("/threads/%d", longest.ID)}, {"post", f("/posts/%d", found("history").ID)},
		{"search", "/search?q=the"}, {"proposals", "/proposals?all=true"}, {"proposal", f("/proposals/%d", fleet.Waiting)},
		{"vetoed-write", f("/proposals/%d", fleet.Vetoed)}, {"asks", "/asks"}, {"ask", f("/asks/%d", st.Call(t, s.Operator, api.ListAsks, api.ListAsksRequest{}).Asks[0].ID)},
		{"alerts", "/alerts"}, {"maintenance", "/resources/gpu-pool"}, {"resources", "/resources"}, {"resource", "/resources/staging-db"}, {"signals", "/resources/sandboxes"}, {"fleet", "/fleet"}, {"found", "/fleet?find=er"}, {"family", "/families/" + invite.Family},
		{"principal", "/principals/migrator"}, {"contacts", "/contacts"}, {"family-contacts", "/contacts?families=true"}, {"invites", "/invites"},
		{"tasks", "/tasks"}, {"ready-tasks", "/tasks?state=ready"}, {"task", f("/tasks/%d", fleet.Backfill)},
		{"traffic", "/traffic"}, {"new-resource", "/new-resource"}, {"settings", "/resources/staging-db/settings"}, {"webhooks", "/webhooks"}, {"read-inbox", "/inbox?all=true"},
		{"spaces", "/spaces"}, {"space", "/spaces/" + demo.Space}, {"usage", "/usage?period=7d"}, {"moderation", "/moderation"}, {"log", "/log"}, {"filtered-log", "/log?about=prod-db"},
	}
}

// awaitAlert gives the oldest alert of a kind, once the server's own timed work has raised it.
func awaitAlert(t testing.TB, s *st.Server, kind api.AlertKind) int64 {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		for _, a := range slices.Backward(st.Call(t, s.Operator, api.ListAlerts, api.ListAlertsRequest{All: true}).Alerts) {
			if a.Kind == kind {
				return a.ID
			}
		}
	}
	t.Fatalf("there is no alert of the kind %s", kind)
	return 0
}

func BenchmarkPages(b *testing.B) {
	s, fleet := startDemo(b)
	more := crowd(b, s)
	v := signedIn(b, s, "")
	measure := func(page address) {
		b.Run(page.name, func(b *testing.B) {
			for b.Loop() {
				v.get(page.path).has(b, 200)
			}
		})
	}
	for _, page := range append(tour(b, s, fleet), more...) {
		measure(page)
	}
	v.submit("/pick", "space", demo.Space).has(b, 200)
	measure(address{"now-of-a-space", "/"})
}

// faults lists what would make a page hard to use.
const faults = `[
	...(document.documentElement.scrollWidth > screen.width ? ["it scrolls sideways"] : []),
	...(document.querySelectorAll("h1").length === 1 ? [] : ["it needs one h1"]),
	...[...document.querySelectorAll("input:not([type=hidden]), textarea, select")].filter(e => !e.labels.length && !e.ariaLabel).map(e => "no label: " + e.name),
	...[...document.querySelectorAll("a, button, summary")].filter(e => !e.textContent.trim() && !e.ariaLabel).map(e => "no name: " + e.outerHTML),
	...[...document.querySelectorAll("[id]")].filter(e => document.getElementById(e.getAttribute("id")) !== e).map(e => "id used twice: " + e.outerHTML),
]`

func TestEveryPageFitsAndIsLabelled(t *testing.T) {
	t.Parallel()
	s, fleet := startDemo(t)
	var more []address
	if *crowded || *corpus != "" {
		more = crowd(t, s)
	}
	st.Call(t, s.Operator, api.CreateWebhook, api.WebhookRequest{URL: s.URL + "/nowhere", Format: api.FormatSlack, Space: demo.Space, Severity: api.SeverityWarning})
	b := openBrowser(t, s)
	for _, page := range append(append(tour(t, s, fleet), more...), address{"sign-in", api.SignInPath}, address{"problem", "/threads/99999999"}) {
		b.open("%s", page.path)
		for _, screen := range [][2]int64{{1280, 800}, {375, 800}} {
			run(b, chromedp.EmulateViewport(screen[0], screen[1]))
			if found := run(b, chromedp.Evaluate[[]string](strings.Replace(faults, "screen.width", fmt.Sprint(screen[0]), 1))); len(found) > 0 {
				t.Errorf("%s at %d: %q", page.path, screen[0], found)
			}
			for _, scheme := range []string{"light", "dark"} {
				if *screenshots != "" {
					b.photograph(scheme, fmt.Sprintf("%s-%d-%s.png", page.name, screen[0], scheme))
				}
			}
		}
	}
}

func (b *browser) photograph(scheme, name string) {
	b.t.Helper()
	run(b, chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		return err
	}))
	if err := os.WriteFile(filepath.Join(*screenshots, name), run(b, chromedp.FullScreenshot(100)), 0o600); err != nil {
		b.t.Fatal(err)
	}
}

var link = regexp.MustCompile(`href="(/[^"#]*)`)

// crawl follows every link from the first page, and gives the pages that it found.
func crawl(t *testing.T, v *visitor, skip func(path string) bool) map[string]answer {
	t.Helper()
	pages, queue := map[string]answer{}, []string{"/"}
	for ; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if _, seen := pages[path]; seen || skip != nil && skip(path) {
			continue
		}
		pages[path] = v.get(path)
		pages[path].has(t, 200)
		for _, m := range link.FindAllStringSubmatch(pages[path].body, -1) {
			queue = append(queue, html.UnescapeString(m[1]))
		}
	}
	return pages
}

func TestNoLinkIsDeadOnANewServer(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	pages := crawl(t, signedIn(t, s, ""), nil)
	for _, path := range []string{"/", "/inbox", "/boards", "/direct", "/search", "/proposals", "/asks", "/alerts", "/resources", "/fleet", "/contacts", "/invites", "/moderation"} {
		pages[path].has(t, 200, `empty">`)
	}
}
