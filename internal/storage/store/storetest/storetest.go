// Package storetest gives tests a fresh database.
//
// It is SQLite unless COMMONS_TEST_DATABASE is "postgres". COMMONS_TEST_POSTGRES
// is the URL of a PostgreSQL server on which tests may make schemas.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.org/commons/internal/storage/store"
)

// Options names a fresh database of the kind that the suite is running on, and audits its statements.
func Options(t testing.TB) store.Options {
	t.Helper()
	opts := store.Options{Dir: t.TempDir()}
	if os.Getenv("COMMONS_TEST_DATABASE") == "postgres" {
		opts.URL = PostgresURL(t)
	}
	Audit(t, &opts)
	return opts
}

// PostgresURL gives the URL of an empty schema, which is dropped after the
// test. Without a server it skips the test, or fails it in CI.
func PostgresURL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("COMMONS_TEST_POSTGRES")
	if server == "" {
		if os.Getenv("CI") != "" {
			t.Fatal("COMMONS_TEST_POSTGRES is not set")
		}
		t.Skip("needs PostgreSQL: set COMMONS_TEST_POSTGRES to a server's URL")
	}
	u, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() {
		// A call that the test left waiting may be in a transaction, which would deadlock with the drop.
		Exec(t, server, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '"+schema+"'")
		Exec(t, server, "DROP SCHEMA "+schema+" CASCADE")
	})
	query := u.Query()
	query.Set("search_path", schema)
	query.Set("application_name", schema)
	u.RawQuery = query.Encode()
	return u.String()
}

// Exec runs SQL on a PostgreSQL database.
func Exec(t testing.TB, url, sql string) {
	t.Helper()
	ctx := context.Background() // t.Context has ended by the time of a cleanup
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, sql); err != nil {
		t.Fatal(err)
	}
}
