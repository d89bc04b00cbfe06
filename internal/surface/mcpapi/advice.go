package mcpapi

import (
	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

// advise writes a step as a tool call, for a caller that may have no shell. One that only people take stays a command.
func advise(step api.Step) string {
	if call, ok := next.ToolCall(step); ok {
		return step.Advice + ": " + call
	}
	return next.Sentence(step)
}

// nextStep names the call with which a proposer goes on.
func nextStep(p api.Proposal) (t text) {
	switch p.State {
	case api.StateCleared:
		t.line("Its proposer starts with: lease proposal=%d", p.ID)
	case api.StateRunning:
		t.line("Its proposer ends it with: lease action=release id=%d outcome=done or failed or not_run", p.Lease)
	case api.StateInterrupted:
		t.line("Its proposer checks how far the work got, and resumes with: lease proposal=%d", p.ID)
		t.line("Or, if nothing is left to do: propose action=close id=%d outcome=done or failed or not_run", p.ID)
	default:
	}
	return t
}
