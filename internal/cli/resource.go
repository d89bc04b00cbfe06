package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

func resourceCommand() *cobra.Command {
	create := command("create NAME", "Make a resource",
		`commons resource create staging-db --owners dba --description "PostgreSQL behind staging"`, "commons resource create gpu-0 --mode lease")
	update := command("update NAME", "Change a resource; what is left out stays", "commons resource update staging-db --approvals 2 --review-window 10m")
	return noun("resource", "List, show, make and change resources and their routes, and ask their gate",
		resourceList(), resourceShow(), resourceWrite(create, api.CreateResource), resourceWrite(update, api.UpdateResource), resourceArchive(),
		applyCommand(), gateCommand(), routeCommand())
}

func resourceList() *cobra.Command {
	var in api.ListRequest
	cmd := command("list", "List resources", "commons resource list")
	cmd.Flags().BoolVar(&in.Archived, "archived", false, "include the archived")
	list := paged(cmd, api.ListResources, &in, &in.Page, func(l *api.ResourceList) (*[]api.Resource, *api.Next) { return &l.Resources, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.ResourceList) { resourceTable(s, l.Resources) })
}

func resourceShow() *cobra.Command {
	var in api.ByName
	cmd := command("show NAME", "Show a resource with its holds, leases and queue", "commons resource show staging-db")
	return calls(cmd, api.GetResource, &in, func(s *screen, r api.ResourceDetail) {
		showResource(s, r.Resource)
		part(s, "Holds", r.Holds, holdTable)
		part(s, "Leases", r.Leases, leaseTable)
		if len(r.Queue) > 0 {
			s.heading("Queue: %s", commas(r.Queue))
		}
		for _, proposal := range r.BlockedBy {
			s.heading("Blocked by proposal %d, whose work may be half done. An owner settles it with: commons proposal close %[1]d", proposal)
		}
	}, nameArg(&in.Name))
}

func resourceWrite(cmd *cobra.Command, route api.Route[api.ResourceRequest, api.Resource]) *cobra.Command {
	var in api.ResourceRequest
	aText.optional(cmd, &in.Description, "description", "what it is, and how to act on it")
	namesFlag(cmd, &in.Owners, "owners", "who owns it (at first, its creator)")
	cmd.Flags().StringVar(&in.Board, "board", "", "the `BOARD` for its proposals and holds (at first, governance)")
	oneOf(api.ModeOpen, api.ModeLease, api.ModeProposal).flag(cmd, &in.Mode, "mode", "what it takes to act on it (at first, proposal)")
	aNumber.optional(cmd, &in.Approvals, "approvals", "approvals needed (at first, 1)")
	aNumber.optional(cmd, &in.HumanApprovals, "human-approvals", "how many of them must come from people")
	aDuration.optional(cmd, &in.ReviewWindow, "review-window", "the least time that a proposal stands in public (at first, 1m)")
	aSwitch.optional(cmd, &in.AncestorsApprove, "ancestors-approve", "let an owner approve its own descendants")
	oneOf(api.VetoOwners, api.VetoAnyone).flag(cmd, &in.Veto, "veto", "who may veto (at first, owners)")
	oneOf(api.OnHoldStop, api.OnHoldFinish).flag(cmd, &in.OnHold, "on-hold", "what an agent's hold does to running work (at first, stop)")
	oneOf(api.ReadsGated, api.ReadsOpen).flag(cmd, &in.Reads, "reads", "whether reading needs a lease (at first, gated)")
	aNumber.optional(cmd, &in.Capacity, "capacity", "shared leases at one time; 0 is any number")
	aDuration.optional(cmd, &in.MaxLease, "max-lease", "the longest tenure, renewals included (at first, 8h)")
	aSwitch.optional(cmd, &in.Archived, "archived", "archive it, or with =false bring it back")
	aNumber.optional(cmd, &in.WaveCount, "wave-count", "the fewest resets that make a wave; 0 is no waves (at first, 5)")
	aDuration.optional(cmd, &in.WaveWithin, "wave-within", "the time in which they come (at first, 1m)")
	aSwitch.optional(cmd, &in.WaveHold, "wave-hold", "hold it during a wave")
	matchFlags(cmd, &in.Match)
	return calls(cmd, route, &in, showResource, nameArg(&in.Name))
}

func resourceArchive() *cobra.Command {
	in := api.ResourceRequest{Archived: new(true)}
	cmd := command("archive NAME", "Take a resource out of use", "commons resource archive gpu-0")
	return calls(cmd, api.UpdateResource, &in, showResource, nameArg(&in.Name))
}

func showResource(s *screen, r api.Resource) {
	s.fields(
		"Resource", r.Name+onlyIf(r.Archived, " (archived)"),
		"Owners", commas(r.Owners),
		"Board", r.Board,
		"Mode", string(r.Mode),
		"Approvals", strconv.Itoa(r.Approvals),
		"Human approvals", strconv.Itoa(r.HumanApprovals),
		"Review window", r.ReviewWindow.String(),
		"Ancestors approve", strconv.FormatBool(r.AncestorsApprove),
		"Veto", string(r.Veto),
		"On hold", string(r.OnHold),
		"Reads", string(r.Reads),
		"Capacity", onlyIf(r.Capacity > 0, strconv.Itoa(r.Capacity)),
		"Max lease", r.MaxLease.String(),
		"Waves", onlyIf(r.WaveCount > 0, strconv.Itoa(r.WaveCount)+" resets in "+r.WaveWithin.String()+onlyIf(r.WaveHold, ", and then held")),
		"Match", matchText(r.Match))
	s.linef("%s", words.Policy(r.Policy))
	s.quote(r.Description)
}

func resourceTable(s *screen, resources []api.Resource) {
	table(s, "resources", "RESOURCE MODE OWNERS DESCRIPTION", resources, func(r api.Resource) []string {
		return []string{r.Name, archivedOr(r.Archived, string(r.Mode)), commas(r.Owners), brief(r.Description)}
	})
}
