package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/text/termtext"
	"example.org/commons/internal/text/words"
)

func trafficCommand() *cobra.Command {
	var in api.ListTrafficRequest
	cmd := command("traffic", "List the requests and statements that passed or were refused", "commons traffic --resource mirror", "commons traffic --proposal 412")
	cmd.Flags().StringVar(&in.Resource, "resource", "", "only those to the resource of this `NAME`")
	cmd.Flags().StringVar(&in.Principal, "principal", "", "only those of the principal of this `NAME`")
	anID.flag(cmd, &in.Proposal, "proposal", "only those under this proposal")
	cmd.AddCommand(usageCommand())
	list := paged(cmd, api.ListTraffic, &in, &in.Page, func(l *api.TrafficList) (*[]api.TrafficItem, *api.Next) { return &l.Items, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.TrafficList) { trafficTable(s, l.Items) })
}

// latestActs gives a proposal's last writes and refusals, or none to a caller who may see only the totals.
func latestActs(cmd *cobra.Command, c *client.Client, proposal int64) []api.TrafficItem {
	const most = 20
	list, _ := client.Call(cmd.Context(), c, api.ListTraffic, api.ListTrafficRequest{Proposal: proposal, Page: api.Page{Limit: largestPage}})
	acts := slices.DeleteFunc(list.Items, func(t api.TrafficItem) bool { return t.Allowed && t.Read })
	return acts[:min(len(acts), most)]
}

func showDone(s *screen, p api.Proposal, acts []api.TrafficItem) {
	s.heading("What was done: %s", words.Traffic(p.Traffic))
	if len(acts) > 0 {
		trafficTable(s, acts)
		s.linef("These are the latest writes and refusals. For all: commons traffic --proposal %d", p.ID)
	}
}

func trafficTable(s *screen, items []api.TrafficItem) {
	const mostShown = 200
	table(s, "traffic", "TIME CLIENT RESOURCE PROPOSAL AS RESULT WHAT", items, func(t api.TrafficItem) []string {
		if t.Dropped > 0 {
			return []string{when(t.At), t.Client, t.Resource, id(t.Proposal), "gap", "", fmt.Sprintf("%d items were counted and not kept", t.Dropped)}
		}
		result := t.Result + onlyIf(t.InFlight, ", cut in flight")
		return []string{when(t.At), t.Client, t.Resource, id(t.Proposal), takenAs(t), result, termtext.Brief(t.What, mostShown)}
	})
}

func takenAs(t api.TrafficItem) string {
	switch {
	case !t.Allowed:
		return "refused"
	case t.Read:
		return "read"
	}
	return "write"
}
