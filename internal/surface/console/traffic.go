package console

import "example.org/commons/api"

type trafficPage struct {
	Asked api.ListTrafficRequest
	List  *api.TrafficList // nil if a filter is mistyped
	More  pager
}

func (s *console) traffic(v *visit) page {
	data := trafficPage{Asked: asked[api.ListTrafficRequest](v, "resource", "principal", "proposal", "cursor")}
	v.lookAtTraffic(data.Asked.Resource != "" || data.Asked.Principal != "" || data.Asked.Proposal != 0)
	if data.List = filtered(v, api.ListTraffic, data.Asked); data.List != nil {
		data.More = v.more(data.List.Next)
	}
	return page{Template: "traffic", Section: "traffic", Title: "Traffic", Data: data, Still: true}
}

// lookAtTraffic lets a link to one thing lead there from any space. Without one, a steward's traffic is always that of one space.
func (v *visit) lookAtTraffic(ofOneThing bool) {
	switch {
	case ofOneThing:
		v.call.Space = ""
	case !v.Counts() && len(v.Spaces) > 0:
		v.Space, v.call.Space = v.Spaces[0].Name, v.Spaces[0].Name
	}
}
