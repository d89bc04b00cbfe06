package console

import (
	"maps"
	"net/url"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

// offered is a next step as a page shows it: a link to the page that has its button and
// its context, or else a form of its own, or else a command.
type offered struct {
	Advice, Label string
	Link          string
	Form          *form
	Fill          []string
	Command       string
}

func (r *renderer) offer(step api.Step) (o offered, err error) {
	o.Advice = step.Advice
	switch arg := step.Arguments; step.Operation {
	case api.GetProposal.Name, api.CloseProposal.Name:
		o.Label, o.Link = "Proposal "+arg["id"], "/proposals/"+url.PathEscape(arg["id"])
	case api.AnswerAsk.Name:
		o.Label, o.Link = "Ask "+arg["id"], "/asks/"+url.PathEscape(arg["id"])
	case api.TakeTask.Name, api.FinishTask.Name, api.ReleaseTask.Name, api.ChangeTask.Name:
		o.Label, o.Link = "Task "+arg["id"], "/tasks/"+url.PathEscape(arg["id"])
	case api.ListTraffic.Name:
		o.Label, o.Link = "Its traffic", "/traffic?proposal="+url.QueryEscape(arg["proposal"])
	case api.GetAlert.Name:
		o.Label, o.Link = "Alert "+arg["id"], "/alerts/"+url.PathEscape(arg["id"])
	case api.GetFinding.Name:
		o.Label, o.Link = "Finding "+arg["id"], "/findings/"+url.PathEscape(arg["id"])
	case api.TakeNextTask.Name:
		o.Label, o.Link = "Tasks", "/tasks"
	case api.ListEvents.Name:
		o.Label, o.Link = "The log", "/log?actor="+url.QueryEscape(arg["actor"])
	case api.EndFreeze.Name:
		o.Label, o.Link = "Now", "/"
	case api.StartFreeze.Name:
		o.Label = "Freeze " + arg["space"]
	case api.CloseSpace.Name:
		o.Label, o.Link = "The space "+arg["name"], "/spaces/"+url.PathEscape(arg["name"])
	case api.CreateAsk.Name:
		o.Label = "Ask for help"
		if arg["action"] != "" {
			o.Label = "Appeal"
		}
	case api.ChangeGrants.Name:
		o.Label = "Grant " + arg["add"]
	case api.CreatePost.Name:
		o.Label = "Write to " + arg["to"]
	default:
		o.Command = next.Command(step)
	}
	if o.Link == r.r.URL.Path { // its button is on this page
		return offered{}, nil
	}
	if o.Link != "" || o.Command != "" {
		return o, nil
	}
	var pairs []any
	for _, name := range slices.Sorted(maps.Keys(step.Arguments)) {
		pairs = append(pairs, name, step.Arguments[name])
	}
	o.Fill = step.Fill
	o.Form, err = r.form(step.Operation, pairs...)
	return o, err
}
