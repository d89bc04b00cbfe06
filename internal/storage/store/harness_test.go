package store_test

import (
	"testing"
	"time"

	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

var now = time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)

// must and check panic, so that a call can be an argument. The trace names the line.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// node is an open database whose statements are audited and counted.
type node struct {
	*store.DB
	t       *testing.T
	counter *storetest.Counter
}

func openNode(t *testing.T, opts store.Options) node {
	storetest.Audit(t, &opts)
	counter := storetest.Count(&opts)
	db := must(store.Open(t.Context(), opts))
	t.Cleanup(func() { check(db.Close()) })
	return node{db, t, counter}
}

// onBoth runs a test with the options of one node on SQLite, and of two on PostgreSQL.
func onBoth(t *testing.T, test func(t *testing.T, each []store.Options)) {
	t.Run("sqlite", func(t *testing.T) { test(t, []store.Options{{Dir: t.TempDir()}}) })
	t.Run("postgres", func(t *testing.T) {
		url := storetest.PostgresURL(t)
		test(t, []store.Options{{URL: url}, {URL: url}})
	})
}

func openNodes(t *testing.T, each []store.Options) (nodes []node) {
	for _, opts := range each {
		nodes = append(nodes, openNode(t, opts))
	}
	return nodes
}

func (n node) write(f func(tx *store.Tx)) {
	tx, head, err := n.Write(n.t.Context())
	check(err)
	defer tx.Close()
	f(tx)
	check(tx.Commit(head, "", nil))
}

// read gives the number of statements that f cost, besides those that begin a read.
func (n node) read(f func(tx *store.Tx)) int64 {
	tx := must(n.Read(n.t.Context()))
	defer tx.Close()
	n.counter.Take()
	f(tx)
	return n.counter.Take().Readers.Statements
}
