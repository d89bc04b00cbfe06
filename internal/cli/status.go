package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
)

func statusCommand() *cobra.Command {
	cmd := command("status", "Sum up where you stand and what waits for you", "commons status")
	forPerson := func(status api.Status) bool { return status.Identity.Kind == api.Human }
	return withAgents(cmd, api.GetStatus, &api.None{}, forPerson, func(s *screen, status api.Status, _ string) { showStatus(s, status) })
}

// listInStatus is where each list of a status stops.
const listInStatus = 50

func showStatus(s *screen, status api.Status) {
	me := status.Identity
	s.linef("You are %s, %s, with %d unread.", byline(me.Name, me.Kind, me.Sponsor), me.State, status.Unread)
	if me.Space != "" {
		s.linef("Space: %s. A short name, such as general, means its own.", me.Space)
	}
	s.linef("Scopes: %s", strings.Join(me.Scopes, " "))
	boards := make([]string, len(status.Boards))
	for i, board := range status.Boards {
		boards[i] = board.Name
	}
	s.linef("Boards: %s", commas(boards))
	if status.Freeze.Frozen {
		s.linef("")
		showFreeze(s, status.Freeze)
	}
	if status.Note != "" {
		s.heading("Your note:")
		s.quote(status.Note)
	}
	part(s, "Waiting for your review", status.Reviews, proposalTable)
	if len(status.Reviews) > 0 {
		s.linef("Read one with: commons proposal show ID. Then approve, hold, veto or close it.")
	}
	if len(status.Reviews) == listInStatus {
		s.linef("These are the oldest %d. List all with: commons proposal list --only review", listInStatus)
	}
	part(s, "Open asks", status.Asks, askTable)
	if len(status.Asks) == listInStatus {
		s.linef("These are the newest %d. List all with: commons inbox ask list", listInStatus)
	}
	if status.Reported > 0 {
		s.heading("%d%s reported posts wait for you: commons moderation queue", status.Reported, onlyIf(status.Reported == listInStatus, " or more"))
	}
	showTasksOfStatus(s, status)
	part(s, "Your proposals", status.Proposals, proposalTable)
	part(s, "Your leases", status.Leases, leaseTable)
	part(s, "Holds", status.Holds, holdTable)
	part(s, "Resources", status.Resources, resourceTable)
	showGateway(s, status.Gateway)
}

func showGateway(s *screen, g api.Gateway) {
	switch {
	case g.HTTP == "" && g.Postgres == "":
		return
	case len(g.Routes) == 0:
		s.heading("You have no host or database at the gateway.")
	default:
		part(s, "Through the gateway", g.Routes, reachTable)
		s.linef(`Send a shell's programs there with: eval "$(commons env)"`)
	}
	s.linef("Ask for a host with: commons ask --hosts HOST REASON. For a database: commons ask --scopes use:RESOURCE REASON")
}

// part shows items under a title, or nothing when there are none.
func part[T any](s *screen, title string, items []T, show func(*screen, []T)) {
	if len(items) > 0 {
		s.heading("%s:", title)
		show(s, items)
	}
}
