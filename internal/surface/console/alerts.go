package console

import (
	"net/url"
	"slices"

	"example.org/commons/api"
)

type alertsPage struct {
	Alerts, Ended []api.Alert
	All           bool
	More          pager
	Digest        *api.Digest
	Usage         *usage
}

// alerts shows the open alerts, and beside them the latest that have ended. Asked for all, it shows one list.
func (s *console) alerts(v *visit) page {
	const shownEnded = 5
	in := asked[api.ListAlertsRequest](v, "all", "cursor")
	list := must(v, api.ListAlerts, in)
	data := alertsPage{Alerts: list.Alerts, All: in.All, More: v.more(list.Next)}
	if !in.All {
		latest := must(v, api.ListAlerts, api.ListAlertsRequest{All: true}).Alerts
		data.Ended = firstOf(slices.DeleteFunc(latest, func(a api.Alert) bool { return a.ClosedAt.IsZero() }), shownEnded)
	}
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
