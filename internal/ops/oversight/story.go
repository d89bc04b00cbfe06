package oversight

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

const (
	finished = "finished"
	failed   = "failed"
	stopped  = "stopped"
	decided  = "decided"

	sentencesInStory = 10
)

// turns are the events that a digest tells of. The store has an index of just these.
var turns = []event.Event{
	&event.TaskDone{}, &event.TaskDropped{}, &event.TaskLapsed{}, &event.LeaseReleased{}, &event.LeaseLapsed{}, &event.LeaseCut{},
	&event.ProposalApproved{}, &event.ProposalVetoed{}, &event.ProposalWithdrawn{}, &event.ProposalClosed{},
	&event.HoldPlaced{}, &event.FreezeStarted{}, &event.PrincipalSuspended{}, &event.FamilySuspended{},
	&event.AskClosed{State: api.AskAnswered}, &event.AskClosed{State: api.AskGranted}, &event.AskClosed{State: api.AskDeclined},
}

// turn is how an event is told: under which heading, and in what words. In those, THING stands for what it is about.
type turn struct {
	event       store.Event
	story, text string
}

func digestStories(v *engine.View, d *api.Digest) error {
	byStory := map[string][]turn{}
	for _, kind := range turns {
		look := store.Window{Limit: sentencesInStory + 1}
		if strings.HasPrefix(event.Action(kind), "lease.") { // most of these may be of files, and are not told
			look.Limit = engine.LongestPage
		}
		found, err := v.Tx.Turns(event.Action(kind), d.Space, d.Since, look)
		if err != nil {
			return err
		}
		for _, stored := range found {
			e, err := event.Decode(stored.Action, stored.Details)
			if err != nil {
				return err
			}
			t := turn{event: stored}
			t.story, t.text = t.tell(e)
			byStory[t.story] = append(byStory[t.story], t)
		}
	}
	for _, what := range []string{finished, failed, stopped, decided} {
		all := byStory[what]
		if len(all) == 0 {
			continue
		}
		slices.SortFunc(all, func(a, b turn) int { return int(b.event.ID - a.event.ID) })
		sentences, err := engine.Each(all[:min(len(all), sentencesInStory)], func(t turn) (api.Sentence, error) { return t.sentence(v) })
		if err != nil {
			return err
		}
		d.Stories = append(d.Stories, api.Story{What: what, Sentences: sentences, More: len(all) > sentencesInStory})
	}
	return nil
}

// tell gives no story for an event that is too small to tell.
func (t turn) tell(e event.Event) (story, text string) {
	by := t.event.Actor
	switch e := e.(type) {
	case *event.TaskDone:
		return finished, by + " finished THING"
	case *event.TaskDropped:
		return stopped, by + " dropped THING"
	case *event.TaskLapsed:
		return failed, e.Taker + " fell silent or was stopped, and lost THING"
	case *event.LeaseReleased:
		return t.tellRelease(e)
	case *event.LeaseLapsed:
		return t.onlyOfProposal(failed), e.Holder + " let its lease lapse in the middle of THING"
	case *event.LeaseCut:
		return t.onlyOfProposal(stopped), e.Holder + " was cut off in the middle of THING"
	case *event.ProposalApproved:
		return decided, by + " approved THING"
	case *event.ProposalVetoed:
		return stopped, by + " vetoed THING"
	case *event.ProposalWithdrawn:
		return stopped, by + " withdrew THING"
	case *event.ProposalClosed:
		return decided, by + " closed THING as " + inWords(e.Outcome)
	case *event.HoldPlaced:
		return stopped, by + " held THING"
	case *event.FreezeStarted:
		return stopped, by + " froze all agents" + inSpace(e.Space)
	case *event.PrincipalSuspended, *event.FamilySuspended:
		return stopped, by + " suspended THING"
	case *event.AskClosed:
		return decided, by + " " + strings.TrimPrefix(t.event.Action, "ask.") + " THING"
	}
	return "", ""
}

func (t turn) onlyOfProposal(story string) string {
	if kind, _ := event.Target(t.event.Target).Split(); kind != event.OnProposal {
		return ""
	}
	return story
}

func (t turn) tellRelease(e *event.LeaseReleased) (story, text string) {
	by, what := t.event.Actor, "THING"
	if t.onlyOfProposal(finished) == "" {
		if what = "a command on THING"; e.ExitCode == nil {
			return "", ""
		}
	}
	switch e.Outcome {
	case api.OutcomeDone:
		return finished, by + " carried out " + what
	case api.OutcomeFailed:
		text = by + " failed at " + what
		if e.ExitCode != nil {
			text += fmt.Sprintf(" with exit status %d", *e.ExitCode)
		}
		if e.Retry {
			text += ", and had another attempt left"
		}
		return failed, text
	case api.OutcomeNotRun:
		return stopped, by + " ended " + what + " without running it"
	default:
		return stopped, by + " interrupted " + what
	}
}

func inWords(outcome api.Outcome) string { return strings.ReplaceAll(string(outcome), "_", " ") }

func (t turn) sentence(v *engine.View) (api.Sentence, error) {
	kind, name := event.Target(t.event.Target).Split()
	thing, page := name, "/log"
	var err error
	switch kind {
	case event.OnProposal, event.OnAsk, event.OnThread:
		page = "/" + string(kind) + "s/" + name
		thing, err = titled(v, kind, name)
	case event.OnPrincipal, event.OnResource:
		page = "/" + string(kind) + "s/" + name
	default:
		if t.event.Action == event.Action(&event.FamilySuspended{}) { // whose target is its origin
			thing, page = "the family "+t.event.Target, "/families/"+t.event.Target
		}
	}
	if err != nil {
		return api.Sentence{}, err
	}
	why, err := v.Tx.ShownText(t.event.ID, event.TextBody)
	ending := "."
	if why != "" {
		ending = ": " + words.Quote(why)
	}
	return api.Sentence{Text: strings.Replace(t.text, "THING", thing, 1) + ending, Page: page, At: t.event.Time}, err
}

// titled names a proposal, an ask or a task by its id and the start of its words.
func titled(v *engine.View, kind event.TargetKind, name string) (string, error) {
	id, err := strconv.ParseInt(name, 10, 64)
	if err != nil {
		return "", err
	}
	var title string
	switch kind {
	case event.OnProposal:
		var p policy.Proposal
		p, err = v.Tx.Proposal(id)
		name, title = "proposal "+name, p.Title
	case event.OnAsk:
		name = "ask " + name
		title, err = v.Tx.ShownText(id, event.TextBody)
	default:
		name = "task " + name
		title, err = v.Tx.ShownText(id, event.TextTitle)
	}
	if title == "" {
		return name, err
	}
	return name + " (" + words.Quote(words.Excerpt(title, 80)) + ")", err
}
