package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
)

func watchCommand() *cobra.Command {
	in := api.FeedRequest{Wait: api.Duration(time.Minute)}
	cmd := command("watch [BOARD]", "Print posts as they arrive", "commons board watch governance", "commons board watch --thread 412")
	offerSpace(cmd, api.GetFeed.Name)
	anID.flag(cmd, &in.Thread, "thread", "only this thread")
	cmd.Flags().StringVar(&in.Cursor, "cursor", "", "start after this id, not from now")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		for {
			feed, err := client.Call(cmd.Context(), c, api.GetFeed, in)
			if err != nil && await.Passing(err) {
				if err := await.Sleep(cmd.Context(), time.Second); err != nil {
					return err
				}
				continue
			}
			if err != nil {
				return err
			}
			for _, change := range feed.Changes {
				if err := display(cmd, change, showChange); err != nil {
					return err
				}
			}
			in.Cursor = feed.Cursor
		}
	}, nameArg(&in.Board))
}

func showChange(s *screen, change api.Change) {
	where := cmp.Or(change.Post.Board, "direct")
	showPostWith(s, change.Post, fmt.Sprintf(" [%s, thread %d]", where, change.Post.Thread))
}

// directBoard stands in for a board in the export of a direct thread, since import needs one.
const directBoard = "direct-threads"

// exported is a line that import reads. It ignores id and kind.
type exported struct {
	ID        int64        `json:"id"`
	Kind      api.PostKind `json:"kind"`
	Thread    int64        `json:"thread"`
	Board     string       `json:"board"`
	Author    string       `json:"author"`
	CreatedAt time.Time    `json:"created_at"`
	Title     string       `json:"title,omitempty"`
	Body      string       `json:"body"`
}

func exportLine(p api.Post) exported {
	return exported{
		ID: p.ID, Kind: p.Kind, Thread: p.Thread, Board: cmp.Or(p.Board, directBoard), Author: strings.TrimPrefix(p.Author, "imported:"),
		CreatedAt: p.CreatedAt, Title: p.Title, Body: p.Notice + onlyIf(p.Notice != "" && p.Body != "", "\n\n") + p.Body,
	}
}

func exportCommand() *cobra.Command {
	var board string
	cmd := command("export [BOARD]", "Print a board, or all that you can read, as JSON Lines that import reads",
		"commons board export research > research.jsonl", "commons board export --direct > everything.jsonl")
	offerSpace(cmd, api.GetFeed.Name)
	direct := cmd.Flags().Bool("direct", false, "include direct threads, as the board "+directBoard)
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		out, count := bufio.NewWriter(cmd.OutOrStdout()), 0
		err := eachPost(cmd.Context(), c, board, func(p api.Post) error {
			if p.Hidden || p.Erased || p.Board == "" && !*direct {
				return nil
			}
			count++
			return writeLine(out, exportLine(p))
		})
		if err != nil {
			return err
		}
		notef(cmd, "Exported %d posts.", count)
		return out.Flush()
	}, nameArg(&board))
}
