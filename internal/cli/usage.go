package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

func usageCommand() *cobra.Command {
	var in api.UsageRequest
	cmd := command("usage", "Count reads, writes and refusals by resource, client, place and hour",
		"commons traffic usage --resource mirror", "commons traffic usage --principal builder-7 --since 7d")
	cmd.Flags().StringVar(&in.Resource, "resource", "", "only those to the resource of this `NAME`")
	cmd.Flags().StringVar(&in.Principal, "principal", "", "only those of the principal of this `NAME`")
	aDuration.flag(cmd, &in.Period, "since", "how far back, and then on to midnight UTC (default 24h)")
	return calls(cmd, api.GetUsage, &in, func(s *screen, u api.Usage) {
		showUsage(s, u, len(u.Resources)+len(u.Clients)+len(u.Places))
		part(s, "By the hour", u.Hours, func(s *screen, hours []api.UsageHour) {
			table(s, "hours", "FROM READS WRITES REFUSED", hours, func(h api.UsageHour) []string { return totalsRow(h.TrafficTotals, h.Start.Format(time.RFC3339)) })
		})
	})
}

// showUsage prints at most so many rows of each list.
func showUsage(s *screen, u api.Usage, most int) {
	s.linef("Traffic since %s: %s", when(u.Since), words.Traffic(u.TrafficTotals))
	list := func(title, header string, uses []api.Use, names func(api.Use) []string) {
		part(s, title, uses[:min(len(uses), most)], func(s *screen, uses []api.Use) {
			table(s, "traffic", header+" READS WRITES REFUSED", uses, func(u api.Use) []string { return totalsRow(u.TrafficTotals, names(u)...) })
		})
	}
	list("Busiest resources", "RESOURCE", u.Resources, func(u api.Use) []string { return []string{cmp.Or(u.Name, noRoute)} })
	list("Busiest clients", "CLIENT", u.Clients, func(u api.Use) []string { return []string{clientName(u.Name, u.Logged)} })
	places := "Busiest places" + onlyIf(u.PlacesAmong > 0, fmt.Sprintf(", among the newest %s", words.Count(u.PlacesAmong, "item")))
	list(places, "RESOURCE PLACE", u.Places, func(u api.Use) []string { return []string{cmp.Or(u.Resource, noRoute), u.Name} })
}

const noRoute = "(no route)"

func clientName(name string, logged bool) string { return brief(name) + onlyIf(logged, " (in a log)") }

func totalsRow(t api.TrafficTotals, first ...string) []string {
	return append(first, strconv.FormatInt(t.Reads, 10), strconv.FormatInt(t.Writes, 10), strconv.FormatInt(t.Refused, 10))
}

func readContactTable(s *screen, contacts []api.ReadContact) {
	table(s, "reads", "READER WRITER RESOURCE READS PLACE", contacts, func(c api.ReadContact) []string {
		return []string{clientName(c.Reader, c.Logged), clientName(c.Writer, c.Logged), c.Resource, strconv.FormatInt(c.Reads, 10), c.Place}
	})
}
