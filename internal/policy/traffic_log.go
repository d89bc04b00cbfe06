package policy

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
)

// usualSkew is how far another server's clock may be ahead before that is worth telling.
const usualSkew = time.Minute

// LoggedTraffic gives the items for some lines of an access log. It leaves out those that are too old to keep.
// It moves those from the future to now, since traffic is pruned in order and one such item would hold up all after it.
func LoggedTraffic(resource string, requests []api.LoggedRequest, now time.Time) ([]api.TrafficItem, api.RecordedTraffic, error) {
	var items []api.TrafficItem
	outcome := api.RecordedTraffic{KeptSince: now.Add(-TrafficKeptFor)}
	for i, r := range requests {
		item, err := loggedItem("requests["+strconv.Itoa(i)+"].", r)
		if err != nil {
			return nil, outcome, err
		}
		if r.At.Before(outcome.KeptSince) {
			continue
		}
		if r.At.After(now) {
			item.At = now
		}
		if r.At.After(now.Add(usualSkew)) {
			outcome.Future++
		}
		item.Resource = resource
		items = append(items, item)
	}
	outcome.Recorded = len(items)
	return items, outcome, nil
}

func loggedItem(field string, r api.LoggedRequest) (item api.TrafficItem, err error) {
	method := strings.ToUpper(strings.TrimSpace(r.Method))
	client, url := strings.TrimSpace(r.Client), strings.TrimSpace(r.URL)
	switch {
	case r.At.IsZero():
		return item, api.Invalid(field+"at", "is required")
	case client == "":
		return item, api.Invalid(field+"client", "is required")
	case method == "*" || !methodName.MatchString(method):
		return item, api.Invalid(field+"method", "must be an HTTP method, such as GET")
	case url == "":
		return item, api.Invalid(field+"url", "is required")
	}
	item = api.TrafficItem{
		At: r.At, Client: client, What: method + " " + url, Bytes: r.Bytes, Browser: r.Browser, Logged: true,
		Allowed: r.Status != http.StatusUnauthorized && r.Status != http.StatusForbidden && r.Status != http.StatusProxyAuthRequired,
		Read:    Request{Method: method}.safeMethod() || method == "PROPFIND",
	}
	if r.Status != 0 {
		item.Result = strconv.Itoa(r.Status)
	}
	return item, nil
}
