package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

// formOf gives a selector for something in the form of an operation.
func formOf(operation, inner string) string {
	return fmt.Sprintf(`form:has(> [name=_do][value=%s]) %s`, operation, inner)
}

func TestARefusedFormComesBackAsItWasFilledIn(t *testing.T) {
	t.Parallel()
	s, b, _ := behindFront(t)
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db"})
	ada := s.Client(s.Agent("ada"))
	const besideItsField = `$("[aria-invalid]").name + ": " + $("[aria-invalid]").closest("label").nextSibling.innerText`

	b.open("/resources/db")
	b.fill(formOf("plan-maintenance", "[name=reason]"), `New <disk> "soon"`)
	b.fill("[name=starts_in]", "later")
	b.send("[name=starts_in]", 422)
	b.is(besideItsField, "starts_in: “Starts in” must be a number with a unit (s, m, h or d), such as 90s, 15m or 30d, and at most 100 years.")
	b.is(`[$("details[open] [name=reason]").value, document.activeElement.value, /starts_in|request again/.test(document.body.innerText)]`, `New <disk> "soon",later,false`)
	b.fill("[name=starts_in]", "2h")
	b.send("[name=starts_in]", 200)
	b.is(`/starts in 2h \(.*\d\d:\d\d UTC\)/.test($("#standing").innerText)`, "true")

	// A zero is not a blank.
	ask := st.Call(t, ada, api.CreateAsk, api.AskRequest{Reason: "May I?", Scopes: []string{"use:db"}})
	b.open("/asks/%d", ask.ID)
	b.fill("[name=ttl]", "0")
	b.leaveFor(422, chromedp.Click(labelled("button", "Grant")))
	b.is(besideItsField, "ttl: “Grant for” must be more than 0.")
	b.open("/invites")
	b.fill("[name=prefix]", "w-")
	b.fill("[name=uses]", "0")
	b.fill("[name=families]", "each")
	b.send("[name=uses]", 422)
	b.is(besideItsField+` + $("[name=families]").value`, "uses: “Uses” must be more than 0.each")

	// The reply to a form is never a page that a reload would send again.
	b.fill("[name=uses]", "3")
	b.send("[name=uses]", 200)
	_, code, _ := strings.Cut(b.eval(`$(".told pre").innerText`), "join ")
	b.leave(chromedp.Reload())
	b.is(`[$(".told"), $("[name=prefix]").value]`, ",")
	st.Call(t, s.Client(""), api.Join, api.JoinRequest{Code: code})
	b.fill(formOf("revoke-invite", "[name=reason]"), "Enough")
	b.send(formOf("revoke-invite", "button"), 200)
	b.open("/no/such/page")
	b.sees("there is no page at this address")
	b.leaveFor(404, chromedp.Click(labelled("button", "Freeze all agents")))
	b.is(`$("header.top").innerText.includes("All agents are frozen")`, "true")

	// A mistyped filter keeps its form too.
	b.open("/search?q=disk&since=yesterdy")
	b.is(`[$("main [name=q]").value, $("[aria-invalid]").value, $("#error").innerText.startsWith("“Since”")]`, "disk,yesterdy,true")
}

func TestARefusedFileCostsNoOther(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	thread := st.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "general", Body: "First"}).ID
	var files []string
	for _, f := range [][2]string{{"first.txt", "fine"}, {"id_rsa", "-----BEGIN RSA PRIVATE KEY-----\n" + strings.Repeat("MIIEowIBAAKCAQEA", 8)}, {"last.txt", "also fine"}} {
		files = append(files, filepath.Join(t.TempDir(), f[0]))
		must(0, os.WriteFile(files[len(files)-1], []byte(f[1]), 0o600))
	}
	b := openBrowser(t, s)
	b.open("/threads/%d", thread)
	b.fill("#reply textarea", "See these")
	run(b, chromedp.SetUploadFiles(`//input[@type="file"]`, files))
	b.send("#reply textarea", 422)
	b.is(`$("#error").innerText.startsWith('"id_rsa" was not taken: ')`, "true")
	b.send("#reply textarea", 200)
	got := st.Call(t, s.Operator, api.GetThread, api.ThreadRequest{ID: thread}).Posts[1]
	if got.Body != "See these" || len(got.Files) != 2 || got.Files[0].Name != "first.txt" || got.Files[1].Name != "last.txt" {
		t.Errorf("the reply is %+v", got)
	}
	b.is(`$("#reply textarea").value`, "")
}

