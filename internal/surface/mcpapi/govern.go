package mcpapi

import (
	"cmp"
	"context"
	"slices"

	"example.org/commons/api"
)

type proposeArgs struct {
	Action    string           `json:"action,omitempty" enum:"file,amend,withdraw,close" doc:"file unless set. amend voids approvals. close settles your interrupted work."`
	ID        int64            `json:"id,omitempty" alias:"proposal" minimum:"0" doc:"The proposal, except to file."`
	Resources []string         `json:"resources,omitempty" alias:"resource"`
	Title     string           `json:"title,omitempty"`
	Plan      string           `json:"plan,omitempty" doc:"What you will do, what could go wrong, and how to undo it."`
	Command   []string         `json:"command,omitzero" doc:"The exact command, one argument an item."`
	Paths     []string         `json:"paths,omitzero" doc:"The whole resource unless set."`
	Pins      []api.PinnedFile `json:"pins,omitzero" doc:"Uploads for reviewers; commons run refuses if one has changed."`
	Requests  []string         `json:"requests,omitzero" doc:"As in PUT /pkg/*. The gateway passes no other write."`
	Duration  api.Duration     `json:"duration,omitempty" doc:"How long the work may take; 1h unless set."`
	Attempts  int              `json:"attempts,omitempty" doc:"Runs before a failure ends it."`
	Reason    string           `json:"reason,omitempty" doc:"To withdraw or close."`
	Outcome   api.Outcome      `json:"outcome,omitempty" enum:"done,failed,not_run" doc:"To close."`
	Keyed
}

func proposeTool() tool {
	return newTool("propose", ends,
		"Ask for consent before you act on a shared resource. To file, give resources, title and plan. Then wait with read proposal=ID wait=25s, and take the lease once it is cleared.",
		func(ctx context.Context, c caller, args proposeArgs) (text, error) {
			action := args.Action
			args.Action = ""
			switch action {
			case "amend":
				return perform(ctx, c, api.Amend, args, proposalLine)
			case "withdraw":
				return perform(ctx, c, api.Withdraw, args, proposalLine)
			case "close":
				return perform(ctx, c, api.CloseProposal, args, proposalLine)
			}
			if args.ID != 0 {
				return nil, api.Invalid("action", "must be amend, withdraw or close when id is given")
			}
			return perform(ctx, c, api.Propose, args, proposalLine)
		})
}

type reviewArgs struct {
	Action      string       `json:"action,omitzero" required:"true" enum:"approve,hold,lift,veto,close"`
	Proposal    int64        `json:"proposal,omitempty" minimum:"0"`
	Resource    string       `json:"resource,omitempty" doc:"To hold all of it, as its owner."`
	ID          int64        `json:"id,omitempty" alias:"hold" minimum:"0" doc:"The hold to lift; yours on the proposal or resource unless set."`
	Revision    int          `json:"revision,omitempty" doc:"To approve: the revision that you read."`
	Reason      string       `json:"reason,omitempty" doc:"Needed to hold or veto."`
	TTL         api.Duration `json:"ttl,omitempty" doc:"Of a hold; 15m unless set."`
	Outcome     api.Outcome  `json:"outcome,omitempty" enum:"done,failed,not_run" doc:"To close."`
	WaiveWindow bool         `json:"waive_window,omitempty" doc:"Operators only."`
	Keyed
}

func reviewTool() tool {
	return newTool("review", ends,
		"Give a verdict on a proposal. hold pauses it, even while it runs, and lift ends the hold. approve is for owners. veto ends it for good. close, by an owner, unblocks a resource after interrupted work.",
		review)
}

func review(ctx context.Context, c caller, args reviewArgs) (text, error) {
	action := args.Action
	args.Action = ""
	if action != "approve" {
		args.Revision = 0 // naming the revision must not get a stop refused
	}
	if action == "lift" {
		return lift(ctx, c, args)
	}
	// Over HTTP, the proposal is called id.
	if args.ID != 0 && args.Proposal != 0 && args.ID != args.Proposal {
		return nil, api.Invalid("id", "names a hold, and goes only with lift")
	}
	args.Proposal, args.ID = cmp.Or(args.Proposal, args.ID), 0
	if action == "hold" {
		return perform(ctx, c, api.PlaceHold, args, holdLine)
	}
	if args.Proposal == 0 {
		return nil, api.Invalid("proposal", "is required to %s", action)
	}
	args.ID, args.Proposal = args.Proposal, 0
	switch action {
	case "approve":
		return perform(ctx, c, api.Approve, args, proposalLine)
	case "veto":
		return perform(ctx, c, api.Veto, args, proposalLine)
	}
	return perform(ctx, c, api.CloseProposal, args, proposalLine)
}

func lift(ctx context.Context, c caller, args reviewArgs) (t text, err error) {
	if args.ID == 0 {
		if args.ID, err = ownHold(ctx, c, args.Proposal, args.Resource); err != nil {
			return nil, err
		}
	}
	args.Proposal, args.Resource = 0, ""
	return perform(ctx, c, api.LiftHold, args, holdLine)
}

