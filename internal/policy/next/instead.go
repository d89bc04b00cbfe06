package next

import (
	"maps"

	"example.org/commons/api"
)

// Instead gives what a reader might do who lacks the right to take a step, best first.
func Instead(step api.Step) []api.Step {
	switch {
	case step.Operation == api.CloseProposal.Name:
		reply := Reply(0)
		reply.Arguments["reply_to"] = step.Arguments["id"]
		reply.Advice = "It is for an owner to close. If you know how far it got, or it keeps you waiting, say so with"
		return []api.Step{reply}
	case step.Operation == api.AnswerAsk.Name && step.Arguments["grant"] != "":
		decline := Answer(0)
		decline.Arguments = maps.Clone(step.Arguments)
		delete(decline.Arguments, "grant")
		decline.Advice = "You cannot grant that. Leave it to an operator, or decline it with"
		return []api.Step{decline}
	}
	return nil
}
