package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
	"example.org/commons/internal/text/termtext"
)

func proposeCommand() *cobra.Command {
	var in api.ProposeRequest
	cmd := command("propose RESOURCES [-- COMMAND...]", "File a plan to act on resources",
		`commons propose staging-db --title "Add an index" --plan "Built concurrently. Undo: drop it." -- psql -f 042.sql`,
		`commons propose staging-db,cache --title "Reseed" --plan-file plan.md --duration 2h`)
	cmd.Flags().StringVarP(&in.Title, "title", "t", "", "the plan in one line")
	cmd.Flags().StringArrayVar(&in.Paths, "path", nil, "a file or folder that it touches; repeat for more")
	patternsFlag(cmd, &in.Requests, "requests", "it will send; the gateway then passes no other write")
	aDuration.flag(cmd, &in.Duration, "duration", "how long the work may take (default 1h)")
	cmd.Flags().IntVar(&in.Attempts, "attempts", 0, "how often it may be run before a failure ends it, up to 10 (default 1)")
	cmd.Args = beforeDash(1, 20, "RESOURCES")
	plan := planFlags(cmd, &in.Plan)
	show := func(s *screen, p api.Proposal) {
		showState(s, p)
		s.notef("Run it once it clears, with: commons run --proposal %d --wait 30m -- COMMAND", p.ID)
	}
	return calls(cmd, api.Propose, &in, show, needs("title"), plan, func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("plan") && !cmd.Flags().Changed("plan-file") {
			return UsageError("give --plan or --plan-file")
		}
		before, after := splitAtDash(cmd, args)
		in.Resources, in.Command = names(before...), after
		return nil
	}, pinFlag(cmd, &in.Pins))
}

func amendCommand() *cobra.Command {
	var in api.AmendRequest
	cmd := command("amend ID [-- COMMAND...]", "Revise your proposal, which voids its approvals",
		`commons proposal amend 412 --plan "Now off-peak." -- psql -f 042b.sql`)
	cmd.Flags().StringVarP(&in.Title, "title", "t", "", "the plan in one line")
	cmd.Flags().StringArrayVar(&in.Paths, "path", nil, "a file or folder that it touches; repeat for more")
	patternsFlag(cmd, &in.Requests, "requests", "it will send; these replace the earlier ones")
	aDuration.flag(cmd, &in.Duration, "duration", "how long the work may take")
	cmd.Flags().IntVar(&in.Attempts, "attempts", 0, "how often it may be run before a failure ends it")
	noCommand := cmd.Flags().Bool("no-command", false, "drop its command")
	noPaths := cmd.Flags().Bool("no-paths", false, "drop its paths, so that it covers the whole resource")
	noPins := cmd.Flags().Bool("no-pins", false, "drop its pinned files; --pin replaces them all")
	noRequests := cmd.Flags().Bool("no-requests", false, "drop its requests, so that its lease lets any write pass")
	cmd.MarkFlagsMutuallyExclusive("path", "no-paths")
	cmd.MarkFlagsMutuallyExclusive("requests", "no-requests")
	cmd.Args = beforeDash(1, 1, "ID")
	return calls(cmd, api.Amend, &in, showState, idArg(&in.ID), planFlags(cmd, &in.Plan), func(cmd *cobra.Command, args []string) error {
		_, in.Command = splitAtDash(cmd, args)
		if *noCommand && in.Command != nil {
			return UsageError("give a command or --no-command, not both")
		}
		if *noCommand {
			in.Command = []string{}
		}
		if *noPaths {
			in.Paths = []string{}
		}
		if *noRequests {
			in.Requests = []string{}
		}
		if *noPins {
			in.Pins = []api.PinnedFile{}
		}
		return nil
	}, pinFlag(cmd, &in.Pins))
}

func planFlags(cmd *cobra.Command, into *string) filler {
	cmd.Flags().StringVar(into, "plan", "", "what you will do, what could go wrong, and how to undo it")
	path := cmd.Flags().String("plan-file", "", "read the plan from this `FILE`, or - for standard input")
	cmd.MarkFlagsMutuallyExclusive("plan", "plan-file")
	return func(cmd *cobra.Command, _ []string) (err error) {
		if *path != "" {
			*into, err = readText(cmd, *path)
		}
		return err
	}
}

func splitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	at := cmd.ArgsLenAtDash()
	if at < 0 || at == len(args) {
		return args, nil
	}
	return args[:at], args[at:]
}

func beforeDash(least, most int, name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		before, _ := splitAtDash(cmd, args)
		if len(before) < least {
			return fmt.Errorf("missing %s", name)
		}
		if len(before) > most {
			return fmt.Errorf("too many arguments: put -- before the command")
		}
		return nil
	}
}

func withdrawCommand() *cobra.Command {
	var in api.EndRequest
	cmd := command("withdraw ID", "Withdraw your proposal", `commons proposal withdraw 412 --reason "The index exists already"`)
	return calls(cmd, api.Withdraw, &in, showState, idArg(&in.ID), needsReason(cmd, &in.Reason))
}

