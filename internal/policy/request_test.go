package policy_test

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func mustPatterns(t *testing.T, texts ...string) policy.Patterns {
	t.Helper()
	patterns, err := policy.ParsePatterns("patterns", texts)
	if err != nil {
		t.Fatal(err)
	}
	return patterns
}

func mustRequest(t *testing.T, line string) policy.Request {
	t.Helper()
	method, target, _ := strings.Cut(line, " ")
	r, err := policy.ParseRequest(method, target)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return r
}

func TestAmbiguousPathsAreRefused(t *testing.T) {
	for why, targets := range map[string][]string{
		"plain path":       {"", "*", "a/b", "http://a/b"},
		"two slashes":      {"//a/b"},
		"# or a space":     {"/a#b", "/a?b#c", "/a b", "/a?b c"},
		". or .. segment":  {"/.", "/a/./b", "/a/../b", "/a/%2e%2E/b", "/a/..%2fb", "/a/%252e%252e/b", "/a/..;x/b", "/a/..%20/b"},
		"backslash":        {`/a\b`, "/a%5cb", "/a%00", "/a%0d%0ab", "/%c0%ae%c0%ae/b", "/\xff"},
		"starts no escape": {"/100%", "/%zz", "/%u002e"},
		"both a ;":         {"/;%2fa/b"},
		"many times":       {"/%25252541"},
	} {
		for _, target := range targets {
			if _, err := policy.ParseRequest("GET", target); api.CodeOf(err) != api.CodeMalformed || !strings.Contains(err.Error(), why) {
				t.Errorf("%q gives %v, want %q", target, err, why)
			}
		}
	}
}

func TestWhatAPatternMatches(t *testing.T) {
	const never, perhaps, surely = 0, 1, 2 // perhaps is enough to deny, and not to allow
	for pattern, requests := range map[string]map[string]int{
		"PUT /pkg/*": {
			"PUT /pkg/a": surely, "PUT /pkg/a/b?c=/../d": surely, "PUT /pkg/": surely, "PUT /%70kg/a": surely, "PUT /pkg/@scope%2fname": surely,
			"PUT /pkg": perhaps, "PUT /PKG/a": perhaps, "PUT /pkg%2fa": perhaps, "PUT /pkg;v=1/a": perhaps, "PUT /%2570kg/a": perhaps, "PUT /%2fpkg/a": perhaps,
			"POST /pkg/a": never, "PUT /pkgs/a": never, "PUT /a/pkg/b": never, "PUT /a?/pkg/b": never,
		},
		"GET /a/secret": {
			"GET /a/secret": surely, "HEAD /a/secret": perhaps, "GET /a//secret/": perhaps, "GET /a/ſecret": perhaps, "GET /a/secret%20": perhaps,
			"GET /a/secrets": never, "GET /a/secret/b": never,
		},
		"* *":                    {"GET /": surely, "MKCOL /a/b": surely},
		"GET /":                  {"GET /": surely, "GET /?a": surely, "GET /a": never},
		"POST */git-upload-pack": {"POST /a/b.git/git-upload-pack": surely, "POST /git-upload-pack": surely, "POST /a/git-receive-pack;/git-upload-pack/b": never},
		"POST /*.json":           {"POST /a.json": surely, "POST /admin;.json": perhaps},
		"PUT /@scope%2Fname":     {"PUT /@scope%2fname": surely, "PUT /%40scope%2Fname": surely, "PUT /@scope/name": perhaps},
		"PUT /a*a":               {"PUT /aa": surely, "PUT /a": never},
	} {
		patterns := mustPatterns(t, pattern)
		for line, want := range requests {
			if r := mustRequest(t, line); patterns.Cover(r) != (want == surely) || patterns.Touch(r) != (want != never) {
				t.Errorf("%s and %s: covered %t, touched %t", pattern, line, patterns.Cover(r), patterns.Touch(r))
			}
		}
		if unseen := (policy.Request{}); patterns.Cover(unseen) || !patterns.Touch(unseen) {
			t.Errorf("%s takes what cannot be seen for harmless", pattern)
		}
	}
}

func TestParsePatterns(t *testing.T) {
	for in, want := range map[string]string{
		" put\t/a \r\n\r\nPUT /a\n* /b/*":   "PUT /a, * /b/*",
		"PUT /a\n/b":                        "item 2 is not a method and a path",
		"PUT /a b":                          "is not a method and a path",
		"GET,PUT /a":                        "is not a method and a path",
		"PUT a":                             "does not start with /",
		"PUT https://example.org/a":         "has a host",
		"GET /a?b=c":                        "has a query",
		"PUT /a/../b":                       ".. segment",
		"PUT /%2a":                          "escaped *",
		"PUT /%252A":                        "escaped *",
		"PUT /" + strings.Repeat("a", 1024): "longer than 1024",
		strings.Repeat("PUT /a\n", 201):     "at most 200",
	} {
		patterns, err := policy.ParsePatterns("requests", []string{in})
		if got := strings.Join(patterns.Strings(), ", "); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %q and %v, want %q", in, got, err, want)
		}
	}
}

