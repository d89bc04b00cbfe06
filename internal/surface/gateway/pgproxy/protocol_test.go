//go:build linux

package pgproxy_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server/servertest"
)

func testTheProtocol(t *testing.T, u *upstream) {
	w, ctx := u.world(t, servertest.Options{}), t.Context()
	w.lease()
	conn := w.connect()

	large := strings.Repeat("0123456789", 300_000)
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		var back string
		check(conn.QueryRow(ctx, "SELECT $1::text", mode, large).Scan(&back))
		if back != large {
			t.Errorf("%s gave %d bytes", mode, len(back))
		}
	}

	rows := pgx.CopyFromSlice(50_000, func(i int) ([]any, error) { return []any{1000 + i, 1}, nil })
	must(conn.CopyFrom(ctx, pgx.Identifier{"items"}, []string{"id", "n"}, rows))
	wantError(t, errOf(conn.PgConn().CopyFrom(ctx, strings.NewReader("1\tnot a number\n"), "COPY items FROM STDIN")), "22P02")
	var out bytes.Buffer
	must(conn.PgConn().CopyTo(ctx, &out, "COPY items TO STDOUT"))
	if lines := bytes.Count(out.Bytes(), []byte("\n")); lines != 50_100 {
		t.Errorf("copied %d rows out", lines)
	}

	must(conn.Exec(ctx, "LISTEN news"))
	w.sql("NOTIFY news, 'hello'")
	if n := must(conn.WaitForNotification(ctx)); n.Payload != "hello" {
		t.Errorf("notified of %q", n.Payload)
	}

	// The client's settings arrive, also from one that asks for a later version of the protocol.
	other := must(pgx.Connect(ctx, w.url(w.ada, "DB?sslmode=disable&max_protocol_version=3.2&application_name=mine&options=-cwork_mem%3D77MB")))
	defer other.Close(ctx)
	var settings string
	check(other.QueryRow(ctx, "SELECT current_setting('application_name') || current_setting('work_mem') || session_user").Scan(&settings))
	if want := "mine77MB" + w.name + "_w"; settings != want {
		t.Errorf("got %s, want %s", settings, want)
	}
}

// The database keeps small answers back until a Sync, and the gateway keeps only so many unanswered.
func testALongPipeline(t *testing.T, u *upstream) {
	w, ctx := u.world(t, servertest.Options{}), t.Context()
	l := w.lease()
	conn := w.connect()
	var batch pgx.Batch
	for i := range 3000 {
		batch.Queue("INSERT INTO items VALUES ($1, 1)", i)
	}
	check(conn.SendBatch(ctx, &batch).Close())

	pipeline := conn.PgConn().StartPipeline(ctx)
	for range 300 {
		pipeline.SendQueryParams("INSERT INTO items VALUES (0, 1)", nil, nil, nil, nil)
		pipeline.SendPipelineSync()
	}
	check(pipeline.Flush())
	check(pipeline.Close())
	if n := w.number("SELECT sum(n) FROM items"); n != 3300 {
		t.Errorf("%d rows came", n)
	}
	w.record()
	if got := servertest.Call(t, w.Operator, api.GetProposal, api.ProposalRequest{ID: l.Proposal}).Traffic; got != (api.TrafficTotals{Writes: 3300}) {
		t.Errorf("the proposal's totals are %+v", got)
	}
}

func testTheReadingRole(t *testing.T, u *upstream) {
	w, ctx := u.world(t, servertest.Options{}), t.Context()
	conn := w.connect()
	must(conn.Exec(ctx, "SELECT * FROM items"))
	wantError(t, errOf(conn.Exec(ctx, "UPDATE items SET n = 1")), "42501", "permission denied", "the role that only reads", "commons propose db")
	wantError(t, errOf(conn.Exec(ctx, "SET ROLE "+w.name+"_w")), "42501")

	// The gateway reads no SQL, so it cannot keep a session within a plan's requests.
	w.lease("PUT /x")
	wantError(t, errOf(w.connect().Exec(ctx, "UPDATE items SET n = 1")), "42501", "lists its requests")

	w.sql("ALTER ROLE " + w.name + "_r SUPERUSER")
	wantError(t, errOf(pgx.Connect(ctx, w.url(w.ada, "db"))), "08006", "superuser")
	if err := errOf(client.Call(ctx, w.Operator, api.SetRoute, w.route)); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("a route with such a role gave %v", err)
	}

	// The SQL that comes with a route makes a role that reads, and cannot write.
	w.route.PostgresReads = ""
	made := servertest.Call(t, w.Operator, api.SetRoute, w.route).ReadingRoleSQL
	w.sql(made)
	role := regexp.MustCompile(`CREATE ROLE (\S+)`).FindStringSubmatch(made)[1]
	w.sql("ALTER ROLE " + role + " PASSWORD 'p'")
	w.route.PostgresReads = strings.Replace(w.roleURL("_r", "p"), w.name+"_r", strings.Trim(role, `"`), 1)
	if problems := servertest.Call(t, w.Operator, api.SetRoute, w.route).Problems; len(problems) > 0 {
		t.Fatal(problems)
	}
	conn = w.connect()
	must(conn.Exec(ctx, "SELECT * FROM items"))
	wantError(t, errOf(conn.Exec(ctx, "BEGIN READ WRITE; UPDATE items SET n = 1")), "42501")
}

