package mcpapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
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
}

// advise writes a step as a tool call, for a caller that may have no shell. One that only people take stays a command.
func advise(step api.Step) string {
	tool, ok := toolCalls[step.Operation]
	if !ok {
		return next.Sentence(step)
	}
	call := tool.start
	for _, name := range slices.Sorted(maps.Keys(step.Arguments)) {
		call += " " + cmp.Or(tool.renamed[name], name) + "=" + step.Arguments[name]
	}
	for _, name := range step.Fill {
		call += " " + name + "=" + strings.ToUpper(name)
	}
	if step.Operation == api.CloseProposal.Name { // a proposer and an owner have a tool each
		call += " outcome=done or failed (as an owner: review action=close proposal=" + step.Arguments["id"] + ")"
	}
	return step.Advice + ": " + call
}

// nextStep names the call with which a proposer goes on.
func nextStep(p api.Proposal) (t text) {
	switch p.State {
	case api.StateCleared:
		t.line("Its proposer starts with: lease proposal=%d", p.ID)
	case api.StateRunning:
		t.line("Its proposer ends it with: lease action=release id=%d outcome=done or failed", p.Lease)
	case api.StateInterrupted:
		t.line("Its proposer checks how far the work got, and resumes with: lease proposal=%d", p.ID)
		t.line("Or, if nothing is left to do: propose action=close id=%d outcome=done or failed", p.ID)
	default:
	}
	return t
}
