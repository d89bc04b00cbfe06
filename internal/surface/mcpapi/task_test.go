package mcpapi_test

import (
	"testing"

	st "example.org/commons/internal/server/servertest"
)

func TestDividingWork(t *testing.T) {
	s := st.Start(t, st.Options{})
	lead, ada, bo := newAgent(t, s, "lead"), newAgent(t, s, "ada"), newAgent(t, s, "bo")
	first := lead.id("task", `{"action":"add","title":"Add the column","body":"Nullable.\nIt is yours.","priority":"2"}`, `Task (\d+) in general is ready.*priority 2`)
	second := lead.id("task", `{"action":"ADD","title":"Fill it","after":"`+first+`","assignee":"ada"}`, `Task (\d+) in general is waiting for task `+first+`, assigned to ada`)
	lead.call("task", `{"action":"add","title":"t","after":[9999]}`, "error.*after has 9999")
	lead.call("task", `{"action":"change","id":`+first+`,"after":[`+second+`]}`, "error.*cycle")

	ada.call("task", `{"action":"next","branch":"column"}`, `taken by ada.*on the branch "column".*\n\| Nullable.\n\| It is yours.\n.*task action=done id=`+first)
	bo.call("task", `{"action":"next"}`, "No task is ready")
	bo.call("task", `{"action":"take","id":`+first+`}`, "error.*taken by ada.*task action=next")
	ada.call("task", `{"action":"hand-over","id":`+first+`,"to":"bo","body":"The tests are left."}`, "taken by bo.*bo has been told")
	bo.call("status", "{}", "Task "+first+".*taken by bo")
	bo.call("task", `{"action":"show","task":"`+first+`"}`, `Last note, by ada:\n\| The tests are left`)
	bo.call("task", `{"action":"done","id":`+first+`,"body":"Merged."}`, "is done")
	ada.call("inbox", "{}", "task action=take id="+second)
	lead.call("task", `{"action":"list"}`, "Task "+second+" in general is ready, assigned to ada")
	lead.call("task", `{"action":"list","state":"done"}`, `Note by bo: "Merged."`)
}
