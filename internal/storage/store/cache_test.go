package store_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

var (
	ada   = policy.Principal{ID: 1, Name: "ada", Kind: api.Human}
	lead  = policy.Principal{ID: 2, Name: "lead", Parent: "ada"}
	child = policy.Principal{ID: 3, Name: "child", Parent: "lead"}
	other = policy.Principal{ID: 4, Name: "other", Parent: "ada"}
)

func leaseOn(resource string, id int64) policy.Lease {
	return policy.Lease{ID: id, Coverage: policy.Coverage{Holder: "child", Resources: []string{resource}}}
}

func holdOn(resource string, id int64) policy.Hold {
	return policy.Hold{Stop: policy.Stop{Event: id}, Resources: []string{resource}}
}

func furnish(tx *store.Tx) {
	for _, p := range []policy.Principal{ada, lead, child, other} {
		check(tx.AddPrincipal(p))
		check(tx.AddToken(policy.Token{ID: p.ID, Principal: p.Name}, []byte(p.Name)))
	}
	check(tx.PutBoard(policy.Board{ID: 1, Name: "general"}))
	check(tx.PutResource(policy.Resource{ID: 1, Name: "db"}))
	check(tx.PutResource(policy.Resource{ID: 2, Name: "repo"}))
	check(tx.PutLease(leaseOn("repo", 1)))
	check(tx.PutProposal(policy.Proposal{ID: 1, Resources: []string{"repo"}, Lease: 1}))
}

func changeWhatNoFactReads(tx *store.Tx, principal string, id, event int64) {
	check(tx.Ack(principal, event))
	check(tx.SetLabels(principal, event))
	check(tx.SetNote(principal, event))
	check(tx.MarkSeen([]string{principal}, map[string]time.Time{principal: now}))
	check(tx.MarkWarned(id))
	check(tx.MarkHoldWarned(id, event))
	check(tx.AddTallies(nil, event, now))
	check(tx.PutWaiter(policy.Waiter{ID: id, Coverage: policy.Coverage{Resources: []string{"db"}}}))
}

func post(tx *store.Tx, id int64) {
	e := ledger.Event{ID: id, Index: id, Texts: []ledger.Text{ledger.NewText(event.TextBody, "hello")}}
	check(tx.AddEvent(store.Event{Event: e, Hashes: []byte{1}}))
	check(tx.AddThread(policy.Thread{ID: id, Board: "general"}))
	check(tx.AddPost(store.Post{ID: id, Thread: id, Kind: api.PostMessage}))
}

var furnishedFacts = map[string]func(*store.Tx){
	"freeze":        func(tx *store.Tx) { must(tx.Freeze()) },
	"humans":        func(tx *store.Tx) { must(tx.Humans()) },
	"child":         func(tx *store.Tx) { must(tx.Lineage("child")) },
	"other":         func(tx *store.Tx) { must(tx.Lineage("other")) },
	"child-token":   func(tx *store.Tx) { must(tx.TokenByHash([]byte("child"))) },
	"other-token":   func(tx *store.Tx) { must(tx.TokenByHash([]byte("other"))) },
	"child-follows": func(tx *store.Tx) { must(tx.BoardFollows("child")) },
	"other-follows": func(tx *store.Tx) { must(tx.BoardFollows("other")) },
	"board":         func(tx *store.Tx) { must(tx.Board("general")) },
	"db-policy":     func(tx *store.Tx) { must(tx.Resource("db")) },
	"db-state":      func(tx *store.Tx) { must(tx.ResourceState("db", now)) },
	"repo-state":    func(tx *store.Tx) { must(tx.ResourceState("repo", now)) },
	"db-child":      func(tx *store.Tx) { must(tx.OwnLeases("db", "child", nil)) },
	"db-other":      func(tx *store.Tx) { must(tx.OwnLeases("db", "other", nil)) },
	"repo-lease":    func(tx *store.Tx) { must(tx.Lease(1)) },
	"repo-proposal": func(tx *store.Tx) { must(tx.Proposal(1)) },
}

