package console_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

func TestUsageShowsClientsTextAsText(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "mirror"})
	st.Call(t, s.Operator, api.RecordTraffic, api.TrafficBatch{Resource: "mirror", Requests: []api.LoggedRequest{
		{At: time.Now(), Client: "<i>ada", Method: http.MethodPut, URL: "/<b>drop/1", Status: 201},
	}})
	v := signedIn(t, s, "")
	v.get("/usage").has(t, 200, "1 writes", "&lt;i&gt;ada", "/&lt;b&gt;drop/")
	v.get("/resources/mirror").has(t, 200, "1 writes", "&lt;i&gt;ada")
	v.get("/alerts").has(t, 200, "1 writes", `href="/usage?resource=mirror"`)
}

// BenchmarkUsagePages has a week of made-up traffic: a million items from 12,000 agents on five resources.
// It is spread so thin that nearly every item has an hour's count of its own.
func BenchmarkUsagePages(b *testing.B) {
	const agents = 12_000
	clock := clockwork.NewFakeClockAt(time.Date(2030, 1, 8, 23, 30, 0, 0, time.UTC))
	s := st.Start(b, st.Options{Clock: clock})
	for r := range 5 {
		st.Call(b, s.Operator, api.CreateResource, api.ResourceRequest{Name: fmt.Sprint("mirror-", r)})
	}
	for i := 0; i < agents; i += 1000 {
		invite := st.Call(b, s.Operator, api.CreateInvite, api.InviteRequest{Prefix: "job", Uses: 1000})
		for n := range invite.Uses {
			st.Call(b, s.Client(""), api.Join, api.JoinRequest{Code: invite.Code, Name: fmt.Sprint(i + n)})
		}
	}
	s.Stop()
	recordAWeek(b, s, clock, agents, 1_000_000)
	s.Restart()
	v := signedIn(b, s, "")
	for _, page := range []address{
		{"all", "/usage"}, {"all-week", "/usage?period=7d"}, {"resource-week", "/usage?period=7d&resource=mirror-0"},
		{"agent-week", "/usage?period=7d&principal=job-9000"}, {"busiest-week", "/usage?period=7d&principal=job-0"},
		{"busiest-on-resource", "/usage?period=7d&principal=job-0&resource=mirror-4"}, {"agent-on-resource", "/usage?period=7d&principal=job-9000&resource=mirror-0"},
		{"resource", "/resources/mirror-0"}, {"principal", "/principals/job-0"}, {"digest", "/alerts"},
		{"contacts", "/contacts"}, {"family-contacts", "/contacts?families=true"},
	} {
		b.Run(page.name, func(b *testing.B) {
			for b.Loop() {
				v.get(page.path).has(b, 200, "mirror-")
			}
		})
	}
}

func recordAWeek(b *testing.B, s *st.Server, clock clockwork.Clock, agents, items int) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	pem, err := os.ReadFile(s.Config.Data + "/signing.key")
	check(err)
	key, err := ledger.ParseKey(pem)
	check(err)
	db, err := store.Open(b.Context(), store.Options{Dir: s.Config.Data})
	check(err)
	defer db.Close()
	node, err := ops.Open(b.Context(), db, ops.Options{Options: engine.Options{Key: key, Clock: clock, Manual: true}})
	check(err)
	defer node.Close()

	const week = 167 * time.Hour
	random := rand.New(rand.NewPCG(1, 2))
	for i := range items {
		item := api.TrafficItem{
			At: clock.Now().Add(week/time.Duration(items)*time.Duration(i) - week), Client: fmt.Sprint("job-", random.IntN(agents)),
			Resource: fmt.Sprint("mirror-", random.IntN(1+random.IntN(5))), Allowed: true, Read: true, Result: "200",
		}
		if i%200 == 0 {
			item.Client = "job-0"
		}
		url := fmt.Sprintf(" https://%s.test/npm/package-%d/index.json", item.Resource, random.IntN(1+random.IntN(4000)))
		switch item.What = "GET" + url; random.IntN(50) {
		case 0:
			item.What, item.Read, item.Result = "PUT"+url, false, "201"
		case 1:
			item.Allowed, item.Result = false, "held"
		}
		if node.Traffic.Add(item); i%4000 == 0 {
			check(node.Traffic.Flush(b.Context()))
		}
	}
	check(node.Traffic.Flush(b.Context()))
	check(node.Tick(b.Context()))
}
