package console

import "example.org/commons/api"

type holdsPage struct {
	Asked api.ListHoldsRequest
	Holds []api.Hold
	More  pager
}

func (s *console) holds(v *visit) page {
	data := holdsPage{Asked: asked[api.ListHoldsRequest](v, "resource", "all", "cursor")}
	v.leadsAnywhere(data.Asked.Resource)
	if list := filtered(v, api.ListHolds, data.Asked); list != nil {
		data.Holds, data.More = list.Holds, v.more(list.Next)
	}
	return page{Template: "holds", Section: "resources", Title: "Holds", Data: data}
}

func liftHold(v *visit, in api.LiftRequest) answer {
	if must(v, api.LiftHold, in).Maintenance {
		return answer{Says: "You called the maintenance off."}
	}
	return answer{}
}
