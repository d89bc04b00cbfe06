package ops_test

import (
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store/storetest"
)

// newNodes gives nodes that share one PostgreSQL database and one clock.
func newNodes(t *testing.T, n int) []*world {
	t.Setenv("COMMONS_TEST_DATABASE", "postgres")
	nodes := []*world{newWorld(t)}
	for len(nodes) < n {
		next := *nodes[0]
		next.open()
		nodes = append(nodes, &next)
	}
	return nodes
}

// The clock stands still, so only a wake can end these waits.
func TestAWaiterWakesForAnotherNode(t *testing.T) {
	nodes := newNodes(t, 2)
	here, there := nodes[0], nodes[1]
	ada := here.agent("ada")
	wakes := func(meanwhile func()) {
		t.Helper()
		got := waiting(here, func() (api.Inbox, error) { return do(here, api.GetInbox, ada, api.InboxRequest{Wait: aWhile}) })
		meanwhile()
		id := there.post(there.op, "general", "@ada")
		select {
		case r := <-got:
			equal(t, must(r.value, r.err).Items[0].ID, id)
		case <-time.After(time.Minute):
			t.Fatal("the waiter did not wake")
		}
		here.inbox(ada)
	}
	conn := must(pgx.Connect(ctx, here.store.URL))
	defer conn.Close(ctx)
	const ours = ` FROM pg_stat_activity WHERE application_name = current_setting('application_name') AND pid <> pg_backend_pid()`
	whileListening := func() {
		for listeners := 0; listeners < len(nodes); {
			check(conn.QueryRow(ctx, `SELECT count(*)`+ours+` AND query = 'LISTEN commons' AND state = 'idle'`).Scan(&listeners))
		}
		for range 3 { // more than the one wake that a new connection brings
			wakes(func() {})
		}
	}
	whileListening()
	wakes(func() {
		storetest.Exec(t, here.store.URL, `SELECT pg_terminate_backend(pid, 10000)`+ours+` AND query = 'LISTEN commons'`)
	})
	whileListening()
}

func TestTimedWorkIsDoneOnce(t *testing.T) {
	nodes := newNodes(t, 3)
	w := nodes[0]
	ada := w.agent("ada", "use:*")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeLease}))
	const rounds = 10
	for range rounds {
		must(do(w, api.TakeLease, ada, api.LeaseRequest{Resource: "db"}))
		must(do(w, api.Propose, ada, api.ProposeRequest{Resources: []string{"db"}, Title: "t", Plan: "p"}))
		w.upload(ada, "never attached")
		w.clock.Advance(8 * 24 * time.Hour)
		var ticks sync.WaitGroup
		for _, n := range nodes {
			ticks.Go(func() { check(n.Tick(ctx)) })
		}
		ticks.Wait()
	}
	for _, action := range []string{"lease.lapse", "proposal.expire", "file.expire"} {
		if got := len(must(do(w, api.ListEvents, w.op, api.LogRequest{Action: action})).Events); got != rounds {
			t.Errorf("%s is logged %d times, want %d", action, got, rounds)
		}
	}
	w.verify()
}

func TestAWaveIsOneThreadOnThreeNodes(t *testing.T) {
	nodes := newNodes(t, 3)
	first := nodes[0]
	must(do(first, api.CreateResource, first.op, api.ResourceRequest{Name: "db"}))
	monitor, ada := first.monitor("docker"), first.agent("ada")
	everywhere := func(do func(i int, node *world)) {
		var wg sync.WaitGroup
		for i, node := range nodes {
			wg.Go(func() { do(i, node) })
		}
		wg.Wait()
	}
	everywhere(func(i int, node *world) {
		for n := range 100 {
			must(do(node, api.RecordSignals, monitor, resets(100*i+n, 1)))
		}
	})
	equal(t, first.alerts()+" "+first.inbox(ada), "wave:300 alert:alert")
	first.clock.Advance(2 * time.Minute)
	everywhere(func(_ int, node *world) { check(node.Tick(ctx)) })
	equal(t, first.alerts()+" "+first.inbox(ada), "wave:300. alert:alert")
}
