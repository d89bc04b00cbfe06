package console

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/input"
)

// form describes a button that performs an operation, with the fields that are already known.
type form struct {
	Operation, Label, Tone string
	Hidden                 []field
}

// newForm takes pairs of a field and its value. It fails the page if the registry has no such operation or field.
func (s *console) newForm(operation, label, tone string, pairs ...any) (form, error) {
	f := form{Operation: operation, Label: label, Tone: tone}
	op := s.node.Operation(operation)
	if op == nil {
		return f, fmt.Errorf("a form names the unknown operation %s", operation)
	}
	fields := input.SchemaOf(op.Describe().In).Properties
	for pair := range slices.Chunk(pairs, 2) {
		name := fmt.Sprint(pair[0])
		if fields[name] == nil && !strings.HasPrefix(name, "_") {
			return f, fmt.Errorf("a form gives %s the unknown field %s", operation, name)
		}
		f.Hidden = append(f.Hidden, field{name, fmt.Sprint(pair[1])})
	}
	return f, nil
}

// offered is a next step as a page shows it: a link to the page that has its
// button and its context, or else a form of its own, or else a command.
type offered struct {
	Advice, Label string
	Link          string
	Form          *form
	Fill          []string
	Command       string
}

func (s *console) offer(step api.Step) offered {
	o, arg := offered{Advice: step.Advice}, step.Arguments
	switch step.Operation {
	case api.GetProposal.Name, api.CloseProposal.Name:
		o.Label, o.Link = "Proposal "+arg["id"], "/proposals/"+url.PathEscape(arg["id"])
	case api.AnswerAsk.Name:
		o.Label, o.Link = "Ask "+arg["id"], "/asks/"+url.PathEscape(arg["id"])
	case api.TakeTask.Name, api.FinishTask.Name, api.ReleaseTask.Name, api.ChangeTask.Name:
		o.Label, o.Link = "Task "+arg["id"], "/tasks/"+url.PathEscape(arg["id"])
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
		o.Label = "Ask"
	case api.ChangeGrants.Name:
		o.Label = "Grant " + arg["add"]
	case api.CreatePost.Name:
		o.Label = "Write to " + arg["to"]
	default:
		o.Command = next.Command(step)
	}
	if o.Link != "" || o.Command != "" {
		return o
	}
	o.Form, o.Fill = &form{Operation: step.Operation}, step.Fill
	for _, name := range slices.Sorted(maps.Keys(arg)) {
		o.Form.Hidden = append(o.Form.Hidden, field{name, arg[name]})
	}
	return o
}