// ownHold finds the caller's standing hold on a proposal or a resource.
func ownHold(ctx context.Context, c caller, proposal int64, resource string) (int64, error) {
	me, err := do(ctx, c, api.Whoami, api.None{})
	if err != nil {
		return 0, err
	}
	var holds []api.Hold
	if proposal != 0 {
		p, err := do(ctx, c, api.GetProposal, api.ProposalRequest{ID: proposal})
		if err != nil {
			return 0, err
		}
		holds = p.Holds
	} else if resource != "" {
		r, err := do(ctx, c, api.GetResource, api.ByName{Name: resource})
		if err != nil {
			return 0, err
		}
		holds = r.Holds
	}
	i := slices.IndexFunc(holds, func(h api.Hold) bool { return h.By == me.Name && h.Proposal == proposal })
	if i < 0 {
		return 0, api.Invalid("id", "is required, unless a hold of yours stands on the proposal or resource").WithHint("status lists the holds.")
	}
	return holds[i].ID, nil
}

type leaseArgs struct {
	Action   string       `json:"action,omitempty" enum:"take,renew,release,check" doc:"take unless set. check asks whether you may act now, under id or on resource."`
	Proposal int64        `json:"proposal,omitempty" minimum:"0" doc:"To take: your cleared proposal."`
	Resource string       `json:"resource,omitempty" doc:"To take one that needs no proposal, check, or release your file claims."`
	ID       int64        `json:"id,omitempty" alias:"lease" minimum:"0" doc:"The lease."`
	Paths    []string     `json:"paths,omitempty" alias:"path" doc:"Files or folders; the whole resource unless set."`
	Shared   bool         `json:"shared,omitempty"`
	TTL      api.Duration `json:"ttl,omitempty" doc:"5m unless set."`
	Wait     patience     `json:"wait,omitempty" doc:"Queue for it, as in 25s."`
	Outcome  api.Outcome  `json:"outcome,omitempty" enum:"done,failed,interrupted,not_run" doc:"To release; done unless set."`
	Reason   string       `json:"reason,omitempty" doc:"To release."`
	Keyed
}

func leaseTool() tool {
	return newTool("lease", ends,
		"Take the right to act on a resource for a time. Renew before it expires, and release when you finish. If a renewal or check is refused, stop at once.",
		func(ctx context.Context, c caller, args leaseArgs) (text, error) {
			action := args.Action
			args.Action = ""
			if action == "renew" || action == "release" {
				if err := args.findLease(ctx, c); err != nil {
					return nil, err
				}
			}
			switch action {
			case "renew":
				return perform(ctx, c, api.RenewLease, args, takenLease)
			case "release":
				if args.ID == 0 && (args.Resource != "" || len(args.Paths) > 0) {
					return perform(ctx, c, api.ReleaseClaims, args, func(ended api.Claims) (t text) {
						t.line("Released %d of your claims on files.", len(ended.Leases))
						if len(ended.Leases) == 0 {
							t.line("Any other lease is released by its id, which status shows.")
						}
						return t
					})
				}
				return perform(ctx, c, api.ReleaseLease, args, func(l api.Lease) text {
					t := leaseLine(l)
					if l.Proposal == 0 {
						return t
					}
					// A lease that had lapsed stays interrupted, whatever became of its proposal.
					if p, err := do(ctx, c, api.GetProposal, api.ProposalRequest{ID: l.Proposal}); err == nil {
						t = append(t, proposalLine(p)...)
					}
					return t
				})
			case "check":
				return check(ctx, c, args)
			}
			if args.ID != 0 {
				return nil, api.Invalid("action", "must be renew, release or check when id is given")
			}
			return perform(ctx, c, api.TakeLease, args, takenLease)
		})
}

// findLease lets a proposal stand for its live lease.
func (args *leaseArgs) findLease(ctx context.Context, c caller) error {
	if args.Proposal == 0 {
		return nil
	}
	p, err := do(ctx, c, api.GetProposal, api.ProposalRequest{ID: args.Proposal})
	switch {
	case err != nil:
		return err
	case args.ID == 0 && p.Lease == 0:
		return api.Errorf(api.CodeConflict, "proposal %d is %s, and has no live lease", p.ID, p.State).WithHint("See what is next with: read proposal=%d", p.ID)
	case args.ID != 0 && p.Lease != 0 && args.ID != p.Lease:
		return api.Invalid("id", "is not the lease of proposal %d, which is %d", p.ID, p.Lease)
	}
	args.ID, args.Proposal = cmp.Or(args.ID, p.Lease), 0
	return nil
}

// checkLease asks the gate about all that a lease covers.
func checkLease(ctx context.Context, c caller, args leaseArgs) (text, error) {
	if err := args.findLease(ctx, c); err != nil {
		return nil, err
	}
	if args.ID == 0 || len(args.Paths) > 0 {
		return nil, api.Invalid("resource", "is required to check, unless only id is given")
	}
	return perform(ctx, c, api.WatchLease, api.WatchRequest{ID: args.ID}, func(l api.Lease) (t text) {
		t.line("You may act on %s now.", list(l.Resources))
		return t
	})
}

// check asks the gate about each path, or else about the whole resource.
func check(ctx context.Context, c caller, args leaseArgs) (t text, err error) {
	if args.Resource == "" {
		return checkLease(ctx, c, args)
	}
	const mostPaths = 200 // as many as a lease can name
	if len(args.Paths) > mostPaths {
		return nil, api.Invalid("paths", "has more than %d items", mostPaths)
	}
	if len(args.Paths) == 0 {
		args.Paths = []string{""}
	}
	var pass api.Pass
	for _, path := range args.Paths {
		if pass, err = do(ctx, c, api.Gate, api.GateRequest{Resource: args.Resource, Lease: args.ID, Path: path}); err != nil {
			return nil, err
		}
	}
	t.line("You may act on %s now.", pass.Resource)
	return t, nil
}
