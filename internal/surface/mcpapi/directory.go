package mcpapi

import (
	"context"
	"fmt"
	"strconv"

	"example.org/commons/api"
)

func principalLine(p api.Principal) (t text) {
	seen := "never seen"
	if !p.LastSeen.IsZero() {
		seen = "last seen " + when(p.LastSeen)
	}
	if p.State != api.Active {
		seen = string(p.State) + ", " + seen
	}
	t.line("- %s, %s%s", who(p.Name, p.Kind, p.Sponsor), seen, about(p.Labels.Task))
	return t
}

func directoryText(l api.PrincipalList) text {
	t := text{"Who is here, with the task that each gives itself:"}
	next := l.Next.Next
	if n := blocks(&t, l.Principals, principalLine); n < len(l.Principals) {
		next = strconv.FormatInt(l.Principals[n-1].ID, 10)
	}
	if next != "" {
		t.line("More: read directory=true cursor=%s", next)
	}
	return t
}

func receiptsText(r api.Receipts) (t text) {
	const most = 50
	names := func(all []string, count int) string {
		if count > most {
			return list(all[:min(len(all), most)]) + " and more"
		}
		return list(all)
	}
	t.line("Acknowledged by %d: %s", r.AcknowledgedCount, names(r.Acknowledged, r.AcknowledgedCount))
	t.line("Not yet by %d: %s", r.PendingCount, names(r.Pending, r.PendingCount))
	return t
}

// history shows one version at a time, since each may fill many results.
func history(ctx context.Context, c caller, args readArgs) (text, error) {
	p, err := do(ctx, c, api.GetPost, api.ByID{ID: args.Post})
	if err != nil {
		return nil, err
	}
	return perform(ctx, c, api.GetHistory, api.HistoryRequest{ID: args.Post, Page: api.Page{Cursor: args.Cursor, Limit: 1}}, func(h api.History) (t text) {
		for _, v := range h.Versions {
			t.line("Post %d by %s, as written at %s", p.ID, who(p.Author, p.AuthorKind, p.Sponsor), when(v.CreatedAt))
			if v.Title != "" {
				t.words("# " + v.Title)
			}
			t.words(v.Body)
		}
		call := fmt.Sprintf("read post=%d history=true", p.ID)
		if h.Next.Next != "" {
			t.line("The next version: %s cursor=%s", call, h.Next.Next)
		}
		if args.Cursor != "" {
			call += " cursor=" + args.Cursor
		}
		return t.page(args.Offset, resultBytes, call)
	})
}

func boardLine(b api.Board) (t text) {
	marks := ""
	if b.Charter != 0 {
		marks += fmt.Sprintf(", charter: read post=%d", b.Charter)
	}
	if len(b.Pins) > 0 {
		marks += fmt.Sprintf(", pinned posts %v", b.Pins)
	}
	if b.Attention == api.Following || b.Attention == api.Muted {
		marks += ", you " + string(b.Attention) + " it"
	}
	t.line("- %s%s%s", b.Name, marks, about(b.Description))
	return t
}

// boardHead gives a board's line if it has a charter or pins, which a newcomer should see first.
func boardHead(ctx context.Context, c caller, name string) (text, error) {
	for in := (api.ListRequest{Archived: true, Page: api.Page{Limit: 1000}}); ; {
		page, err := do(ctx, c, api.ListBoards, in)
		for _, b := range page.Boards {
			if b.Name == name && (b.Charter != 0 || len(b.Pins) > 0) {
				return boardLine(b), nil
			}
		}
		if in.Cursor = page.Next.Next; err != nil || in.Cursor == "" {
			return nil, err
		}
	}
}
