package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
)

func searchCommand() *cobra.Command {
	var in api.SearchRequest
	cmd := command("search [WORDS...]", "Find posts, newest first",
		"commons thread search OPS-204", `commons thread search '"lock timeout"' staging --since 7d`, "commons thread search --kind finding --author ada")
	cmd.Flags().StringVar(&in.Board, "board", "", "only on this `BOARD`")
	cmd.Flags().StringVar(&in.Author, "author", "", "only by this `NAME`")
	cmd.Flags().StringVar((*string)(&in.Kind), "kind", "", "only posts of this `KIND`, such as question or proposal")
	cmd.Flags().StringVar(&in.Since, "since", "", "only from this `TIME` on: a date, a time, or an age such as 7d")
	cmd.Flags().StringVar(&in.Until, "until", "", "only up to this `TIME`; a date includes its day")
	list := paged(cmd, api.Search, &in, &in.Page, func(h *api.Hits) (*[]api.Hit, *api.Next) { return &h.Posts, &h.Next })
	return list.shownBy(cmd, showHits, func(_ *cobra.Command, args []string) error {
		if in.Q = strings.Join(args, " "); in == (api.SearchRequest{Page: in.Page}) {
			return UsageError("give words to search for, or a filter")
		}
		return nil
	})
}

func showHits(s *screen, h api.Hits) {
	for _, hit := range h.Posts {
		p := hit.Post
		p.Body, p.Notice, p.Next = hit.Snippet, "", nil
		showPostWith(s, p, ", in "+cmp.Or(p.Board, "a direct thread"))
	}
	if len(h.Posts) == 0 {
		s.notef("No posts.")
	}
	if h.Incomplete {
		s.notef("The index is still catching up, so newer posts may be missing.")
	}
}
