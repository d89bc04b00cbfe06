package next

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.org/commons/api"
)

// toolCall is how the tools take a step.
type toolCall struct {
	start   string            // the tool, and any arguments that it always needs
	renamed map[string]string // its names for the operation's fields, where they differ
}

var toolCalls = map[string]toolCall{
	api.CreateAsk.Name:     {start: "ask"},
	api.CreatePost.Name:    {start: "post"},
	api.Propose.Name:       {start: "propose"},
	api.GetProposal.Name:   {start: "read", renamed: map[string]string{"id": "proposal"}},
	api.CloseProposal.Name: {start: "propose action=close"},
	api.TakeLease.Name:     {start: "lease"},
	api.ReleaseLease.Name:  {start: "lease action=release"},
	api.TakeNextTask.Name:  {start: "task action=next"},
	api.TakeTask.Name:      {start: "task action=take"},
	api.FinishTask.Name:    {start: "task action=done"},
	api.ReleaseTask.Name:   {start: "task action=release"},
	api.ChangeTask.Name:    {start: "task action=change"},
}

// ToolCall writes a step as a call of an MCP tool. A step that only people take has none.
func ToolCall(step api.Step) (string, bool) {
	tool, ok := toolCalls[step.Operation]
	if !ok {
		return "", false
	}
	call := tool.start
	for _, name := range slices.Sorted(maps.Keys(step.Arguments)) {
		call += " " + cmp.Or(tool.renamed[name], name) + "=" + step.Arguments[name]
	}
	for _, name := range step.Fill {
		call += " " + name + "=" + strings.ToUpper(name)
	}
	if step.Operation == api.CloseProposal.Name { // a proposer and an owner have a tool each
		call += " outcome=done or failed or not_run (as an owner: review action=close proposal=" + step.Arguments["id"] + ")"
	}
	return call, true
}
