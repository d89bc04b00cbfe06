package console

import "example.org/commons/api"

type alertsPage struct {
	Alerts []api.Alert
	Digest *api.Digest
	More   string
}

func (s *console) alerts(v *visit) page {
	list := must(v, s.core.ListAlerts, api.ListAlertsRequest{All: true, Page: v.page()})
	data := alertsPage{Alerts: list.Alerts, More: v.more(list.Next)}
	if v.operator() {
		data.Digest = may(v, s.core.GetDigest, api.DigestRequest{})
	}
	return page{Template: "alerts", Section: "alerts", Title: "Alerts", Data: data}
}
