package ops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/traffic"
	"example.org/commons/internal/storage/store"
)

// saw records a request n times, with an upstream's status or the code of a refusal.
func (w *world) saw(n int, client, resource, what, result string) {
	for range n {
		w.Traffic.Add(api.TrafficItem{
			At: w.clock.Now(), Client: client, Resource: resource, What: what, Result: result,
			Allowed: result[0] <= '9', Read: strings.HasPrefix(what, "GET") || strings.HasPrefix(what, "PROPFIND"),
		})
	}
}

func usesOf(uses []api.Use) string {
	var parts []string
	for _, u := range uses {
		parts = append(parts, fmt.Sprintf("%s %d/%d/%d", u.Name, u.Reads, u.Writes, u.Refused))
	}
	return strings.Join(parts, ", ")
}

func (w *world) usage(by engine.Call, in api.UsageRequest) api.Usage {
	check(w.Traffic.Flush(ctx))
	return must(do(w, api.GetUsage, by, in))
}

func TestWhoUsesWhat(t *testing.T) {
	e := newRouted(t)
	e.saw(5, "dev", "db", "GET https://a.db.test/rows/old/1", "200")
	check(e.Traffic.Flush(ctx))
	e.clock.Advance(48 * time.Hour)
	e.saw(3, "dev", "db", "GET https://a.db.test/rows/new/1", "200")
	e.saw(1, "dev", "", "CONNECT other.test:443", "no_route")
	e.clock.Advance(time.Hour)
	e.saw(2, "owner", "db", "PUT https://a.db.test/rows/new/2", "201")
	e.saw(4, "owner", "db", "DELETE FROM rows", "no_lease")
	line := api.LoggedRequest{At: e.clock.Now(), Client: "dev", Method: "GET", URL: "/logged/1", Status: 200}
	must(do(e, api.RecordTraffic, e.op, api.TrafficBatch{Resource: "db", Requests: []api.LoggedRequest{line}}))

	u := e.usage(e.op, api.UsageRequest{})
	equal(t, u.Since, time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC))
	equal(t, fmt.Sprint(u.TrafficTotals, len(u.Hours), u.Hours[1].Start.Hour(), u.Hours[1].TrafficTotals), "{4 2 5 0} 2 10 {1 2 4 0}")
	equal(t, usesOf(u.Resources), "db 4/2/4,  0/0/1")
	equal(t, usesOf(u.Clients), "owner 0/2/4, dev 3/0/1, dev 1/0/0")
	equal(t, u.Clients[2].Logged, true)
	equal(t, usesOf(u.Places), "https://a.db.test/rows/new/ 3/2/0, /logged/ 1/0/0, other.test:443 0/0/1")
	equal(t, fmt.Sprint(must(do(e, api.GetDigest, e.op, api.DigestRequest{})).Traffic), fmt.Sprint(u))
	equal(t, must(do(e, api.GetDigest, e.op, api.DigestRequest{Period: api.Duration(30 * 24 * time.Hour)})).Traffic.Reads, 9)
	equal(t, fmt.Sprint(e.Traffic.Totals()), "map[:{0 0 1 0} db:{9 2 4 0}]")

	week := api.UsageRequest{Resource: "db", Period: api.Duration(7 * 24 * time.Hour)}
	equal(t, usesOf(e.usage(e.op, week).Clients), "dev 8/0/0, owner 0/2/4, dev 1/0/0")

	// An agent sees its own, and nothing that another chose.
	u = e.usage(e.dev, week)
	equal(t, usesOf(u.Resources)+"; "+usesOf(u.Clients), "db 8/0/0; dev 8/0/0")
	equal(t, fmt.Sprint(usesOf(u.Places), " of ", u.PlacesAmong, u.TrafficTotals), "https://a.db.test/rows/old/ 5/0/0, https://a.db.test/rows/new/ 3/0/0 of 8 {8 0 0 0}")
	e.refused(errOf(do(e, api.GetUsage, e.dev, api.UsageRequest{Principal: "owner"})), api.CodeForbidden)
	e.refused(errOf(do(e, api.GetUsage, e.dev, api.UsageRequest{Principal: "o*"})), api.CodeInvalid)
	e.refused(errOf(do(e, api.GetUsage, e.op, api.UsageRequest{Period: week.Period + 1})), api.CodeInvalid, "period")

	u = must(engine.Look(ctx, e.Engine, func(v *engine.View) (api.Usage, error) {
		return traffic.Usage(v, store.TrafficFilter{Resource: "d*", Client: "ow*"}, time.Hour)
	}))
	equal(t, usesOf(u.Resources)+"; "+usesOf(u.Clients)+"; "+usesOf(u.Places), "db 0/2/4; owner 0/2/4; https://a.db.test/rows/new/ 0/2/0")

	e.clock.Advance(8 * 24 * time.Hour)
	check(e.Tick(ctx))
	e.clock.Advance(time.Hour)
	check(e.Tick(ctx))
	equal(t, len(must(engine.Look(ctx, e.Engine, func(v *engine.View) ([]store.TrafficSum, error) { return v.Tx.TrafficSumsBefore(v.Now, 10) }))), 0)
}

