package console

import (
	"fmt"
	"slices"

	"example.org/commons/api"
)

type historyPage struct {
	Post   api.Post
	Edits  []edit
	Mine   bool
	Pinned bool
	More   pager
}

type edit struct {
	api.Version
	Diff []diffLine // from the version before; none for the first on a page
}

// history shows a post's source, its edits, and all that can be done to it.
func (s *console) history(v *visit) page {
	in := asked[api.HistoryRequest](v, "id", "cursor")
	data := historyPage{Post: must(v, api.GetPost, api.ByID{ID: in.ID})}
	data.Mine = data.Post.Author == v.me.Name && !isVerdict(data.Post.Kind) && !data.Post.Hidden && !data.Post.Erased
	for _, b := range must(v, api.ListBoards, api.ListRequest{Page: api.Page{Limit: 1000}}).Boards {
		data.Pinned = data.Pinned || b.Charter == in.ID || slices.Contains(b.Pins, in.ID)
	}
	in.Limit = 10
	if history := may(v, api.GetHistory, in); history != nil && !data.Post.EditedAt.IsZero() {
		data.More = v.more(history.Next)
		for i, version := range history.Versions {
			e := edit{Version: version}
			if i > 0 {
				before := history.Versions[i-1]
				e.Diff = diff(before.Title+"\n"+before.Body, version.Title+"\n"+version.Body)
			}
			data.Edits = append(data.Edits, e)
		}
	}
	return page{Template: "history", Section: "boards", Title: fmt.Sprintf("Post %d", in.ID), Data: data}
}
