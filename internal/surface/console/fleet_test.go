package console_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

// offers asserts which of some buttons the page has.
func (b *browser) offers(want string, among ...string) {
	b.t.Helper()
	var got []string
	for _, label := range among {
		if run(b, chromedp.Evaluate[bool](fmt.Sprintf(`[...document.querySelectorAll("main summary")].some(e => e.textContent === %q)`, label))) {
			got = append(got, label)
		}
	}
	if strings.Join(got, ", ") != want {
		b.t.Errorf("the page offers %q, want %q", got, want)
	}
}

// sendForm types into a field, and sends its form whether or not that is refused.
func (b *browser) sendForm(field, text, button, then string) {
	b.t.Helper()
	run(b, chromedp.SendKeys(fmt.Sprintf(`//main//*[@name=%q]`, field), text))
	run(b, chromedp.Click(labelled("button", button)))
	run(b, chromedp.WaitVisible(fmt.Sprintf(`//*[@id="error"][contains(., %q)]`, then)))
	b.until(fmt.Sprintf(`document.querySelector("[aria-invalid]").value === %q`, text))
}

func TestThePagesOfPeopleSayWhatIsSo(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	spawn := func(by *client.Client, in api.SpawnRequest) *client.Client {
		return s.Client(st.Call(t, by, api.Spawn, in).Token)
	}
	spawn(s.Client(s.Agent("lead", "spawn", "use:db")), api.SpawnRequest{Name: "child", AddScopes: []string{"use:db"}, Labels: api.Labels{Task: "Fix the Importer"}})
	for i := range 20 {
		s.Agent(fmt.Sprint("solo-", i))
	}
	ada := spawn(s.Operator, api.SpawnRequest{Name: "ada", Kind: api.Human})
	invite := st.Call(t, ada, api.CreateInvite, api.InviteRequest{Prefix: "w", Uses: 60})
	for i := range 51 {
		st.Call(t, s.Client(""), api.Join, api.JoinRequest{Code: invite.Code, Name: fmt.Sprint(i)})
	}
	b := openBrowser(t, s)

	// A sponsor whose families are on a later page has its count, and a way to all of them.
	b.open("/fleet")
	b.is(`document.body.innerText.includes("No agents here")`, "false")
	b.leave(chromedp.Click(labelled("a", "51 agents")))
	b.leave(chromedp.Click(labelled("a", "Next page")))
	b.sees("w-50")
	b.until(`document.querySelector("[name=sponsor]").value === "ada"`)
	b.open("/fleet")
	b.leave(chromedp.SendKeys(`//input[@name="find"]`, "importer\r"))
	b.until(`document.querySelector("#fleet").innerText.startsWith("child") && document.querySelector("[name=find]").value === "importer"`)
	b.sendForm("sponsor", "a b", "Find", "Sponsor")

	// A child shows what reaches it from above, and no button that would change nothing.
	st.Call(t, s.Operator, api.ChangeGrants, api.GrantRequest{Name: "lead", Remove: []string{"use:db"}})
	st.Call(t, s.Operator, api.Moderate, api.ActionRequest{Action: api.ActSilence, Name: "lead", Reason: "loud"})
	b.open("/principals/child")
	b.sees("Because of lead above it, this gives nothing")
	b.sees("It is silenced through one above it. lead was silenced by operator")
	b.offers("Suspend", "Suspend", "Reinstate", "Silence for 1h", "Unsilence")

	// The live token is shown however many have ended since, and warns of what ends with it.
	for range 21 {
		st.Call(t, s.Operator, api.RevokeToken, api.ByID{ID: st.Call(t, s.Operator, api.IssueToken, api.TokenRequest{Name: "lead"}).ID})
	}
	b.open("/principals/lead")
	b.because("Unsilence", "quiet now")
	b.leave(chromedp.Click(`//*[@id="ended-tokens"]//a[@rel="next"]`))
	b.until(`document.querySelectorAll("#ended-tokens li").length === 1`)
	run(b, chromedp.Click(labelled("summary", "Revoke, with 1 other")))
	b.sees("Among those who lose one: child")
	b.press("Revoke them all")
	b.sees("commons principal token issue lead")
	b.leave(chromedp.Click(labelled("a", "All that concerns it, in the log")))
	b.sees("token.revoke")

	// A family has the one button that applies, and its invite and members say that it is suspended.
	st.Call(t, s.Operator, api.Suspend, api.StandingRequest{Name: "w-3", Reason: "its own fault"})
	familyButtons := []string{"Suspend", "Reinstate"}
	b.open("/families/%s", invite.Family)
	b.offers("Suspend", familyButtons...)
	b.because("Suspend", "incident")
	b.offers("Reinstate", familyButtons...)
	b.open("/principals/w-1")
	b.sees("It is suspended through its family")
	b.offers("", "Suspend", "Reinstate")
	b.open("/invites")
	b.sees("family suspended")
	b.because("Reinstate the family", "over")
	b.sees("but w-3 stays suspended")
	b.sees("usable")

	// What is mistyped stays in its form, and is no fault of the log.
	b.open("/log")
	b.sendForm("about", "laed", "Export CSV", "no principal or resource laed")
	b.open("/log")
	run(b, chromedp.Click(labelled("summary", "Checkpoint and verification")))
	b.sendForm("checkpoint", "junk", "Verify the log", "is no checkpoint")

	export := signedIn(t, s, "").get("/log/export?format=csv&about=child")
	if export.has(t, 200, "principal:child"); strings.Contains(export.body, "solo-") {
		t.Errorf("the export has what does not concern child:\n%s", export.body)
	}
}
