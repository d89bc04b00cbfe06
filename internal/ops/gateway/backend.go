package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"example.org/commons/api"
)

// exitWithin is how long a backend that seems idle has to leave by itself.
const exitWithin = 250 * time.Millisecond

// Backend is the database's end of one session. It must be ended with End.
type Backend struct {
	Conn     net.Conn
	PID      uint32
	Settings map[string]string // as the database reported them

	passage   *Passage
	canceller *pgconn.PgConn // is never read or written
	began     string         // tells the process from a later one with its id; "" behind a pooler
}

// Connect opens the session's own connection upstream, with the client's settings. Its error is fit for the client.
func (p *Passage) Connect(settings map[string]string) (*Backend, error) {
	conn, err := p.Upstream.connect(p.ctx, p.act.Read, settings)
	if err != nil {
		return nil, p.failure(err)
	}
	b, err := p.takeOver(conn)
	if err != nil {
		_ = conn.Conn().Close()
		return nil, p.failure(err)
	}
	return b, nil
}

func (p *Passage) failure(err error) error {
	switch stop := p.Stop(); {
	case stop != nil:
		return stop
	case errors.Is(err, errSuperuser):
		return api.Errorf(api.CodeUpstream, "the reading role of %s is a superuser, so the gateway does not use it", p.Upstream.Resource).WithHint("Tell an operator.")
	}
	return p.Upstream.Failure("its database", err)
}

// A pooler makes up the id that it gives its clients, and some other session's process may have that id.
const processBegan = `SELECT extract(epoch FROM backend_start) FROM pg_catalog.pg_stat_get_activity(pg_catalog.pg_backend_pid()) WHERE pid::text = $1`

func (p *Passage) takeOver(conn *pgconn.PgConn) (*Backend, error) {
	// The role may have been changed since the route was tested, or the database been down then.
	if p.act.Read {
		if err := refuseSuperuser(p.ctx, conn); err != nil {
			return nil, err
		}
	}
	began, err := firstValue(p.ctx, conn, processBegan, decimal(conn.PID()))
	if _, unknownThere := errors.AsType[*pgconn.PgError](err); err != nil && !unknownThere {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(p.ctx, dialTimeout)
	defer cancel()
	if err := conn.SyncConn(ctx); err != nil {
		return nil, err
	}
	raw, err := conn.Hijack()
	if err != nil {
		return nil, err
	}
	canceller, err := pgconn.Construct(raw)
	if err != nil {
		return nil, err
	}
	return &Backend{Conn: raw.Conn, PID: raw.PID, Settings: raw.ParameterStatuses, passage: p, canceller: canceller, began: began}, nil
}

func decimal(n uint32) []byte { return strconv.AppendUint(nil, uint64(n), 10) }

// Cancel asks the database to cancel the running statement, as a client's own Ctrl-C does.
func (b *Backend) Cancel(ctx context.Context) error { return b.canceller.CancelRequest(ctx) }

// End ends the backend, which rolls its transaction back. Nothing else may use Conn any more.
//
// Closing the socket would leave a running statement to finish and commit. A cancel can be caught, so it is only
// for when the process cannot be terminated. running is a belief: a backend that does not leave is ended all the same.
func (b *Backend) End(running bool) {
	defer func() { _ = beneathTLS(b.Conn).Close() }()
	if !running && b.exits(exitWithin) {
		return
	}
	var err error
	for _, patience := range []time.Duration{300 * time.Millisecond, time.Second, 3 * time.Second} {
		if err = within(patience, b.terminate); err != nil {
			err = within(patience, b.Cancel)
		}
		if b.exits(patience) {
			return
		}
	}
	why := "it ignored the request"
	if err != nil {
		why = "the database " + cause(err)
	}
	b.passage.gateway.engine.Logger.Error("a database's process may still be running after its session was ended",
		"resource", b.passage.Upstream.Resource, "principal", b.passage.item.Client, "pid", b.PID, "why", why)
}

func within(patience time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return do(ctx)
}

var errNotTerminated = errors.New("the process was not found")

// terminate connects as the session's own role, which may end its own processes.
func (b *Backend) terminate(ctx context.Context) error {
	if b.began == "" {
		return errNotTerminated
	}
	conn, err := b.passage.Upstream.connect(ctx, b.passage.act.Read, nil)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	done, err := firstValue(ctx, conn, `SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_get_activity($1)
		WHERE extract(epoch FROM backend_start) = $2`, decimal(b.PID), []byte(b.began))
	if err == nil && done != "t" {
		return errNotTerminated
	}
	return err
}

// exits says that nothing more will come, and reports whether the database then closes its end in time.
func (b *Backend) exits(patience time.Duration) bool {
	conn := beneathTLS(b.Conn)
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite() // it may be closed already
	}
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	_, err := io.Copy(io.Discard, conn)
	return !errors.Is(err, os.ErrDeadlineExceeded)
}

func beneathTLS(conn net.Conn) net.Conn {
	if secure, ok := conn.(*tls.Conn); ok {
		return secure.NetConn()
	}
	return conn
}
