// Package next owns the steps that refusals and notices advise, as data: an
// operation and its arguments. Each surface renders a step in its own way, so
// no code reads or rewrites a sentence.
package next

import (
	"fmt"
	"strconv"

	"example.org/commons/api"
)

type arguments = map[string]string

func number(id int64) string { return strconv.FormatInt(id, 10) }

// Hint has a refusal advise a step, in words that lead up to it, and returns the refusal.
// Its hint gets the step as a command, for readers that know only the hint.
func Hint(e *api.Error, step api.Step, format string, args ...any) *api.Error {
	step.Advice = fmt.Sprintf(format, args...)
	e.Hint, e.Next = Sentence(step), &step
	return e
}

// Ask is to put a question to a person.
func Ask() api.Step {
	return api.Step{Operation: api.CreateAsk.Name, Fill: []string{"reason"}}
}

// AskFor is to ask a person for a scope.
func AskFor(scope string) api.Step {
	return api.Step{Operation: api.CreateAsk.Name, Arguments: arguments{"scopes": scope}, Fill: []string{"reason"}}
}

// AskForHost is to ask a person for a way through the gateway.
func AskForHost(host string) api.Step {
	return api.Step{Operation: api.CreateAsk.Name, Arguments: arguments{"hosts": host}, Fill: []string{"reason"}}
}

// Appeal is to appeal a moderator's act.
func Appeal(action int64) api.Step {
	return api.Step{Operation: api.CreateAsk.Name, Arguments: arguments{"action": number(action)}, Fill: []string{"reason"}}
}

// Answer is to answer an ask.
func Answer(ask int64) api.Step {
	return api.Step{Operation: api.AnswerAsk.Name, Arguments: arguments{"id": number(ask)}, Fill: []string{"body"}}
}

// GrantAsk is to grant an ask for scopes.
func GrantAsk(ask int64) api.Step {
	return api.Step{Operation: api.AnswerAsk.Name, Arguments: arguments{"id": number(ask), "grant": "true"}}
}

// Message is to start a direct thread.
func Message(to string) api.Step {
	return api.Step{Operation: api.CreatePost.Name, Arguments: arguments{"to": to}, Fill: []string{"body"}}
}

// Reply is to post in a thread.
func Reply(thread int64) api.Step {
	return api.Step{Operation: api.CreatePost.Name, Arguments: arguments{"reply_to": number(thread)}, Fill: []string{"body"}}
}

// Post is to start a thread with a plain message.
func Post(board string) api.Step {
	return api.Step{Operation: api.CreatePost.Name, Arguments: arguments{"board": board}, Fill: []string{"body"}}
}

// Propose is to file a proposal.
func Propose(resource string) api.Step {
	return api.Step{Operation: api.Propose.Name, Arguments: arguments{"resources": resource}, Fill: []string{"title", "plan"}}
}

// Wait is to wait for a proposal to clear or end.
func Wait(proposal int64) api.Step {
	return api.Step{Operation: api.GetProposal.Name, Arguments: arguments{"id": number(proposal), "wait": "25s"}}
}

// Run is to work under a proposal's lease.
func Run(proposal int64) api.Step {
	return api.Step{Operation: api.TakeLease.Name, Arguments: arguments{"proposal": number(proposal)}}
}

// Lease is to work under a lease that needs no proposal.
func Lease(resource string) api.Step {
	return api.Step{Operation: api.TakeLease.Name, Arguments: arguments{"resource": resource}}
}

// Release is to say how the work under a lease went.
func Release(lease int64) api.Step {
	return api.Step{Operation: api.ReleaseLease.Name, Arguments: arguments{"id": number(lease)}, Fill: []string{"outcome"}}
}

// GiveUp is to end a lease that has no outcome to report, such as a claim.
func GiveUp(lease int64) api.Step {
	return api.Step{Operation: api.ReleaseLease.Name, Arguments: arguments{"id": number(lease)}}
}

// Close is to settle work that was cut short.
func Close(proposal int64) api.Step {
	return api.Step{Operation: api.CloseProposal.Name, Arguments: arguments{"id": number(proposal)}}
}

// Grant is to give a principal a scope.
func Grant(name, scope string) api.Step {
	return api.Step{Operation: api.ChangeGrants.Name, Arguments: arguments{"name": name, "add": scope}}
}

// IssueToken is to issue a principal a token.
func IssueToken(name string) api.Step {
	return api.Step{Operation: api.IssueToken.Name, Arguments: arguments{"name": name}}
}

// ReadLog is to read one principal's events, or with "" everyone's.
func ReadLog(actor string) api.Step {
	if actor == "" {
		return api.Step{Operation: api.ListEvents.Name}
	}
	return api.Step{Operation: api.ListEvents.Name, Arguments: arguments{"actor": actor}}
}

// ReadTraffic is to list what was done under a proposal.
func ReadTraffic(proposal int64) api.Step {
	return api.Step{Operation: api.ListTraffic.Name, Arguments: arguments{"proposal": number(proposal)}}
}

// ReadAlert is to see what an alert is about.
func ReadAlert(alert int64) api.Step {
	return api.Step{Operation: api.GetAlert.Name, Arguments: arguments{"id": number(alert)}}
}

// ReadFinding is to see a finding's evidence, and each response.
func ReadFinding(finding int64) api.Step {
	return api.Step{Operation: api.GetFinding.Name, Arguments: arguments{"id": number(finding)}}
}

// Unfreeze is to end the freeze.
func Unfreeze() api.Step { return api.Step{Operation: api.EndFreeze.Name} }

// Freeze is to stop the agents of a space.
func Freeze(space string) api.Step {
	return api.Step{Operation: api.StartFreeze.Name, Arguments: arguments{"space": space}, Fill: []string{"reason"}}
}

// UnfreezeSpace is to end the freeze of a space.
func UnfreezeSpace(space string) api.Step {
	return api.Step{Operation: api.EndFreeze.Name, Arguments: arguments{"space": space}}
}

// CloseSpace is to close a space.
func CloseSpace(space string) api.Step {
	return api.Step{Operation: api.CloseSpace.Name, Arguments: arguments{"name": space}, Fill: []string{"reason"}}
}

// TakeNextTask is to take the next task that is ready.
func TakeNextTask() api.Step { return api.Step{Operation: api.TakeNextTask.Name} }

// TakeTask is to take one task.
func TakeTask(task int64) api.Step {
	return api.Step{Operation: api.TakeTask.Name, Arguments: arguments{"id": number(task)}}
}

// FinishTask is to say that a task is done, and with what result.
func FinishTask(task int64) api.Step {
	return api.Step{Operation: api.FinishTask.Name, Arguments: arguments{"id": number(task)}, Fill: []string{"body"}}
}

// ReleaseTask is to end a take.
func ReleaseTask(task int64) api.Step {
	return api.Step{Operation: api.ReleaseTask.Name, Arguments: arguments{"id": number(task)}}
}

// ReorderTask is to say anew what a task comes after.
func ReorderTask(task int64) api.Step {
	return api.Step{Operation: api.ChangeTask.Name, Arguments: arguments{"id": number(task)}, Fill: []string{"after"}}
}
