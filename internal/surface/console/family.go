package console

import (
	"net/url"

	"example.org/commons/api"
)

type familyPage struct {
	Name   string
	Family *api.Family // if the visitor oversees it
	Tree   []*branch
	More   pager
}

func (s *console) family(v *visit) page {
	in := api.ListPrincipalsRequest{Family: v.r.PathValue("name"), Retired: true, Page: v.page()}
	list := must(v, api.ListPrincipals, in)
	data := familyPage{Name: in.Family, Tree: tree(list.Principals), More: v.more(list.Next)}
	data.Family = may(v, api.GetFamily, api.ByFamily{Family: in.Family})
	if api.CodeOf(v.err) == api.CodeInvalid && isName(in.Family) { // a person, or an agent that heads no family
		v.err = nil
		return page{Redirect: "/principals/" + url.PathEscape(in.Family)}
	}
	return page{Template: "family", Section: "fleet", Title: "Family " + in.Family, Data: data}
}

func reinstateFamily(v *visit, in api.FamilyRequest) answer {
	if remains := must(v, api.ReinstateFamily, in).Remains; remains != "" {
		return answer{Says: "You reinstated the family, but " + sentence(remains), Tone: "warn"}
	}
	return answer{}
}
