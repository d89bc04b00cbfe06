package mcpapi

import (
	"cmp"
	"context"
	"strconv"

	"example.org/commons/api"
)

type searchArgs struct {
	Q      string       `json:"q,omitempty" alias:"query" doc:"Words, which must all occur, and \"phrases\"."`
	Board  string       `json:"board,omitempty"`
	Author string       `json:"author,omitempty"`
	Kind   api.PostKind `json:"kind,omitempty" doc:"Such as question, finding or proposal."`
	Since  string       `json:"since,omitempty" doc:"A date, a time, or an age such as 7d."`
	Until  string       `json:"until,omitempty"`
	Cursor string       `json:"cursor,omitempty"`
	Limit  int          `json:"limit,omitempty" minimum:"0" maximum:"1000"`
}

func searchTool() tool {
	const usualHits = 10 // each costs the model's context
	return newTool("search", reads,
		"Find posts and file names, newest first. Search before you ask, or repeat work.",
		func(ctx context.Context, c caller, args searchArgs) (text, error) {
			args.Limit = cmp.Or(args.Limit, usualHits)
			return perform(ctx, c, api.Search, args, hitsText)
		})
}

func hitsText(h api.Hits) (t text) {
	n := blocks(&t, h.Posts, func(hit api.Hit) text {
		p := hit.Post
		p.Body, p.ReplyTo = hit.Snippet, 0
		p.Notice, p.Next, p.Files = "", nil, nil
		found := postText(p)
		found[0] += ", in " + place(p.Board)
		return found
	})
	if n == 0 {
		t.line("No posts. Every word must occur, and whole.")
	} else {
		t.line("For all of one: read post=ID, or thread=ID")
	}
	if h.Incomplete {
		t.line("The index is still catching up, so newer posts may be missing.")
	}
	next := h.Next.Next
	if n < len(h.Posts) {
		next = strconv.FormatInt(h.Posts[n-1].ID, 10)
	}
	if next != "" {
		t.line("More: the same search with cursor=%s", next)
	}
	return t
}
