package storetest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"example.org/commons/internal/storage/store"
)

var (
	// auditor lasts as long as the process.
	auditor = sync.OnceValues(func() (*store.Auditor, error) { return store.NewAuditor(context.Background()) })
	// verdicts has an error or nil for each statement and declaration that any test has run.
	verdicts sync.Map
)

// Audit fails the test if the database runs a statement that opens a table which it does not declare.
func Audit(t testing.TB, opts *store.Options) {
	t.Helper()
	a, err := auditor()
	if err != nil {
		t.Fatal(err)
	}
	var faults sync.Map
	t.Cleanup(func() {
		for fault := range faults.Range {
			t.Error(fault)
		}
	})
	postgres := opts.URL != ""
	observe(opts, func(s store.Statement) {
		err := verdict(a, s)
		if err == nil || postgres && errors.Is(err, store.ErrNotSQLite) { // its lock, clock and notifications
			return
		}
		faults.Store(err.Error(), true)
	})
}

func verdict(a *store.Auditor, s store.Statement) error {
	name := [2]string{s.SQL, fmt.Sprint(s.Reads, s.Writes)}
	known, ok := verdicts.Load(name)
	if !ok {
		known = a.Check(context.Background(), s)
		verdicts.Store(name, known)
	}
	err, _ := known.(error)
	return err
}

// observe adds to those who hear of each statement.
func observe(opts *store.Options, hear func(store.Statement)) {
	earlier := opts.Observe
	opts.Observe = func(s store.Statement) {
		if earlier != nil {
			earlier(s)
		}
		hear(s)
	}
}
