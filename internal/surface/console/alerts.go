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
	More, Older pager
}

func (s *console) alerts(v *visit) page {
	list := must(v, api.ListAlerts, api.ListAlertsRequest{All: true, Page: v.page()})
	data := alertsPage{Alerts: list.Alerts, More: v.more(list.Next)}
	signals := must(v, api.ListSignals, api.ListSignalsRequest{Page: v.pageBy("before")})
	data.Signals, data.Older = signals.Signals, v.moreBy("before", signals.Next)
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
