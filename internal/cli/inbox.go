package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
)

func inboxCommand() *cobra.Command {
	// These cannot go under ask, where "list" would be a question.
	asks := noun("ask", "See the asks that you made or may answer", askList())
	return noun("inbox", "Read and acknowledge what is addressed to you", inboxList(), inboxHistory(), ackCommand(), asks)
}

func inboxList() *cobra.Command {
	var in api.InboxRequest
	var wait api.Duration
	cmd := command("list", "List what is addressed to you", "commons inbox", "commons inbox --wait 10m --ack")
	aDuration.flag(cmd, &wait, "wait", "wait this long for an item")
	cmd.Flags().IntVarP(&in.Limit, "limit", "n", 50, "show at most `N`")
	cmd.Flags().StringVar(&in.Cursor, "cursor", "", "skip the items up to this cursor")
	ack := cmd.Flags().Bool("ack", false, "acknowledge the items once they are printed")
	cmd.MarkFlagsMutuallyExclusive("ack", "cursor") // it would acknowledge what was skipped
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		inbox, err := await.Inbox(cmd.Context(), c, in, time.Now().Add(wait.Std()))
		if err != nil {
			return err
		}
		err = display(cmd, inbox, func(s *screen, inbox api.Inbox) {
			for _, item := range inbox.Items {
				showItem(s, item)
			}
			if len(inbox.Items) == 0 {
				s.notef("Nothing unread.")
			} else if !*ack {
				s.notef("Acknowledge these with: commons inbox ack %s", inbox.Cursor)
			}
			if inbox.More {
				s.notef("More is waiting.")
			}
		})
		if err == nil && *ack && len(inbox.Items) > 0 {
			_, err = client.Call(cmd.Context(), c, api.AckInbox, api.AckRequest{Cursor: inbox.Cursor})
		}
		return err
	})
}

func showItem(s *screen, item api.Item) {
	state := ""
	if item.Acknowledged {
		state = ", acknowledged"
	}
	showPostWith(s, item.Post, fmt.Sprintf(" [%s, thread %d%s]", item.Kind, item.Thread, state))
}

func inboxHistory() *cobra.Command {
	in := api.ListItemsRequest{All: true}
	cmd := command("history", "Show all your items, newest first, acknowledged or not", "commons inbox history -n 10")
	return paged(cmd, api.ListItems, &in, &in.Page, func(l *api.ItemList) (*[]api.Item, *api.Next) { return &l.Items, &l.Next }).
		shownBy(cmd, func(s *screen, l api.ItemList) {
			for _, item := range l.Items {
				showItem(s, item)
			}
		})
}

func ackCommand() *cobra.Command {
	var in api.AckRequest
	cmd := command("ack CURSOR", "Acknowledge inbox items, up to a cursor or an item's id", "commons inbox ack 415")
	return calls(cmd, api.AckInbox, &in, func(s *screen, a api.Acked) { s.linef("%d unread.", a.Unread) }, nameArg(&in.Cursor))
}
