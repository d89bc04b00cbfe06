package engine_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

func TestAPanicInTimedWorkEndsNothing(t *testing.T) {
	db, err := store.Open(t.Context(), storetest.Options(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	clock := clockwork.NewFakeClock()
	e, err := engine.New(t.Context(), db, engine.Options{Key: ledger.NewKey(), Clock: clock, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	ran := make(chan struct{}, 3)
	chore := func(run func(context.Context) error) engine.Chore {
		return engine.Chore{Every: time.Second, Run: func(ctx context.Context, _ *engine.Engine) error {
			defer func() { ran <- struct{}{} }()
			return run(ctx)
		}}
	}
	err = e.Start(t.Context(), engine.Feature{Chores: []engine.Chore{
		chore(func(context.Context) error { panic("outside the writer") }),
		chore(func(ctx context.Context) error {
			return e.Write(ctx, func(*engine.Writer) error { panic("in the writer") })
		}),
		chore(func(ctx context.Context) error {
			if err := e.Write(ctx, func(*engine.Writer) error { return nil }); err != nil {
				t.Errorf("a write beside them failed: %v", err)
			}
			return nil
		}),
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	for range 3 {
		clock.Advance(time.Second)
		for range cap(ran) {
			<-ran
		}
	}
}
