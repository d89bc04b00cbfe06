//go:build linux

package faults

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

// TestTamper changes the database under a stopped server. Events 1 to 5 are the first start's, and 6 to 10 are posts.
func TestTamper(t *testing.T) {
	for _, c := range []struct {
		name, sql string
		resigned  bool // by someone who has the key, so that only an earlier checkpoint can tell
		want      string
	}{
		{"an edited text", `UPDATE texts SET body = 'other' WHERE event = 7`, false, "event 7 does not match"},
		{"an edited actor", `UPDATE events SET actor = 'ada' WHERE id = 7`, false, "event 7 does not match"},
		{"a deleted text", `DELETE FROM texts WHERE event = 7`, false, "event 7 does not match"},
		{"a deleted event", `DELETE FROM events WHERE id = 7`, false, "deleted or moved"},
		{"reordered events", `UPDATE events SET leaf = -leaf WHERE id IN (7, 8); UPDATE events SET leaf = 13 + leaf WHERE leaf < 0`, false, "deleted or moved"},
		{"a truncated log", `DELETE FROM events WHERE id > 8`, false, "truncated"},
		{"rewritten and signed again", `UPDATE texts SET body = 'other' WHERE event = 7`, true, "does not extend the saved checkpoint"},
		{"truncated and signed again", `DELETE FROM events WHERE id > 8`, true, "does not extend the saved checkpoint"},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := newNode(t, sound(), storetest.Options(t)).start()
			served, operator, saved := &cluster{nodes: []*node{n}}, tokenIn(n.data.Dir), filepath.Join(t.TempDir(), "checkpoint")
			for i := range 5 {
				do(served, operator, api.CreatePost, api.PostRequest{Board: "general", Body: fmt.Sprint("post ", i)})
			}
			check(os.WriteFile(saved, []byte(do(served, operator, api.GetCheckpoint, api.None{})), 0o600))
			n.kill()
			alone := append([]string{"log", "verify"}, n.dataFlags()...)
			withSaved := append([]string{"log", "verify", "--checkpoint", saved}, n.dataFlags()...)
			must(commons(t, nil, withSaved...))

			driver, source := "sqlite", filepath.Join(n.data.Dir, store.FileName)
			if n.data.URL != "" {
				driver, source = "pgx", n.data.URL
			}
			db := must(sql.Open(driver, source))
			defer db.Close()
			must(db.ExecContext(t.Context(), c.sql))
			verify := alone
			if c.resigned {
				signAgain(t, n, db)
				must(commons(t, nil, alone...))
				verify = withSaved
			}
			if out, err := commons(t, nil, verify...); err == nil || !strings.Contains(out, c.want) {
				t.Errorf("got %q, want a failure that says %q", out, c.want)
			}
		})
	}
}

func signAgain(t *testing.T, n *node, db *sql.DB) {
	data := must(store.Open(t.Context(), n.data))
	tx := data.Snapshot(t.Context())
	head, events := must(tx.Head()), must(tx.Events(store.EventFilter{}, store.Window{Limit: 1000}))
	tx.Close()
	check(data.Close())
	var tree ledger.Tree
	for _, e := range events {
		must(db.ExecContext(t.Context(), `UPDATE events SET hashes = $1 WHERE id = $2`, tree.Append(e.Leaf()), e.ID))
	}
	key := must(ledger.ParseKey(must(os.ReadFile(n.keyFile()))))
	must(db.ExecContext(t.Context(), `UPDATE head SET size = $1, edge = $2, checkpoint = $3`, tree.Size, tree.Edge, must(key.Sign(head.Origin, tree))))
}
