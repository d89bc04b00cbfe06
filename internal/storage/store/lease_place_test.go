package store_test

import (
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