func TestWhatCountsAsARead(t *testing.T) {
	route := policy.Route{Reads: mustPatterns(t, "* /search")}
	for _, c := range []struct {
		line                string
		body, upgrade, read bool
	}{
		{line: "GET /a", read: true}, {line: "HEAD /a", read: true}, {line: "OPTIONS /a", read: true},
		{line: "POST /a"}, {line: "PROPFIND /a"}, {line: "GET /a", body: true}, {line: "GET /a", upgrade: true},
		{line: "POST /search", body: true, read: true}, {line: "GET /search", body: true, read: true}, {line: "GET /search", upgrade: true},
	} {
		r := mustRequest(t, c.line)
		if r.HasBody, r.Upgrade = c.body, c.upgrade; route.Act(r).Read != c.read {
			t.Errorf("%+v is wrong", c)
		}
	}
}

// Where a pattern and a path have nothing that servers read differently, the matcher agrees with a regular expression.
// Whatever they have, a pattern touches what it covers, and reads the same when written out.
func FuzzPatterns(f *testing.F) {
	for _, seed := range [][2]string{{"/a*b*a", "/abba"}, {"*/a", "/a/a"}, {"/a*a", "/a"}, {"/**", "/"}, {"/%41;*", "/a;b"}, {"/a/*/b", "/a/b"}} {
		f.Add(seed[0], seed[1])
	}
	plain := regexp.MustCompile(`^\*?(/[a-z*]+)+$`)
	f.Fuzz(func(t *testing.T, pattern, target string) {
		patterns, errPattern := policy.ParsePatterns("patterns", []string{"PUT " + pattern})
		r, errRequest := policy.ParseRequest("PUT", target)
		if errPattern != nil || errRequest != nil {
			return
		}
		covered := patterns.Cover(r)
		if covered && !patterns.Touch(r) {
			t.Fatal("it is covered, and not touched")
		}
		if mustPatterns(t, patterns.Strings()...).Cover(r) != covered {
			t.Fatalf("it differs as %q", patterns.Strings())
		}
		if plain.MatchString(pattern) && plain.MatchString(target) {
			if want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(target); covered != want {
				t.Fatalf("covered is %t", covered)
			}
		}
	})
}

// servers are ways in which real ones read a path.
var servers = map[string]func(string) string{
	"decoding":       func(p string) string { return path.Clean(decoded(p)) },
	"decoding twice": func(p string) string { return path.Clean(decoded(decoded(p))) },
	"a servlet": func(p string) string {
		return path.Clean(decoded(regexp.MustCompile(`;[^/]*`).ReplaceAllString(p, "")))
	},
	"Windows": func(p string) string {
		return path.Clean(strings.ToLower(strings.ToUpper(strings.ReplaceAll(decoded(p), `\`, "/"))))
	},
	"by a base URL": func(p string) string {
		if u, err := new(url.URL).Parse(p); err == nil {
			return u.Path
		}
		return ""
	},
}

func decoded(p string) string {
	if plain, err := url.PathUnescape(p); err == nil {
		return plain
	}
	return p
}

// No server reads a path into a folder that is denied, or out of one that is allowed. Escaping a path never hides it.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{"/secret/a", "/%73ecret;a/b", "/open/%2e%2e/secret/a", "//a/secret/a", "/open/..;/a", "/open/a?b", `/open\..\a`, "/ſecret/a", "/;%2fa/secret/a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, target string) {
		r, err := policy.ParseRequest("GET", target)
		if err != nil {
			return
		}
		denied, allowed := mustPatterns(t, "* /secret/*"), mustPatterns(t, "* /open/*")
		for server, read := range servers {
			as := read(r.Path) + "/"
			if strings.HasPrefix(as, "/secret/") && !denied.Touch(r) || !strings.HasPrefix(as, "/open/") && allowed.Cover(r) {
				t.Fatalf("%s reads it as %s", server, as)
			}
		}
		escaped := "/"
		for _, b := range []byte(r.Path[1:]) {
			escaped += fmt.Sprintf("%%%02x", b)
		}
		if other, err := policy.ParseRequest("GET", escaped); err == nil && denied.Touch(r) && !denied.Touch(other) {
			t.Fatalf("%s is not denied", escaped)
		}
	})
}
