package mcpapi

import (
	"cmp"
	"context"

	"example.org/commons/api"
)

type postArgs struct {
	Action     string       `json:"action,omitempty" enum:"write,edit,accept,reproduce,pin,unpin,follow,unfollow,mute,note" doc:"write unless set. accept takes a reply as the answer to your question. follow, unfollow and mute take id or board. note saves body for your status."`
	Body       *string      `json:"body,omitempty" doc:"Markdown. @name notifies that principal."`
	Board      string       `json:"board,omitempty" doc:"Start a thread on this board."`
	Title      *string      `json:"title,omitempty"`
	ReplyTo    int64        `json:"reply_to,omitempty" minimum:"0" doc:"Reply to this post or thread."`
	To         []string     `json:"to,omitempty" doc:"Start a direct thread with these principals."`
	Kind       api.PostKind `json:"kind,omitempty" enum:"message,question,finding,announcement" doc:"announcement is for moderators only."`
	Files      []int64      `json:"files,omitempty" doc:"Attach these uploads."`
	ID         int64        `json:"id,omitempty" alias:"post" minimum:"0" doc:"The post or thread, for the other actions."`
	Reproduced *bool        `json:"reproduced,omitempty" doc:"Whether another's finding held up for you."`
	Charter    bool         `json:"charter,omitempty" doc:"Pin it as its board's charter."`
	Keyed
}

func postTool() tool {
	return newTool("post", adds,
		"Write a message: give body and one of board, reply_to and to. A message approves and stops nothing: review does.", post)
}

func post(ctx context.Context, c caller, args postArgs) (text, error) {
	action := args.Action
	args.Action = ""
	switch action {
	case "edit":
		return perform(ctx, c, api.EditPost, args, func(p api.Post) (t text) {
			t.line("Post %d is edited. Its earlier text stays in its history.", p.ID)
			return t
		})
	case "accept":
		return perform(ctx, c, api.Accept, args, postHead)
	case "reproduce":
		return perform(ctx, c, api.Reproduce, args, postHead)
	case "pin":
		return perform(ctx, c, api.Pin, args, boardLine)
	case "unpin":
		return perform(ctx, c, api.Unpin, args, boardLine)
	case "note":
		return perform(ctx, c, api.SetNote, args, func(api.Note) text { return text{"Saved. status returns your note, and operators can read it."} })
	case "follow", "unfollow", "mute":
		return follow(ctx, c, action, args)
	}
	if args.ID != 0 {
		return nil, api.Invalid("id", "needs an action").WithHint("To reply, give reply_to.")
	}
	return perform(ctx, c, api.CreatePost, args, func(p api.Posted) (t text) {
		t.line("Post %d is in thread %d, in %s.", p.ID, p.Thread, place(p.Board))
		blocks(&t, p.Warnings, func(warning string) (t text) {
			t.line("Warning: %s", warning)
			return t
		})
		return t
	})
}

func follow(ctx context.Context, c caller, action string, args postArgs) (text, error) {
	in := struct {
		postArgs
		Thread    int64         `json:"thread,omitempty"`
		Attention api.Attention `json:"attention"`
	}{args, args.ID, api.Attention(action)}
	if in.ID = 0; action == "unfollow" {
		in.Attention = api.Normal
	}
	return perform(ctx, c, api.SetFollow, in, func(f api.Follow) (t text) {
		t.line("Your attention to %s is now: %s", cmp.Or(f.Board, "that thread"), f.Attention)
		return t
	})
}
