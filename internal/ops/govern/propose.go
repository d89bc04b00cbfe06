package govern

import (
	"encoding/json"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// propose files a proposal, and asks those who must review it.
var propose = &engine.Op[api.ProposeRequest, api.Proposal, policy.Proposal]{
	Route: api.Propose, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Authorize: func(v *engine.View, in api.ProposeRequest) (policy.Proposal, error) {
		names, err := policy.ParseNames("resources", in.Resources)
		if err != nil {
			return policy.Proposal{}, err
		}
		slices.Sort(names)
		resources, err := engine.Each(names, func(name string) (policy.Resource, error) { return Resource(v, "resources", name) })
		if err != nil {
			return policy.Proposal{}, err
		}
		return policy.NewProposal(v.Actor, resources, in)
	},
	Apply: func(w *engine.Writer, in api.ProposeRequest, p policy.Proposal) (_ int64, err error) {
		if p.Pins, err = pins(w.View, nil, in.Pins); err != nil {
			return 0, err
		}
		p.ID = w.NextID()
		return revise(w, nil, p, in.Plan)
	},
	Show: func(v *engine.View, _ api.ProposeRequest, _ policy.Proposal) (api.Proposal, error) {
		return showProposalByID(v, v.Result)
	},
}

// amend makes a new revision, which voids the approvals and restarts the window.
var amend = &engine.Op[api.AmendRequest, api.Proposal, policy.Case]{
	Route: api.Amend, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Authorize: func(v *engine.View, in api.AmendRequest) (policy.Case, error) {
		return caseFor(v, in.ID, policy.Case.MayAmend)
	},
	Apply: func(w *engine.Writer, in api.AmendRequest, c policy.Case) (int64, error) {
		p, err := c.Amended(in)
		if err != nil {
			return 0, err
		}
		if in.Pins != nil {
			if p.Pins, err = pins(w.View, c.Pins, in.Pins); err != nil {
				return 0, err
			}
		}
		earlierPlan, err := w.Tx.Text(c.Version, event.TextBody)
		if err != nil {
			return 0, err
		}
		plan := policy.UnlessBlank(in.Plan, earlierPlan)
		if plan == earlierPlan && p.SameTerms(c.Proposal) {
			return 0, api.Invalid("plan", "or another field must differ from revision %d", p.Revision)
		}
		if !slices.Equal(p.Command, c.Command) { // a hold on it now binds other twins
			w.Wake(resourceTopics(p.Resources...)...)
		}
		return revise(w, c.Pins, p, plan)
	},
	Show: showChanged[api.AmendRequest],
}

func pinned(pins []api.Pinned, file int64) bool {
	return slices.ContainsFunc(pins, func(p api.Pinned) bool { return p.File == file })
}

// pins takes each digest from the upload itself.
func pins(v *engine.View, before []api.Pinned, asked []api.PinnedFile) (out []api.Pinned, err error) {
	for _, pin := range asked {
		f, err := board.Upload(v, pin.File)
		if err != nil {
			return nil, err
		}
		if !pinned(before, pin.File) {
			if err := f.MayAttach(v.Actor, v.Now); err != nil {
				return nil, err
			}
		}
		if out, err = policy.Pin(out, pin, f.SHA256); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// revise publishes p as its next revision, which may be its first. Files that were not pinned before go on its post.
func revise(w *engine.Writer, pinnedBefore []api.Pinned, p policy.Proposal, plan string) (int64, error) {
	p.Revision++
	p.Version, p.RevisedAt, p.Approvals, p.Failures = w.NextID(), w.Now, nil, 0
	c, err := caseOf(w.View, p)
	if err != nil {
		return 0, err
	}
	texts, err := terms(p, plan)
	if err != nil {
		return 0, err
	}
	attempts := ""
	if p.Retries > 0 {
		attempts = fmt.Sprintf(", for up to %d attempts", p.Attempts())
	}
	texts = append(texts, event.Notice("Revision %d of proposal %d, on %s%s. %s", p.Revision, p.ID, words.List(p.Resources, "and"), attempts, progress(c)))
	asked := c.Assess().WaitingFor
	filed := &event.ProposalFiled{
		Posted: event.Posted{Board: p.Board}, Revision: p.Revision, Awaits: c.Humans(asked),
		Resources: p.Resources, Paths: p.Paths, Pins: p.Pins, Requests: p.Requests.Strings(), Duration: api.Duration(p.Duration), Attempts: p.StatedAttempts(),
	}
	d := verdict(p, api.PostAmend, (*event.ProposalAmended)(filed), texts...)
	if p.Revision == 1 {
		d.Event, d.Kind, d.Thread.ID = filed, api.PostProposal, 0
	}
	d.To = policy.Recipients(api.ItemReview, slices.Concat(asked, c.ActiveOwners())...)
	for _, pin := range p.Pins {
		if !pinned(pinnedBefore, pin.File) {
			d.Files = append(d.Files, pin.File)
		}
	}
	return record(w, p, d)
}

// terms gives all the words of a revision that its proposer chose.
func terms(p policy.Proposal, plan string) (event.Texts, error) {
	texts := event.Texts{event.Said(event.TextTitle, "title", p.Title), event.Said(event.TextBody, "plan", plan), event.Names("paths", p.Paths...)}
	texts = append(texts, event.Names("requests", p.Requests.Strings()...))
	for _, pin := range p.Pins {
		texts = append(texts, event.Names("pins", pin.Path))
	}
	if p.Command == nil {
		return texts, nil
	}
	command, err := json.Marshal(p.Command)
	return append(texts, event.Said(event.TextCommand, "command", string(command))), err
}
