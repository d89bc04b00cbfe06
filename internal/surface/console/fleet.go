package console

import (
	"cmp"
	"slices"

	"example.org/commons/api"
)

type fleetPage struct {
	Me       string
	Asked    api.ListPrincipalsRequest
	States   []api.PrincipalState
	Finding  bool
	Found    []*branch
	Sponsors []sponsor
	Unlisted bool // there are more people than fit
	More     pager
}

type sponsor struct {
	api.Principal
	Agents   int      // on all pages
	Families []family // on this one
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

// fleet shows the families under their sponsors or, with a filter, the principals that it finds.
func (s *console) fleet(v *visit) page {
	data := fleetPage{Me: v.me.Name, States: []api.PrincipalState{api.Active, api.Silenced, api.Suspended, api.Retired}}
	data.Asked = asked[api.ListPrincipalsRequest](v, "find", "state", "sponsor", "family", "kind")
	if data.Finding = v.err != nil || data.Asked != (api.ListPrincipalsRequest{}); data.Finding {
		data.find(v)
	} else {
		data.survey(v)
	}
	return page{Template: "fleet", Section: "fleet", Title: "Fleet", Data: data}
}

func (p *fleetPage) find(v *visit) {
	in := p.Asked
	in.Page, in.Retired = v.page(), in.Find != "" // who looks for a name wants it found, retired or not
	if list := filtered(v, api.ListPrincipals, in); list != nil {
		p.Found, p.More = tree(list.Principals), v.more(list.Next)
	}
}

func (p *fleetPage) survey(v *visit) {
	const shownFamilies, shownMembers, shownPeople = 20, 5, 50
	list := must(v, api.ListFamilies, api.Page{Cursor: v.page().Cursor, Limit: shownFamilies})
	p.More = v.more(list.Next)
	if v.page().Cursor == "" {
		people := must(v, api.ListPrincipals, api.ListPrincipalsRequest{Kind: api.Human, Page: api.Page{Limit: shownPeople}})
		p.Unlisted = people.Next.Next != ""
		for _, person := range people.Principals {
			p.Sponsors = append(p.Sponsors, sponsor{Principal: person})
		}
		for _, s := range firstOf(list.Sponsors, shownPeople) {
			p.sponsor(v, s.Sponsor)
		}
	}
	for _, f := range list.Families {
		in := api.ListPrincipalsRequest{Family: f.Name, Page: api.Page{Limit: min(f.Members, shownMembers)}}
		members := must(v, api.ListPrincipals, in).Principals
		s := p.sponsor(v, f.Sponsor)
		s.Families = append(s.Families, family{f, tree(members), f.Members - len(members)})
	}
	for _, counted := range list.Sponsors {
		if i := p.placeOf(counted.Sponsor); i >= 0 {
			p.Sponsors[i].Agents = counted.Agents
		}
	}
}

func (p *fleetPage) placeOf(name string) int {
	return slices.IndexFunc(p.Sponsors, func(s sponsor) bool { return s.Name == name })
}

// sponsor gives a person's part of the page, which it adds if need be.
func (p *fleetPage) sponsor(v *visit, name string) *sponsor {
	if i := p.placeOf(name); i >= 0 {
		return &p.Sponsors[i]
	}
	// A steward may know a member's sponsor only by name.
	person := cmp.Or(may(v, api.GetPrincipal, api.ByName{Name: name}), &api.Principal{Name: name, State: api.Active})
	p.Sponsors = append(p.Sponsors, sponsor{Principal: *person})
	return &p.Sponsors[len(p.Sponsors)-1]
}
