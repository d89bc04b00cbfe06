package store_test

import (
	"slices"
	"testing"

	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

func TestAnActorsEventsAreFoundAcrossStretches(t *testing.T) {
	onBoth(t, func(t *testing.T, each []store.Options) {
		n := openNodes(t, each)[0]
		var want []int64
		n.write(func(tx *store.Tx) {
			for i, leaf := range []int64{0, 1, 4095, 4096, 4097, 262_143, 262_144, 262_145, 900_000, 900_001} {
				e := ledger.Event{ID: 2*leaf + 1, Index: leaf, Time: now, Actor: "ada"}
				if i%3 == 1 {
					e.Actor = "bob"
				} else {
					want = append(want, e.ID)
				}
				check(tx.AddEvent(store.Event{Event: e, Hashes: []byte{1}}))
			}
		})
		for _, newest := range []bool{false, true} {
			var got []int64
			n.read(func(tx *store.Tx) {
				for w, full := (store.Window{Limit: 2}), true; full; {
					page := must(tx.Events(store.EventFilter{Actor: "ada", Newest: newest}, w))
					for _, e := range page {
						got, w.From = append(got, e.ID), e.ID
					}
					full = len(page) == w.Limit
				}
			})
			if !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			slices.Reverse(want)
		}
	})
}
