package console

import (
	"net/url"

	"example.org/commons/api"
)

type alertsPage struct {
	Alerts      []api.Alert
	Digest      *api.Digest
	Usage       *usage
	Signals     []api.Signal
	More, Older string
}

func (s *console) alerts(v *visit) page {
	list := must(v, api.ListAlerts, api.ListAlertsRequest{All: true, Page: v.page()})
	data := alertsPage{Alerts: list.Alerts, More: v.more(list.Next)}
	signals := must(v, api.ListSignals, api.ListSignalsRequest{Page: api.Page{Cursor: v.r.URL.Query().Get("before")}})
	data.Signals, data.Older = signals.Signals, v.link("before", signals.Next.Next)
	var feed url.Values
	if v.Counts() {
		feed = url.Values{"board": {v.Prefix() + "alerts"}} // a digest is too much work for every post
		data.Digest = may(v, api.GetDigest, api.DigestRequest{})
	}
	if data.Digest != nil && len(data.Digest.Traffic.Hours) > 0 {
		data.Usage = s.newUsage(data.Digest.Traffic, api.UsageRequest{})
	}
	return page{Template: "alerts", Section: "alerts", Title: "Alerts", Data: data, Feed: feed}
}
