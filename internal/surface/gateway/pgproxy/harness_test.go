//go:build linux

package pgproxy_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server/pgtest"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store/storetest"
)

const (
	writerPassword = "w-7f3a9c51e2"
	readerPassword = "r-b84d06e7aa"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// upstream is a PostgreSQL that takes its roles only over TLS, and with SCRAM.
type upstream struct {
	*pgtest.Server
	ca    string
	count atomic.Int64
}

func newUpstream(t *testing.T) *upstream {
	u := &upstream{Server: pgtest.New(t, "listen_addresses=127.0.0.1", "ssl=on", "fsync=off")}
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	pair := lender.TLS.Certificates[0]
	u.ca = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}))
	u.WriteFile("server.crt", []byte(u.ca))
	u.WriteFile("server.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))}))
	u.WriteFile("pg_hba.conf", []byte("local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n"))
	free := listen(t)
	u.Port = free.Addr().(*net.TCPAddr).Port
	check(free.Close())
	u.Start()
	return u
}

func listen(t *testing.T) net.Listener {
	l := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// world is a Commons with the resource db, whose database has a table items of 100 rows. The agent ada may use it.
type world struct {
	*servertest.Server
	t     *testing.T
	up    *upstream
	name  string // of the database upstream, and the start of its roles' names
	admin *pgx.Conn
	route api.RouteRequest
	ada   string
}

func withGateway(cfg *config.Config) { cfg.Gateway.Postgres = "127.0.0.1:0" }

func (u *upstream) world(t *testing.T, opts servertest.Options) *world {
	if opts.Configure == nil {
		opts.Configure = withGateway
	}
	w := &world{Server: servertest.Start(t, opts), t: t, up: u, name: fmt.Sprint("app", u.count.Add(1))}
	storetest.Exec(t, u.URL("postgres"), fmt.Sprintf("CREATE ROLE %[1]s_w LOGIN PASSWORD '%s'; CREATE ROLE %[1]s_r LOGIN PASSWORD '%[3]s' IN ROLE pg_read_all_data",
		w.name, writerPassword, readerPassword))
	storetest.Exec(t, u.URL("postgres"), fmt.Sprintf("CREATE DATABASE %[1]s OWNER %[1]s_w", w.name))
	w.admin = must(pgx.Connect(t.Context(), u.URL(w.name)))
	t.Cleanup(func() { _ = w.admin.Close(context.Background()) })
	w.sql("CREATE TABLE items AS SELECT i AS id, 0 AS n FROM generate_series(1, 100) i; ALTER TABLE items OWNER TO " + w.name + "_w")

	servertest.Call(t, w.Operator, api.CreateResource, api.ResourceRequest{Name: "db", Reads: api.ReadsOpen, ReviewWindow: new(api.Duration)})
	w.route = api.RouteRequest{Name: "db", CA: u.ca, Postgres: w.roleURL("_w", writerPassword), PostgresReads: w.roleURL("_r", readerPassword)}
	if set := servertest.Call(t, w.Operator, api.SetRoute, w.route); len(set.Problems) > 0 {
		t.Fatal(set.Problems)
	}
	w.ada = w.Agent("ada", "use:db")
	return w
}

func (w *world) roleURL(suffix, password string) string {
	return fmt.Sprintf("postgres://%s%s:%s@127.0.0.1:%d/%[1]s?sslmode=verify-full", w.name, suffix, password, w.up.Port)
}

func (w *world) sql(sql string) { must(w.admin.Exec(w.t.Context(), sql)) }

func (w *world) number(sql string) (n int) {
	check(w.admin.QueryRow(w.t.Context(), sql).Scan(&n))
	return n
}

// backends counts the processes of the world's two roles, of those that meet a condition.
func (w *world) backends(where string) int {
	return w.number("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND usename <> 'commons' AND " + where)
}

// lease has ada's plan approved, and gives its lease.
func (w *world) lease(requests ...string) api.Lease {
	ada := w.Client(w.ada)
	p := servertest.Call(w.t, ada, api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: "Count up", Plan: "Add one to each row.", Requests: requests})
	servertest.Call(w.t, w.Operator, api.Approve, api.ApproveRequest{ID: p.ID, Revision: 1})
	return servertest.Call(w.t, ada, api.TakeLease, api.LeaseRequest{Proposal: p.ID})
}