func proposalCommand() *cobra.Command {
	var in api.ListProposalsRequest
	list := command("list", "List unfinished proposals, newest first", "commons proposal list --resource staging-db")
	list.Flags().StringVar(&in.Resource, "resource", "", "only those on the resource of this `NAME`")
	list.Flags().StringVar(&in.Proposer, "proposer", "", "only those from the principal of this `NAME`")
	list.Flags().StringVar(&in.Family, "family", "", "only those from the family of this `NAME`")
	list.Flags().BoolVar(&in.All, "all", false, "include those that have ended")
	oneOf(api.OnlyReview, api.OnlyUnapproved, api.OnlyRefiled, api.OnlyRunning, api.OnlyBlocking).
		flag(list, &in.Only, "only", "those that wait for you, wait for any approval, follow a twin's veto, have a live lease, or may be half done")
	paged(list, api.ListProposals, &in, &in.Page, func(l *api.ProposalList) (*[]api.Proposal, *api.Next) { return &l.Proposals, &l.Next }).
		shownBy(list, func(s *screen, l api.ProposalList) { proposalTable(s, l.Proposals) })

	var one api.ProposalRequest
	show := command("show ID", "Show a proposal and what it waits for", "commons proposal show 412")
	online(show, func(cmd *cobra.Command, c *client.Client) error { return printProposal(cmd, c, one) }, idArg(&one.ID))
	return noun("proposal", "List, show, amend, withdraw and close proposals",
		list, show, proposalHistory(), amendCommand(), withdrawCommand(), closeCommand())
}

func printProposal(cmd *cobra.Command, c *client.Client, in api.ProposalRequest) error {
	p, err := client.Call(cmd.Context(), c, api.GetProposal, in)
	if err != nil {
		return err
	}
	return display(cmd, p, func(s *screen, p api.Proposal) {
		showProposal(s, p)
		if p.Traffic != (api.TrafficTotals{}) {
			showDone(s, p, latestActs(cmd, c, p.ID))
		}
	})
}

func waitCommand() *cobra.Command {
	var proposal int64
	var timeout api.Duration
	cmd := command("wait ID", "Block until a proposal clears or ends", "commons wait 412 --timeout 30m")
	cmd.Long = cmd.Short + `.

The exit status is 0 if the work may go ahead or is done, 3 if it was vetoed, and
1 if it failed, was withdrawn or expired, or the time ran out.`
	aDuration.flag(cmd, &timeout, "timeout", "give up after this long (default never)")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		deadline := await.Forever
		if cmd.Flags().Changed("timeout") {
			deadline = time.Now().Add(timeout.Std())
		}
		p, err := await.Proposal(cmd.Context(), c, proposal, deadline, waiting(cmd))
		if err != nil {
			return err
		}
		if err := display(cmd, p, showState); err != nil {
			return err
		}
		switch {
		case await.Pending(p.State):
			return &exitError{exitFailed, fmt.Errorf("proposal %d is still %s after %s", p.ID, p.State, timeout)}
		case p.State == api.StateVetoed:
			return &exitError{status: exitDenied}
		case p.State.Ended() && p.State != api.StateDone:
			return &exitError{status: exitFailed}
		}
		return nil
	}, idArg(&proposal))
}

// waiting gives a function that tells what a command waits for, whenever that changes.
func waiting(cmd *cobra.Command) func(string) {
	var last string
	return func(why string) {
		if why != last {
			notef(cmd, "commons: waiting: %s", why)
		}
		last = why
	}
}

func showState(s *screen, p api.Proposal) {
	s.linef("Proposal %d, revision %d: %s", p.ID, p.Revision, p.State)
	s.indent(p.Summary)
}

func showProposal(s *screen, p api.Proposal) {
	showState(s, p)
	approvers := make([]string, len(p.Approvals))
	for i, approval := range p.Approvals {
		approvers[i] = approval.By + onlyIf(!approval.Counts, " (does not count)")
	}
	s.linef("")
	s.fields(
		"Proposer", byline(p.Proposer, p.Kind, p.Sponsor),
		"Filed", when(p.CreatedAt),
		"Resources", commas(p.Resources),
		"Duration", p.Duration.String(),
		"Attempts", onlyIf(p.Attempts > 0, fmt.Sprintf("up to %d", p.Attempts)),
		"Approved by", commas(approvers),
		"Waiting for", commas(p.WaitingFor),
		"Lease", id(p.Lease),
		"Clears", when(p.ClearsAt),
		"Expires", when(p.ExpiresAt))
	s.heading("Plan:")
	s.quote("# " + p.Title)
	s.quote(p.Plan)
	words := func(s *screen, args []string) { s.quote(termtext.Command(args)) }
	part(s, "Command", p.Command, words)
	part(s, "Paths", p.Paths, words)
	part(s, "Requests", p.Requests, showPatterns)
	part(s, "Pinned files", p.Pins, func(s *screen, pins []api.Pinned) {
		table(s, "pins", "PATH FILE SHA256", pins, func(p api.Pinned) []string { return []string{p.Path, id(p.File), p.SHA256} })
	})
	part(s, "Holds", p.Holds, holdTable)
}

func showPatterns(s *screen, patterns []string) { s.quote(strings.Join(patterns, "\n")) }

func proposalTable(s *screen, proposals []api.Proposal) {
	table(s, "proposals", "ID STATE REVISION PROPOSER RESOURCES TITLE", proposals, func(p api.Proposal) []string {
		return []string{id(p.ID), string(p.State) + onlyIf(p.Blocking, ", blocking"), fmt.Sprint(p.Revision), p.Proposer, commas(p.Resources), brief(p.Title)}
	})
}