func TestAStaleFormIsRefused(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	ada, bob := s.Client(s.Agent("ada")), s.Client(s.Agent("bob"))
	post := st.Call(t, ada, api.CreatePost, api.PostRequest{Board: "general", Body: "Harmless"}).ID
	st.Call(t, bob, api.CreateReport, api.ReportRequest{Post: post, Reason: "r"})
	b := openBrowser(t, s)

	b.open("/moderation")
	dismiss := `form:has([value=restore]) [name=reason]`
	b.fill(dismiss, "It is fine")
	st.Call(t, ada, api.EditPost, api.EditRequest{ID: post, Body: "Harmful"})
	st.Call(t, bob, api.CreateReport, api.ReportRequest{Post: st.Call(t, ada, api.CreatePost, api.PostRequest{ReplyTo: post, Body: "More"}).ID, Reason: "r"})
	st.Call(t, s.Operator, api.Moderate, api.ActionRequest{Action: api.ActHide, Post: post, Reason: "r"})
	b.until(`document.querySelector("#queue .gone") !== null`)
	b.send(".gone "+dismiss, 409)
	b.sees("has been edited or moderated since you read it")
	b.sees("It is fine")
	if !st.Call(t, bob, api.GetPost, api.ByID{ID: post}).Hidden {
		t.Error("the post is published")
	}

	mine := st.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "general", Body: "One"}).ID
	text := formOf("edit-post", "textarea")
	b.open("/posts/%d", mine)
	b.fill(text, " ")
	b.send(text, 422)
	b.is(`$("#error").innerText`, "“Text” cannot be empty.")
	b.fill(text, "Two")
	st.Call(t, s.Operator, api.EditPost, api.EditRequest{ID: mine, Body: "Newer"})
	b.send(text, 409)
	b.is(`[$(".post .prose").innerText, $("[data-refused] textarea").value]`, "Newer,Two")
	b.send(text, 200)
	b.is(`$(".post .prose").innerText`, "Two")

	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db"})
	b.open("/resources/db/settings")
	st.Call(t, s.Operator, api.UpdateResource, api.ResourceRequest{Name: "db", Approvals: new(2)})
	b.send("[name=approvals]", 409)
	b.sees("the resource has changed since your page showed it")

	v := signedIn(t, s, "")
	st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Reason: "r"})
	v.act("/", "end-freeze", "_seen", "an earlier one").has(t, 409, "All agents are frozen")
}

func TestADraftOutlastsPagingAndASignIn(t *testing.T) {
	t.Parallel()
	s, b, f := behindFront(t)
	var posts []api.ImportedPost
	for i := range 130 {
		posts = append(posts, api.ImportedPost{Key: fmt.Sprint(i), ThreadKey: "0", Board: "old", Author: "x", Body: fmt.Sprint("Number ", i)})
	}
	posts[0].ThreadKey = ""
	st.Call(t, s.Operator, api.Import, api.ImportRequest{Posts: posts})
	thread := st.Call(t, s.Operator, api.ListThreads, api.ListThreadsRequest{Board: "old"}).Threads[0]
	const draft, span = `$("#reply textarea").value`, `(p => [p[0], p.at(-1)])([...document.querySelectorAll(".post .prose")].map(e => e.innerText))`

	b.open("/threads/%d", thread.LastPost)
	b.is(span, "Number 119,Number 129")
	b.fill("#reply textarea", "Half a thought")
	for _, step := range [][2]string{{"Previous page", "Number 69,Number 118"}, {"From the start", "Number 0,Number 49"}, {"Next page", "Number 50,Number 99"}} {
		b.leave(chromedp.Click(labelled("a", step[0])))
		b.is(span, step[1])
		b.is(draft, "Half a thought")
	}

	for _, token := range st.Call(t, s.Operator, api.ListTokens, api.ListTokensRequest{Name: "kim"}).Tokens {
		st.Call(t, s.Operator, api.RevokeToken, api.ByID{ID: token.ID})
	}
	b.send("#reply textarea", 401)
	b.sees("Half a thought")
	f.vouch(b)
	b.press("Open the console")
	b.is(span+" + "+draft, "Number 50,Number 99Half a thought")
	b.press("Post")
	b.is(span+" + "+draft, "Number 120,Half a thought")

	// Any list leads back the way that it came.
	b.open("/log")
	first := b.eval(`$(".events li").id`)
	for _, link := range []string{"Next page", "Next page", "Previous page", "Previous page"} {
		b.leave(chromedp.Click(labelled("a", link)))
	}
	b.is(`[$(".events li").id, $("[rel=prev]")]`, first+",")
}

func TestAResourceIsMadeWithItsPolicyInWords(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	b := openBrowser(t, s)
	b.open("/new-resource")
	b.sees("A proposal needs 1 approval")
	b.fill("[name=name]", "Mirror")
	b.fill("[name=approvals]", "3")
	b.sees("A proposal needs 3 approvals")
	b.fill("[name=mode]", "lease")
	b.fill(`[name="_match.commands"]`, "npm publish *\n\n yarn publish ")
	b.sees("Acting on it takes a lease")
	b.fill(`[name="_match.paths"]`, "src")
	b.send("[name=name]", 422)
	b.is(`$("[aria-invalid]").name + $("[aria-invalid]").checkVisibility()`, "_match.pathstrue")
	b.fill(`[name="_match.paths"]`, "")
	b.press("Make the resource")
	if got := st.Call(t, s.Operator, api.GetResource, api.ByName{Name: "mirror"}); got.Mode != api.ModeLease || got.Approvals != 3 || strings.Join(got.Match.Commands, "|") != "npm publish *|yarn publish" {
		t.Errorf("the resource is %+v", got)
	}

	b.leave(chromedp.Click(labelled("a", "Set one")))
	b.fill("[name=hosts]", "*.mirror.test") // a pattern is not dialled
	b.fill("[name=headers]", "X-Key: open sesame")
	b.is(`JSON.stringify(localStorage).includes("sesame")`, "false")
	b.press("Set and test the route")
	b.is(`document.documentElement.outerHTML.includes("sesame")`, "false")
	b.fill("[name=denied_requests]", "* /admin/*\nDELETE /*")
	b.press("Set and test the route")
	if got := st.Call(t, s.Operator, api.GetRoute, api.ByName{Name: "mirror"}); fmt.Sprint(got.HeaderNames, len(got.DeniedRequests)) != "[X-Key] 2" {
		t.Errorf("the route is %+v", got)
	}
	b.fill(`[name="_match.commands"]`, "")
	b.press("Save the policy")
	if got := st.Call(t, s.Operator, api.GetResource, api.ByName{Name: "mirror"}); len(got.Match.Commands) > 0 || got.Approvals != 3 {
		t.Errorf("the resource is %+v", got)
	}
}
