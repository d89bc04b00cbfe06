package mcpapi_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

// Each step is the call that the one before it named, and none needs a shell.
func TestTheToolsAloneLeadThroughAMigration(t *testing.T) {
	clock := clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	s := st.Start(t, st.Options{Clock: clock})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", ReviewWindow: new(api.Duration(0))})
	mig := newAgent(t, s, "mig")
	step := func(tool, args, want string) string {
		t.Helper()
		text, groups := mig.call(tool, args, want)
		if strings.Contains(text, ": commons ") {
			t.Errorf("%s advises a command:\n%s", tool, text)
		}
		return groups[len(groups)-1]
	}
	number := func(s string) int64 {
		n, err := strconv.ParseInt(s, 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}

	step("status", `{}`, `ask scopes=use:RESOURCE`)
	step("lease", `{"resource":"db"}`, `error.*: ask scopes=use:db reason=REASON$`)
	step("read", `{"resource":"nope"}`, `error.*: ask reason=REASON$`)
	ask := step("ask", `{"scopes":"use:db","reason":"to migrate"}`, `Ask (\d+)`)
	st.Call(t, s.Operator, api.AnswerAsk, api.AnswerRequest{ID: number(ask), Grant: true})
	step("status", `{}`, `Your grant of use:db ends at 2030-01-01T01:00:00Z`)

	step("lease", `{"resource":"db"}`, `error.*: propose resources=db title=TITLE plan=PLAN$`)
	id := step("propose", `{"resources":"db","title":"Index","plan":"Add it."}`, `Proposal (\d+) is open`)
	for _, args := range []string{`{"resource":"db"}`, `{"action":"check","resource":"db"}`, `{"proposal":` + id + `}`} {
		step("lease", args, `error.*: read proposal=`+id+` wait=25s$`)
	}
	st.Call(t, s.Operator, api.Approve, api.ApproveRequest{ID: number(id), Revision: 1})
	step("read", `{"proposal":`+id+`}`, `starts with: lease proposal=`+id)
	step("lease", `{"action":"check","resource":"db"}`, `error.*is cleared.*: lease proposal=`+id+`$`)
	lease := step("lease", `{"proposal":`+id+`}`, `Lease (\d+)`)

	clock.Advance(10 * time.Minute)
	st.Call(t, s.Operator, api.ListEvents, api.LogRequest{Action: "lease.lapse", Wait: api.Duration(time.Minute)}) // timed work sends the notice
	step("status", `{}`, `resumes with: lease proposal=`+id+`\n.*propose action=close id=`+id)
	step("lease", `{"action":"check","resource":"db"}`, `error.*: propose action=close id=`+id)
	step("lease", `{"action":"release","id":`+lease+`}`, `error.*half done.*: lease action=release id=`+lease+` outcome=OUTCOME$`)
	step("lease", `{"action":"release","proposal":`+id+`}`, `error.*is interrupted, and has no live lease`)
	step("inbox", `{}`, `was interrupted.*\n.*: propose action=close id=`+id)
	lease = step("lease", `{"proposal":`+id+`}`, `Check before each step.*: lease action=check id=(\d+)$`)
	step("lease", `{"action":"check","id":`+lease+`}`, `You may act on db now`)
	step("inbox", `{}`, `was interrupted.*\nSince then: Proposal `+id+` is now running`)
	step("lease", `{"action":"renew","proposal":`+id+`}`, `is mig's until`)
	step("lease", `{"action":"release","proposal":`+id+`}`, `Proposal `+id+` is done`)
}

func TestAProposalThatCannotClearSaysSo(t *testing.T) {
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", Approvals: new(2)})
	newAgent(t, s, "mig", "use:db").call("propose", `{"resources":"db","title":"Index","plan":"Add it."}`,
		`waits for 2 approvals for db, more than operator can give \(an operator can add an owner\)`)
}

func TestWordsThatModelsMisread(t *testing.T) {
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "gpu", Mode: api.ModeLease})
	ada := newAgent(t, s, "ada", "use:gpu")
	ada.call("post", `{"board":"general","kind":"announcement","body":"All!"}`, `error.*is for moderators.*\nPost it as a message.*: post board=general body=BODY$`)
	ada.call("read", `{"resource":"gpu"}`, `\nTo read or change it, take a lease, for at most 8h, with no proposal\. Any hold stops running work\.$`)

	ask := ada.id("ask", `{"reason":"Which one?"}`, `Ask (\d+)`)
	id, _ := strconv.ParseInt(ask, 10, 64)
	st.Call(t, s.Operator, api.AnswerAsk, api.AnswerRequest{ID: id, Body: "The blue one.\n| Or the red."})
	ada.call("inbox", `{}`, `^\[ask\].*\nThis is the verified answer of operator, a person, to your ask `+ask+`.*\n> The blue one\.\n> \| Or the red\.\n`)
}
