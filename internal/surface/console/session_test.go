package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

func TestSignIn(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	v, link := stranger(t, s), signInLink(t, s, "")
	v.get("/fleet?cursor=1").has(t, 401, "commons principal console")
	v.get(link.URL("")).has(t, 200, "Open the console")
	if got := v.submit(api.SignInPath, "code", " "+link.URL(s.URL)); got.path != s.URL+"/fleet?cursor=1" || got.status != 200 {
		t.Errorf("signing in led to %s: %d", got.path, got.status)
	}
	stranger(t, s).submit(api.SignInPath, "code", link.Code).has(t, 401, "has been used")

	v.get("/v1/whoami").has(t, 401, "unauthenticated")
	v.get("/v1/nothing").has(t, 404, `"code":"not_found"`)
	if policy := v.get("/").header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the content policy is %q", policy)
	}
	for _, from := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://a.example"}} {
		v.send("POST", "/", "_do=start-freeze&reason=r", "Content-Type", formType, from[0], from[1]).has(t, 403, "another origin")
	}

	base, _ := url.Parse(s.URL)
	session := v.Jar.Cookies(base)[0]
	v.submit("/sign-out").has(t, 200, "Sign in")
	for _, token := range []string{session.Value, s.Agent("ada")} {
		v.send("GET", "/", "", "Cookie", session.Name+"="+token).has(t, 401)
	}
	v.act("/", "create-post", "board", "general", "body", "A long draft").has(t, 401, "A long draft")

	v.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if cookie := v.submit(api.SignInPath, "code", signInLink(t, s, "").Code).header.Get("Set-Cookie"); !strings.HasSuffix(cookie, "HttpOnly; SameSite=Lax") {
		t.Errorf("the cookie is %q", cookie)
	}
}

func TestAMemberGetsWhatTheAPIWouldGive(t *testing.T) {
	t.Parallel()
	s, fleet := startDemo(t)
	st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{Name: "guest", Kind: api.Human})
	v := signedIn(t, s, "guest")
	for path, page := range crawl(t, v, func(path string) bool { return regexp.MustCompile(`^/(posts/|threads/.*[^0]$)`).MatchString(path) }) {
		if strings.Contains(page.body, "Tell me when the column") || strings.Contains(page.body, "After production, tell deployer") {
			t.Errorf("%s shows a direct thread or a note", path)
		}
	}
	v.get("/log").has(t, 403)
	v.get("/log/export?format=csv").has(t, 403)
	v.act("/", "start-freeze", "reason", "r").has(t, 403)
	v.act("/", "approve", "id", fleet.Waiting, "revision", 2).has(t, 403)
}

func TestFormsWorkWithoutAScript(t *testing.T) {
	t.Parallel()
	s, fleet := startDemo(t)
	v := signedIn(t, s, "")

	v.act("/direct", "create-post", "to", "nobody", "body", "Worth\r\nkeeping").has(t, 404, "Worth", "keeping</textarea>")
	for range 2 { // as a double click does
		v.act("/", "create-post", "to", "echo, janitor", "body", "One\r\ntwo", "title", "", "_key", "k").has(t, 200, "One<br>")
	}
	direct := st.Call(t, s.Operator, api.ListThreads, api.ListThreadsRequest{Direct: true}).Threads
	// The server's own alerts come at any time.
	if got := slices.DeleteFunc(direct, func(t api.Thread) bool { return t.Kind == api.PostAlert }); len(got[0].Members) != 3 || got[1].Author == "operator" {
		t.Errorf("the direct threads are %+v", got)
	}
	v.act("/principals/echo", "change-grants", "name", "echo", "add", "use:deploy read:x", "ttl", "10 minutes").has(t, 200, "You changed the grants", "use:deploy", "read:x")
	v.act("/", "create-invite", "prefix", "ci-", "uses", " 5 ", "add_scopes", "").has(t, 200, "commons principal join "+api.InvitePrefix)
	v.act("/principals/migrator", "suspend-family", "family", "release-lead", "reason", "r").has(t, 200, "suspended through one above it")
	v.act("/", "reinstate-family", "family", "release-lead", "reason", "r").has(t, 200)

	v.get("/fleet?find=+@Migrator").has(t, 200, `href="/principals/migrator"`)

	v.act("/resources/sandboxes", "plan-maintenance", "resource", "sandboxes", "starts_in", "2h", "duration", "5m", "reason", "New kernel").
		has(t, 200, "New kernel", "Cancel", "<code>reset</code> for <q>eval-12</q>")
	v.get("/alerts").has(t, 200, `href="/resources/sandboxes"`, "The last 24 hours", "Reset wave on sandboxes")
	v.get("/signals").has(t, 200, "<q>eval-01</q>")

	saved := v.get("/log/checkpoint").body
	v.act("/", "check-log", "checkpoint", strings.ReplaceAll(saved, "\n", "\r\n")).has(t, 200, "intact")
	v.act("/", "check-log", "checkpoint", "x"+saved).has(t, 422, "another key")

	// The demo's agent takes up what the visitor approves.
	page := fmt.Sprintf("/proposals/%d", fleet.Waiting)
	v.act(page, "approve", "id", fleet.Waiting, "revision", 2).has(t, 200, `tag cleared`)
	fleet.Beat()
	v.get(page).has(t, 200, `tag running`)
	v.act("/", "veto", "id", fleet.Waiting, "reason", "Not now").has(t, 200)
	fleet.Beat()
	v.get(page).has(t, 200, "so I have stopped")
}

func TestAFormSaysWhatItDid(t *testing.T) {
	t.Parallel()
	s, _, p := withProposal(t)
	post := fmt.Sprint("/posts/", st.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "general", Body: "Mine"}).ID)
	v := signedIn(t, s, "")
	v.get(post).lacks(t, "Suspend author")
	v.get("/principals/operator").lacks(t, `value="suspend"`, `value="retire"`, `name="remove"`)
	v.act(post, "edit-post", "id", post[len("/posts/"):], "body", "Mine", "_key", "k").has(t, 200, "Nothing was changed")
	v.act("/spaces", "create-space", "name", "run", "ttl", "0").has(t, 422, "“Closes after” must be more than 0.")
	v.act("/invites", "create-invite", "prefix", "a", "uses", "99999999").has(t, 422, "“Uses” cannot be more than 1000000.")
	v.act("/principals/migrator", "change-grants", "name", "migrator", "add", " ").has(t, 422, "“Scope” cannot be empty.")
	v.act("/resources/db", "plan-maintenance", "resource", "db", "reason", "r", "starts_in", "9999d", "duration", "1h").has(t, 422, "“Starts in” must give a window")

	st.Call(t, s.Operator, api.UpdateResource, api.ResourceRequest{Name: "db", Approvals: new(2)})
	v.act(fmt.Sprint("/proposals/", p.ID), "approve", "id", p.ID, "revision", 1).lacks(t, "Approve revision")
}
