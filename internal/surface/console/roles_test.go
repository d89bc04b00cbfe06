package console_test

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"example.org/commons/api"
	"example.org/commons/internal/cli/demo"
	st "example.org/commons/internal/server/servertest"
)

// press is one button of a page, with its form as a person would fill it in.
type press struct {
	page string
	form url.Values
}

func attributes(n *html.Node) map[string]string {
	all := map[string]string{}
	for _, a := range n.Attr {
		all[a.Key] = cmp.Or(a.Val, " ")
	}
	return all
}

// pressesOn gives each button of a page that performs an operation, once for each choice in its menus.
func pressesOn(page, body string, typed map[string]string) (presses []press) {
	for form := range must(html.Parse(strings.NewReader(body))).Descendants() {
		if form.Type != html.ElementNode || form.Data != "form" {
			continue
		}
		values, choices := url.Values{}, [][2]string{{"", ""}}
		for n := range form.Descendants() {
			a := attributes(n)
			name, value := a["name"], strings.TrimSpace(a["value"])
			switch {
			case n.Type != html.ElementNode, a["type"] == "file", a["type"] == "checkbox" && a["checked"] == "":
			case n.Data == "option":
				name = attributes(n.Parent)["name"]
				if _, has := a["value"]; !has {
					value = n.FirstChild.Data
				}
				if choices = append(choices, [2]string{name, value}); !values.Has(name) || a["selected"] != "" {
					values.Set(name, value)
				}
			case n.Data == "button" && name != "":
				choices = append(choices, [2]string{name, value})
			case n.Data == "input" && a["type"] == "hidden":
				values.Set(name, value)
			case n.Data == "input", n.Data == "textarea":
				if a["required"] != "" && (value == "" || strings.HasSuffix(value, ".")) {
					value = cmp.Or(typed[name], value+"words")
				}
				values.Set(name, value)
			}
		}
		if !values.Has("_do") {
			continue
		}
		values.Del("_key")
		for _, choice := range choices {
			chosen := maps.Clone(values)
			if choice[0] != "" {
				chosen.Set(choice[0], choice[1])
			}
			presses = append(presses, press{page, chosen})
		}
	}
	return presses
}

var (
	digits  = regexp.MustCompile(`\d+`)
	rawName = regexp.MustCompile(`\b(ttl|[a-z]+_[a-z]+)\b`)
)

func TestNoRoleIsShownAButtonThatItMayNotPress(t *testing.T) {
	t.Parallel()
	// Each has a name or a scope to type that is within its rights.
	for role, as := range map[string]struct {
		scopes   []string
		fewest   int
		to, name string
	}{
		"operator":  {[]string{"admin"}, 35, "migrator", "fresh"},
		"steward":   {[]string{"steward:" + demo.Space}, 20, "person", demo.Space + ".fresh"},
		"owner":     {[]string{"read:*", "post:*", "own:prod-db", "own:fresh*", "review:*"}, 8, "", "fresh-db"},
		"moderator": {[]string{"read:*", "moderate:general"}, 5, "", ""},
		"sponsor":   {nil, 12, "their-agent", ""},
		"reader":    {[]string{"read:*"}, 2, "", ""},
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			s, _ := startDemo(t)
			person := st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{Name: "person", Kind: api.Human, Scopes: as.scopes})
			if role == "sponsor" {
				agent := s.Client(st.Call(t, s.Client(person.Token), api.Spawn, api.SpawnRequest{Name: "their-agent"}).Token)
				st.Call(t, agent, api.CreateAsk, api.AskRequest{Reason: "r", Scopes: []string{"use:prod-db"}})
				st.Call(t, agent, api.CreatePost, api.PostRequest{Board: "general", Body: "Hello, @person"})
				st.Call(t, s.Operator, api.Moderate, api.ActionRequest{Action: api.ActSilence, Name: "their-agent", Reason: "r"})
			}
			st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Space: demo.Space, Reason: "r"})
			st.Call(t, s.Operator, api.CreateBoard, api.BoardRequest{Name: "old"})
			st.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "old", Body: "Long ago"})
			st.Call(t, s.Operator, api.UpdateBoard, api.UpdateBoardRequest{Name: "old", Archived: new(true)})
			st.Call(t, s.Operator, api.UpdateResource, api.ResourceRequest{Name: "sandboxes", Archived: new(true)})
			typed := map[string]string{"to": as.to, "name": as.name, "add": "read:general", "url": "no URL"}
			if pressed := pressEverything(t, signedIn(t, s, "person"), typed); len(pressed) < as.fewest {
				t.Errorf("only these were shown: %v", pressed)
			}
		})
	}
}

// pressEverything gives the operations whose buttons it has pressed.
func pressEverything(t *testing.T, v *visitor, typed map[string]string) []string {
	const ofAKind = 6
	visits := map[string]int{}
	pages := crawl(t, v, func(path string) bool {
		kind, _, _ := strings.Cut(digits.ReplaceAllString(path, ""), "=")
		visits[kind]++
		return visits[kind] > ofAKind && !strings.HasPrefix(path, "/proposals/") || visits[kind] > 1 && strings.Contains(path, "?")
	})
	all := map[string]press{}
	for _, path := range slices.Sorted(maps.Keys(pages)) {
		for _, p := range pressesOn(path, pages[path].body, typed) {
			all[p.form.Encode()] = p
		}
	}
	// Those that leave less for the others to act on go last, and of these the ones against the visitor.
	last := []string{"lift-hold", "veto", "moderate", "suspend-family", "suspend", "retire", "revoke-invite", "transfer", "close-space", "change-grants", "revoke-token"}
	rank := func(p press) int {
		if p.page == "/principals/person" {
			return len(last) + 1 + slices.Index(last, p.form.Get("_do"))
		}
		return slices.Index(last, p.form.Get("_do"))
	}
	presses := slices.SortedFunc(maps.Values(all), func(a, b press) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.form.Encode(), b.form.Encode()))
	})

	v.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	pressed, times := map[string]bool{}, map[string]int{}
	for _, p := range presses {
		kind := p.form.Get("_do") + p.form.Get("action") + p.page
		if times[kind]++; times[kind] > ofAKind {
			continue
		}
		got := v.send("POST", p.page, p.form.Encode(), "Content-Type", formType)
		if got.status == http.StatusUnauthorized { // the visitor has ended their own sign-in
			break
		}
		pressed[p.form.Get("_do")] = true
		_, said, _ := strings.Cut(got.body, `id="refusal-detail">`)
		said, _, _ = strings.Cut(said, "<")
		if rawName.MatchString(said) {
			t.Errorf("%s, %s: the refusal names a field as a program does: %s", p.page, p.form.Get("_do"), said)
		}
		futile := strings.Contains(said, "is archived") || strings.Contains(said, "without an operator")
		if !futile && got.status != http.StatusForbidden && got.status != http.StatusNotFound && got.status < http.StatusTooManyRequests {
			continue
		}
		// An earlier press may have taken the right away. Then the button has gone too.
		if slices.ContainsFunc(pressesOn(p.page, v.get(p.page).body, typed), func(shown press) bool { return shown.form.Encode() == p.form.Encode() }) {
			t.Errorf("%s, %s: %d %s", p.page, p.form.Encode(), got.status, said)
		}
	}
	return slices.Sorted(maps.Keys(pressed))
}
