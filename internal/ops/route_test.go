package ops_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/gateway"
)

// newRouted is an estate whose db has open reads, and a route to *.db.test. No name resolves, so nothing is dialled.
func newRouted(t *testing.T) *estate {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) {
		o.Gateway.Addresses = api.Gateway{HTTP: "http://:7421", Postgres: ":7422"}
		o.Gateway.Resolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
			return nil, errors.New("no name server")
		}}
	})
	e := &estate{world: w, owner: w.agent("owner"), dev: w.agent("dev", "use:db", "spawn"), reviewer: w.agent("reviewer")}
	e.resource("db", api.ResourceRequest{Reads: api.ReadsOpen})
	must(do(e, api.SetRoute, e.op, api.RouteRequest{Name: "db", Hosts: []string{"*.db.test"}, Inspect: true}))
	return e
}

// open asks the gateway about a request such as "PUT a.db.test/rows".
func (e *estate) open(by engine.Call, request string) (*gateway.Passage, error) {
	method, address, _ := strings.Cut(request, " ")
	host, path, _ := strings.Cut(address, "/")
	return e.Gateway.Request(ctx, gateway.Caller{Token: by.Token, Address: "192.0.2.7"},
		gateway.Request{Host: must(gateway.ParseHost(host, 443)), Secure: true, Method: method, Target: "/" + path})
}

// request also puts a request that is allowed on record.
func (e *estate) request(by engine.Call, request string) error {
	p, err := e.open(by, request)
	if err == nil {
		p.Passed("200")
		p.Close()
	}
	return err
}

func (e *estate) events(action string) []api.Event {
	return must(do(e, api.ListEvents, e.op, api.LogRequest{Action: action})).Events
}

func TestARouteIsSetShownAndDeleted(t *testing.T) {
	e := newRouted(t)
	in := api.RouteRequest{
		Name: " DB ", Hosts: []string{"HTTPS://*.Db.Test/, *.db.test:8443", ""}, Headers: []string{"x-key:  hunter2\r\n\r\nX-Org: 7\r\n"},
		ReadRequests: []string{"post /search", ""}, DeniedRequests: []string{"* /admin/*"},
	}
	want := "{[*.db.test *.db.test:8443] false true [X-Key X-Org] [POST /search] [* /admin/*]  false false}"
	equal(t, fmt.Sprint(must(do(e, api.SetRoute, e.op, in)).RouteSettings), want)
	e.restart()
	equal(t, fmt.Sprint(must(do(e, api.GetRoute, e.dev, api.ByName{Name: "db"})).RouteSettings), want)
	check(e.request(e.dev, "POST a.db.test:8443/search"))
	e.refused(e.request(e.dev, "GET a.db.test/admin/users"), api.CodeForbidden, "never lets")

	must(do(e, api.SetRoute, e.op, in))
	equal(t, len(e.events("route.set")), 2)
	in.Headers = []string{"X-Key: hunter3", "X-Org: 7"}
	must(do(e, api.SetRoute, e.op, in))
	equal(t, len(e.events("route.set")), 3)

	must(do(e, api.DeleteRoute, e.op, api.ByName{Name: "db"}))
	e.refused(errOf(do(e, api.GetRoute, e.op, api.ByName{Name: "db"})), api.CodeNotFound, "db has no route")
	e.refused(errOf(do(e, api.DeleteRoute, e.op, api.ByName{Name: "db"})), api.CodeNotFound, "db has no route")
	e.refused(e.request(e.dev, "GET a.db.test/"), api.CodeNoRoute, "your hosts are none", "commons ask --hosts a.db.test")
	e.verify()
}

func TestOnlyAnOperatorChangesARoute(t *testing.T) {
	e := newRouted(t)
	route := api.RouteRequest{Name: "db", Hosts: []string{"*.elsewhere.test"}}
	for _, by := range []engine.Call{e.dev, e.owner, e.human("ada", "own:*", "use:*")} {
		e.refused(errOf(do(e, api.SetRoute, by, route)), api.CodeMissingScope, "only an operator")
		e.refused(errOf(do(e, api.DeleteRoute, by, api.ByName{Name: "db"})), api.CodeMissingScope, "only an operator")
		e.refused(errOf(do(e, api.Apply, by, api.ApplyRequest{Routes: []api.RouteRequest{route}})), api.CodeMissingScope, "only an operator")
	}
	equal(t, len(e.events("route")), 1)
}

