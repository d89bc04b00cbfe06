package ops_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/traffic"
)

func (e *estate) logged(client string) api.LoggedRequest {
	return api.LoggedRequest{At: e.clock.Now(), Client: client, Method: "GET", URL: "/a", Status: 200}
}

func (e *estate) feed(by engine.Call, requests ...api.LoggedRequest) (api.RecordedTraffic, error) {
	return do(e, api.RecordTraffic, by, api.TrafficBatch{Resource: "db", Requests: requests})
}

func TestALogBecomesTraffic(t *testing.T) {
	e := newRouted(t)
	monitor, now := e.only("tail", "signal:db"), e.clock.Now()
	requests := []api.LoggedRequest{
		{At: now.Add(-8 * 24 * time.Hour), Client: "10.0.0.1", Method: "GET", URL: "/too-old", Status: 200},
		{At: now.Add(-time.Hour), Client: "ada@10.0.0.1", Method: "get", URL: "/a?token=hunter2", Status: 404, Bytes: 9, Browser: true},
		{At: now, Client: "10.0.0.1\x00", Method: "MKCOL", URL: "https://mirror.test/b/", Status: 201},
		{At: now, Client: "10.0.0.1", Method: "PROPFIND", URL: "/b/", Status: 401},
		{At: now.Add(time.Second), Client: "10.0.0.1", Method: "PUT", URL: "/c", Status: 403},
		{At: now.Add(time.Hour), Client: "10.0.0.1", Method: "CONNECT", URL: "far.test:443", Status: 407},
	}
	monitor.Key = "first"
	for range 2 {
		got := must(e.feed(monitor, requests...))
		equal(t, fmt.Sprint(got.Recorded, got.Future, now.Sub(got.KeptSince)), "5 1 168h0m0s")
	}
	var lines []string
	for _, i := range slices.Backward(must(e.record(e.op, allTraffic))) {
		equal(t, i.Logged && i.Resource == "db", true)
		lines = append(lines, fmt.Sprintln(i.At.Sub(now), i.Client, i.What, i.Result, i.Allowed, i.Read, i.Bytes, i.Browser))
	}
	equal(t, strings.Join(lines, ""), `-1h0m0s ada@10.0.0.1 GET /a?token=[masked] 404 true true 9 true
0s 10.0.0.1`+"\uFFFD"+` MKCOL https://mirror.test/b/ 201 true false 0 false
0s 10.0.0.1 PROPFIND /b/ 401 false true 0 false
0s 10.0.0.1 PUT /c 403 false false 0 false
0s 10.0.0.1 CONNECT far.test:443 407 false false 0 false
`)

	monitor.Key = ""
	e.refused(errOf(e.feed(monitor, e.logged("10.0.0.2"), e.logged(" "))), api.CodeInvalid, "requests[1].client")
	e.refused(errOf(e.feed(e.dev, e.logged("10.0.0.2"))), api.CodeMissingScope)
	equal(t, len(must(e.record(e.op, allTraffic))), 5)
}

func TestALoggedClientIsNoPrincipal(t *testing.T) {
	e := newRouted(t)
	check(e.request(e.dev, "GET a.db.test/own"))
	must(e.feed(e.op, e.logged("dev"), e.logged("dev")))
	equal(t, perClient(must(e.record(e.dev, allTraffic))), "[dev:1]")
	equal(t, perClient(must(e.record(e.op, api.ListTrafficRequest{Principal: "dev"}))), "[dev:1]")
	equal(t, perClient(must(e.record(e.op, api.ListTrafficRequest{Resource: "db"}))), "[dev:3]")
	counts := must(engine.Look(ctx, e.Engine, func(v *engine.View) (int, error) {
		counts, err := v.Tx.TrafficCountsBefore(v.Now.Add(time.Hour), 10)
		return len(counts), err
	}))
	equal(t, counts, 2)
}

func TestALogOfManyClientsPushesOutNoPrincipalsTraffic(t *testing.T) {
	e := newRouted(t)
	for range 2 {
		check(e.request(e.dev, "GET a.db.test/own"))
	}
	check(e.Traffic.Flush(ctx))
	var requests []api.LoggedRequest
	for i := range api.MostLoggedRequests {
		requests = append(requests, e.logged(fmt.Sprint("10.0.0.", i)))
	}
	must(e.feed(e.op, requests...))
	check(traffic.Prune(ctx, e.Engine, 4))
	equal(t, perClient(must(e.record(e.op, allTraffic))), "[10.0.0.248:1 10.0.0.249:1 dev:2]")
}
