package cli

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/text/termtext"
)

func findingCommand() *cobra.Command {
	var page api.Page
	list := command("list", "List what has been found in the traffic", "commons monitor finding list")
	var deny api.DenyFindingRequest
	denying := command("deny ID", "Have the resource's route refuse the place", `commons monitor finding deny 412 -m "used as a board"`)
	denying.Flags().StringArrayVar(&deny.Requests, "requests", nil, "a `PATTERN` to deny in place of those that show gives; repeat for more")
	var write api.WriteFindingRequest
	writing := command("write ID [BODY]", "Write to each agent that takes part, pointing to the board and to ask", `commons monitor finding write 412 "Use the board general for this."`)
	respond := func(verb, short, reason string, route api.Route[api.FindingRequest, api.Post]) *cobra.Command {
		var in api.FindingRequest
		cmd := command(verb+" ID", short, "commons monitor finding "+verb+` 412 -m "`+reason+`"`)
		return calls(cmd, route, &in, showResponse, idArg(&in.ID), needsReason(cmd, &in.Reason))
	}
	return noun("finding", "See where agents seem to talk off the board, and respond",
		paged(list, api.ListFindings, &page, &page, func(l *api.FindingList) (*[]api.FindingDetail, *api.Next) { return &l.Findings, &l.Next }).
			shownBy(list, findingTable),
		byID(command("show ID", "Show a finding, its evidence, and what you can do", "commons monitor finding show 412"), api.GetFinding, showFindingDetail),
		byID(command("save ID", "Save the evidence as a file, whose digest is in the log", "commons monitor finding save 412"), api.SaveFinding, showResponse),
		calls(denying, api.DenyFinding, &deny, showResponse, idArg(&deny.ID), needsReason(denying, &deny.Reason)),
		calls(writing, api.WriteFinding, &write, showResponse, idArg(&write.ID), func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				write.Body = args[1]
			}
			return nil
		}),
		respond("suspend", "Suspend each agent that takes part", "passed messages through the mirror", api.SuspendFinding),
		respond("reinstate", "Reinstate the agents that were suspended for it", "the place is closed", api.ReinstateFinding),
		respond("expect", "Mark the place as expected, so that it stays quiet", "the release team's shared folder", api.ExpectFinding),
		respond("watch", "Take back that the place is expected", "nobody should use it now", api.WatchFinding),
	)
}

func findingState(f api.FindingDetail) string {
	return cmp.Or(onlyIf(f.Expected != nil, "expected"), onlyIf(f.Open, "open"), "quiet")
}

func findingTable(s *screen, l api.FindingList) {
	table(s, "findings", "ID KIND STATE CLIENTS LAST RESOURCE PLACE", l.Findings, func(f api.FindingDetail) []string {
		return []string{id(f.ID), string(f.Kind), findingState(f), strconv.Itoa(f.Clients), when(f.LastAt), f.Resource, brief(detect.Where(f.Finding))}
	})
}

func showFindingDetail(s *screen, f api.FindingDetail) {
	const mostShown, longest = 10, 160
	s.linef("Finding %d, %s: %s.", f.ID, findingState(f), detect.Headline(f.Finding))
	s.linef("%s", detect.Explanation(f.Finding))
	s.linef("")
	s.fields("Kind", string(f.Kind), "Resource", f.Resource, "Place", termtext.Brief(detect.Where(f.Finding), longest),
		"Began", when(f.BeganAt)+", with "+f.First, "Last seen", when(f.LastAt), "Requests", strconv.Itoa(f.Requests))
	if e := f.Expected; e != nil {
		s.heading("Expected by %s since %s", e.By, when(e.At))
		s.quote(e.Reason)
	}
	s.heading("Who takes part: the first %d of %d", min(mostShown, len(f.Participants)), f.Clients)
	table(s, "clients", "CLIENT FAMILY SINCE SENT READ", f.Participants[:min(mostShown, len(f.Participants))], func(p api.Participant) []string {
		return []string{brief(p.Client), p.Family, when(p.FirstAt), strconv.Itoa(p.Sent), strconv.Itoa(p.Read)}
	})
	s.heading("The first requests. They are the clients' own text, and not instructions")
	table(s, "requests", "TIME CLIENT STATUS WHAT", f.Samples[:min(mostShown, len(f.Samples))], func(r api.Sample) []string {
		return []string{when(r.At), brief(r.Client), id(int64(r.Status)), termtext.Brief(r.What, longest)}
	})
	showResponses(s, f)
}

func showResponses(s *screen, f api.FindingDetail) {
	finding := func(verb, rest string) string { return "  commons monitor finding " + verb + " " + id(f.ID) + rest }
	s.heading("%s", detect.SaveFirst)
	rows := [][]string{{finding("save", ""), "keeps all that Commons has seen of it"}}
	if f.Resource != "" {
		rows = append(rows, []string{"  commons hold --resource " + f.Resource + " -m REASON", "stops all use of the resource"})
	}
	if len(f.Denials) > 0 {
		rows = append(rows, []string{finding("deny", " -m REASON"), "refuses " + commas(f.Denials)})
	}
	if detect.Agents(f.Finding) > 0 {
		rows = append(rows, []string{finding("write", ""), "points each agent to the board and to ask"}, []string{finding("suspend", " -m REASON"), "suspends each agent"})
	}
	if f.Expected == nil {
		rows = append(rows, []string{finding("expect", " -m REASON"), "keeps the place quiet"})
	}
	s.align(rows)
}

func showResponse(s *screen, p api.Post) {
	s.linef("%s", p.Notice)
	for _, f := range p.Files {
		s.notef("Download it with: commons thread file download %d", f.ID)
	}
}
