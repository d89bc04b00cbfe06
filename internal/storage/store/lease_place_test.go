package store_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// The names sort just before and after a folder's slash.
var trickyPaths = []policy.Paths{nil, {"a"}, {"a/b"}, {"a/b/c"}, {"a.b"}, {"a0"}, {"a b"}, {"ab"}, {"a/é"}, {"é"}, {"a.b", "a/b"}}

func TestPlacesAgreeWithTheRuleOfConflict(t *testing.T) {
	onBoth(t, func(t *testing.T, each []store.Options) {
		n, random := openNodes(t, each)[0], rand.New(rand.NewPCG(1, 2))
		for i, paths := range trickyPaths {
			held := policy.Lease{ID: int64(i + 1), ExpiresAt: now.Add(time.Minute)}
			held.Coverage = policy.Coverage{Holder: "ada", Resources: []string{"repo"}, Paths: paths, Shared: random.IntN(2) == 0}
			n.write(func(tx *store.Tx) { check(tx.PutLease(held)) })
			n.read(func(tx *store.Tx) {
				for _, asked := range trickyPaths {
					for _, shared := range []bool{false, true} {
						wanted := policy.Coverage{Paths: asked, Shared: shared}
						if got := len(must(tx.InTheWay("repo", wanted, "", now))) == 1; got != held.Conflicts(wanted) {
							t.Errorf("%+v is in the way of %+v: %v", held.Coverage, wanted, got)
						}
					}
					if got := len(must(tx.OwnLeases("repo", "ada", asked))) == 1; len(asked) < 2 && got != paths.Cover(asked) {
						t.Errorf("%v covers %v: %v", paths, asked, got)
					}
				}
				others := slices.Concat(must(tx.InTheWay("rep", policy.Coverage{}, "", now)), must(tx.InTheWay("repo", policy.Coverage{}, "ada", now)),
					must(tx.InTheWay("repo", policy.Coverage{}, "", held.ExpiresAt)), must(tx.OwnLeases("repo", "ad", paths)))
				if len(others) > 0 {
					t.Errorf("another resource, holder or time has %v", others)
				}
			})
			n.write(func(tx *store.Tx) { check(tx.PutLease(held.End("", now))) })
		}
	})
}

// PostgreSQL expects a range to hold many rows, so left to itself it reads the table for the first of them.
func TestAReaderPassesOverNoOtherClaims(t *testing.T) {
	onBoth(t, func(t *testing.T, each []store.Options) {
		n, standing := openNodes(t, each)[0], 0
		pagesAt := func(size int) (most int) {
			var claims []policy.Lease
			for ; standing < size; standing++ {
				file := policy.Coverage{Holder: "ada", Resources: []string{"repo"}, Paths: policy.Paths{fmt.Sprintf("old/%d.go", standing)}}
				claims = append(claims, policy.Lease{ID: int64(standing + 1), ExpiresAt: now.Add(time.Minute), Coverage: file})
			}
			n.write(func(tx *store.Tx) { check(tx.PutLease(claims...)) })
			if each[0].URL != "" {
				check(n.Exec(t.Context(), "ANALYZE lease_places")) // as its autovacuum would
			}
			for _, read := range []func(context.Context) (*store.Tx, error){n.Read, n.ReadUrgently} {
				tx := must(read(t.Context()))
				most = max(most, must(store.PagesRead(tx, func() {
					if found := must(tx.InTheWay("repo", policy.Coverage{Paths: policy.Paths{"new/a.go"}}, "", now)); len(found) > 0 {
						t.Errorf("in the way: %v", found)
					}
				})))
				tx.Close()
			}
			return most
		}
		if few, many := pagesAt(500), pagesAt(5000); many > 2*few {
			t.Errorf("a look at one file reads %d pages beside 500 claims, and %d beside 5,000", few, many)
		}
	})
}
