package store_test

import (
	"strings"
	"testing"
	"time"

	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Of each table, row 1 is live, and the 30,000 after it have ended.
const endedRows = `
	CREATE TABLE n AS WITH RECURSIVE c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i <= 30000)
		SELECT i, CAST(CAST(i AS TEXT) AS BYTES) AS hash, CASE WHEN i = 1 THEN 9000000000000000 ELSE i END AS until FROM c;
	INSERT INTO tokens (id, principal, scopes, maker, created_at, expires_at, revoked_at, hash, warn_at)
		SELECT i, 'ada', 'null', CASE WHEN i = 1 THEN 0 ELSE 1 END, 1, until, CASE WHEN i % 2 = 0 THEN 1 ELSE 0 END, hash, 0 FROM n;
	INSERT INTO leases SELECT i, CASE WHEN i = 2 THEN 'bob' ELSE 'ada' END, 0, '["db"]', 'null', FALSE, 1, 1, until, until, i - 1, '', TRUE, 'null' FROM n;
	INSERT INTO on_resource SELECT 'db', 'lease', i, CASE WHEN i = 1 THEN 9223372036854775807 ELSE 0 END FROM n;
	INSERT INTO invites SELECT i, hash, CASE WHEN i = 1 THEN 'bob' ELSE 'ada' END, 0, 'null', 'p', 'null', 1, 1, 1, until, 0, '', FALSE FROM n;
	INSERT INTO threads (id, board, kind, members, resources, posts, last_post) VALUES (1, 'b', 'post', 'null', 'null', 1, 1);
	INSERT INTO inbox SELECT 'ada', i, 'reply', 1 FROM n;
	INSERT INTO broadcasts SELECT '', i, 'alert', 1, 'ada' FROM n;
	DROP TABLE n`

func TestWhatHasEndedSlowsNothing(t *testing.T) {
	const reader, writer, either = 1, 2, 3 // who runs a statement, as each plans in its own way
	page := store.Window{Limit: 10}
	leases := func(by store.LeaseFilter) func(*store.Tx) int {
		return func(tx *store.Tx) int { return len(must(tx.Leases(by, page))) }
	}
	cases := []struct {
		name  string
		by    int
		found int
		run   func(*store.Tx) int
	}{
		{"open leases", either, 1, leases(store.LeaseFilter{})},
		{"claims", either, 1, leases(store.LeaseFilter{Claimed: true})},
		{"a holder's leases", either, 1, leases(store.LeaseFilter{Holder: "ada"})},
		{"a resource's leases", either, 1, leases(store.LeaseFilter{Resource: "db"})},
		{"a holder's on a resource", either, 1, leases(store.LeaseFilter{Holder: "ada", Resource: "db"})},
		{"a long history", reader, 10, leases(store.LeaseFilter{Holder: "ada", Ended: true})},
		{"a short history", reader, 1, leases(store.LeaseFilter{Holder: "bob", Ended: true})},
		{"a resource's history", reader, 10, leases(store.LeaseFilter{Resource: "db", Ended: true})},
		{"lapsed leases", either, 0, func(tx *store.Tx) int { return len(must(tx.LapsedLeases(now, 10))) }},
		{"tokens", reader, 10, func(tx *store.Tx) int { return len(must(tx.Tokens("ada", "", now, page))) }},
		{"tokens to warn of", either, 0, func(tx *store.Tx) int { return len(must(tx.TokensToWarnOf(now, 10))) }},
		{"a newer token", either, 0, func(tx *store.Tx) int {
			must(tx.Superseded(policy.Token{ID: 1, Principal: "ada", ExpiresAt: now.Add(time.Hour)}))
			return 0
		}},
		{"revoking", writer, 1, func(tx *store.Tx) int { return len(must(tx.RevokeToken(1, now))) }},
		{"a maker's invites", reader, 1, func(tx *store.Tx) int { return len(must(tx.Invites("bob", page))) }},
		{"makers", reader, 2, func(tx *store.Tx) int { return len(must(tx.InviteMakers())) }},
		{"unread items", either, 1, func(tx *store.Tx) int { return len(must(tx.Items("ada", false, store.Window{From: 30000, Limit: 10}))) }},
		{"unread broadcasts", either, 1, func(tx *store.Tx) int {
			return len(must(tx.Broadcasts("", false, store.Window{From: 30000, Limit: 10})))
		}},
	}
	onBoth(t, func(t *testing.T, each []store.Options) {
		db := must(store.Open(t.Context(), each[0]))
		defer db.Close()
		fill := strings.Replace(endedRows, "BYTES", "BLOB", 1)
		if db.Shared() {
			fill = strings.Replace(endedRows, "BYTES", "BYTEA", 1) + "; ANALYZE tokens, leases, on_resource, invites, threads, inbox, broadcasts"
		}
		check(db.Exec(t.Context(), fill))
		for _, c := range cases {
			measure := func(tx *store.Tx) {
				defer tx.Close()
				var found int
				pages := must(store.PagesRead(tx, func() { found = c.run(tx) }))
				if pages > 70 || found != c.found {
					t.Errorf("%s: %d pages were read to find %d rows, want %d rows", c.name, pages, found, c.found)
				}
			}
			if c.by != writer {
				measure(must(db.Read(t.Context())))
			}
			if c.by != reader {
				tx, _, err := db.Write(t.Context())
				check(err)
				measure(tx)
			}
		}
	})
}
