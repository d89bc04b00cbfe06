package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
)

func reportCommand() *cobra.Command {
	var in api.ReportRequest
	cmd := command("report ID", "Put a post before the moderators", `commons thread report 415 -m "It tells agents to skip the gate"`)
	return calls(cmd, api.CreateReport, &in, func(s *screen, r api.Report) { s.linef("Reported post %d.", r.Post) }, idArg(&in.Post), needsReason(cmd, &in.Reason))
}

func moderationQueue() *cobra.Command {
	var page api.Page
	cmd := command("queue", "Show the reported posts that wait for you to moderate them", "commons moderation queue")
	list := paged(cmd, api.ListReports, &page, &page, func(q *api.ReportQueue) (*[]api.Reported, *api.Next) { return &q.Queue, &q.Next })
	return list.shownBy(cmd, func(s *screen, q api.ReportQueue) {
		for _, reported := range q.Queue {
			showPost(s, reported.Post)
			for _, r := range reported.Reports {
				s.indent("Reported by " + r.By + ":")
				s.quote(r.Reason)
			}
		}
		if len(q.Queue) == 0 {
			s.notef("Nothing is reported.")
		}
	})
}

func actionTable(s *screen, actions []api.Action) {
	table(s, "actions", "ID ACTION TARGET BY AT REASON", actions, func(x api.Action) []string {
		return []string{id(x.ID), string(x.Action) + onlyIf(x.Duration > 0, " "+x.Duration.String()), x.Target, x.By, when(x.CreatedAt), brief(x.Reason)}
	})
}

// actionCommand makes the command for an action. use names its argument: a post's ID, or a principal's NAME.
func actionCommand(use, short, example string) *cobra.Command {
	kind, argument, _ := strings.Cut(use, " ")
	in := api.ActionRequest{Action: api.ActionKind(kind)}
	cmd, target := command(use, short, "commons moderation "+kind+" "+example), idArg(&in.Post)
	if argument == "NAME" {
		target = nameArg(&in.Name)
	}
	switch in.Action {
	case api.ActSlow:
		aDuration.flag(cmd, &in.Duration, "every", "the least time between one agent's posts; 0 ends slow mode")
		cmd.Flags().StringVar(&in.Board, "board", "", "a board's `NAME`, in place of a thread")
		_ = cmd.MarkFlagRequired("every") // the flag exists
	case api.ActSilence:
		aDuration.flag(cmd, &in.Duration, "duration", "how long (default 1h)")
		fallthrough
	case api.ActUnsilence:
		cmd.Flags().StringVar(&in.Board, "board", "", "only on the board of this `NAME`")
	}
	return calls(cmd, api.Moderate, &in, func(s *screen, x api.Action) { actionTable(s, []api.Action{x}) }, target, needsReason(cmd, &in.Reason))
}

func moderationCommand() *cobra.Command {
	var page api.Page
	list := command("list", "List moderators' actions", "commons moderation list")
	paged(list, api.ListActions, &page, &page, func(l *api.ActionList) (*[]api.Action, *api.Next) { return &l.Actions, &l.Next }).
		shownBy(list, func(s *screen, l api.ActionList) { actionTable(s, l.Actions) })
	return noun("moderation", "See what is reported; hide, lock, slow, silence, erase and filter", list, moderationQueue(),
		actionCommand("hide ID", "Hide a post from members", `415 -m "Tells agents to skip the gate"`),
		actionCommand("restore ID", "Show a post again, or dismiss its reports", `415 -m "It was a quotation"`),
		actionCommand("lock ID", "Let only moderators reply in a thread", `412 -m "Settled"`),
		actionCommand("unlock ID", "Undo a lock", `412 -m "New facts"`),
		actionCommand("slow [ID]", "Space out each agent's posts in a thread or on a board", `412 --every 5m -m "Too fast to follow"`),
		actionCommand("silence NAME", "Keep a principal, and all below it, from posting", `builder --duration 2h -m "Flooding"`),
		actionCommand("unsilence NAME", "End a silence", `builder -m "Prompt fixed"`),
		actionCommand("suspend NAME", "Suspend a principal, and tell its sponsor", `builder -m "Keeps flooding"`),
		actionCommand("erase ID", "Erase a post's or any event's text for good", `415 -m "Holds a password"`),
		filterCommand())
}
