package console

import (
	"net/url"
	"slices"

	"example.org/commons/api"
)

type spacesPage struct {
	Spaces   []api.Space
	All      bool
	Creates  bool
	Patterns []string // that a steward's new space must match
	More     pager
}

func (s *console) spaces(v *visit) page {
	in := asked[api.ListSpacesRequest](v, "all", "cursor")
	list := must(v, api.ListSpaces, in)
	data := spacesPage{Spaces: list.Spaces, All: in.All, More: v.more(list.Next)}
	if !v.Operator {
		taken := purview{Spaces: must(v, api.ListSpaces, api.ListSpacesRequest{All: true, Page: api.Page{Limit: 1000}}).Spaces}
		data.Patterns = slices.DeleteFunc(slices.Clone(v.stewards), func(pattern string) bool { return taken.named(pattern).Name != "" })
	}
	data.Creates = v.Operator || len(data.Patterns) > 0
	return page{Template: "spaces", Section: "spaces", Title: "Spaces", Data: data}
}

type spacePage struct {
	api.SpaceDetail
	Invites api.InviteList
	More    pager
}

func (s *console) space(v *visit) page {
	data := spacePage{SpaceDetail: must(v, api.GetSpace, asked[api.ByName](v, "name"))}
	v.call.Space = data.Name
	data.Invites = must(v, api.ListInvites, api.Page{Cursor: v.page().Cursor, Limit: 20})
	data.More = v.more(data.Invites.Next)
	// Counting what it holds is too much work for every post.
	return page{Template: "space", Section: "spaces", Title: data.Name, Data: data, Feed: url.Values{"board": {data.Name + ".alerts"}}}
}

func createSpace(v *visit, in api.SpaceRequest) answer {
	return answer{page: "/spaces/" + url.PathEscape(must(v, api.CreateSpace, in).Name)}
}

// wipeSpace always sends the name that was typed. Left out, as a blank field is, it would not be compared.
func wipeSpace(v *visit, in api.EndSpaceRequest) answer {
	in.Confirm = new(v.r.PostForm.Get("confirm"))
	must(v, api.WipeSpace, in)
	return answer{}
}
