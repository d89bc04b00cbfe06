package ops_test

import (
	"fmt"
	"testing"

	"example.org/commons/api"
)

// BenchmarkNextTask times taking the next task, with its commit, in backlogs of two sizes. Giving it back is not timed.
func BenchmarkNextTask(b *testing.B) {
	for _, n := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			w := newWorld(b, unlimited)
			dev := w.backlog(n)
			for b.Loop() {
				id := w.next(dev)
				b.StopTimer()
				check(w.step(api.ReleaseTask, dev, id))
				b.StartTimer()
			}
		})
	}
}
