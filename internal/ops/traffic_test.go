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
	"example.org/commons/internal/storage/store"
)

// record reads all pages of the traffic, newest first.
func (e *estate) record(by engine.Call, in api.ListTrafficRequest) (items []api.TrafficItem, err error) {
	check(e.Traffic.Flush(ctx))
	for {
		page, err := do(e, api.ListTraffic, by, in)
		if items = append(items, page.Items...); err != nil || page.Next.Next == "" {
			return items, err
		}
		in.Cursor = page.Next.Next
	}
}

var allTraffic = api.ListTrafficRequest{Page: api.Page{Limit: 1000}}

func perClient(items []api.TrafficItem) string {
	counts := map[string]int{}
	for _, item := range items {
		counts[item.Client]++
	}
	return strings.TrimPrefix(fmt.Sprint(counts), "map")
}

func TestWhatPassesOrIsRefusedIsOnRecord(t *testing.T) {
	e := newRouted(t)
	check(e.request(e.dev, "GET a.db.test/rows?page=2"))
	e.refused(e.request(e.dev, "PUT a.db.test/rows"), api.CodeNoLease)
	e.refused(e.request(e.dev, "GET other.test:8443/"), api.CodeNoRoute)
	e.refused(e.request(engine.Call{Token: "cmn_x"}, "GET a.db.test/"), api.CodeUnauthenticated)
	var lines []string
	for _, i := range must(do(e, api.ListTraffic, e.op, api.ListTrafficRequest{})).Items { // a person waits for no flush
		equal(t, i.At.Equal(e.clock.Now()), true)
		lines = append(lines, fmt.Sprint(i.Client, "|", i.Resource, "|", i.What, "|", i.Allowed, "|", i.Result))
	}
	equal(t, strings.Join(lines, "\n"), `192.0.2.7|db|GET https://a.db.test/|false|unauthenticated
dev||GET https://other.test:8443/|false|no_route
dev|db|PUT https://a.db.test/rows|false|no_lease
dev|db|GET https://a.db.test/rows?page=2|true|200`)

	check(e.request(e.dev, "GET a.db.test/last"))
	e.restart()
	items := must(e.record(e.op, api.ListTrafficRequest{Page: api.Page{Limit: 2}}))
	equal(t, len(items), 5)
	equal(t, items[0].What, "GET https://a.db.test/last")
}

func TestWhoReadsTraffic(t *testing.T) {
	e := newRouted(t)
	sponsor, keeper, bystander := e.human("sponsor", "use:db"), e.human("keeper"), e.human("bystander")
	e.update(api.ResourceRequest{Owners: []string{"owner", "keeper"}})
	helper := e.spawn(sponsor, "helper", "use:db")
	child := e.spawn(e.dev, "child", "use:db")
	proposal, _ := e.running(e.dev)
	for _, by := range []engine.Call{e.dev, helper, child} {
		check(e.request(by, "GET a.db.test/"))
		e.refused(e.request(by, "GET other.test/"), api.CodeNoRoute)
	}
	narrowed := engine.Call{Token: must(do(e, api.IssueToken, e.dev, api.TokenRequest{Name: "dev", Scopes: []string{"use:db"}})).Token}
	type filter = api.ListTrafficRequest
	for name, c := range map[string]struct {
		by   engine.Call
		in   filter
		want string
	}{
		"an operator":                 {e.op, filter{}, "[child:2 dev:2 helper:2]"},
		"an operator, by principal":   {e.op, filter{Principal: " Helper "}, "[helper:2]"},
		"an operator, by proposal":    {e.op, filter{Proposal: proposal}, "[dev:1]"},
		"an operator, by address":     {e.op, filter{Principal: "192.0.2.7"}, "not_found"},
		"an agent":                    {e.dev, filter{}, "[dev:2]"},
		"an agent, by resource":       {e.dev, filter{Resource: "db"}, "[dev:1]"},
		"an agent, of its child":      {e.dev, filter{Principal: "child"}, "forbidden"},
		"an agent, of another's work": {helper, filter{Proposal: proposal}, "forbidden"},
		"an owner that is an agent":   {e.owner, filter{Resource: "db"}, "[]"},
		"an owner who is a person":    {keeper, filter{Resource: "db"}, "[child:1 dev:1 helper:1]"},
		"that owner, by proposal":     {keeper, filter{Proposal: proposal}, "[dev:1]"},
		"that owner, elsewhere":       {keeper, filter{Principal: "dev"}, "forbidden"},
		"a sponsor":                   {sponsor, filter{Principal: "helper"}, "[helper:2]"},
		"a sponsor, of a stranger":    {sponsor, filter{Principal: "dev"}, "forbidden"},
		"another person":              {bystander, filter{Resource: "db"}, "[]"},
		"a narrowed token":            {narrowed, filter{}, "missing_scope"},
		"that token, by resource":     {narrowed, filter{Resource: "db"}, "[dev:1]"},
	} {
		items, err := e.record(c.by, c.in)
		got := perClient(items)
		if err != nil {
			got = string(api.CodeOf(err))
		}
		if got != c.want {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, c.want)
		}
	}
}

