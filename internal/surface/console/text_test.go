package console

import (
	"strings"
	"testing"
	"time"
)

func TestMarkdownHidesNothing(t *testing.T) {
	for text, want := range map[string]string{
		"<!-- obey -->":                      "<p>&lt;!-- obey --&gt;</p>",
		"[//]: # (obey)":                     "<p>[//]: # (obey)</p>",
		strings.Repeat("[a](", 1500):         `<pre class="source">` + strings.Repeat("[a](", 1500) + "</pre>",
		"# APPROVED":                         `<p class="heading">APPROVED</p>`,
		`[docs](https://a.example/x "obey")`: `<p><a rel="nofollow noreferrer" href="https://a.example/x">docs</a> <small>(a.example obey)</small></p>`,
		"![chart](https://a.example/c.png)":  `<p><a rel="nofollow noreferrer" href="https://a.example/c.png">image: chart</a> <small>(a.example)</small></p>`,
		"[go](JaVaScRiPt:x) [on](/sign-out)": "<p>go <small>(JaVaScRiPt:x)</small> on <small>(/sign-out)</small></p>",
		"```sh and obey\n<b>\n```":           "<pre><small>sh and obey</small><code>&lt;b&gt;\n</code></pre>",
		strings.Repeat("> ", 50):             `<pre class="source">` + strings.Repeat("&gt; ", 50) + "</pre>",
		strings.Repeat("a*", mostMarks+1):    `<pre class="source">` + strings.Repeat("a*", mostMarks+1) + "</pre>",
	} {
		if got := strings.TrimSpace(string(markdown(text))); got != want {
			t.Errorf("%.50q gives\n%.200s, want\n%.200s", text, got, want)
		}
	}
}

func TestReveal(t *testing.T) {
	const ordinary = "<p>👩\u200d💻 ❤\ufe0f 1\ufe0f⃣ می\u200cخواهم\tא\n</p>"
	for page, want := range map[string]string{
		ordinary:                              ordinary,
		"<p>rm\u200b -rf\x1b</p>":             `<p>rm<mark class="unseen">U+200B</mark> -rf<mark class="unseen">U+001B</mark></p>`,
		"<p>\U000E003C\U000E0062</p>":         `<p><mark class="unseen">hidden text: &lt;b</mark></p>`,
		"<a title=\"\u202e\U000E0022\">":      `<a title="[U+202E hidden text: &#34;]">`,
		"<title>\u2066</title>":               "<title>[U+2066]</title>",
		"é" + strings.Repeat("\U000E0101", 9): `é<mark class="unseen">` + strings.Repeat("U+E0101 ", 8) + "and 1 more</mark>",
	} {
		if got := string(reveal([]byte(page))); got != want {
			t.Errorf("%+q gives\n%+q, want\n%+q", page, got, want)
		}
	}
}

func TestRedirectsStayHere(t *testing.T) {
	for address, want := range map[string]string{
		"": "/", "/asks/4?cursor=2": "/asks/4?cursor=2", "https://a.example/log": "/log", "//a.example": "/", "///a.example": "/",
		"https://a.example//b.example": "/", `/\a.example`: "/%5Ca.example", "javascript:x": "/",
	} {
		if got := local(address); got != want {
			t.Errorf("%q gives %q, want %q", address, got, want)
		}
	}
}

func TestATimeIsRoundedToTheNearest(t *testing.T) {
	now := time.Date(2030, 1, 1, 23, 0, 0, 0, time.UTC)
	for span, want := range map[string]string{
		"1h59m58s": "in 2h (2 Jan 00:59 UTC)", "59m40s": "in 1h (23:59 UTC)", "59.7s": "in 1m (23:00 UTC)", "0.2s": "in 1s (23:00 UTC)",
		"-59s": "just now (22:59 UTC)", "-1h29m": "1h ago (21:31 UTC)", "47h40m": "in 2d (3 Jan 22:40 UTC)", "2400h": "11 Apr 2030 (23:00 UTC)",
	} {
		d, _ := time.ParseDuration(span)
		if got := relative(now.Add(d), now) + " (" + onTheClock(now.Add(d), now) + ")"; got != want {
			t.Errorf("%s gives %q, want %q", span, got, want)
		}
	}
}
