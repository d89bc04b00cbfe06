//go:build linux

package pgproxy_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store/storetest"
)

// longUpdate has changed 99 rows by the time that it sleeps.
const longUpdate = "UPDATE items SET n = 1 WHERE id < 100 OR pg_sleep(600) IS NULL"

func testEveryStop(t *testing.T, u *upstream) {
	for _, c := range []struct {
		name  string
		stop  func(*world, api.Lease, *clockwork.FakeClock)
		code  api.Code
		state string
		words string
	}{
		{"veto", func(w *world, l api.Lease, _ *clockwork.FakeClock) { w.veto(l) }, api.CodeVetoed, "42501", "not today"},
		{"hold", func(w *world, _ api.Lease, _ *clockwork.FakeClock) {
			servertest.Call(w.t, w.Operator, api.PlaceHold, api.HoldRequest{Resource: "db", Reason: "backup \x1b[2J"})
		}, api.CodeHeld, "42501", `backup \x1b`},
		{"freeze", func(w *world, _ api.Lease, _ *clockwork.FakeClock) {
			servertest.Call(w.t, w.Operator, api.StartFreeze, api.FreezeRequest{Reason: "incident"})
		}, api.CodeFrozen, "42501", "incident"},
		{"suspension", func(w *world, _ api.Lease, _ *clockwork.FakeClock) {
			servertest.Call(w.t, w.Operator, api.Suspend, api.StandingRequest{Name: "ada", Reason: "r"})
		}, api.CodeSuspended, "42501", "suspended"},
		{"revocation", func(w *world, _ api.Lease, _ *clockwork.FakeClock) {
			token := servertest.Call(w.t, w.Operator, api.ListTokens, api.ListTokensRequest{Name: "ada"}).Tokens[0]
			servertest.Call(w.t, w.Operator, api.RevokeToken, api.ByID{ID: token.ID})
		}, api.CodeUnauthenticated, "28P01", "revoked"},
		{"a changed route", func(w *world, _ api.Lease, _ *clockwork.FakeClock) {
			w.route.PostgresReads = ""
			servertest.Call(w.t, w.Operator, api.SetRoute, w.route)
		}, api.CodeNoRoute, "3D000", "changed the route"},
		{"a released lease", func(w *world, l api.Lease, _ *clockwork.FakeClock) {
			servertest.Call(w.t, w.Client(w.ada), api.ReleaseLease, api.ReleaseRequest{ID: l.ID})
		}, api.CodeNoLease, "42501", "has ended"},
		{"a lapsed lease", func(_ *world, _ api.Lease, clock *clockwork.FakeClock) { clock.Advance(6 * time.Minute) }, api.CodeNoLease, "42501", "has ended"},
	} {
		t.Run(c.name, func(t *testing.T) {
			clock := clockwork.NewFakeClockAt(time.Now())
			w := u.world(t, servertest.Options{Clock: clock})
			l := w.lease()
			ended := w.begin(w.connect(), longUpdate)
			c.stop(w, l, clock)
			wantError(t, <-ended, c.state, c.words)
			w.untouched()
			w.recorded(longUpdate + " → " + string(c.code) + " in flight")
		})
	}
}

func testWhateverIsRunning(t *testing.T, u *upstream) {
	for name, test := range map[string]func(*world, api.Lease){
		"a statement that catches a cancel": func(w *world, l api.Lease) {
			ended := w.begin(w.connect(), "DO $$ BEGIN UPDATE items SET n = 1; BEGIN PERFORM pg_sleep(600); EXCEPTION WHEN query_canceled THEN NULL; END; END $$")
			w.veto(l)
			wantError(w.t, <-ended, "42501", "vetoed")
		},
		"an open transaction": func(w *world, l api.Lease) {
			conn := w.connect()
			must(conn.Exec(w.t.Context(), "BEGIN; UPDATE items SET n = 1"))
			w.veto(l)
			wantError(w.t, errOf(conn.Exec(w.t.Context(), "COMMIT")), "42501", "vetoed")
		},
		"a copy": func(w *world, l api.Lease) {
			c := w.dial().signIn(w.ada)
			c.send(&pgproto3.Query{String: "COPY items FROM STDIN"}, &pgproto3.CopyData{Data: []byte("7\t1\n")})
			c.until(new(pgproto3.CopyInResponse))
			w.veto(l)
			c.wantError("42501", "vetoed")
		},
		// With no connection to spare, only a cancel is left, after which the database would run what it had been sent.
		"statements sent ahead, where the backend cannot be terminated": func(w *world, l api.Lease) {
			c := w.dial().signIn(w.ada)
			w.sql("ALTER ROLE " + w.name + "_w CONNECTION LIMIT 0")
			c.send(&pgproto3.Query{String: longUpdate}, &pgproto3.Query{String: "UPDATE items SET n = 2"})
			w.eventually("it runs", func() bool { return w.backends("wait_event = 'PgSleep'") == 1 })
			w.veto(l)
			c.wantError("42501", "vetoed")
		},
		"a client that reads nothing": func(w *world, l api.Lease) {
			c := w.dial().signIn(w.ada)
			c.send(&pgproto3.Query{String: "UPDATE items SET n = 1 RETURNING repeat('x', 1000000)"})
			w.eventually("it is stuck", func() bool { return w.backends("wait_event = 'ClientWrite'") == 1 })
			w.veto(l)
		},
		"a client that has gone": func(w *world, _ api.Lease) {
			conn := w.connect()
			ended := w.begin(conn, longUpdate)
			check(conn.PgConn().Conn().Close())
			if <-ended == nil {
				w.t.Error("the statement ended well on a closed connection")
			}
			w.recorded(longUpdate + " → cut in flight")
		},
		"a server that stops": func(w *world, _ api.Lease) {
			ended := w.begin(w.connect(), longUpdate)
			w.Stop()
			wantError(w.t, <-ended, "57P03", "stopping")
			w.Restart()
			w.recorded(longUpdate + " → unavailable in flight")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := u.world(t, servertest.Options{})
			test(w, w.lease())
			w.untouched()
		})
	}
}

func testAnotherNode(t *testing.T, u *upstream) {
	storetest.Exec(t, u.URL("postgres"), "CREATE DATABASE nodes")
	key := filepath.Join(t.TempDir(), "signing.key")
	check(server.Keygen(key))
	w := u.world(t, servertest.Options{Configure: func(cfg *config.Config) {
		withGateway(cfg)
		cfg.Database, cfg.SigningKey = u.URL("nodes"), key
	}})
	other := w.Beside()
	l := w.lease()
	ended := w.begin(w.connect(), longUpdate)
	servertest.Call(t, other.Operator, api.Veto, api.EndRequest{ID: l.Proposal, Reason: "not today"})
	vetoed := time.Now()
	wantError(t, <-ended, "42501", "not today")
	w.untouched()
	t.Logf("the backend was gone after %s", time.Since(vetoed))
}
