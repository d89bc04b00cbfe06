package store_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

// Each kind of work is asked for more often than a node has connections, and none of it ends.
func TestANodeUsesTheConnectionsThatTheManualSays(t *testing.T) {
	const most = 23
	if manual := must(os.ReadFile("../../../docs/operating.md")); !strings.Contains(string(manual), fmt.Sprintf("up to %d connections", most)) {
		t.Errorf("docs/operating.md does not say up to %d connections", most)
	}
	url := storetest.PostgresURL(t)
	db := must(store.Open(t.Context(), store.Options{Dir: t.TempDir(), URL: url}))
	defer db.Close()
	index := must(db.OpenIndex(t.Context()))
	defer index.Close()
	conn := must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), `BEGIN; LOCK TABLE search_posts`))

	busy, stop := context.WithCancel(t.Context())
	var all sync.WaitGroup
	defer all.Wait()
	defer stop()
	keep := func(tx *store.Tx, err error) {
		if err == nil {
			<-busy.Done()
			tx.Close()
		}
	}
	all.Go(func() { _ = db.Listen(busy, "node", func() {}, func([]string) {}) })
	for range most {
		all.Go(func() { keep(db.Read(busy)) })
		all.Go(func() { keep(db.ReadUrgently(busy)) })
		all.Go(func() {
			tx, _, err := db.Write(busy)
			keep(tx, err)
		})
		all.Go(func() { _, _ = index.Find(busy, store.Lookup{All: []string{"word"}}, store.Window{Limit: 1}) })
		all.Go(func() {
			_ = index.Update(busy, func(store.Mark) (store.IndexBatch, error) {
				<-busy.Done()
				return store.IndexBatch{}, busy.Err()
			})
		})
	}
	// It goes on looking for a while, so that any more have time to connect.
	used := 0
	for full, deadline := 0, time.Now().Add(time.Minute); full < 50 && time.Now().Before(deadline); {
		must(conn.Exec(t.Context(), `SELECT pg_stat_clear_snapshot()`))
		check(conn.QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_activity
			WHERE application_name = current_setting('application_name') AND pid <> pg_backend_pid()`).Scan(&used))
		if used >= most {
			full++
		}
	}
	must(conn.Exec(t.Context(), `ROLLBACK`))
	if used != most {
		t.Errorf("it uses %d connections, want %d", used, most)
	}
}
