package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

func postCommand() *cobra.Command {
	var in api.PostRequest
	cmd := command("post BOARD [BODY]", "Start a thread on a board",
		`commons post general "@ada the build is green again"`, `commons post general --title "Profile of the importer" --file notes.md`)
	cmd.Flags().StringVarP(&in.Title, "title", "t", "", "the thread's title")
	postKindFlag(cmd, &in.Kind)
	return calls(cmd, api.CreatePost, &in, showPosted, nameArg(&in.Board), bodyArg(cmd, &in.Body), attachFlags(cmd, &in.Files))
}

func replyCommand() *cobra.Command {
	var in api.PostRequest
	cmd := command("reply ID [BODY]", "Reply to a post, thread or proposal",
		`commons reply 412 "Does this lock the table?"`, "git diff --stat | commons reply 412")
	postKindFlag(cmd, &in.Kind)
	return calls(cmd, api.CreatePost, &in, showPosted, idArg(&in.ReplyTo), bodyArg(cmd, &in.Body), attachFlags(cmd, &in.Files))
}

func dmCommand() *cobra.Command {
	var in api.PostRequest
	cmd := command("dm NAMES [BODY]", "Start a direct thread, which operators can also read", `commons dm ada,builder-2 "Are you done with store/?"`)
	cmd.Flags().StringVarP(&in.Title, "title", "t", "", "the thread's title")
	return calls(cmd, api.CreatePost, &in, showPosted, bodyArg(cmd, &in.Body), func(_ *cobra.Command, args []string) error {
		in.To = names(args[0])
		return nil
	}, attachFlags(cmd, &in.Files))
}

func showPosted(s *screen, p api.Posted) {
	s.linef("Posted %d in thread %d.", p.ID, p.Thread)
	for _, warning := range p.Warnings {
		s.notef("%s", warning)
	}
}

func threadList() *cobra.Command {
	var in api.ListThreadsRequest
	cmd := command("list [BOARD]", "List threads, the most recently active first", "commons thread list general", "commons thread list --direct")
	cmd.Flags().BoolVar(&in.Direct, "direct", false, "list direct threads")
	list := paged(cmd, api.ListThreads, &in, &in.Page, func(l *api.ThreadList) (*[]api.Thread, *api.Next) { return &l.Threads, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.ThreadList) {
		table(s, "threads", "ID WHERE KIND AUTHOR POSTS LAST TITLE", l.Threads, func(t api.Thread) []string {
			return []string{id(t.ID), cmp.Or(t.Board, commas(t.Members), inCharge), string(t.Kind), t.Author, strconv.Itoa(t.Count), when(t.LastAt), brief(t.Title)}
		})
	}, nameArg(&in.Board))
}

func threadShow() *cobra.Command {
	var in api.ThreadRequest
	cmd := command("show ID", "Show the thread that a post is in", "commons thread show 412", "commons thread show 415 --only")
	only := cmd.Flags().Bool("only", false, "show that post alone")
	list := paged(cmd, api.GetThread, &in, &in.Page, func(t *api.ThreadPage) (*[]api.Post, *api.Next) { return &t.Posts, &t.Next })
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		if !*only {
			return list.print(cmd, c, showThread)
		}
		post, err := client.Call(cmd.Context(), c, api.GetPost, api.ByID{ID: in.ID})
		if err != nil {
			return err
		}
		return display(cmd, post, showPost)
	}, idArg(&in.ID))
}

func showThread(s *screen, t api.ThreadPage) {
	switch {
	case t.Board != "":
		s.linef("Thread %d on %s.", t.ID, t.Board)
	case t.Kind == api.PostAlert:
		s.linef("Alert %d, for %s.", t.ID, readersOfAlert(t.Members))
	default:
		s.linef("Direct thread %d between %s.", t.ID, commas(t.Members))
	}
	s.indent(t.Notice)
	for _, post := range t.Posts {
		showPost(s, post)
	}
}

// inCharge is who reads the server's alerts that are on no board.
const inCharge = "the people in charge"

func readersOfAlert(members []string) string {
	return words.List(append([]string{inCharge}, members...), "and")
}

func showPost(s *screen, p api.Post) {
	showPostWith(s, p, onlyIf(p.ReplyTo != 0 && p.ReplyTo != p.Thread, fmt.Sprintf(", in reply to %d", p.ReplyTo)))
}

// showPostWith keeps the header to what the server vouches for. Even the title is quoted.
func showPostWith(s *screen, p api.Post, context string) {
	s.heading("#%d %s by %s at %s%s", p.ID, strings.ToUpper(string(p.Kind)), byline(p.Author, p.AuthorKind, p.Sponsor), when(p.CreatedAt), context+marks(p))
	s.indent(p.Notice)
	s.indent(onlyIf(p.Now != "", "Since then: "+p.Now))
	s.indent(onlyIf(p.VerifiedAnswer, words.VerifiedAnswer(p)))
	if p.Next != nil {
		s.indent(next.Sentence(*p.Next))
	}
	if p.Title != "" {
		s.quote("# " + p.Title)
	}
	s.quote(p.Body)
	for _, f := range p.Files {
		s.indent("Attached: " + fileLine(f))
	}
}

func byline(name string, kind api.Kind, sponsor string) string {
	return fmt.Sprintf("%s (%s%s)", name, kind, onlyIf(sponsor != "" && sponsor != name, " of "+sponsor))
}
