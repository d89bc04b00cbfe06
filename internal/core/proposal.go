package core

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

// Propose files a proposal, and asks those who must review it.
func (c *Core) Propose(ctx context.Context, call Call, in api.ProposeRequest) (api.Proposal, error) {
	return write(ctx, c, call, api.Propose, in, posting, func(w *writer) (out api.Proposal, err error) {
		names, err := policy.ParseNames("resources", in.Resources)
		if err != nil {
			return out, err
		}
		slices.Sort(names)
		resources, err := each(names, func(name string) (policy.Resource, error) { return w.resource("resources", name) })
		command, commandErr := policy.ParseCommand(in.Command)
		paths, pathsErr := policy.ParsePaths("paths", in.Paths)
		if err := cmp.Or(err, policy.MayPropose(w.actor, resources), required("title", in.Title), required("plan", in.Plan), commandErr, pathsErr); err != nil {
			return out, err
		}
		id, err := w.once(func() (int64, error) {
			pins, err := w.pins(nil, in.Pins)
			if err != nil {
				return 0, err
			}
			return w.revise(nil, policy.Proposal{
				ID: w.nextID(), Proposer: w.actor.Name(), Board: resources[0].Board, Resources: names, CreatedAt: w.now,
				Title: in.Title, Command: command, Paths: paths, Pins: pins, Duration: cmp.Or(in.Duration.Std(), policy.DefaultDuration),
			}, in.Plan)
		})
		if err != nil {
			return out, err
		}
		return w.showProposalByID(id)
	})
}

// Amend makes a new revision, which voids the approvals and restarts the window.
func (c *Core) Amend(ctx context.Context, call Call, in api.AmendRequest) (api.Proposal, error) {
	return write(ctx, c, call, api.Amend, in, posting, func(w *writer) (api.Proposal, error) {
		return w.onProposal(in.ID, policy.Case.MayAmend, func(c policy.Case) (int64, error) {
			plan, err := w.tx.Text(c.Version, store.TextBody)
			command, commandErr := policy.ParseCommand(in.Command)
			paths, pathsErr := policy.ParsePaths("paths", in.Paths)
			if err := cmp.Or(err, c.Amendable(), commandErr, pathsErr); err != nil {
				return 0, err
			}
			p := c.Proposal
			p.Title, p.Duration = unlessBlank(in.Title, p.Title), cmp.Or(in.Duration.Std(), p.Duration)
			if in.Command != nil {
				p.Command = command
			}
			if in.Paths != nil {
				p.Paths = paths
			}
			if in.Pins != nil {
				if p.Pins, err = w.pins(c.Pins, in.Pins); err != nil {
					return 0, err
				}
			}
			if unlessBlank(in.Plan, plan) == plan && p.SameTerms(c.Proposal) {
				return 0, api.Invalid("plan", "or another field must differ from revision %d", p.Revision)
			}
			return w.revise(c.Pins, p, unlessBlank(in.Plan, plan))
		})
	})
}

func unlessBlank(s, otherwise string) string {
	if strings.TrimSpace(s) == "" {
		return otherwise
	}
	return s
}

func pinned(pins []api.Pinned, file int64) bool {
	return slices.ContainsFunc(pins, func(p api.Pinned) bool { return p.File == file })
}

// pins takes each digest from the upload itself.
func (v *view) pins(before []api.Pinned, asked []api.PinnedFile) (pins []api.Pinned, err error) {
	for _, pin := range asked {
		f, err := v.tx.File(pin.File)
		if errors.Is(err, store.ErrNotFound) {
			err = policy.NotAttachable(pin.File)
		} else if err == nil && !pinned(before, pin.File) {
			err = f.MayAttach(v.actor, v.now)
		}
		if err == nil {
			pins, err = policy.Pin(pins, pin, f.SHA256)
		}
		if err != nil {
			return nil, err
		}
	}
	return pins, nil
}

// revise publishes p as its next revision, which may be its first. Files that were not pinned before go on its post.
func (w *writer) revise(before []api.Pinned, p policy.Proposal, plan string) (int64, error) {
	p.Revision, p.Version, p.RevisedAt, p.Approvals = p.Revision+1, w.nextID(), w.now, nil
	c, err := w.caseOf(p)
	if err != nil {
		return 0, err
	}
	d := verdict(p, api.PostAmend, "proposal.amend",
		text{store.TextTitle, "title", p.Title}, text{store.TextBody, "plan", plan},
		notice("Revision %d of proposal %d, on %s. %s", p.Revision, p.ID, words.List(p.Resources, "and"), progress(c)))
	if p.Command != nil {
		command, err := json.Marshal(p.Command)
		if err != nil {
			return 0, err
		}
		d.texts = append(d.texts, text{store.TextCommand, "command", string(command)})
	}
	if p.Revision == 1 {
		d.kind, d.action, d.thread.ID = api.PostProposal, "proposal.create", 0
	}
	d.details.Board, d.details.Resources, d.details.Paths, d.details.Duration = p.Board, p.Resources, p.Paths, api.Duration(p.Duration)
	asked := c.Assess().WaitingFor
	d.to, d.details.Awaits = recipients(api.ItemReview, slices.Concat(asked, c.ActiveOwners())...), c.Humans(asked)
	d.details.Pins = p.Pins
	for _, pin := range p.Pins {
		if !pinned(before, pin.File) {
			d.files = append(d.files, pin.File)
		}
	}
	if err := w.actor.MaySpeak(p.Board); err != nil {
		return 0, err
	}
	_, err = w.screened(d.words(), func() (int64, error) { return w.record(p, d) })
	return p.Version, err
}

// GetProposal shows a proposal, or waits while it is open or held.
func (c *Core) GetProposal(ctx context.Context, call Call, in api.ProposalRequest) (api.Proposal, error) {
	return readUntil(ctx, c, call, api.GetProposal.Name, in.Wait, func(v *view) (api.Proposal, *watch, error) {
		c, err := v.proposal(in.ID)
		if err != nil {
			return api.Proposal{}, nil, err
		}
		out, err := v.showProposal(c)
		if out.State != api.StateOpen && out.State != api.StateHeld {
			return out, nil, err
		}
		return out, v.watch(c.Assess().ChangesAt, resourceTopics(c.Resources)...), err
	})
}

// ListProposals lists the proposals that the caller can read.
func (c *Core) ListProposals(ctx context.Context, call Call, in api.ListProposalsRequest) (api.ProposalList, error) {
	return read(ctx, c, call, api.ListProposals.Name, func(v *view) (api.ProposalList, error) { return v.listProposals(in) })
}

func (v *view) listProposals(in api.ListProposalsRequest) (out api.ProposalList, err error) {
	resource, resourceErr := v.resourceFilter(in.Resource)
	proposer, proposerErr := policy.ParseFilter("proposer", in.Proposer)
	if err := cmp.Or(resourceErr, proposerErr); err != nil {
		return out, err
	}
	filter := store.ProposalFilter{Resource: resource, Proposer: proposer, Settled: in.All}
	out.Proposals, out.Next, err = pageOf(source[policy.Proposal]{
		fetch: func(w store.Window) ([]policy.Proposal, error) { return v.tx.Proposals(filter, w) },
		id:    func(p policy.Proposal) int64 { return p.ID },
		keep:  func(p policy.Proposal) (bool, error) { return v.readable(p.Thread()) },
	}, in.Page, func(p policy.Proposal) (api.Proposal, error) { return v.showProposalByID(p.ID) })
	return out, err
}
