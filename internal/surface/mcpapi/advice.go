package mcpapi

import (
	"regexp"
	"strings"

	"example.org/commons/api"
)

// toolCalls has the tool call for each command that the core advises an agent to run.
var toolCalls = []struct{ command, call string }{
	{`wait (\d+)`, "read proposal=$1 wait=25s"},
	{`close (\d+)`, "propose action=close id=$1 outcome=done or failed (as an owner: review action=close proposal=$1)"},
	{`dm ([\w.-]+) MESSAGE`, "post to=$1 body=MESSAGE"},
	{`ask REASON`, "ask reason=REASON"},
	{`ask --scopes '([\w.:*-]+)' REASON`, "ask scopes=$1 reason=REASON"},
	{`ask --action (\w+) REASON`, "ask action=$1 reason=REASON"},
	{`propose ([\w.-]+) --title TITLE --plan PLAN -- COMMAND`, "propose resources=$1 title=TITLE plan=PLAN"},
	{`run --(proposal|resource) ([\w.-]+) -- COMMAND`, "lease $1=$2"},
	{`lease release (\d+) --outcome OUTCOME`, "lease action=release id=$1 outcome=OUTCOME"},
}

// withTools rewrites the command that ends a hint or a notice, for a caller that
// may have no shell. A principal's words are quoted there, and so never end one.
func withTools(advice string) string {
	const program = ": commons "
	at := strings.LastIndex(advice, program)
	if at < 0 {
		return advice
	}
	command := advice[at+len(program):]
	for _, c := range toolCalls {
		// Compiled here, since most starts of the binary serve no tool.
		if form := regexp.MustCompile("^" + c.command + "$"); form.MatchString(command) {
			return advice[:at] + ": " + form.ReplaceAllString(command, c.call)
		}
	}
	return advice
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
