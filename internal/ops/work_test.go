package ops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

func texts(sentences ...api.Sentence) string {
	var lines []string
	for _, s := range sentences {
		lines = append(lines, s.Text+" "+s.Page)
	}
	return strings.Join(lines, "\n")
}

func (e *estate) workOf(name string) api.Work {
	return must(do(e, api.GetWork, e.op, api.WorkRequest{Name: name})).Agents[0]
}

func (e *estate) fileTask(terms api.TaskTerms) int64 {
	return must(do(e, api.CreateTask, e.op, api.TaskRequest{Board: "general", TaskTerms: terms})).ID
}

func TestAPersonSeesWhatEachAgentDoesAndWaitsFor(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	e.resource("app", api.ResourceRequest{Mode: api.ModeLease, Match: &api.Match{Repo: "app"}})
	ada := e.agent("ada", "use:app")
	must(do(e, api.SetLabels, ada, api.LabelRequest{Branch: new("fix"), Task: new("Tidying")}))

	first, second := e.fileTask(api.TaskTerms{Title: "Log"}), e.fileTask(api.TaskTerms{Title: "Retry"})
	e.fileTask(api.TaskTerms{Title: "Document", Assignee: "ada", After: []int64{second}})
	must(do(e, api.TakeTask, e.dev, api.TaskStepRequest{ID: first}))
	must(do(e, api.FinishTask, e.dev, api.TaskStepRequest{ID: first}))
	must(do(e, api.TakeTask, e.dev, api.TaskStepRequest{ID: second, Branch: "retry"}))
	must(do(e, api.Claim, e.dev, api.ClaimRequest{Resource: "app", Paths: []string{"a.go"}}))
	e.refused(errOf(do(e, api.Claim, ada, api.ClaimRequest{Resource: "app", Paths: []string{"a.go"}})), api.CodeLeased)
	must(do(e, api.CreateAsk, ada, api.AskRequest{Reason: "Which one?"}))
	proposal := e.propose(e.dev)

	dev := e.workOf("dev")
	equal(t, fmt.Sprint(dev.Branch, dev.Files), "retry[a.go]")
	equal(t, texts(dev.Doing...), fmt.Sprintf(`Task %d, "Retry" /threads/%[1]d`, second))
	e.contains(texts(dev.Waits...), "waits for 1 approval for db from owner", fmt.Sprint("/proposals/", proposal))
	e.contains(dev.Last.Text, `"Log", is done`)
	other := e.workOf("ada")
	equal(t, other.Branch, "fix")
	e.contains(texts(other.Doing...), `own word, "Tidying"`)
	e.contains(texts(other.Waits...), "which dev has taken", `"a.go" in app, which dev has`, `an answer from operator: "Which one?"`)

	check(e.approve(e.owner, proposal))
	e.clock.Advance(time.Minute)
	lease := must(e.lease(e.dev, proposal))
	e.contains(texts(e.workOf("dev").Doing...), `Running proposal`, `("Migrate") on db`)
	check(e.report(e.dev, lease.ID, api.OutcomeFailed))
	e.contains(e.workOf("dev").Last.Text, `("Migrate") on db ended as failed`)
}

func TestWorkIsShownOnlyToThoseWhoOverseeIt(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	r := e.run("eval")
	r.join("a")
	sponsor, kid, _ := e.ask()
	agents := func(by engine.Call) (names []string) {
		for _, w := range must(do(e, api.GetWork, by, api.WorkRequest{})).Agents {
			names = append(names, w.Agent)
		}
		return names
	}
	equal(t, fmt.Sprint(agents(sponsor), len(agents(r.steward)), agents(kid), agents(e.dev)), "[kid] 1 [] []")

	for i := range 30 {
		e.agent(fmt.Sprint("idle-", i))
	}
	e.clock.Advance(time.Minute)
	must(do(e, api.Whoami, e.reviewer, api.None{}))
	check(e.SavePresence(ctx))
	all := must(do(e, api.GetWork, e.op, api.WorkRequest{}))
	equal(t, fmt.Sprintln(len(all.Agents), all.More, all.Agents[0].Agent), "20 true reviewer\n")
}

func TestADigestTellsWhatHappenedInSentences(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	stories := func(by engine.Call) map[string]string {
		told := map[string]string{}
		for _, s := range must(do(e, api.GetDigest, by, api.DigestRequest{})).Stories {
			told[s.What] = texts(s.Sentences...)
		}
		return told
	}
	e.vetoedAtWork()
	e.clock.Advance(25 * time.Hour)
	equal(t, len(stories(e.op)), 0)
	must(do(e, api.CloseProposal, e.owner, api.CloseRequest{ID: must(do(e, api.ListProposals, e.op, api.ListProposalsRequest{})).Proposals[0].ID, Outcome: api.OutcomeNotRun}))

	done, dropped, lost := e.fileTask(api.TaskTerms{Title: "Log THING"}), e.fileTask(api.TaskTerms{Title: "Skip"}), e.fileTask(api.TaskTerms{Title: "Lose"})
	must(do(e, api.TakeTask, e.dev, api.TaskStepRequest{ID: done}))
	must(do(e, api.FinishTask, e.dev, api.TaskStepRequest{ID: done, Body: "In\nlog.go"}))
	must(do(e, api.DropTask, e.op, api.TaskStepRequest{ID: dropped, Body: "Not needed"}))
	must(do(e, api.TakeTask, e.reviewer, api.TaskStepRequest{ID: lost}))
	id := e.clearedFor(2)
	must(do(e, api.ReleaseLease, e.dev, api.ReleaseRequest{ID: must(e.lease(e.dev, id)).ID, Outcome: api.OutcomeFailed, ExitCode: new(3)}))
	check(e.lift(e.reviewer, must(e.hold(e.reviewer, id, 0))))
	check(e.report(e.dev, must(e.lease(e.dev, id)).ID, api.OutcomeDone))
	must(do(e, api.Withdraw, e.dev, api.EndRequest{ID: e.propose(e.dev), Reason: "Later"}))
	e.lapsed()
	check(e.Tick(ctx))
	check(e.veto(e.owner, e.propose(e.dev)))
	must(do(e, api.Suspend, e.op, api.StandingRequest{Name: "reviewer", Reason: "Looping"}))
	sponsor, _, ask := e.ask()
	must(do(e, api.AnswerAsk, sponsor, api.AnswerRequest{ID: ask, Body: "Yes"}))
	r := e.run("eval")
	must(do(e, api.StartFreeze, r.steward, api.FreezeRequest{Space: "eval", Reason: "Drill"}))

	told := stories(e.op)
	e.contains(told["finished"], fmt.Sprintf(`dev finished task %d ("Log THING"): "In log.go" /threads/%[1]d`, done), fmt.Sprintf(`dev carried out proposal %d ("t"). /proposals/%[1]d`, id))
	e.contains(told["failed"], "with exit status 3, and had another attempt left", "dev let its lease lapse", `reviewer fell silent or was stopped, and lost task`)
	e.contains(told["stopped"], `("Skip"): "Not needed"`, "reviewer held proposal", "dev withdrew", `owner vetoed proposal`, `operator suspended reviewer: "Looping" /principals/reviewer`, "lead-eval froze all agents in eval")
	e.contains(told["decided"], "owner approved", `("Migrate") as not run`, `sam answered ask`, `("May I?"): "Yes"`)
	equal(t, strings.Split(fmt.Sprint(stories(r.steward)), "/")[0], `map[stopped:lead-eval froze all agents in eval: "Drill" `)
}