// costly names the furnished facts for which load needs a statement.
func costly(load func(fact func(*store.Tx)) (statements int64)) string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(furnishedFacts)) {
		if load(furnishedFacts[name]) > 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func TestAWriteOutdatesOnlyItsOwnFacts(t *testing.T) {
	cases := []struct {
		name     string
		write    func(*store.Tx)
		outdates string
	}{
		{"a lease", func(tx *store.Tx) { check(tx.PutLease(leaseOn("db", 2))) }, "db-child"},
		{"a hold", func(tx *store.Tx) { check(tx.PutHold(holdOn("db", 3))) }, "db-state"},
		{"a proposal", func(tx *store.Tx) { check(tx.PutProposal(policy.Proposal{ID: 2, Resources: []string{"db"}})) }, ""},
		{"a policy", func(tx *store.Tx) { check(tx.PutResource(policy.Resource{ID: 1, Name: "db"})) }, "db-policy db-state"},
		{"an agent", func(tx *store.Tx) { check(tx.UpdatePrincipal(other)) }, "other"},
		{"a parent", func(tx *store.Tx) { check(tx.UpdatePrincipal(lead)) }, "child"},
		{"a human", func(tx *store.Tx) { check(tx.UpdatePrincipal(ada)) }, "child humans other"},
		{"a retirement", func(tx *store.Tx) { check(tx.RetireBelow(lead)) }, "child"},
		{"a revocation", func(tx *store.Tx) { must(tx.RevokeToken(child.ID, now)) }, "child-token"},
		{"a follow", func(tx *store.Tx) { check(tx.FollowBoard("general", "child", api.Following, 1)) }, "child-follows"},
		{"a new agent", func(tx *store.Tx) { check(tx.AddPrincipal(policy.Principal{ID: 5, Name: "new", Parent: "lead"})) }, ""},
		{"a new token", func(tx *store.Tx) { check(tx.AddToken(policy.Token{ID: 5, Principal: "child"}, []byte("new"))) }, ""},
		{"a post", func(tx *store.Tx) { post(tx, 10) }, ""},
		{"notes", func(tx *store.Tx) { changeWhatNoFactReads(tx, "child", child.ID, 10) }, ""},
		{"a failed step", func(tx *store.Tx) {
			_, txErr := tx.Step(nil, func() error {
				check(tx.UpdatePrincipal(ada))
				return errInjected
			})
			check(txErr)
		}, ""},
	}
	onBoth(t, func(t *testing.T, each []store.Options) {
		nodes := openNodes(t, each)
		writer := nodes[0]
		writer.write(furnish)
		for _, n := range nodes {
			costly(n.read)
		}
		for _, c := range cases {
			writer.write(func(tx *store.Tx) {
				c.write(tx)
				got := costly(func(fact func(*store.Tx)) int64 {
					writer.counter.Take()
					fact(tx)
					return writer.counter.Take().Writer.Statements
				})
				if got != c.outdates {
					t.Errorf("after %s its batch loads %q, want %q", c.name, got, c.outdates)
				}
			})
			for i, n := range nodes {
				if got := costly(n.read); got != c.outdates {
					t.Errorf("after %s node %d loads %q, want %q", c.name, i, got, c.outdates)
				}
			}
		}
	})
}

func TestALeaseLeavesItsResourcesPolicyAndHoldsCached(t *testing.T) {
	n := openNode(t, storetest.Options(t))
	n.write(furnish)
	n.read(furnishedFacts["db-state"])
	n.write(func(tx *store.Tx) { check(tx.PutLease(leaseOn("db", 2))) })
	if got := n.read(furnishedFacts["db-state"]); got > 2 || got > 0 && !n.Shared() {
		t.Errorf("got %d statements, want none but those that learn the epoch", got)
	}
}

func TestWhatACachedReadCosts(t *testing.T) {
	onBoth(t, func(t *testing.T, each []store.Options) {
		nodes := openNodes(t, each)
		writer, reader := nodes[0], nodes[len(nodes)-1]
		expect := func(when string, onPostgres int64) {
			t.Helper()
			want := storetest.Counts{}
			if reader.Shared() {
				want.Readers = storetest.Work{Statements: onPostgres, Rows: onPostgres}
			}
			reader.counter.Take()
			tx := must(reader.Read(t.Context()))
			defer tx.Close()
			must(tx.ResourceState("repo", now))
			if got := reader.counter.Take(); got != want {
				t.Errorf("%s: got %+v, want %+v", when, got, want)
			}
		}
		writer.write(furnish)
		costly(reader.read)
		writer.write(func(tx *store.Tx) {
			post(tx, 10)
			changeWhatNoFactReads(tx, "child", child.ID, 10)
		})
		expect("after writes that no fact reads", 1)
		writer.write(func(tx *store.Tx) { check(tx.PutLease(leaseOn("db", 2))) })
		expect("after a lease elsewhere", 2)
		expect("once that is known", 1)
		reader.write(func(tx *store.Tx) { check(tx.PutLease(leaseOn("db", 3))) })
		expect("after the node's own commit", 1)
	})
}

// A live lease from the cache and a lifted hold from the database would let work through that never could go.
func TestAResourcesStateIsOfOneMoment(t *testing.T) {
	onBoth(t, func(t *testing.T, each []store.Options) {
		nodes := openNodes(t, each)
		writer, reader := nodes[0], nodes[len(nodes)-1]
		lease, hold := leaseOn("db", 2), holdOn("db", 3)
		writer.write(furnish)
		writer.write(func(tx *store.Tx) { check(tx.PutLease(lease)) })
		reader.read(furnishedFacts["db-state"])
		writer.write(func(tx *store.Tx) { check(tx.PutHold(hold)) })
		reader.read(func(tx *store.Tx) {
			writer.write(func(tx *store.Tx) {
				lease.EndedAt, hold.LiftedAt = now, now
				check(tx.PutLease(lease))
				check(tx.PutHold(hold))
			})
			s, own := must(tx.ResourceState("db", now)), must(tx.OwnLeases("db", "child", nil))
			if len(own) != 0 || s.Holds[0].LiftedAt.IsZero() {
				t.Errorf("got leases %v and holds %v", own, s.Holds)
			}
		})
	})
}

func setSlow(n node, slow time.Duration) {
	n.write(func(tx *store.Tx) { check(tx.PutBoard(policy.Board{ID: 1, Name: "general", Slow: slow})) })
}

func expectSlow(n node, want time.Duration) {
	n.t.Helper()
	var got time.Duration
	n.read(func(tx *store.Tx) { got = must(tx.Board("general")).Slow })
	if got != want {
		n.t.Errorf("got %d, want %d", got, want)
	}
}

func TestALostCommitIsNoticed(t *testing.T) {
	for name, writes := range map[string]int{"at once": 0, "once its number is used again": 1, "later": 2} {
		t.Run(name, func(t *testing.T) {
			opts := store.Options{URL: storetest.PostgresURL(t)}
			writer, reader := openNode(t, opts), openNode(t, opts)
			setSlow(writer, 1)
			expectSlow(reader, 1)
			setSlow(writer, 2)
			expectSlow(reader, 2)
			expectSlow(writer, 2)
			storetest.Exec(t, opts.URL, `UPDATE boards SET slow = 1;
				UPDATE head SET epoch_number = 1, epoch = (SELECT epoch FROM epochs WHERE number = 1);
				DELETE FROM epochs WHERE number > 1`)
			for range writes {
				writer.write(func(tx *store.Tx) { check(tx.UpdatePrincipal(ada)) })
			}
			expectSlow(reader, 1)
			expectSlow(writer, 1)
		})
	}
}

func TestANodeThatCannotLearnWhatChangedDropsEverything(t *testing.T) {
	opts := store.Options{URL: storetest.PostgresURL(t)}
	writer, reader := openNode(t, opts), openNode(t, opts)
	setSlow(writer, 1)
	expectSlow(reader, 1)
	writer.write(func(tx *store.Tx) {
		check(tx.PutBoard(policy.Board{ID: 1, Name: "general", Slow: 2}))
		for id := range int64(store.MaxTurnKeys) {
			check(tx.AddToken(policy.Token{ID: id}, fmt.Append(nil, id)))
		}
	})
	expectSlow(reader, 2)

	setSlow(writer, 3)
	for range store.KeptEpochs + store.PruneEvery {
		writer.write(func(tx *store.Tx) { check(tx.UpdatePrincipal(ada)) })
	}
	expectSlow(reader, 3)
	reader.read(func(tx *store.Tx) {
		if kept := must(tx.Count(store.Table{Name: "epochs"})); kept >= store.KeptEpochs+store.PruneEvery {
			t.Errorf("%d epochs are kept", kept)
		}
	})
}

func TestAFullCacheEvictsOneFact(t *testing.T) {
	n := openNode(t, storetest.Options(t))
	n.LimitCache(3, 100)
	n.write(furnish)
	names := []string{"ada", "lead", "child", "other"}
	for _, name := range names {
		n.read(func(tx *store.Tx) { must(tx.TokenByHash([]byte(name))) })
	}
	kept := slices.DeleteFunc(names, func(name string) bool {
		_, seen := n.SeenToken([]byte(name))
		return !seen
	})
	if len(kept) != 3 || kept[2] != "other" {
		t.Errorf("it kept %v", kept)
	}
}

func TestAFactCannotReadWhatOutdatesNothing(t *testing.T) {
	openNode(t, storetest.Options(t)).read(func(tx *store.Tx) {
		if _, err := tx.CachedPostCount(); err == nil || !strings.Contains(err.Error(), "a cached fact reads posts") {
			t.Errorf("got %v", err)
		}
	})
}
