//go:build linux

package pgproxy_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"example.org/commons/api"
	"example.org/commons/internal/server/servertest"
)

// rawClient says what no driver would.
type rawClient struct {
	net.Conn
	t     *testing.T
	front *pgproto3.Frontend
}

func (w *world) dial() *rawClient {
	conn := must(new(net.Dialer).DialContext(w.t.Context(), "tcp", w.Gateway.Postgres))
	w.t.Cleanup(func() { _ = conn.Close() })
	check(conn.SetDeadline(time.Now().Add(time.Minute)))
	return &rawClient{conn, w.t, pgproto3.NewFrontend(conn, conn)}
}

func encode(messages ...pgproto3.Message) (out []byte) {
	for _, m := range messages {
		out = must(m.Encode(out))
	}
	return out
}

func (c *rawClient) send(messages ...pgproto3.Message) { must(c.Write(encode(messages...))) }

var start = &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "db"}}

func (c *rawClient) signIn(token string) *rawClient {
	c.send(start, &pgproto3.PasswordMessage{Password: token})
	c.until(new(pgproto3.ReadyForQuery))
	return c
}

// until gives the next message of a kind.
func (c *rawClient) until(like pgproto3.Message) pgproto3.Message {
	c.t.Helper()
	for {
		m, err := c.front.Receive()
		if err != nil {
			c.t.Fatalf("waiting for %T: %v", like, err)
		}
		if reflect.TypeOf(m) == reflect.TypeOf(like) {
			return m
		}
	}
}

func (c *rawClient) wantError(state string, words ...string) {
	c.t.Helper()
	wantError(c.t, pgconn.ErrorResponseToPgError(c.until(new(pgproto3.ErrorResponse)).(*pgproto3.ErrorResponse)), state, words...)
	c.wantEnd()
}

func (c *rawClient) wantEnd() {
	c.t.Helper()
	if m, err := c.front.Receive(); !errors.Is(err, io.ErrUnexpectedEOF) {
		c.t.Errorf("got %v and %v, want the end", m, err)
	}
}

func packet(body string) string {
	return string(binary.BigEndian.AppendUint32(nil, uint32(4+len(body)))) + body
}

func testBadClients(t *testing.T, u *upstream) {
	w := u.world(t, servertest.Options{})
	w.lease()
	bystander := w.connect()
	for words, sent := range map[string]string{
		"at most 10000 bytes":     "GET / HTTP/1.1\r\nHost: db\r\n\r\n",
		"has no version":          packet(""),
		"and not 2.0":             packet("\x00\x02\x00\x00"),
		"not a list of names":     packet("\x00\x03\x00\x00user\x00ada"),
		"with no name":            packet("\x00\x03\x00\x00\x00x\x00\x00"),
		"a password was expected": string(encode(start, &pgproto3.Query{String: "SELECT 1"})),
		"at most 1024 bytes":      string(encode(start)) + "p\x7f\xff\xff\xff",
	} {
		c := w.dial()
		must(io.WriteString(c, sent))
		c.wantError("08P01", words)
	}
	for words, sent := range map[string]string{
		"states a length of 4294967295": "Q\xff\xff\xff\xff",
		"states a length of 3":          "Q\x00\x00\x00\x03",
		"no message of the kind '!'":    "!" + packet(""),
		"must end within 512 bytes":     string(encode(&pgproto3.Parse{Name: strings.Repeat("n", 5000), Query: "UPDATE items SET n = 1"})),
	} {
		c := w.dial().signIn(w.ada)
		must(io.WriteString(c, sent))
		c.wantError("08P01", words)
	}

	// libpq follows an Execute with a Sync at once, which the database ignores if a copy begins.
	c := w.dial().signIn(w.ada)
	copyIn := []pgproto3.Message{&pgproto3.Parse{Query: "COPY items FROM STDIN"}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{}}
	rows := []pgproto3.Message{&pgproto3.CopyData{Data: []byte("7\t0\n")}, &pgproto3.CopyDone{}, &pgproto3.Sync{}}
	c.send(copyIn...)
	c.until(new(pgproto3.CopyInResponse))
	c.send(rows...)
	c.send(append(append(copyIn, rows...), &pgproto3.Query{String: "SELECT 1"}, &pgproto3.Terminate{})...)
	w.recorded("COPY items FROM STDIN → COPY 1", "COPY items FROM STDIN → COPY 1", "SELECT 1 → SELECT 1")
	check(bystander.Ping(t.Context()))
}

func testBadDatabases(t *testing.T, u *upstream) {
	w, ctx := u.world(t, servertest.Options{}), t.Context()
	w.lease()
	conn := w.connect()
	ended := w.begin(conn, "SELECT pg_sleep(600)")
	w.sql(fmt.Sprintf("SELECT pg_terminate_backend(%d)", conn.PgConn().PID()))
	wantError(t, <-ended, "57P01")

	routeTo := func(url string) {
		servertest.Call(t, w.Operator, api.SetRoute, api.RouteRequest{Name: "db", Postgres: url, CA: u.ca})
	}
	refused := func(words string) {
		t.Helper()
		err := errOf(pgx.Connect(ctx, w.url(w.ada, "db")))
		wantError(t, err, "08006", words)
		if strings.Contains(err.Error(), "secret") {
			t.Errorf("%v has the route's password", err)
		}
	}
	routeTo(w.roleURL("_w", "secret"))
	refused("password authentication failed")

	// Commons' own listeners are never dialled.
	routeTo("postgres://u:secret@" + w.Gateway.Postgres + "/db")
	wantError(t, errOf(pgx.Connect(ctx, w.url(w.ada, "db"))), "42501", "Commons")

	ready := &pgproto3.ReadyForQuery{TxStatus: 'I'}
	signedIn, answered := string(encode(&pgproto3.AuthenticationOk{}, ready)), string(encode(&pgproto3.CommandComplete{}, ready))
	for _, answers := range [][]string{{"HTTP/1.1 400 Bad Request\r\n\r\n"}, {"R\x7f\xff\xff\xff"}, {signedIn, "secret"}} {
		routeTo("postgres://u:secret@" + liar(t, answers...) + "/db?sslmode=disable")
		refused("not its protocol")
	}
	routeTo("postgres://u:secret@" + liar(t, signedIn, answered, "D\x00\x00\x00\x01") + "/db?sslmode=disable")
	wantError(t, errOf(w.connect().Exec(ctx, "SELECT 1")), "08006", "not its protocol")

	down := listen(t)
	routeTo("postgres://u:secret@" + down.Addr().String() + "/db?connect_timeout=1&sslmode=disable")
	refused("no answer in time")
	check(down.Close())
	refused("takes no connection")
}

// liar gives each answer after whatever it is sent.
func liar(t *testing.T, answers ...string) (address string) {
	l := listen(t)
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			for _, answer := range answers {
				_, _ = conn.Read(make([]byte, 4096))
				_, _ = io.WriteString(conn, answer)
			}
			_ = conn.Close()
		}
	}()
	return l.Addr().String()
}