func testWhoGetsIn(t *testing.T, u *upstream) {
	w := u.world(t, servertest.Options{Configure: func(cfg *config.Config) {
		withGateway(cfg)
		cfg.Gateway.Connections.N = 2
	}})
	refused := func(token, rest, state string, words ...string) {
		t.Helper()
		wantError(t, errOf(pgx.Connect(t.Context(), w.url(token, rest+"sslmode=disable"))), state, words...)
	}
	refused("", "db?", "28P01", "commons env")
	refused(writerPassword, "db?", "28P01", "does not know the token")
	refused(w.Agent("bob"), "db?", "42501", "use:db", "commons ask")
	refused(w.ada, w.name+"?", "3D000", "your databases are db")
	refused(w.ada, "db?replication=database&", "42501", "no replication")
	w.connect()
	w.connect()
	refused(w.ada, "db?", "53300", "gateway.connections")
	servertest.Call(t, w.Operator, api.UpdateResource, api.ResourceRequest{Name: "db", Reads: api.ReadsGated})
	refused(w.ada, "db?", "42501", "holds no lease", "commons propose db")
	w.recorded("CONNECT db → unauthenticated", "CONNECT db → unauthenticated", "CONNECT db → missing_scope", "CONNECT "+w.name+" → no_route",
		"CONNECT db → too_fast", "CONNECT db → no_lease")
}

func testTLS(t *testing.T, u *upstream) {
	w, ctx := u.world(t, servertest.Options{}), t.Context()
	cfg := must(pgconn.ParseConfig(w.url(w.ada, "db?sslmode=verify-full")))
	cfg.TLSConfig.RootCAs = x509.NewCertPool()
	cfg.TLSConfig.RootCAs.AppendCertsFromPEM(w.Send("", "GET", "/v1/gateway/ca", "").Body)
	conn := must(pgconn.ConnectConfig(ctx, cfg))
	defer conn.Close(ctx)
	if _, secure := conn.Conn().(*tls.Conn); !secure || w.backends("pid IN (SELECT pid FROM pg_stat_ssl WHERE ssl)") == 0 {
		t.Error("one side has no TLS")
	}

	w.route.CA = ""
	if problems := servertest.Call(t, w.Operator, api.SetRoute, w.route).Problems; len(problems) != 2 || !strings.Contains(problems[0], "does not trust") {
		t.Errorf("without its authority, the route has the problems %q", problems)
	}
	wantError(t, errOf(pgconn.ConnectConfig(ctx, cfg)), "08006", "does not trust")
}

func testCancel(t *testing.T, u *upstream) {
	w, ctx := u.world(t, servertest.Options{}), context.Background()
	conn := w.connect()
	ended := w.begin(conn, "SELECT pg_sleep(600)")

	guess := w.dial()
	guess.send(&pgproto3.CancelRequest{ProcessID: conn.PgConn().PID(), SecretKey: []byte("1234")})
	guess.wantEnd()
	if w.backends("wait_event = 'PgSleep'") != 1 {
		t.Fatal("a wrong key cancelled it")
	}
	check(conn.PgConn().CancelRequest(ctx))
	wantError(t, <-ended, "57014")
	check(conn.Ping(ctx))
}

func testTheRecord(t *testing.T, u *upstream) {
	w, ctx := u.world(t, servertest.Options{}), t.Context()
	l := w.lease()
	conn := w.connect()
	raw := conn.PgConn()
	must(conn.Exec(ctx, "UPDATE items SET n = $1 WHERE id < 4", 987654))
	must(conn.Exec(ctx, "BEGIN; DELETE FROM items WHERE id = 1; COMMIT"))
	_, _ = conn.Exec(ctx, "SELECT nothing WHERE $1", true)
	_, _ = conn.Exec(ctx, "SELECT 1 / $1::int", 0)
	_, _ = conn.Exec(ctx, "ALTER ROLE commons PASSWORD 'hunter2'")

	// A second text for one name fails, so it must not stand in for the first.
	must(raw.Prepare(ctx, "s", "DELETE FROM items WHERE id = 2", nil))
	_, _ = raw.Prepare(ctx, "s", "SELECT 'harmless'", nil)
	check(raw.ExecPrepared(ctx, "s", nil, nil, nil).Read().Err)

	var batch pgconn.Batch
	for _, sql := range []string{"SELECT 1", "SELECT 1 / (id - id) FROM items", "SELECT 3"} {
		batch.ExecParams(sql, nil, nil, nil, nil)
	}
	_ = raw.ExecBatch(ctx, &batch).Close()
	must(conn.Exec(ctx, "BEGIN"))
	check(conn.Close(ctx))

	w.recorded(
		"UPDATE items SET n = $1 WHERE id < 4 → UPDATE 3",
		"BEGIN; DELETE FROM items WHERE id = 1; COMMIT → BEGIN, DELETE 1, COMMIT",
		"SELECT nothing WHERE $1 → ERROR 42703",
		"SELECT 1 / $1::int → ERROR 22012",
		"ALTER ROLE commons PASSWORD '[masked]' → ERROR 42501",
		"SELECT 'harmless' → ERROR 42P05",
		"DELETE FROM items WHERE id = 2 → DELETE 1",
		"SELECT 1 → SELECT 1",
		"SELECT 1 / (id - id) FROM items → ERROR 22012",
		"SELECT 3 → skipped",
		"BEGIN → BEGIN",
		"(the session ended within a transaction) → ROLLBACK",
	)
	item := servertest.Call(t, w.Operator, api.ListTraffic, api.ListTrafficRequest{Proposal: l.Proposal}).Items[0]
	if item.Client != "ada" || item.Resource != "db" || item.Lease != l.ID || !item.Allowed {
		t.Errorf("got %+v", item)
	}
}