func TestABadRouteIsRefusedAndRepeatsNoSecret(t *testing.T) {
	e := newRouted(t)
	e.resource("other", api.ResourceRequest{})
	hosts := []string{"*.other.test"}
	for _, c := range []struct {
		in          api.RouteRequest
		field, want string
	}{
		{api.RouteRequest{}, "hosts", "where the route leads"},
		{api.RouteRequest{Hosts: []string{"*.DB.test"}}, "hosts", "the route of db has the host *.db.test already"},
		{api.RouteRequest{Hosts: []string{"user:hunter2@a.test"}}, "hosts", "a path or a user"},
		{api.RouteRequest{Hosts: []string{"a.*.test"}}, "hosts", "item 1"},
		{api.RouteRequest{Headers: []string{"X-Key: hunter2"}}, "hosts", "where the headers are to go"},
		{api.RouteRequest{Hosts: hosts, Headers: []string{"X-A: 1", "Bearer hunter2"}}, "headers", "item 2"},
		{api.RouteRequest{Hosts: hosts, Headers: []string{"Host: hunter2"}}, "headers", "cannot set Host"},
		{api.RouteRequest{Hosts: hosts, Headers: []string{"X-Key: " + strings.Repeat("hunter2", 5000)}}, "headers", "at most"},
		{api.RouteRequest{Hosts: hosts, ReadRequests: []string{"/search"}}, "read_requests", "METHOD PATH"},
		{api.RouteRequest{Hosts: hosts, DeniedRequests: []string{"GET /a?b=1"}}, "denied_requests", "has a query"},
		{api.RouteRequest{Hosts: hosts, CA: "hunter2"}, "ca", "PEM"},
		{api.RouteRequest{Postgres: "mysql://app:hunter2@db.test/app"}, "postgres", "postgres://"},
		{api.RouteRequest{PostgresReads: "postgres://app:hunter2@db.test:port/app"}, "postgres_reads", "postgres://"},
	} {
		c.in.Name = "other"
		refusal, _ := errors.AsType[*api.Error](errOf(do(e, api.SetRoute, e.op, c.in)))
		if refusal == nil || refusal.Field != c.field || !strings.Contains(refusal.Detail, c.want) || strings.Contains(refusal.Error(), "hunter2") {
			t.Errorf("%s: got %+v, want %q", c.field, refusal, c.want)
		}
	}
	e.refused(errOf(do(e, api.SetRoute, e.op, api.RouteRequest{Name: "othr", Hosts: hosts})), api.CodeNotFound, "othr")
	equal(t, len(e.events("route")), 1)
}

func TestARouteThatFailsItsTestIsSetAllTheSame(t *testing.T) {
	e := newRouted(t)
	upstream := httptest.NewTLSServer(nil)
	defer upstream.Close()
	own := upstream.Listener.Addr().String()
	for _, c := range []struct {
		in   api.RouteRequest
		want string
	}{
		{api.RouteRequest{Hosts: []string{own}, Private: true}, ""},
		{api.RouteRequest{Hosts: []string{own}}, "private"},
		{api.RouteRequest{Hosts: []string{own}, Private: true, Inspect: true}, "certificate"},
		{api.RouteRequest{Hosts: []string{"nowhere.test"}}, "nowhere.test"},
	} {
		c.in.Name = "db"
		problems := strings.Join(must(do(e, api.SetRoute, e.op, c.in)).Problems, "\n")
		if !strings.Contains(problems, c.want) || c.want == "" && problems != "" {
			t.Errorf("%+v: got %q, want %q", c.in, problems, c.want)
		}
		equal(t, must(do(e, api.GetRoute, e.op, api.ByName{Name: "db"})).Hosts[0], c.in.Hosts[0])
	}
}

