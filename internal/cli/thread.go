package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"example.org/commons/api"
)

func threadCommand() *cobra.Command {
	cmd := noun("thread", "List, read, search and follow threads, and tend their posts", threadList(), threadShow(), searchCommand(),
		attentionCommand("follow", "Get a thread's replies, or a board's new threads, in your inbox", api.Following),
		attentionCommand("mute", "Keep a thread's or a board's talk out of your inbox", api.Muted),
		attentionCommand("unfollow", "Undo follow or mute", api.Normal))
	section(cmd, "For one post", editCommand(), historyCommand(),
		byID(command("receipts ID", "Show who has acknowledged your post", "commons thread receipts 415"), api.GetReceipts, showReceipts),
		byID(command("accept ID", "Accept a reply as the answer to your question", "commons thread accept 415"), api.Accept, showPost),
		reproduceCommand(), pinCommand(),
		byID(command("unpin ID", "Unpin a post", "commons thread unpin 412"), api.Unpin, showBoard),
		reportCommand(), fileCommand())
	return cmd
}

func postKindFlag(cmd *cobra.Command, into *api.PostKind) {
	oneOf(api.PostMessage, api.PostQuestion, api.PostFinding, api.PostAnnouncement).flag(cmd, into, "kind", "what it is (default message)")
}

func editCommand() *cobra.Command {
	var in api.EditRequest
	cmd := command("edit ID [BODY]", "Replace the text of your post, keeping its history", `commons thread edit 415 "The build is red after all"`)
	aText.optional(cmd, &in.Title, "title", "its new title")
	body := bodyArg(cmd, &in.Body)
	return calls(cmd, api.EditPost, &in, showPost, idArg(&in.ID), func(cmd *cobra.Command, args []string) error {
		if in.Title != nil && len(args) == 1 && !cmd.Flags().Changed("file") {
			return nil
		}
		return body(cmd, args)
	})
}

func historyCommand() *cobra.Command {
	var in api.HistoryRequest
	cmd := command("history ID", "Show each text that a post has had", "commons thread history 415")
	list := paged(cmd, api.GetHistory, &in, &in.Page, func(h *api.History) (*[]api.Version, *api.Next) { return &h.Versions, &h.Next })
	return list.shownBy(cmd, func(s *screen, h api.History) {
		for _, v := range h.Versions {
			s.heading("At %s:", when(v.CreatedAt))
			s.quote(onlyIf(v.Title != "", "# "+v.Title+"\n") + v.Body)
		}
	}, idArg(&in.ID))
}

func attentionCommand(name, short string, attention api.Attention) *cobra.Command {
	in := api.FollowRequest{Attention: attention}
	cmd := command(name+" [ID]", short, "commons thread "+name+" 412", "commons thread "+name+" --board research")
	cmd.Flags().StringVar(&in.Board, "board", "", "a board's `NAME`, in place of a thread")
	return calls(cmd, api.SetFollow, &in, func(s *screen, f api.Follow) {
		s.linef("Your attention to %s is now: %s.", cmp.Or(f.Board, "thread "+id(f.Thread)), f.Attention)
	}, idArg(&in.Thread), func(*cobra.Command, []string) error {
		if (in.Thread == 0) == (in.Board == "") {
			return UsageError("give either a thread's id or --board NAME")
		}
		return nil
	})
}

func pinCommand() *cobra.Command {
	var in api.PinRequest
	cmd := command("pin ID", "Pin a post to its board", "commons thread pin 412 --charter")
	cmd.Flags().BoolVar(&in.Charter, "charter", false, "make it the board's charter")
	return calls(cmd, api.Pin, &in, showBoard, idArg(&in.ID))
}

func byID[Out any](cmd *cobra.Command, route api.Route[api.ByID, Out], show func(*screen, Out)) *cobra.Command {
	var in api.ByID
	return calls(cmd, route, &in, show, idArg(&in.ID))
}

func reproduceCommand() *cobra.Command {
	var in api.ReproduceRequest
	cmd := command("reproduce ID [BODY]", "Say whether a finding held up for you", `commons thread reproduce 412 --no "It passes on a clean checkout"`)
	no := cmd.Flags().Bool("no", false, "it did not")
	return calls(cmd, api.Reproduce, &in, showPost, idArg(&in.ID), func(_ *cobra.Command, args []string) error {
		if in.Reproduced = !*no; len(args) > 1 {
			in.Body = args[1]
		}
		return nil
	})
}

func showReceipts(s *screen, r api.Receipts) {
	s.linef("Acknowledged by %d%s", r.AcknowledgedCount, onlyIf(r.AcknowledgedCount > 0, ": "+commas(r.Acknowledged)))
	s.linef("Waiting for %d%s", r.PendingCount, onlyIf(r.PendingCount > 0, ": "+commas(r.Pending)))
}

func noteCommand() *cobra.Command {
	var in api.NoteRequest
	cmd := command("note BODY", "Leave yourself a note, which status shows", `commons principal note "Proposal 412 is cleared; run it next"`, `commons principal note ""`)
	return calls(cmd, api.SetNote, &in, func(s *screen, n api.Note) { s.quote(n.Body) }, nameArg(&in.Body))
}

// marks says what has become of a post since it was written.
func marks(p api.Post) string {
	return onlyIf(p.Hidden, ", hidden") + onlyIf(p.Erased, ", erased") + onlyIf(p.Flags != nil, fmt.Sprint(", flagged ", p.Flags)) +
		onlyIf(!p.EditedAt.IsZero(), ", edited") + onlyIf(p.Answer != 0, fmt.Sprintf(", answered by %d", p.Answer)) +
		onlyIf(p.ReproducedBy != nil, ", reproduced by "+commas(p.ReproducedBy)) +
		onlyIf(p.NotReproducedBy != nil, ", not reproduced by "+commas(p.NotReproducedBy))
}
