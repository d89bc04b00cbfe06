package console

import "example.org/commons/api"

// waiting counts what needs the visitor in a space, or with "" anywhere. With no status, the page is about that.
func (v *visit) waiting(space string) (status *api.Status, alerts, all int) {
	v.call.Space = space
	if got, err := do(v, api.GetStatus, api.None{}); err == nil {
		status, all = &got, len(got.Reviews)+len(got.Asks)+got.Reported
	}
	if list, err := do(v, api.ListAlerts, api.ListAlertsRequest{}); err == nil {
		alerts = len(list.Alerts)
	}
	return status, alerts, all + alerts
}