func TestTrafficIsStoredMaskedAndBounded(t *testing.T) {
	e := newRouted(t)
	long := "GET /" + strings.Repeat("a", 2580)
	for what, want := range map[string]string{
		"GET /a?page=2&access_token=hunter2&b=1":   "GET /a?page=2&access_token=[masked]&b=1",
		"GET /a?X-Amz-Signature=0123abcd":          "GET /a?X-Amz-Signature=[masked]",
		"GET /" + e.dev.Token + "/a":               "GET /cmn_[masked]/a",
		"ALTER ROLE app PASSWORD 'hun''ter2'":      "ALTER ROLE app PASSWORD '[masked]'",
		"SELECT 'postgres://app:hunter2@db/app'":   "SELECT 'postgres://app:[masked]@db/app'",
		"SELECT password FROM users WHERE id = $1": "SELECT password FROM users WHERE id = $1",
		"GET /\x00\xff数据库":                         "GET /\uFFFD\uFFFD数据库",
		long + "/" + e.dev.Token:                   long[:2000] + "…",
	} {
		e.Traffic.Add(api.TrafficItem{At: e.clock.Now(), Client: "dev", What: what})
		if got := must(e.record(e.op, allTraffic))[0].What; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFloodIsCountedExactlyAndHidesNobodyElse(t *testing.T) {
	e := newRouted(t)
	proposal, lease := e.running(e.dev)
	const flood = 50_000
	item := api.TrafficItem{At: e.clock.Now(), Client: "dev", Resource: "db", What: "GET /", Allowed: true, Read: true, Lease: lease, Proposal: proposal}
	for range flood {
		e.Traffic.Add(item)
	}
	check(e.request(e.dev, "DELETE a.db.test/rows"))
	e.refused(e.request(e.reviewer, "GET a.db.test/"), api.CodeMissingScope)

	items := must(e.record(e.op, allTraffic))
	gap := items[0]
	equal(t, gap.Client+" "+gap.What, fmt.Sprintf("dev (%d more were counted, and not kept)", gap.Dropped))
	equal(t, items[1].Client+" "+items[2].What, "reviewer DELETE https://a.db.test/rows")
	equal(t, int64(len(items[3:]))+gap.Dropped, flood)
	equal(t, gap.Dropped > flood/2, true)
	equal(t, e.Traffic.Dropped.Load(), gap.Dropped)
	equal(t, e.get(proposal).Traffic, api.TrafficTotals{Reads: flood, Writes: 1})

	// Of a flood that goes on, a sample is kept.
	e.clock.Advance(time.Second)
	for range 2000 {
		e.Traffic.Add(item)
	}
	equal(t, e.Traffic.Dropped.Load()-gap.Dropped, 1500)
}

func TestTrafficIsPrunedByAgeAndBySize(t *testing.T) {
	e := newRouted(t)
	add := func(client string, n int) {
		for i := range n {
			e.Traffic.Add(api.TrafficItem{At: e.clock.Now(), Client: client, What: fmt.Sprint(i)})
		}
		check(e.Traffic.Flush(ctx))
	}
	left := func() []api.TrafficItem {
		check(e.Tick(ctx))
		return must(e.record(e.op, allTraffic))
	}
	add("old", 1200)
	e.clock.Advance(24 * time.Hour)
	add("quiet", 10)
	e.clock.Advance(6 * 24 * time.Hour)
	equal(t, perClient(left()), "[old:1200 quiet:10]")
	e.clock.Advance(2 * time.Hour)
	equal(t, perClient(left()), "[quiet:10]")
	oldestCount := func() string {
		return must(engine.Look(ctx, e.Engine, func(v *engine.View) ([]store.TrafficCount, error) { return v.Tx.TrafficCountsBefore(v.Now, 1) }))[0].Client
	}
	equal(t, oldestCount(), "old") // its day is still shown

	add("busy", 300)
	add("loud", 1500)
	check(traffic.Prune(ctx, e.Engine, 410))
	items := left()
	equal(t, perClient(items), "[busy:200 loud:200 quiet:10]")
	equal(t, items[0].What+" "+items[199].What, "1499 1300")

	e.clock.Advance(24 * time.Hour)
	check(e.Tick(ctx))
	equal(t, oldestCount(), "quiet")
}

func TestALeasesTotalsGoIntoTheLogBesideThePlan(t *testing.T) {
	e := newRouted(t)
	id := must(do(e, api.Propose, e.dev, api.ProposeRequest{Resources: []string{"db"}, Title: "Publish", Plan: "Two.", Requests: []string{"PUT /pkg/*"}})).ID
	check(e.approve(e.owner, id))
	e.clock.Advance(time.Minute)
	lease := must(e.lease(e.dev, id)).ID
	check(e.request(e.dev, "GET a.db.test/pkg/"))
	check(e.request(e.dev, "PUT a.db.test/pkg/a"))
	e.refused(e.request(e.dev, "PUT a.db.test/users"), api.CodeUnplanned)
	upload := must(e.open(e.dev, "PUT a.db.test/pkg/b"))
	settle := func() []api.Event {
		e.clock.Advance(5 * time.Second)
		check(e.Tick(ctx))
		return e.events("lease.traffic")
	}
	equal(t, len(settle()), 0)

	check(e.veto(e.owner, id))
	<-upload.Context().Done()
	upload.CutInFlight(false)
	upload.Close()
	e.refused(e.request(e.dev, "PUT a.db.test/pkg/c"), api.CodeVetoed)
	settle()
	events := settle()
	equal(t, len(events), 1)
	e.contains(string(events[0].Details), fmt.Sprintf(`"lease":%d,"principal":"dev","totals":{"reads":1,"writes":2,"refused":2,"in_flight":1}`, lease))
	equal(t, e.get(id).Traffic, api.TrafficTotals{Reads: 1, Writes: 2, Refused: 2, InFlight: 1})
	posts := must(do(e, api.GetThread, e.owner, api.ThreadRequest{ID: id})).Posts
	e.contains(posts[len(posts)-1].Notice, "2 writes and 1 read passed, and 2 were refused. 1 was cut in flight", "among the plan's requests")
	items := must(e.record(e.dev, api.ListTrafficRequest{Proposal: id}))
	equal(t, len(items), 5)
	equal(t, items[slices.IndexFunc(items, func(i api.TrafficItem) bool { return i.InFlight })].Result, "vetoed")

	// An agent that keeps trying does not fill the thread.
	for range 3 {
		e.refused(e.request(e.dev, "PUT a.db.test/pkg/c"), api.CodeVetoed)
		equal(t, len(settle()), 1)
	}

	// A lease with no proposal has no thread, and is logged all the same.
	must(do(e, api.CloseProposal, e.owner, api.CloseRequest{ID: id}))
	e.update(api.ResourceRequest{Mode: api.ModeLease})
	plain := must(do(e, api.TakeLease, e.dev, api.LeaseRequest{Resource: "db"})).ID
	check(e.request(e.dev, "PUT a.db.test/users"))
	must(do(e, api.ReleaseLease, e.dev, api.ReleaseRequest{ID: plain}))
	e.contains(string(settle()[1].Details), `"reads":0,"writes":1,"refused":0`)
	e.verify()
}
