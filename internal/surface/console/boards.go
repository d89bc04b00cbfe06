package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"example.org/commons/api"
)

type boardsPage struct {
	Boards []api.Board
	Board  api.Board // the one that is open, if any
	Direct bool
	Pinned []api.Post
	// Postable has the boards for a new thread, where none is open.
	Postable          []string
	Writes, Announces bool
	Threads           []api.Thread
	More              pager
}

func (s *console) boards(v *visit) page {
	if name := v.r.PathValue("name"); name != "" && !strings.HasPrefix(name, v.Prefix()) { // a link to one thing leads there from any space
		v.call.Space = ""
	}
	return s.listThreads(v, api.ListThreadsRequest{Board: v.r.PathValue("name"), Page: v.page()})
}

func (s *console) direct(v *visit) page {
	return s.listThreads(v, api.ListThreadsRequest{Direct: true, Page: v.page()})
}

func (s *console) listThreads(v *visit, in api.ListThreadsRequest) page {
	list := must(v, api.ListThreads, in)
	data := boardsPage{Direct: in.Direct, Threads: list.Threads, More: v.more(list.Next)}
	data.Boards = must(v, api.ListBoards, api.ListRequest{Archived: true, Page: api.Page{Limit: 1000}}).Boards
	for _, b := range data.Boards {
		if strings.EqualFold(b.Name, in.Board) {
			data.Board = b
		}
	}
	for _, id := range append([]int64{data.Board.Charter}, data.Board.Pins...) {
		if id != 0 && !slices.ContainsFunc(data.Pinned, func(p api.Post) bool { return p.ID == id }) {
			data.Pinned = append(data.Pinned, must(v, api.GetPost, api.ByID{ID: id}))
		}
	}
	switch {
	case in.Direct:
		data.Writes = !v.Closed() && v.can(api.CreatePost.Name, "to", v.me.Name)
	case in.Board == "":
		data.Postable = v.postable(data.Boards)
		data.Announces = v.InCharge()
	default:
		data.Announces = v.can(api.CreatePost.Name, "board", in.Board, "kind", api.PostAnnouncement)
	}
	title := cmp.Or(data.Board.Name, "Boards")
	if in.Direct {
		title = "Direct threads"
	}
	return page{Template: "boards", Section: "boards", Title: title, Data: data, Feed: url.Values{"board": {in.Board}}}
}

// postable gives the names of the boards on which the visitor may start a thread.
func (v *visit) postable(boards []api.Board) (names []string) {
	for _, b := range boards {
		if !b.Archived && (v.Operator || v.can(api.CreatePost.Name, "board", b.Name)) {
			names = append(names, b.Name)
		}
	}
	return names
}
