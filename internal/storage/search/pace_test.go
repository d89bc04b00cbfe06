package search

import (
	"slices"
	"testing"
	"time"
)

func TestTheIndexerYieldsToABurstForALimitedTime(t *testing.T) {
	const fast, slow = 5000, 100 // events a tick
	ticks := func(events int64, d time.Duration) []int64 { return slices.Repeat([]int64{events}, int(d/every)) }
	for name, c := range map[string]struct {
		events []int64
		rounds []time.Duration // since the first tick, which is always one
	}{
		"a trickle":             {ticks(slow, 2*every), []time.Duration{every, 2 * every}},
		"a burst that ends":     {slices.Concat(ticks(fast, 5*time.Second), ticks(0, calm)), []time.Duration{5*time.Second + calm}},
		"a pause within one":    {slices.Concat(ticks(fast, time.Second), ticks(0, calm/2), ticks(fast, time.Second)), nil},
		"one that does not end": {ticks(fast, 40*time.Second), []time.Duration{longestYield, 2 * longestYield}},
	} {
		var p pace
		start, head := time.Now(), int64(1_000_000)
		if p.yields(start, head) {
			t.Errorf("%s: a long log is taken for a burst", name)
		}
		p.indexedUpTo(start)
		var rounds []time.Duration
		for i, events := range c.events {
			since := time.Duration(i+1) * every
			if head += events; !p.yields(start.Add(since), head) {
				p.indexedUpTo(start.Add(since))
				rounds = append(rounds, since)
			}
		}
		if !slices.Equal(rounds, c.rounds) {
			t.Errorf("%s: indexed at %v, want %v", name, rounds, c.rounds)
		}
	}
}
