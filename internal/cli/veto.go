package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"example.org/commons/api"
	"example.org/commons/client"
)

func vetoCommand() *cobra.Command {
	var in api.EndRequest
	var whose api.ListProposalsRequest
	cmd := command("veto [ID]", "End a proposal for good, and stop its work",
		`commons veto 412 --reason "This drops a column in use"`, `commons veto --family invite:12 --reason "The run has gone wrong"`)
	cmd.Flags().StringVar(&whose.Proposer, "proposer", "", "veto every unfinished proposal from the principal of this `NAME`")
	cmd.Flags().StringVar(&whose.Family, "family", "", "veto every unfinished proposal from the family of this `NAME`")
	reason := needsReason(cmd, &in.Reason)
	vetoOne := calls(cmd, api.Veto, &in, showState, idArg(&in.ID), reason).RunE
	vetoMany := online(cmd, func(cmd *cobra.Command, c *client.Client) error { return vetoAll(cmd, c, whose, in.Reason) }, reason).RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		many := strings.TrimSpace(whose.Proposer+whose.Family) != ""
		switch {
		case many && len(args) > 0:
			return UsageError("give a proposal's ID, or else --proposer or --family, and not both")
		case !many && len(args) == 0:
			return UsageError("missing ID, or else --proposer or --family")
		case many:
			return vetoMany(cmd, args)
		default:
			return vetoOne(cmd, args)
		}
	}
	return cmd
}

// vetoAll vetoes each proposal on its own, running work first, and goes on past any that it may not veto.
func vetoAll(cmd *cobra.Command, c *client.Client, whose api.ListProposalsRequest, reason string) error {
	proposals, err := unfinished(cmd.Context(), c, whose)
	if err != nil {
		return err
	}
	slices.SortStableFunc(proposals, func(a, b api.Proposal) int { return cmp.Compare(b.Lease, a.Lease) })
	var group errgroup.Group
	group.SetLimit(8)
	for i, p := range proposals {
		group.Go(func() error {
			vetoed, err := client.Call(cmd.Context(), c, api.Veto, api.EndRequest{ID: p.ID, Reason: reason})
			if code := api.CodeOf(err); code == api.CodeConflict || code == api.CodeVetoed { // it has ended meanwhile
				vetoed, err = client.Call(cmd.Context(), c, api.GetProposal, api.ProposalRequest{ID: p.ID})
			}
			if err == nil {
				proposals[i] = vetoed
			}
			return err
		})
	}
	refused := group.Wait()
	err = display(cmd, api.ProposalList{Proposals: proposals}, func(s *screen, l api.ProposalList) { proposalTable(s, l.Proposals) })
	if refused != nil {
		return refused
	}
	return err
}

func unfinished(ctx context.Context, c *client.Client, in api.ListProposalsRequest) ([]api.Proposal, error) {
	found := []api.Proposal{}
	for in.Limit = 1000; ; {
		page, err := client.Call(ctx, c, api.ListProposals, in)
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(page.Proposals, func(p api.Proposal) bool { return p.State.Ended() })...)
		if in.Cursor = page.Next.Next; in.Cursor == "" {
			return found, nil
		}
	}
}
