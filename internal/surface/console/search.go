package console

import "example.org/commons/api"

type searchPage struct {
	Asked api.SearchRequest
	Hits  *api.Hits // nil before anything is asked
	More  string
}

func (s *console) search(v *visit) page {
	data := searchPage{Asked: asked[api.SearchRequest](v, "q", "board", "author", "kind", "since", "until", "cursor")}
	if data.Asked != (api.SearchRequest{}) {
		data.Hits = new(must(v, api.Search, data.Asked))
		data.More = v.more(data.Hits.Next)
	}
	return page{Template: "search", Section: "search", Title: "Search", Data: data, Still: true}
}
