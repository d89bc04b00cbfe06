package store_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

// Some statements are otherwise run only by whole servers, which are not audited.
func TestEveryMethodDeclaresItsTables(t *testing.T) {
	n := openNode(t, store.Options{Dir: t.TempDir()})
	tx, _, err := n.Write(t.Context())
	check(err)
	defer tx.Close()
	audited := 0
	for method, call := range reflect.ValueOf(tx).Methods() {
		if slices.Contains([]string{"Close", "Commit", "Step", "Count", "Rows", "Uncached", "CachedPostCount", "DropSome"}, method.Name) {
			continue
		}
		var zeros []reflect.Value
		for in := range call.Type().Ins() {
			zeros = append(zeros, reflect.Zero(in))
		}
		_, txErr := tx.Step(nil, func() error {
			if call.Type().IsVariadic() {
				zeros[len(zeros)-1] = reflect.Zero(call.Type().In(len(zeros) - 1).Elem())
			}
			call.Call(zeros)
			return errInjected
		})
		check(txErr)
		if n.counter.Take().Writer.Statements > 0 {
			audited++
		}
	}
	if audited < 150 {
		t.Errorf("only %d methods ran a statement", audited)
	}
}

func TestTheAuditFindsWhatIsNotDeclared(t *testing.T) {
	auditor := must(store.NewAuditor(t.Context()))
	defer auditor.Close()
	if err := auditor.Check(t.Context(), store.Statement{SQL: "SELECT pg_notify('a', 'b')"}); !errors.Is(err, store.ErrNotSQLite) {
		t.Errorf("got %v", err)
	}
	for _, c := range []struct{ sql, reads, writes, want string }{
		{"SELECT id FROM holds WHERE id = ?", "holds", "", ""},
		{"SELECT posts FROM threads", "threads", "", ""},
		{"UPDATE holds SET warned = warned + 1", "", "holds", ""},
		{"SELECT (SELECT body FROM texts WHERE event = id) FROM holds", "holds", "", "reads texts"},
		{"SELECT id FROM events WHERE actor = ?", "", "", "reads events"}, // only its index
		{"UPDATE holds SET warned = 1", "holds", "", "writes holds"},
		{"DELETE FROM holds", "holds", "", "writes holds"},
		{"DELETE FROM holds WHERE id IN (SELECT id FROM leases)", "", "holds", "reads leases"},
	} {
		err := auditor.Check(t.Context(), store.Statement{SQL: c.sql, Reads: strings.Fields(c.reads), Writes: strings.Fields(c.writes)})
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.sql, err, c.want)
		}
	}
}

func TestWorkIsCountedInStatementsAndRows(t *testing.T) {
	n := openNode(t, storetest.Options(t))
	n.write(furnish)
	n.write(func(tx *store.Tx) {
		n.counter.Take()
		check(tx.RetireBelow(lead))
		if got, want := n.counter.Take(), (storetest.Counts{Writer: storetest.Work{Statements: 2, Rows: 4}}); got != want {
			t.Errorf("got %+v for finding and changing two principals, want %+v", got, want)
		}
	})
}
