package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"example.org/commons/api"
)

type fleetPage struct {
	Sponsors []sponsor
	More     pager
}

type sponsor struct {
	api.Principal
	Families []family
}

type family struct {
	api.Family
	Tree   []*branch
	Unseen int
}

// branch is a principal with those that it made.
type branch struct {
	api.Principal
	Children []*branch
}

// tree nests a list that has parents first. One whose parent is not in it is a root.
func tree(principals []api.Principal) (roots []*branch) {
	byName := map[string]*branch{}
	for _, p := range principals {
		b := &branch{Principal: p}
		if parent := byName[p.Parent]; parent != nil {
			parent.Children = append(parent.Children, b)
		} else {
			roots = append(roots, b)
		}
		byName[p.Name] = b
	}
	return roots
}

func (s *console) fleet(v *visit) page {
	const shownMembers = 5
	if name := strings.TrimSpace(v.r.URL.Query().Get("name")); name != "" {
		return page{Redirect: "/principals/" + url.PathEscape(strings.TrimPrefix(name, "@"))}
	}
	list := must(v, api.ListFamilies, v.page())
	data := fleetPage{More: v.more(list.Next)}
	if v.page().Cursor == "" {
		for _, p := range must(v, api.ListPrincipals, api.ListPrincipalsRequest{Kind: api.Human, Page: api.Page{Limit: 200}}).Principals {
			data.Sponsors = append(data.Sponsors, sponsor{Principal: p})
		}
	}
	for _, f := range list.Families {
		i := slices.IndexFunc(data.Sponsors, func(s sponsor) bool { return s.Name == f.Sponsor })
		if i < 0 {
			// A steward may know a member's sponsor only by name.
			person := cmp.Or(may(v, api.GetPrincipal, api.ByName{Name: f.Sponsor}), &api.Principal{Name: f.Sponsor, State: api.Active})
			i, data.Sponsors = len(data.Sponsors), append(data.Sponsors, sponsor{Principal: *person})
		}
		members := must(v, api.ListPrincipals, api.ListPrincipalsRequest{Family: f.Name, Page: api.Page{Limit: shownMembers}}).Principals
		data.Sponsors[i].Families = append(data.Sponsors[i].Families, family{f, tree(members), f.Members - len(members)})
	}
	return page{Template: "fleet", Section: "fleet", Title: "Fleet", Data: data}
}

type familyPage struct {
	Name string
	Tree []*branch
	More pager
}

func (s *console) family(v *visit) page {
	in := api.ListPrincipalsRequest{Family: v.r.PathValue("name"), Retired: true, Page: v.page()}
	in.Limit = 100
	list := must(v, api.ListPrincipals, in)
	return page{Template: "family", Section: "fleet", Title: "Family " + in.Family, Data: familyPage{in.Family, tree(list.Principals), v.more(list.Next)}}
}