func TestRoutesAreAppliedAllOrNone(t *testing.T) {
	e := newRouted(t)
	apply := func(in api.ApplyRequest) (changes string) {
		for _, d := range must(do(e, api.Apply, e.op, in)).Differences {
			changes += fmt.Sprint(d.Kind, " ", d.Name, " ", d.Created, ";")
		}
		return changes
	}
	in := api.ApplyRequest{
		Resources: []api.ResourceRequest{{Name: "cache"}},
		Routes:    []api.RouteRequest{{Name: "cache", Hosts: []string{"*.db.test"}, Headers: []string{"X-Key: hunter2"}}},
	}
	equal(t, e.refused(errOf(do(e, api.Apply, e.op, in)), api.CodeConflict, "the route of db").Field, "routes[0].hosts")
	e.refused(errOf(do(e, api.GetResource, e.op, api.ByName{Name: "cache"})), api.CodeNotFound)

	// One file can move a host from one route to another.
	in.Routes, in.DryRun = append(in.Routes, api.RouteRequest{Name: "db", Hosts: []string{"*.new.test"}}), true
	const moved = "resource cache true;route cache true;route db false;"
	equal(t, apply(in), moved)
	check(e.request(e.dev, "GET a.db.test/"))
	in.DryRun = false
	equal(t, apply(in), moved)
	e.refused(e.request(e.dev, "GET a.db.test/"), api.CodeMissingScope, "use:cache")
	equal(t, apply(in), "")

	in.Routes[0].Headers = []string{"X-Key: hunter3"}
	equal(t, fmt.Sprintf("%s", must(do(e, api.Apply, e.op, in)).Differences[0].Fields), `[{secrets "old" "new"}]`)
	in.Routes[1].Name = "cache"
	e.refused(errOf(do(e, api.Apply, e.op, in)), api.CodeInvalid, "twice")
	in.Routes[1].Name = "absent"
	equal(t, e.refused(errOf(do(e, api.Apply, e.op, in)), api.CodeNotFound).Field, "routes[1].name")
}

func TestStatusNamesOnlyTheRoutesThatTheCallerMayUse(t *testing.T) {
	e := newRouted(t)
	routes := func(of engine.Call) string {
		return fmt.Sprint(must(do(e, api.GetStatus, of, api.None{})).Gateway.Routes)
	}
	equal(t, routes(e.dev), "[{db [*.db.test] false}]")
	equal(t, routes(e.reviewer), "[]")
}

func TestAHostIsGrantedInOneStep(t *testing.T) {
	e := newRouted(t)
	sponsor := e.human("ada", "use:db")
	agent, rival := e.spawn(sponsor, "helper"), e.agent("rival")
	ask := func(by engine.Call, host string) api.Ask {
		return must(do(e, api.CreateAsk, by, api.AskRequest{Reason: "For the docs.", Hosts: []string{host}}))
	}
	grant := func(by engine.Call, k api.Ask) error {
		return errOf(do(e, api.AnswerAsk, by, api.AnswerRequest{ID: k.ID, Grant: true}))
	}

	// A host that has a route takes only a scope, which a sponsor can give.
	routed := ask(agent, "a.db.test")
	equal(t, fmt.Sprint(routed.Scopes, routed.Escalated), "[use:db] false")
	check(grant(sponsor, routed))
	check(e.request(agent, "GET a.db.test/"))

	// A name that is taken does not give away the resource that has it.
	e.resource("docs-test-host", api.ResourceRequest{})
	first, second := ask(agent, "https://Docs.Test/"), ask(rival, "docs.test")
	equal(t, fmt.Sprint(first.Hosts, first.Scopes, first.Escalated, first.AlsoTo), "[docs.test] [use:docs-test-host-2] true [ada]")
	e.refused(e.request(agent, "GET docs.test/"), api.CodeNoRoute, "your hosts are *.db.test")
	if grant(sponsor, first) == nil {
		t.Fatal("a sponsor made a route")
	}
	check(grant(e.op, first))
	check(e.request(agent, "GET docs.test/"))
	e.refused(e.request(agent, "PUT docs.test/"), api.CodeNoLease, "commons propose docs-test-host-2")
	e.refused(e.request(rival, "GET docs.test/"), api.CodeMissingScope)
	check(grant(e.op, second))
	check(e.request(rival, "GET docs.test/"))
	equal(t, must(do(e, api.GetRoute, e.op, api.ByName{Name: "docs-test-host-2"})).Private, false)

	e.clock.Advance(time.Hour)
	e.refused(e.request(agent, "GET docs.test/"), api.CodeMissingScope)

	// What was shown to the operator is what is granted.
	stale := ask(rival, "late.test")
	e.resource("late-test-host", api.ResourceRequest{})
	e.refused(grant(e.op, stale), api.CodeConflict, "have changed")
	equal(t, must(do(e, api.GetAsk, e.op, api.GetAskRequest{ID: stale.ID})).State, api.AskOpen)
	e.refused(errOf(do(e, api.CreateAsk, rival, api.AskRequest{Reason: "r", Hosts: []string{"docs.test/page"}})), api.CodeInvalid, "has a path")
}

