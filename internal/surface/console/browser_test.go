package console_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

// withProposal starts a server on which an agent has proposed a command.
func withProposal(t *testing.T, command ...string) (s *st.Server, token string, p api.Proposal) {
	t.Helper()
	s = st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", ReviewWindow: new(api.Duration(0))})
	token = s.Agent("migrator", "use:db")
	return s, token, st.Call(t, s.Client(token), api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: "Backfill", Plan: "In batches.", Command: command})
}

func TestApproveThenVetoARunningCommand(t *testing.T) {
	t.Parallel()
	command := []string{st.Program(t, "sh"), "-c", "echo started; exec sleep 600"}
	s, token, p := withProposal(t, command...)
	b := openBrowser(t, s)
	b.leave(chromedp.Click(labelled("a", "Backfill")))
	b.press("Approve revision 1")
	b.sees("cleared")

	running := exec.CommandContext(t.Context(), os.Args[0], append([]string{"run", "--proposal", fmt.Sprint(p.ID), "--"}, command...)...)
	running.Env = append(os.Environ(), "BE_COMMONS=1", "COMMONS_URL="+s.URL, "COMMONS_TOKEN="+token)
	running.Stderr = t.Output()
	out, err := running.StdoutPipe()
	if err != nil || running.Start() != nil {
		t.Fatal("cannot start commons run", err)
	}
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "started\n" {
		t.Fatalf("the command said %q", line)
	}
	b.open("/")
	b.because("Veto", "It locks the table")
	if _ = running.Wait(); running.ProcessState.ExitCode() != 125 {
		t.Errorf("commons run: %v, want exit status 125", running.ProcessState)
	}
	b.sees("No lease is live")
	b.open("/threads/%d", p.ID)
	b.until(`document.querySelector(".verdict.veto").innerText.includes("It locks the table")`)
	b.because("Close as failed", "Rolled back")
	if st.Call(t, s.Operator, api.GetProposal, api.ProposalRequest{ID: p.ID}).Blocking {
		t.Error("the closed proposal still blocks")
	}
}

func TestAnApprovalIsForTheRevisionOnTheScreen(t *testing.T) {
	t.Parallel()
	s, token, p := withProposal(t, "true")
	b := openBrowser(t, s)
	b.open("/proposals/%d", p.ID)
	st.Call(t, s.Client(token), api.Amend, api.AmendRequest{ID: p.ID, Plan: "Drop it all."})
	b.sees("This proposal has been amended")
	run(b, chromedp.Click(labelled("button", "Approve revision 1")))
	run(b, chromedp.WaitVisible(labelled("b", "That was not done:")))
	if got := st.Call(t, s.Operator, api.GetProposal, api.ProposalRequest{ID: p.ID}); len(got.Approvals) > 0 {
		t.Errorf("revision 2 is approved: %+v", got.Approvals)
	}
	b.open("/proposals/%d", p.ID)
	b.until(`document.querySelector(".diff del").innerText === "In batches." && document.querySelector(".diff ins").innerText === "Drop it all."`)
}

func TestAnOperatorsRound(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "cache", Mode: api.ModeOpen})
	ada, bob := s.Client(s.Agent("ada")), s.Client(s.Agent("bob"))
	gate := func() api.Code {
		_, err := client.Call(t.Context(), ada, api.Gate, api.GateRequest{Resource: "cache"})
		return api.CodeOf(err)
	}
	b := openBrowser(t, s)

	// An ask arrives with no reload, and is granted.
	before := gate()
	st.Call(t, ada, api.CreateAsk, api.AskRequest{Reason: "May I clear it?", Scopes: []string{"use:cache"}})
	b.sees("May I clear it?")
	b.open("%s", run(b, chromedp.Evaluate[string](`document.querySelector("#needs .title").pathname`)))
	b.press("Grant")
	if after := gate(); before == "" || after != "" {
		t.Errorf("the gate said %q before the grant, and %q after", before, after)
	}

	b.press("Freeze all agents")
	b.sees("Every agent is frozen")
	frozen := gate()
	b.press("Unfreeze")
	if thawed := gate(); frozen != api.CodeFrozen || thawed != "" {
		t.Errorf("the gate said %q in the freeze, and %q after", frozen, thawed)
	}

	// A post arrives with no reload, and what is being typed stays.
	thread := st.Call(t, ada, api.CreatePost, api.PostRequest{Board: "general", Body: "First"}).ID
	b.open("/threads/%d", thread)
	run(b, chromedp.SendKeys(`//form[@id="reply"]/textarea`, "My draft"))
	spam := st.Call(t, ada, api.CreatePost, api.PostRequest{ReplyTo: thread, Body: "Buy my tokens"}).ID
	b.sees("Buy my tokens")
	file := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(file, []byte("notes"), 0o600); err != nil {
		t.Fatal(err)
	}
	run(b, chromedp.SetUploadFiles(`//input[@type="file"]`, []string{file}))
	b.press("Post")
	if last := st.Call(t, bob, api.GetThread, api.ThreadRequest{ID: thread}).Posts[2]; last.Body != "My draft" || len(last.Files) != 1 || last.Files[0].Size != 5 {
		t.Errorf("the reply is %+v", last)
	}

	st.Call(t, bob, api.CreateReport, api.ReportRequest{Post: spam, Reason: "Spam"})
	b.open("/moderation")
	b.because("Hide", "It is spam")
	b.sees("The queue is empty")
	if got := st.Call(t, bob, api.GetPost, api.ByID{ID: spam}); !got.Hidden || got.Body != "" {
		t.Errorf("a member still gets %+v", got)
	}
}
