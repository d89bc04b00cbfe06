package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/client"
)

// spacePost is a line that import reads, with all that import leaves out.
type spacePost struct {
	exported
	Words   *string      `json:"words,omitempty"` // the author's own, where the body has more
	ReplyTo int64        `json:"reply_to,omitempty"`
	Members []string     `json:"members,omitempty"`
	Files   []copiedFile `json:"files,omitempty"`
	Hidden  bool         `json:"hidden,omitempty"`
	Erased  bool         `json:"erased,omitempty"`
}

type copiedFile struct {
	api.File
	Path string `json:"path"`
}

// longBody is where a body may be too near a server's limit to take remarks as well.
const longBody = 32 << 10

func (x *spaceExporter) posts(ctx context.Context) error {
	members, err := x.directMembers(ctx)
	if err != nil {
		return err
	}
	tell := tally(x.cmd, "Posts:")
	return x.write("posts.jsonl", func(w io.Writer) error {
		return eachPost(ctx, x.client, "", func(p api.Post) error {
			for _, line := range spaceLines(p, x.space, members[p.ID]) {
				if err := writeLine(w, line); err != nil {
					return err
				}
			}
			x.files = append(x.files, p.Files...)
			x.counts.Posts++
			tell(int64(x.counts.Posts))
			return nil
		})
	})
}

func (x *spaceExporter) directMembers(ctx context.Context) (map[int64][]string, error) {
	members, in := map[int64][]string{}, api.ListThreadsRequest{Direct: true}
	list := pages(api.ListThreads, &in, &in.Page, func(l *api.ThreadList) (*[]api.Thread, *api.Next) { return &l.Threads, &l.Next })
	return members, list.each(ctx, x.client, func(t api.Thread) error {
		members[t.ID] = t.Members
		return nil
	})
}

// eachPost gives every post that the client can read, on one board or on all, oldest first.
func eachPost(ctx context.Context, c *client.Client, board string, take func(api.Post) error) error {
	for in := (api.FeedRequest{Board: board, Cursor: "0", Limit: largestPage}); ; {
		feed, err := client.Call(ctx, c, api.GetFeed, in)
		if err != nil {
			return err
		}
		for _, change := range feed.Changes {
			if change.ID != change.Post.ID {
				continue
			}
			if err := take(change.Post); err != nil {
				return err
			}
		}
		if !feed.More {
			return nil
		}
		in.Cursor = feed.Cursor
	}
}

// spaceLines gives a post's line. Import makes plain messages, so the body also tells what the other
// fields do. For a long post that takes a second line, of the kind notice and with the same id.
func spaceLines(p api.Post, space string, members []string) []spacePost {
	line := spacePost{exported: exportLine(p), ReplyTo: p.ReplyTo, Members: members, Hidden: p.Hidden, Erased: p.Erased}
	line.Board, line.Author, line.Body = cmp.Or(p.Board, space+"."+directBoard), cmp.Or(line.Author, "unknown"), p.Body
	for _, f := range p.Files {
		line.Files = append(line.Files, copiedFile{f, exportedPath(f)})
	}
	remarks := remarksOn(p, members)
	switch {
	case remarks == "":
	case len(p.Body) > longBody:
		after := spacePost{exported: line.exported}
		after.Kind, after.Title, after.Body = api.PostNotice, "", remarks
		return []spacePost{line, after}
	default:
		line.Words, line.Body = &p.Body, remarks+onlyIf(p.Body != "", "\n\n")+p.Body
	}
	return []spacePost{line}
}

// remarksOn is never empty for a post without words, which import would refuse.
func remarksOn(p api.Post, members []string) string {
	remarks := []string{
		onlyIf(p.Kind != api.PostMessage || strings.TrimSpace(p.Body) == "", "["+string(p.Kind)+"]"),
		onlyIf(p.Erased, "[erased]"),
		onlyIf(p.Hidden && !p.Erased, "[hidden]"),
		onlyIf(len(members) > 0 && p.Kind != api.PostAlert, "[between "+commas(members)+"]"),
	}
	for _, f := range p.Files {
		remarks = append(remarks, fmt.Sprintf("[attached %q]", f.Name))
	}
	return strings.Join(slices.DeleteFunc(append(remarks, p.Notice), func(s string) bool { return s == "" }), " ")
}
