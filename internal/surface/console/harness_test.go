package console_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	"example.org/commons/internal/agent/runner"
	"example.org/commons/internal/cli"
	"example.org/commons/internal/cli/demo"
	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
)

var (
	corpus      = flag.String("corpus", "", "import this history in place of made-up posts")
	screenshots = flag.String("screenshots", "", "save a picture of each page in this folder")
)

// TestMain lets a test start this program as the command line.
func TestMain(m *testing.M) {
	if os.Getenv("BE_COMMONS") != "" {
		runner.Assist(os.Args[1:])
		os.Exit(cli.Main(context.Background(), os.Args[1:], cli.Local{}))
	}
	m.Run()
	if chromium.quit != nil {
		chromium.quit()
	}
}

func startDemo(t testing.TB, configure ...func(*config.Config)) (*st.Server, *demo.Fleet) {
	t.Helper()
	clock := demo.NewClock()
	s := st.Start(t, st.Options{Clock: clock, Configure: func(c *config.Config) {
		c.Gateway.HTTP = "127.0.0.1:0"
		for _, more := range configure {
			more(c)
		}
	}})
	fleet, err := demo.Start(t.Context(), s.Operator, clock)
	if err != nil {
		t.Fatal(err)
	}
	return s, fleet
}

func signInLink(t testing.TB, s *st.Server, name string) api.SignInLink {
	t.Helper()
	return st.Call(t, s.Operator, api.CreateSignInLink, api.SignInLinkRequest{Name: name})
}

// visitor is a browser with no JavaScript.
type visitor struct {
	http.Client
	t    testing.TB
	base string
}

type answer struct {
	status     int
	path, body string
	header     http.Header
}

func stranger(t testing.TB, s *st.Server) *visitor {
	jar, _ := cookiejar.New(nil)
	return &visitor{http.Client{Jar: jar}, t, s.URL}
}

func signedIn(t testing.TB, s *st.Server, name string) *visitor {
	t.Helper()
	v := stranger(t, s)
	v.submit(api.SignInPath, "code", signInLink(t, s, name).Code).has(t, 200, "Needs you")
	return v
}

func (v *visitor) send(method, path, body string, headers ...string) answer {
	v.t.Helper()
	req, err := http.NewRequestWithContext(v.t.Context(), method, v.base+path, strings.NewReader(body))
	if err != nil {
		v.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := v.Do(req)
	if err != nil {
		v.t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		v.t.Fatal(err)
	}
	return answer{resp.StatusCode, resp.Request.URL.String(), string(data), resp.Header}
}

func (v *visitor) get(path string) answer {
	v.t.Helper()
	return v.send("GET", path, "")
}

const formType = "application/x-www-form-urlencoded"

func (v *visitor) submit(path string, pairs ...any) answer {
	v.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i].(string), fmt.Sprint(pairs[i+1]))
	}
	return v.send("POST", path, form.Encode(), "Content-Type", formType)
}

// act sends a form of the page at path.
func (v *visitor) act(path, operation string, pairs ...any) answer {
	v.t.Helper()
	return v.submit(path, append(pairs, "_do", operation)...)
}

func (a answer) has(t testing.TB, status int, texts ...string) {
	t.Helper()
	_, main, _ := strings.Cut(a.body, "<main")
	if a.status != status {
		t.Fatalf("%s: status %d, want %d\n%.1500s", a.path, a.status, status, cmp.Or(main, a.body))
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			t.Errorf("%s lacks %q\n%.3000s", a.path, text, main)
		}
	}
}

// browser is a tab in Chromium.
type browser struct {
	t    *testing.T
	ctx  context.Context
	base string
}

// openBrowser signs the first operator in, by link.
func openBrowser(t *testing.T, s *st.Server) *browser {
	t.Helper()
	b := startBrowser(t, s.URL)
	b.open("%s", signInLink(t, s, "").URL(""))
	b.press("Open the console")
	return b
}

// chromium is one process for all tests, each of which has a profile of its own in it.
var chromium struct {
	sync.Once
	ctx  context.Context
	err  error
	quit func()
}