func TestUsageIsExactWhenItemsAreDropped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	secret := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	w.saw(40_000, "flooder", "mirror", "GET /hot/1", "200")
	w.saw(3, "quiet", "mirror", "PUT /"+secret+"/1", "201")
	for i := range 1500 {
		w.saw(1, "flooder", "mirror", fmt.Sprintf("GET /name-%d/1", i), "404")
	}
	for i := range 300 {
		w.saw(1, "wide", fmt.Sprint("resource-", i), "SELECT 1", "no_lease")
	}
	u := w.usage(w.op, api.UsageRequest{})
	equal(t, w.Traffic.Dropped.Load() > 30_000, true)
	equal(t, u.TrafficTotals, api.TrafficTotals{Reads: 41_500, Writes: 3, Refused: 300})
	equal(t, usesOf(u.Clients), "flooder 41500/0/0, wide 0/0/300, quiet 0/3/0")
	equal(t, usesOf(u.Places[:1]), "/hot/ 40000/0/0")
	equal(t, fmt.Sprint(u.Places[1].Writes, strings.Contains(u.Places[1].Name, secret[4:])), "3 false")
	metered := api.TrafficTotals{}
	for _, totals := range w.Traffic.Totals() {
		metered.Reads, metered.Writes, metered.Refused = metered.Reads+totals.Reads, metered.Writes+totals.Writes, metered.Refused+totals.Refused
	}
	equal(t, metered, u.TrafficTotals)
	equal(t, len(w.Traffic.Totals()), 201)
}

func TestADayKeepsItsBusiestPlaces(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.saw(2, "dev", "mirror", "GET /twice/1", "200")
	for i := range 5100 {
		if w.saw(1, "dev", "mirror", fmt.Sprintf("GET /name-%d/1", i), "404"); i%900 == 0 {
			check(w.Traffic.Flush(ctx))
		}
	}
	check(w.Tick(ctx))
	days := must(engine.Look(ctx, w.Engine, func(v *engine.View) ([]store.CrowdedDay, error) { return v.Tx.CrowdedDays(0) }))
	equal(t, days[0].Places, 2500)
	u := w.usage(w.op, api.UsageRequest{})
	equal(t, fmt.Sprint(usesOf(u.Places[:1]), " of ", u.Reads), "/twice/ 2/0/0 of 5102")
}

func TestContactsShowWhoReadsWhatAnotherWrote(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	invite, _ := w.fleet(2)
	offBoard := func(families bool) string {
		check(w.Tick(ctx))
		var pairs []string
		for _, c := range must(do(w, api.GetContacts, w.op, api.ContactsRequest{Families: families})).OffBoard {
			pairs = append(pairs, fmt.Sprint(c.Reader, "<", c.Writer, " ", c.Reads, " ", c.Place))
		}
		return strings.Join(pairs, ", ")
	}
	w.saw(1, "batch-1", "mirror", "GET /drop/a.txt", "404")
	w.saw(1, "batch-0", "mirror", "PUT /drop/a.txt", "201")
	w.saw(1, "batch-0", "mirror", "GET /drop/a.txt", "200")
	w.saw(1, "batch-0", "mirror", "PUT /other/b.txt", "403")
	w.saw(1, "batch-0", "mirror", "POST /search", "200")
	w.saw(1, "batch-1", "mirror", "GET /other/b.txt", "200")
	w.saw(1, "batch-1", "mirror", "GET /search", "200")
	w.saw(1, "batch-1", "mirror", "GET /drop/a.txt", "held")
	w.saw(1, "batch-1", "elsewhere", "GET /drop/a.txt", "200")
	equal(t, offBoard(false), "")

	w.saw(2, "batch-1", "mirror", "GET /drop/%61.txt?v=2", "200")
	equal(t, offBoard(false), "batch-1<batch-0 2 /drop/")

	// Each makes a folder whose name is the message, and then lists them all.
	w.restart()
	for _, agent := range []string{"batch-1", "batch-0"} {
		w.saw(1, agent, "mirror", "MKCOL /names/hello-from-"+agent+"/", "201")
		w.saw(1, agent, "mirror", "PROPFIND /names/", "207")
	}
	equal(t, offBoard(false), "batch-1<batch-0 2 /drop/, batch-0<batch-1 1 /names/")
	equal(t, offBoard(true), fmt.Sprintf("%s<%[1]s 3 /drop/", invite.Family))

	// More than one write takes.
	for i := range 400 {
		w.saw(1, "batch-0", "mirror", fmt.Sprint("PUT /drop/", i), "201")
		w.saw(1, "batch-1", "mirror", fmt.Sprint("GET /drop/", i), "200")
	}
	equal(t, offBoard(false), "batch-1<batch-0 402 /drop/, batch-0<batch-1 1 /names/")

	w.clock.Advance(8 * 24 * time.Hour)
	equal(t, offBoard(false), "")
	w.saw(1, "batch-1", "mirror", "GET /drop/a.txt", "200")
	equal(t, offBoard(false), "")
}
