package gateway

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"example.org/commons/api"
)

// mostAnswerBytes bounds each message that the gateway reads for itself, from a database that may lie.
const mostAnswerBytes = 64 << 10

func (u *Upstream) postgresConfig(reading bool) (*pgconn.Config, error) {
	field, url := "postgres", u.secrets.Postgres
	if reading {
		field, url = "postgres_reads", u.secrets.PostgresReads
	}
	config, err := pgconn.ParseConfig(url)
	if err != nil || !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		// The parser's error can repeat the password.
		return nil, api.Invalid(field, "must be a URL of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	return config, nil
}

func (u *Upstream) connect(ctx context.Context, reading bool, settings map[string]string) (*pgconn.PgConn, error) {
	config, err := u.postgresConfig(reading)
	if err != nil {
		return nil, err
	}
	for name, value := range settings {
		switch own, set := config.RuntimeParams[name]; {
		case !set:
			config.RuntimeParams[name] = value
		case name == "options": // of two that clash the later counts, and that is the route's
			config.RuntimeParams[name] = value + " " + own
		}
	}
	config.MaxProtocolMessageBodyLen = mostAnswerBytes
	// A database is named by an operator's own URL, and is nearly always private.
	dialer := u.gateway.dialer(true)
	config.DialFunc, config.LookupFunc = dialer.DialContext, dialer.Resolver.LookupHost
	for _, attempt := range append(config.Fallbacks, &pgconn.FallbackConfig{TLSConfig: config.TLSConfig}) {
		if attempt.TLSConfig != nil && u.roots != nil {
			attempt.TLSConfig.RootCAs = u.roots
		}
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	return pgconn.ConnectConfig(ctx, config)
}

var errSuperuser = errors.New("a superuser")

// refuseSuperuser also refuses a role that could become one with SET ROLE.
func refuseSuperuser(ctx context.Context, conn *pgconn.PgConn) error {
	found, err := firstValue(ctx, conn, `SELECT rolname FROM pg_catalog.pg_roles WHERE rolsuper AND pg_catalog.pg_has_role(session_user, oid, 'MEMBER') LIMIT 1`)
	if err == nil && found != "" {
		return errSuperuser
	}
	return err
}

// firstValue gives the first value of a query's first row, or "".
func firstValue(ctx context.Context, conn *pgconn.PgConn, query string, args ...[]byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	result := conn.ExecParams(ctx, query, args, nil, nil, nil).Read()
	if result.Err != nil || len(result.Rows) == 0 || len(result.Rows[0]) == 0 {
		return "", result.Err
	}
	return string(result.Rows[0][0]), nil
}
