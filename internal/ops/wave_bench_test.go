package ops_test

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"example.org/commons/api"
)

// BenchmarkWave resets 300 of 1,200 waiting agents, and reports the time from
// sending the reset that makes it a wave until the last agent has its item.
func BenchmarkWave(b *testing.B) {
	w := newWorld(b)
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db"}))
	monitor := w.monitor("docker")
	_, agents := w.fleet(1200)
	var slowest time.Duration
	for cursor := ""; b.Loop(); {
		var woken sync.WaitGroup
		for _, agent := range agents {
			woken.Go(func() { must(do(w, api.GetInbox, agent, api.InboxRequest{Wait: aWhile, Cursor: cursor})) })
		}
		for w.Stats().Waiting < int64(len(agents)) {
			runtime.Gosched()
		}
		must(do(w, api.RecordSignals, monitor, resets(0, 4)))
		began := time.Now()
		var signalled sync.WaitGroup
		signalled.Go(func() {
			for n := 4; n < 300; n++ {
				must(do(w, api.RecordSignals, monitor, resets(n, 1)))
			}
		})
		woken.Wait()
		slowest = max(slowest, time.Since(began))
		signalled.Wait()
		for _, agent := range agents {
			equal(b, len(must(do(w, api.GetInbox, agent, api.InboxRequest{Cursor: cursor})).Items), 1)
		}
		w.clock.Advance(2 * time.Hour)
		check(w.Tick(ctx))
		cursor = must(do(w, api.GetInbox, agents[0], api.InboxRequest{Cursor: cursor})).Cursor
	}
	b.ReportMetric(float64(slowest.Milliseconds()), "ms-to-last-agent")
}
