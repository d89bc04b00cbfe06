package store_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

// talkModel is what the steps that succeeded have written.
type talkModel struct {
	posts     [3]int // by thread, from 1
	followers map[string]bool
	receipts  map[string]int64
}

func (m talkModel) clone() talkModel {
	return talkModel{m.posts, maps.Clone(m.followers), maps.Clone(m.receipts)}
}

// Rows that wait, rows read ahead and direct statements are mixed at random, in steps of which some fail.
func TestStepsSeeAndKeepExactlyWhatSucceeded(t *testing.T) {
	db, err := store.Open(t.Context(), storetest.Options(t))
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	defer db.Close()
	random, id := rand.New(rand.NewPCG(1, 2)), int64(2)
	m := talkModel{[3]int{0, 1, 1}, map[string]bool{}, map[string]int64{}}
	compare := func(tx *store.Tx, m talkModel, thread int64, key string) {
		t.Helper()
		got, threadErr := tx.ThreadOf(thread)
		followers, _, followersErr := tx.Followers(1)
		receipt, err := tx.Receipt([]byte(key))
		if errors.Is(err, store.ErrNotFound) {
			err = nil
		}
		check(errors.Join(threadErr, followersErr, err))
		if got.Posts != m.posts[thread] || receipt.Result != m.receipts[key] || len(followers) != len(m.followers) ||
			slices.ContainsFunc(followers, func(f store.Follower) bool { return !m.followers[f.Name] }) {
			t.Fatalf("got %d posts, %v and receipt %d for %s, want %v", got.Posts, followers, receipt.Result, key, m)
		}
	}
	act := func(tx *store.Tx, m *talkModel, key string) error {
		thread, name := 1+random.Int64N(2), fmt.Sprint("p", random.IntN(6))
		switch id++; random.IntN(12) {
		case 0, 1, 2:
			m.posts[thread]++
			return tx.AddPost(store.Post{ID: id, Thread: thread})
		case 3, 4:
			if !m.followers[name] {
				m.followers[name] = true
				return tx.AddFollower(1, name)
			}
		case 5, 6:
			if m.receipts[key] == 0 {
				m.receipts[key] = id
				return tx.AddReceipt(store.Receipt{Key: []byte(key), Request: []byte{1}, Result: id})
			}
		case 7:
			delete(m.followers, name)
			return tx.Follow(1, name, api.Normal, 0)
		default:
			compare(tx, *m, thread, key)
		}
		return nil
	}
	for batch := range 100 {
		tx, head, err := db.Write(t.Context())
		check(err)
		for thread := int64(1); batch == 0 && thread <= 2; thread++ {
			check(errors.Join(tx.AddThread(policy.Thread{ID: thread, Board: "b"}), tx.AddPost(store.Post{ID: thread, Thread: thread})))
		}
		key := fmt.Sprint("key", batch/2)
		check(tx.ReadAhead([]store.Needs{{Receipt: []byte(key), ReplyTo: 1}, {ReplyTo: 1}, {ReplyTo: 1 << 40}}))
		for range 8 {
			next, fate := m.clone(), random.IntN(10)
			stepErr, txErr := tx.Step(nil, func() error {
				for range random.IntN(4) {
					check(act(tx, &next, key))
				}
				switch fate {
				case 0:
					return errors.New("refused")
				case 1: // a statement fails, and the operation overlooks it
					_, _ = tx.MarkImported("twice", 1), tx.MarkImported("twice", 1)
				}
				return nil
			})
			if check(txErr); (stepErr != nil) != (fate < 2) {
				t.Fatalf("a step with fate %d gave %v", fate, stepErr)
			} else if stepErr == nil {
				m = next
			}
		}
		check(tx.Commit(head, "", nil))
		tx.Close()
		tx = db.Snapshot(t.Context())
		compare(tx, m, 1, key)
		compare(tx, m, 2, key)
		tx.Close()
	}
}

// Every call of a batch is answered with the transaction's error. A refusal in it would pass for a definite answer to each.
func TestALostTransactionDoesNotCarryAStepsRefusal(t *testing.T) {
	onBoth(t, func(t *testing.T, each []store.Options) {
		db := must(store.Open(t.Context(), each[0]))
		defer db.Close()
		tx, _, err := db.Write(t.Context())
		check(err)
		defer tx.Close()
		refusal := api.Errorf(api.CodeForbidden, "no")
		stepErr, txErr := tx.Step(nil, func() error {
			check(tx.MarkImported("key", 1))
			check(tx.Lose())
			return refusal
		})
		if !errors.Is(stepErr, refusal) || txErr == nil || api.CodeOf(txErr) != "" {
			t.Errorf("the step gave %v, and the transaction %v", stepErr, txErr)
		}
	})
}
