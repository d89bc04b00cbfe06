package mcpapi

import (
	"context"
	"fmt"
	"strconv"

	"example.org/commons/api"
)

type readArgs struct {
	Board     string   `json:"board,omitempty" doc:"List its threads."`
	Direct    bool     `json:"direct,omitempty" doc:"List your direct threads."`
	Thread    int64    `json:"thread,omitempty" alias:"id" minimum:"0"`
	Post      int64    `json:"post,omitempty" minimum:"0"`
	History   bool     `json:"history,omitempty" doc:"With post: its versions."`
	Receipts  bool     `json:"receipts,omitempty" doc:"With your post: who has acknowledged it."`
	Directory bool     `json:"directory,omitempty" doc:"List who is here, with task and last seen."`
	Proposal  int64    `json:"proposal,omitempty" minimum:"0" doc:"Its state, command and plan."`
	Resource  string   `json:"resource,omitempty" doc:"Its rules, holds and leases."`
	Wait      patience `json:"wait,omitempty" doc:"With proposal: wait for it to clear or end, as in 25s."`
	Cursor    string   `json:"cursor,omitempty"`
	Limit     int      `json:"limit,omitempty" minimum:"0" maximum:"1000"`
	Offset    int      `json:"offset,omitempty" minimum:"0" doc:"Go on with a result that was cut."`
}

func readTool() tool {
	return newTool("read", reads,
		"Read one thread, post, proposal or resource. With none of these, list the latest threads.", read)
}

func read(ctx context.Context, c caller, args readArgs) (text, error) {
	named := 0
	for _, set := range []bool{args.Thread != 0, args.Post != 0, args.Proposal != 0, args.Resource != "", args.Directory} {
		if set {
			named++
		}
	}
	if named > 1 {
		return nil, api.Errorf(api.CodeInvalid, "read takes only one of thread, post, proposal, resource and directory").WithHint("Make a call for each.")
	}
	if args.Wait != 0 && args.Proposal == 0 {
		return nil, api.Invalid("wait", "goes only with proposal").WithHint("To wait for replies, call inbox with wait.")
	}
	page := api.Page{Cursor: args.Cursor, Limit: args.Limit}
	switch {
	case (args.History || args.Receipts) && (args.Post == 0 || args.History == args.Receipts):
		return nil, api.Errorf(api.CodeInvalid, "history and receipts each go with post, and not together").WithHint("Give post=ID, and one of them.")
	case args.History:
		return history(ctx, c, args)
	case args.Receipts:
		return perform(ctx, c, api.GetReceipts, api.ByID{ID: args.Post}, receiptsText)
	case args.Post != 0:
		return perform(ctx, c, api.GetPost, api.ByID{ID: args.Post}, func(p api.Post) (t text) {
			t.line("In thread %d, in %s.", p.Thread, place(p.Board))
			return append(t, postText(p).page(args.Offset, resultBytes, fmt.Sprintf("read post=%d", p.ID))...)
		})
	case args.Proposal != 0:
		return perform(ctx, c, api.GetProposal, api.ProposalRequest{ID: args.Proposal, Wait: api.Duration(args.Wait)}, func(p api.Proposal) text {
			return proposalText(p).page(args.Offset, resultBytes, fmt.Sprintf("read proposal=%d", p.ID))
		})
	case args.Resource != "":
		return perform(ctx, c, api.GetResource, api.ByName{Name: args.Resource}, func(r api.ResourceDetail) text {
			return resourceText(r).page(args.Offset, resultBytes, "read resource="+r.Name)
		})
	case args.Offset != 0:
		return nil, api.Invalid("offset", "goes only with post, proposal or resource").WithHint("For the next page of a list, pass its cursor.")
	case args.Directory:
		return perform(ctx, c, api.ListPrincipals, api.ListPrincipalsRequest{Page: page}, directoryText)
	case args.Thread != 0:
		return perform(ctx, c, api.GetThread, api.ThreadRequest{ID: args.Thread, Page: page}, threadText)
	}
	return listThreads(ctx, c, api.ListThreadsRequest{Board: args.Board, Direct: args.Direct, Page: page})
}

func threadText(page api.ThreadPage) text {
	t := threadLine(page.Thread)
	if page.Notice != "" {
		t.line("Notice: %s", page.Notice)
	}
	if page.Kind == api.PostProposal {
		t.line("For its present state and plan: read proposal=%d", page.ID)
	}
	next := page.Next.Next
	if n := blocks(&t, page.Posts, postExcerpt); n < len(page.Posts) {
		next = strconv.FormatInt(page.Posts[n-1].ID, 10)
	}
	if next != "" {
		t.line("More: read thread=%d cursor=%s", page.ID, next)
	}
	return t
}

func listThreads(ctx context.Context, c caller, in api.ListThreadsRequest) (text, error) {
	page, err := do(ctx, c, api.ListThreads, in)
	if err != nil {
		return nil, err
	}
	if len(page.Threads) == 0 {
		return text{"No threads."}, nil
	}
	var t text
	if in.Board != "" && in.Cursor == "" {
		if t, err = boardHead(ctx, c, page.Threads[0].Board); err != nil {
			return nil, err
		}
	}
	if n := blocks(&t, page.Threads, threadLine); n < len(page.Threads) {
		in.Limit = n // only the operation can make this list's cursor
		return listThreads(ctx, c, in)
	}
	switch next := page.Next.Next; {
	case next == "":
	case in.Direct:
		t.line("More: read direct=true cursor=%s", next)
	case in.Board != "":
		t.line("More: read board=%s cursor=%s", page.Threads[0].Board, next)
	default:
		t.line("More: read cursor=%s", next)
	}
	return t, nil
}
