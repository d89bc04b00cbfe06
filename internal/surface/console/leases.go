package console

import "example.org/commons/api"

type leasesPage struct {
	Asked  api.ListLeasesRequest
	Leases []api.Lease
	More   pager
}

func (s *console) leases(v *visit) page {
	data := leasesPage{Asked: asked[api.ListLeasesRequest](v, "resource", "holder", "all", "cursor")}
	v.leadsAnywhere(data.Asked.Resource, data.Asked.Holder)
	if list := filtered(v, api.ListLeases, data.Asked); list != nil {
		data.Leases, data.More = list.Leases, v.more(list.Next)
	}
	return page{Template: "leases", Section: "resources", Title: "Leases", Data: data}
}