func startBrowser(t *testing.T, base string) *browser {
	t.Helper()
	program := st.Program(t, "chromium")
	chromium.Do(func() {
		key := sha256.Sum256(certificate().Leaf.RawSubjectPublicKeyInfo)
		opts := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
			chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.WSURLReadTimeout(time.Minute),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WindowSize(1280, 900),
			chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:])))
		// These would each start a process for a page or a window, which takes most of a test's time.
		opts = append(opts, chromedp.Flag("process-per-site", true), chromedp.Flag("disable-features",
			"site-per-process,Translate,BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,PaintHolding,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI"))
		if os.Geteuid() == 0 {
			opts = append(opts, chromedp.NoSandbox)
		}
		ctx, quit := chromedp.NewExecAllocator(context.Background(), opts...)
		chromium.ctx, _ = chromedp.NewContext(ctx)
		chromium.quit, chromium.err = quit, chromedp.Do(chromium.ctx)
	})
	if chromium.err != nil {
		t.Fatal(chromium.err)
	}
	ctx, closeTab := chromedp.NewContext(chromium.ctx, chromedp.WithNewBrowserContext())
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return &browser{t, ctx, base}
}

func run[T any](b *browser, a chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 30*time.Second)
	defer cancel()
	out, err := chromedp.Run(ctx, a)
	if err != nil {
		text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location + "\n" + document.body.innerText`))
		b.t.Fatalf("%v\n%.2000s", err, text)
	}
	return out
}

func (b *browser) open(format string, args ...any) {
	b.t.Helper()
	run(b, chromedp.Navigate(b.base+fmt.Sprintf(format, args...)))
}

// leave does something that loads a page, and waits for that page.
func (b *browser) leave(a chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.leaveFor(http.StatusOK, a)
}

func (b *browser) leaveFor(status int64, a chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, func(ctx context.Context, _ *chromedp.Target) (int64, error) {
		reply, err := chromedp.RunResponse(ctx, a)
		if err == nil && reply.Status != status {
			err = fmt.Errorf("status %d", reply.Status)
		}
		return 0, err
	})
}

func labelled(element, text string) string {
	return fmt.Sprintf(`(//%s[normalize-space()=%q])[1]`, element, text)
}

func (b *browser) press(button string) {
	b.t.Helper()
	b.leave(chromedp.Click(labelled("button", button)))
}

// because opens an action and gives its reason, by keyboard alone.
func (b *browser) because(action, reason string) {
	b.t.Helper()
	run(b, chromedp.SendKeys(labelled("summary", action), "\r"))
	b.until(`document.activeElement.name === "reason"`)
	b.leave(chromedp.SendKeys(`//details[@open]//input[@name="reason"]`, reason+"\r"))
}

// until waits for a condition, on whichever page is there by then.
func (b *browser) until(condition string) {
	b.t.Helper()
	run(b, func(ctx context.Context, _ *chromedp.Target) (bool, error) {
		for {
			met, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
			if met || ctx.Err() != nil {
				return met, errors.Join(err, ctx.Err())
			}
			<-time.After(20 * time.Millisecond)
		}
	})
}

func (b *browser) sees(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// eval runs a script, in which $ finds an element.
func (b *browser) eval(format string, args ...any) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string](`String((($) => (`+fmt.Sprintf(format, args...)+`))(s => document.querySelector(s)))`))
}

func (b *browser) is(script, want string) {
	b.t.Helper()
	if got := b.eval("%s", script); got != want {
		b.t.Errorf("at %s, %s is %q, want %q", b.eval("location"), script, got, want)
	}
}

// fill types into the control that a selector finds, in place of what it held.
func (b *browser) fill(selector, text string) {
	b.t.Helper()
	b.eval(`(c => (c.closest("details")?.setAttribute("open", ""), c.value = %q, c.dispatchEvent(new Event("input", {bubbles: true}))))($(%q))`, text, selector)
}

// send presses the last button of the form that holds what a selector finds, and expects a status.
func (b *browser) send(selector string, status int64) {
	b.t.Helper()
	b.leaveFor(status, chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`void [...document.querySelector(%q).closest("form").querySelectorAll("button")].at(-1).click()`, selector)))
}
