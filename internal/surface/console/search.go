package console

import "example.org/commons/api"

type searchPage struct {
	Asked api.SearchRequest
	Hits  *api.Hits // nil before anything is asked
	More  pager
}

func (s *console) search(v *visit) page {
	data := searchPage{Asked: asked[api.SearchRequest](v, "q", "board", "author", "kind", "since", "until", "cursor")}
	if data.Asked != (api.SearchRequest{}) || v.err != nil {
		data.Hits = filtered(v, api.Search, data.Asked)
	}
	if data.Hits != nil {
		data.More = v.more(data.Hits.Next)
	}
	return page{Template: "search", Section: "search", Title: "Search", Data: data, Still: true}
}