func TestOnlyThePlannedWritesPass(t *testing.T) {
	e := newRouted(t)
	in := api.ProposeRequest{Resources: []string{"db"}, Title: "Publish", Plan: "One package.", Requests: []string{"/pkg/*"}}
	e.refused(errOf(do(e, api.Propose, e.dev, in)), api.CodeInvalid, "METHOD PATH")
	in.Requests = []string{"put /pkg/a"}
	id := must(do(e, api.Propose, e.dev, in)).ID
	check(e.approve(e.owner, id))

	e.refused(errOf(do(e, api.Amend, e.dev, api.AmendRequest{ID: id, Requests: []string{"PUT  /pkg/a\r\n"}})), api.CodeInvalid, "must differ")
	for _, requests := range [][]string{{}, {"PUT /pkg/*"}} {
		p := must(do(e, api.Amend, e.dev, api.AmendRequest{ID: id, Requests: requests}))
		equal(t, fmt.Sprint(p.Requests, p.Approvals), fmt.Sprint(requests, " []"))
		check(e.approve(e.owner, id))
	}
	must(do(e, api.Amend, e.dev, api.AmendRequest{ID: id, Plan: "Two packages."}))
	var history [][]string
	for _, r := range must(do(e, api.ListRevisions, e.owner, api.RevisionsRequest{ID: id})).Revisions {
		history = append(history, r.Requests)
	}
	equal(t, fmt.Sprint(history), "[[PUT /pkg/*] [PUT /pkg/*] [] [PUT /pkg/a]]")

	check(e.approve(e.owner, id))
	e.clock.Advance(time.Minute)
	e.refused(e.request(e.dev, "PUT a.db.test/pkg/a"), api.CodeNoLease, "is cleared")
	must(e.lease(e.dev, id))
	e.restart()
	check(e.request(e.dev, "PUT a.db.test/pkg/a"))
	check(e.request(e.dev, "GET a.db.test/anything"))
	e.refused(e.request(e.dev, "DELETE a.db.test/pkg/a"), api.CodeUnplanned, "which are PUT /pkg/*")
	e.refused(e.request(e.dev, "PUT a.db.test/users/a"), api.CodeUnplanned)
	if errOf(do(e, api.Amend, e.dev, api.AmendRequest{ID: id, Requests: []string{"* *"}})) == nil {
		t.Error("running work was given a wider plan")
	}
}

func TestARouteKeepsItsSecretsOnlyWhereTheyWent(t *testing.T) {
	w := newWorld(t)
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "mirror"}))
	set := func(in api.RouteRequest) (api.ResourceRoute, error) {
		in.Name = "mirror"
		return do(w, api.SetRoute, w.op, in)
	}
	hosts := []string{"*.mirror.test"} // a pattern is not dialled
	must(set(api.RouteRequest{Hosts: hosts, Headers: []string{"X-Key: one"}}))
	kept := must(set(api.RouteRequest{Hosts: hosts, DeniedRequests: []string{"* /admin"}, KeepSecrets: true}))
	equal(t, fmt.Sprint(kept.HeaderNames, kept.DeniedRequests), "[X-Key] [* /admin]")
	w.refused(errOf(set(api.RouteRequest{Hosts: append(hosts, "*.other.test"), KeepSecrets: true})), api.CodeInvalid, "a new host")
	w.refused(errOf(set(api.RouteRequest{Hosts: hosts, Private: true, KeepSecrets: true})), api.CodeInvalid, "a new host")
	equal(t, fmt.Sprint(must(set(api.RouteRequest{Hosts: hosts, Headers: []string{"X-Other: two"}, KeepSecrets: true})).HeaderNames), "[X-Other]")
	equal(t, len(must(set(api.RouteRequest{Hosts: hosts})).HeaderNames), 0)
}
