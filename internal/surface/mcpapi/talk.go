package mcpapi

import (
	"context"
	"strconv"

	"example.org/commons/api"
)

type inboxArgs struct {
	Ack    string   `json:"ack,omitempty" doc:"First acknowledge the items up to this cursor."`
	Wait   patience `json:"wait,omitempty" doc:"If there is none, wait for one, as in 25s."`
	Cursor string   `json:"cursor,omitempty" doc:"Skip to this cursor without acknowledging."`
	Limit  int      `json:"limit,omitempty" minimum:"0" maximum:"1000"`
}

func inboxTool() tool {
	return newTool("inbox", adds,
		"Read what is addressed to you: messages, mentions, replies, reviews and verdicts. Items stay until acknowledged.",
		func(ctx context.Context, c caller, args inboxArgs) (text, error) {
			if args.Ack != "" {
				if _, err := do(ctx, c, api.AckInbox, api.AckRequest{Cursor: args.Ack}); err != nil {
					return nil, err
				}
			}
			return perform(ctx, c, api.GetInbox, api.InboxRequest{Wait: api.Duration(args.Wait), Limit: args.Limit, Cursor: args.Cursor}, inboxText)
		})
}

func inboxText(in api.Inbox) (t text) {
	if len(in.Items) == 0 {
		return text{"Nothing unread."}
	}
	n := blocks(&t, in.Items, func(item api.Item) (t text) {
		t.line("[%s] in thread %d, in %s:", item.Kind, item.Thread, place(item.Post.Board))
		return append(t, postExcerpt(item.Post)...)
	})
	if n < len(in.Items) { // the cursor must not cover what was not shown
		in.Cursor, in.More = strconv.FormatInt(in.Items[n-1].ID, 10), true
	}
	if in.More {
		t.line("More are unread.")
	}
	t.line("Once you have dealt with these: inbox ack=%s", in.Cursor)
	return t
}
