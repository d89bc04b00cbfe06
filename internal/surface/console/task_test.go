package console_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

func TestATaskMovesAcrossTheColumns(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	ada := s.Client(s.Agent("ada"))
	b := openBrowser(t, s)
	b.open("/tasks")
	run(b, chromedp.SendKeys(labelled("summary", "New task"), "\r"))
	b.leave(chromedp.SendKeys(`//input[@name="title"]`, "Paint <b>it</b>\r"))
	b.until(`document.querySelector("#ready-tasks").innerText.includes("Paint <b>it</b>")`)

	task := st.Call(t, ada, api.TakeNextTask, api.NextTaskRequest{}).Task
	b.until(`document.querySelector("#taken-tasks").innerText.includes("ada")`)
	st.Call(t, ada, api.FinishTask, api.TaskStepRequest{ID: task.ID, Body: "Two coats."})
	b.until(`document.querySelector("#done-tasks").innerText.includes("Two coats.")`)
}

func TestABlankFieldClearsWhatATaskWaitsFor(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	s.Agent("ada")
	file := func(terms api.TaskTerms) int64 {
		return st.Call(t, s.Operator, api.CreateTask, api.TaskRequest{Board: "general", TaskTerms: terms}).ID
	}
	id := file(api.TaskTerms{Title: "Second", Assignee: "ada", After: []int64{file(api.TaskTerms{Title: "First"})}})
	signedIn(t, s, "operator").act("/", "change-task", "id", id, "after", "", "assignee", "", "priority", 3)
	if got := st.Call(t, s.Operator, api.GetTask, api.ByID{ID: id}); got.State != api.TaskReady || got.Assignee != "" || got.Priority != 3 {
		t.Errorf("%+v", got)
	}
}
