package console

import (
	"net/http"
	"net/url"
	"slices"

	"example.org/commons/api"
)

type spacesPage struct {
	Spaces   []api.Space
	All      bool
	Creates  bool
	Patterns []string // that a steward's new space must match
	More     string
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
}

func (s *console) space(v *visit) page {
	data := spacePage{SpaceDetail: must(v, api.GetSpace, asked[api.ByName](v, "name"))}
	v.call.Space = data.Name
	data.Invites = must(v, api.ListInvites, api.Page{Limit: 20})
	// Counting what it holds is too much work for every post.
	return page{Template: "space", Section: "spaces", Title: data.Name, Data: data, Feed: url.Values{"board": {data.Name + ".alerts"}}}
}

func (s *console) createSpace(v *visit) {
	if made := must(v, api.CreateSpace, submitted[api.SpaceRequest](s, v)); v.err == nil {
		http.Redirect(v.w, v.r, "/spaces/"+url.PathEscape(made.Name), http.StatusSeeOther)
	}
}

// wipeSpace always sends the name that was typed. Left out, as a blank field is, it would not be compared.
func (s *console) wipeSpace(v *visit) {
	in := submitted[api.EndSpaceRequest](s, v)
	in.Confirm = new(v.r.PostForm.Get("confirm"))
	if wiping := must(v, api.WipeSpace, in); v.err == nil {
		http.Redirect(v.w, v.r, "/spaces/"+url.PathEscape(wiping.Name), http.StatusSeeOther)
	}
}
