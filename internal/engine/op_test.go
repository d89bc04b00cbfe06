package engine_test

import (
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

type testOp = engine.Op[api.None, api.None, api.None]

func declaredWrite() *testOp {
	return &testOp{
		Route:  api.Route[api.None, api.None]{Name: "poke", Method: "POST", Path: "/v1/poke"},
		Access: policy.AnyToken, Lane: engine.Ordinary, Budget: policy.ForChanges,
		Apply: func(*engine.Writer, api.None, api.None) (int64, error) { return 0, nil },
		Show:  func(*engine.View, api.None, api.None) (api.None, error) { return api.None{}, nil },
	}
}

func TestAnOperationThatIsNotFullyDeclaredIsRefusedAtStart(t *testing.T) {
	db, err := store.Open(t.Context(), storetest.Options(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	start := func(operations ...engine.Operation) error {
		e, err := engine.New(t.Context(), db, engine.Options{Key: ledger.NewKey(), Manual: true})
		if err != nil {
			t.Fatal(err)
		}
		if err := e.Start(t.Context(), engine.Feature{Operations: operations}); err != nil {
			return err
		}
		e.Close()
		return nil
	}

	if err := start(declaredWrite()); err != nil {
		t.Fatalf("a whole declaration: %v", err)
	}
	if err := start(declaredWrite(), declaredWrite()); err == nil || !strings.Contains(err.Error(), "twice") {
		t.Errorf("one name for two operations: %v", err)
	}
	for _, c := range []struct {
		name  string
		spoil func(*testOp)
		want  string
	}{
		{"no access", func(op *testOp) { op.Access = 0 }, `"poke" has no Access`},
		{"no budget", func(op *testOp) { op.Budget = 0 }, `"poke" has no Budget`},
		{"no lane", func(op *testOp) { op.Lane = 0 }, `"poke" must have a Lane`},
		{"a write that is not metered", func(op *testOp) { op.Budget = policy.ForReading }, "Budget for reading"},
		{"a read with a lane", func(op *testOp) { op.Apply, op.Budget = nil, policy.ForReading }, "Lane"},
		{"a scope that nothing checks", func(op *testOp) { op.Access = policy.ByScope }, "no Authorize"},
		{"no reply", func(op *testOp) { op.Show = nil }, "no Show"},
	} {
		op := declaredWrite()
		c.spoil(op)
		if err := start(op); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.name, err, c.want)
		}
	}
}
