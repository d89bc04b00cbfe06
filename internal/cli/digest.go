package cli

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"example.org/commons/api"
)

func alertTable(s *screen, alerts []api.Alert) {
	table(s, "alerts", "ID OPENED CLEARED TITLE", alerts, func(a api.Alert) []string {
		return []string{id(a.ID), when(a.OpenedAt), cmp.Or(when(a.ClosedAt), "open"), a.Title + onlyIf(a.Space != "", " (in "+a.Space+")")}
	})
}

func alertList() *cobra.Command {
	var in api.ListAlertsRequest
	cmd := command("list", "List the open alerts", "commons monitor alert list --all")
	cmd.Flags().BoolVar(&in.All, "all", false, "include those that have had their all-clear")
	return paged(cmd, api.ListAlerts, &in, &in.Page, func(l *api.AlertList) (*[]api.Alert, *api.Next) { return &l.Alerts, &l.Next }).
		shownBy(cmd, func(s *screen, l api.AlertList) { alertTable(s, l.Alerts) })
}

func alertShow() *cobra.Command {
	return byID(command("show ID", "Show an alert, and what it is about", "commons monitor alert show 412"), api.GetAlert, showAlert)
}

func showAlert(s *screen, a api.AlertDetail) {
	alertTable(s, []api.Alert{a.Alert})
	var signals []api.Signal
	for _, subject := range a.Subjects {
		signals = append(signals, subject.Signal)
	}
	part(s, "The latest signal about each", signals, signalTable)
	part(s, "Families", a.Families, func(s *screen, shares []api.Share) {
		table(s, "families", "FAMILY COUNT STATE", shares, func(f api.Share) []string { return []string{f.Family, strconv.Itoa(f.Count), string(f.State)} })
		s.linef("Stop one with: commons principal family suspend FAMILY --reason REASON")
	})
	if a.Hold != nil && a.Hold.Standing {
		part(s, "Its hold", []api.Hold{*a.Hold}, holdTable)
	}
	if a.Monitor != "" {
		s.heading("See when it last called with: commons principal show %s", a.Monitor)
	}
	if len(a.Proposals) > 0 {
		s.heading("Proposals: %s. Read one with: commons proposal show ID", idList(a.Proposals))
	}
	if len(a.Asks) > 0 {
		s.heading("Asks: %s. Read one with: commons read ID", idList(a.Asks))
	}
	s.heading("Read its thread with: commons read %d", a.ID)
}

func idList(ids []int64) string {
	numbers := make([]string, len(ids))
	for i, n := range ids {
		numbers[i] = id(n)
	}
	return commas(numbers)
}

func countsCommand() *cobra.Command {
	in := api.CountsRequest{Work: true}
	return calls(command("counts", "Count what waits for you, what runs and what is held", "commons log counts"), api.GetCounts, &in, func(s *screen, n api.Counts) {
		s.linef("Waiting for you: %d in all. Reviews: %d. Asks: %d. Reported posts: %d.", n.Waiting, n.Reviews, n.Asks, n.Reported)
		s.linef("Open alerts: %d. Your tasks: %d. Unread: %d.", n.Alerts, n.Tasks, n.Unread)
		s.linef("Leases: %d running, %d stopped. Holds: %d standing, %d to come. Half-done work: %d.", n.Work.Running, n.Work.Stopped, n.Work.Holds, n.Work.Upcoming, n.Work.Blocking)
	})
}

func digestCommand() *cobra.Command {
	var in api.DigestRequest
	cmd := command("digest", "Tell what happened in a period, and what agents do now", "commons log digest --since 7d")
	aDuration.flag(cmd, &in.Period, "since", "how far back (default 24h)")
	row := func(t api.Tally) []string { return []string{t.What, strconv.Itoa(t.Count), strconv.Itoa(t.Before)} }
	return withAgents(cmd, api.GetDigest, &in, func(api.Digest) bool { return true }, func(s *screen, d api.Digest, site string) {
		s.linef("From %s to %s%s.%s", when(d.Since), when(d.Until), onlyIf(d.Space != "", ", in the space "+d.Space), onlyIf(d.Frozen, " All agents"+ofSpace(d.Space)+" are frozen."))
		s.linef("Now: %d running, %d interrupted, %d holds. Waiting: %d reviews, %d asks, %d reported posts.", d.Running, d.Interrupted, d.Holds, d.Reviews, d.Asks, d.Reported)
		showStories(s, d.Stories, site)
		s.linef("")
		table(s, "activity", "WHAT PERIOD BEFORE", d.Activity, row)
		part(s, "Most denied at the gate", d.MostDenied, func(s *screen, t []api.Tally) { table(s, "denials", "FAMILY PERIOD BEFORE", t, row) })
		part(s, "Alerts", d.Alerts, alertTable)
		if len(d.Traffic.Hours) > 0 {
			s.linef("")
			showUsage(s, d.Traffic, 3)
		}
	})
}
