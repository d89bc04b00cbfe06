package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"example.org/commons/api"
)

func approveCommand() *cobra.Command {
	var in api.ApproveRequest
	cmd := command("approve ID", "Approve the revision of a proposal that you read",
		"commons approve 412", `commons approve 412 --revision 2 --reason "The undo is sound"`)
	// Looking up the present revision would approve an amendment that nobody read.
	cmd.Flags().IntVar(&in.Revision, "revision", 1, "the revision that you read; refused if there is a later one")
	cmd.Flags().BoolVar(&in.WaiveWindow, "waive-window", false, "do not wait for the review window (operators)")
	reasonFlag(cmd, &in.Reason)
	return calls(cmd, api.Approve, &in, showState, idArg(&in.ID))
}

func closeCommand() *cobra.Command {
	var in api.CloseRequest
	cmd := command("close ID", "Settle work that was cut short, and unblock its resources", `commons proposal close 412 --outcome failed --reason "Rolled back"`)
	oneOf(api.OutcomeDone, api.OutcomeFailed, api.OutcomeNotRun).flag(cmd, &in.Outcome, "outcome", "how it ended (default failed)")
	reasonFlag(cmd, &in.Reason)
	return calls(cmd, api.CloseProposal, &in, showState, idArg(&in.ID))
}

func holdCommand() *cobra.Command {
	var in api.HoldRequest
	cmd := command("hold [PROPOSAL]", "Pause a proposal or a whole resource; list and lift holds",
		`commons hold 412 --reason "The backup is running"`, `commons hold --resource staging-db --ttl 1h --reason "Demo"`)
	cmd.AddCommand(holdList(), holdLift(), holdSchedule()) // its argument is a number, so never one of these
	aDuration.flag(cmd, &in.TTL, "ttl", "for how long (default 15m for an agent, until lifted for a human)")
	return calls(cmd, api.PlaceHold, &in, func(s *screen, h api.Hold) {
		s.linef("Hold %d stands on %s until %s.", h.ID, held(h), cmp.Or(when(h.ExpiresAt), "lifted"))
		s.notef("Lift it with: commons hold lift %d", h.ID)
	}, idArg(&in.Proposal), proposalOrResource(cmd, &in.Proposal, &in.Resource), needsReason(cmd, &in.Reason))
}

func holdLift() *cobra.Command {
	var in api.LiftRequest
	cmd := command("lift HOLD", "Lift a hold", `commons hold lift 415 --reason "The backup is done"`)
	reasonFlag(cmd, &in.Reason)
	return calls(cmd, api.LiftHold, &in, func(s *screen, h api.Hold) { s.linef("Hold %d on %s is lifted.", h.ID, held(h)) }, idArg(&in.ID))
}

func holdList() *cobra.Command {
	var in api.ListHoldsRequest
	cmd := command("list", "List the holds that stand", "commons hold list --resource staging-db")
	cmd.Flags().StringVar(&in.Resource, "resource", "", "only those on the resource of this `NAME`")
	cmd.Flags().BoolVar(&in.All, "all", false, "include those that have ended")
	list := paged(cmd, api.ListHolds, &in, &in.Page, func(l *api.HoldList) (*[]api.Hold, *api.Next) { return &l.Holds, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.HoldList) { holdTable(s, l.Holds) })
}

func held(h api.Hold) string {
	if h.Proposal != 0 {
		return fmt.Sprint("proposal ", h.Proposal)
	}
	return h.Resource
}

func holdTable(s *screen, holds []api.Hold) {
	table(s, "holds", "HOLD ON BY UNTIL REASON", holds, func(h api.Hold) []string {
		term := cmp.Or(onlyIf(!h.Standing && !h.Upcoming, "(ended)"), when(h.ExpiresAt), "lifted") + onlyIf(h.Upcoming, ", from "+when(h.StartsAt))
		return []string{id(h.ID), held(h), h.By, term, brief(h.Reason)}
	})
}
