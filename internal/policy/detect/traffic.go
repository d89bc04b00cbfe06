package detect

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"example.org/commons/api"
)

// requestLine is the What of an item that is a request, and no statement.
var requestLine = regexp.MustCompile(`^[A-Z|_-]{3,40} (/|https?://)`)

// FromTraffic gives the request that an item of traffic is, without its family. A gap, a statement and a second word of a request are none.
func FromTraffic(t api.TrafficItem) (Item, bool) {
	it := Item{At: t.At, Client: t.Client, Resource: t.Resource, Bytes: t.Bytes, Browser: t.Browser, Read: t.Read}
	method, target, _ := strings.Cut(t.What, " ")
	switch {
	case t.Dropped > 0 || t.InFlight:
		return it, false
	case method == http.MethodConnect:
		it.Host = strings.TrimSuffix(target, ":443")
	case !strings.HasPrefix(target, "/") && !strings.HasPrefix(target, "http") || !requestLine.MatchString(t.What):
		return it, false
	case target[0] == '/':
		it.Target = target
	default:
		_, rest, _ := strings.Cut(target, "://")
		host, path, _ := strings.Cut(rest, "/")
		it.Host, it.Target = host, "/"+path
	}
	it.Method, _, _ = strings.Cut(method, "|") // a proxy may give several
	if status, err := strconv.Atoi(t.Result); err == nil {
		it.Status = status
	} else {
		it.Refusal = api.Code(t.Result)
	}
	return it, true
}
