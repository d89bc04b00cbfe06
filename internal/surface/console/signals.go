package console

import "example.org/commons/api"

type signalsPage struct {
	Asked   api.ListSignalsRequest
	Signals []api.Signal
	More    pager
}

func (s *console) signals(v *visit) page {
	data := signalsPage{Asked: asked[api.ListSignalsRequest](v, "resource", "kind", "subject", "by", "cursor")}
	v.leadsAnywhere(data.Asked.Resource, data.Asked.By)
	if list := filtered(v, api.ListSignals, data.Asked); list != nil {
		data.Signals, data.More = list.Signals, v.more(list.Next)
	}
	return page{Template: "signals", Section: "alerts", Title: "Signals", Data: data}
}