func (w *world) veto(l api.Lease) {
	servertest.Call(w.t, w.Operator, api.Veto, api.EndRequest{ID: l.Proposal, Reason: "not today"})
}

func (w *world) url(token, rest string) string {
	return "postgres://anyone:" + token + "@" + w.Gateway.Postgres + "/" + rest
}

func (w *world) connect() *pgx.Conn {
	w.t.Helper()
	conn, err := pgx.Connect(w.t.Context(), w.url(w.ada, "db?sslmode=disable"))
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// begin sends SQL that sleeps, and returns once it does. The channel gives how it ended.
func (w *world) begin(conn *pgx.Conn, sql string) <-chan error {
	ended := make(chan error, 1)
	go func() { ended <- conn.PgConn().Exec(context.Background(), sql).Close() }()
	w.eventually("the statement runs", func() bool { return w.backends("wait_event = 'PgSleep'") == 1 })
	return ended
}

func (w *world) eventually(what string, ok func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatal("it never came true that " + what)
		}
	}
}

// untouched waits for the last backend to go, and checks that no row has changed.
func (w *world) untouched() {
	w.t.Helper()
	w.eventually("the backend is gone", func() bool { return w.backends("true") == 0 })
	if changed := w.number("SELECT count(*) FROM items WHERE n <> 0"); changed != 0 {
		w.t.Errorf("%d rows have changed", changed)
	}
}

// record gives the traffic, oldest first, as "what → result".
func (w *world) record() (lines []string) {
	for _, item := range slices.Backward(servertest.Call(w.t, w.Operator, api.ListTraffic, api.ListTrafficRequest{Page: api.Page{Limit: 100}}).Items) {
		line := item.What + " → " + item.Result
		if item.InFlight {
			line += " in flight"
		}
		lines = append(lines, line)
	}
	return lines
}

func (w *world) recorded(want ...string) {
	w.t.Helper()
	w.eventually("the record is long enough", func() bool { return len(w.record()) >= len(want) })
	if got := w.record(); !slices.Equal(got, want) {
		w.t.Errorf("the record has\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// wantError checks an error's SQLSTATE, and that its message and hint have some words.
func wantError(t *testing.T, err error, state string, words ...string) {
	t.Helper()
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.Code != state {
		t.Fatalf("got %v, want the state %s", err, state)
	}
	for _, word := range words {
		if !strings.Contains(e.Message+"\n"+e.Hint, word) {
			t.Errorf("%q with the hint %q lacks %q", e.Message, e.Hint, word)
		}
	}
}

func errOf[T any](_ T, err error) error { return err }

// TestWithPostgres shares one PostgreSQL, which takes a second to make.
func TestWithPostgres(t *testing.T) {
	u := newUpstream(t)
	for name, test := range map[string]func(*testing.T, *upstream){
		"queries, copies and notifications": testTheProtocol,
		"a long pipeline":                   testALongPipeline,
		"the reading role":                  testTheReadingRole,
		"who gets in":                       testWhoGetsIn,
		"TLS":                               testTLS,
		"a client's own cancel":             testCancel,
		"the record":                        testTheRecord,
		"every stop":                        testEveryStop,
		"whatever is running":               testWhateverIsRunning,
		"a veto on another node":            testAnotherNode,
		"bad clients":                       testBadClients,
		"bad databases":                     testBadDatabases,
	} {
		t.Run(name, func(t *testing.T) { test(t, u) })
	}
}
