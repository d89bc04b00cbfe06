package gateway

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
)

// Database asks the gate about a session on the database that has a resource's
// name. It is a writing one where the gate allows that, and else a reading one.
func (g *Gateway) Database(ctx context.Context, by Caller, name string) (*Passage, error) {
	return g.admit(ctx, by, question{
		what: "CONNECT " + name,
		route: func(routes policy.Routes) *policy.Route {
			if r := routes.Of(strings.ToLower(name)); r != nil && (r.HasPostgres || r.HasPostgresReads) {
				return r
			}
			return nil
		},
		missing: policy.Routes.NoDatabase,
		ask:     allowSession,
	})
}

func allowSession(v *engine.View, route policy.Route) (policy.Act, policy.Lease, error) {
	write, read := policy.Act{Resource: route.Resource, Request: &policy.Request{}}, policy.Act{Resource: route.Resource, Read: true}
	if !route.HasPostgres {
		l, err := govern.Allow(v, read)
		return read, l, err
	}
	l, refusal := govern.Allow(v, write)
	if api.CodeOf(refusal) == "" || !route.HasPostgresReads {
		return write, l, refusal
	}
	if l, err := govern.Allow(v, read); err == nil {
		return read, l, nil
	}
	return write, policy.Lease{}, refusal
}

// MayRun asks the gate before a statement is sent on. A refusal goes on record, and cuts the passage.
func (p *Passage) MayRun(sql string) error {
	g := p.gateway
	err := context.Cause(p.ctx)
	if err == nil {
		err = g.engine.Decide(p.ctx, "gateway", func(v *engine.View) error {
			if err := v.Admit(p.token); err != nil {
				return err
			}
			return p.stillAllowed(v)
		})
	}
	g.counts.Note(err)
	if err != nil {
		g.refused(p.about(sql, ""), err)
		p.cut(err)
	}
	return err
}

// Connect opens the session's own connection upstream, with the client's settings. Its error is fit for the client.
func (p *Passage) Connect(ctx context.Context, settings map[string]string) (*pgconn.PgConn, error) {
	u := p.Upstream
	conn, err := u.connect(ctx, p.act.Read, settings)
	if err != nil {
		return nil, u.Failure("its database", err)
	}
	// The role may have been changed since the route was tested, or the database been down then.
	if p.act.Read {
		if err := refuseSuperuser(ctx, conn); err != nil {
			_ = conn.Close(ctx)
			return nil, api.Errorf(api.CodeUpstream, "the reading role of %s is a superuser, or could not be checked", u.Resource).WithHint("Tell an operator.")
		}
	}
	return conn, nil
}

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
	maps.Copy(config.RuntimeParams, settings)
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
func firstValue(ctx context.Context, conn *pgconn.PgConn, query string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	result := conn.ExecParams(ctx, query, nil, nil, nil, nil).Read()
	if result.Err != nil || len(result.Rows) == 0 || len(result.Rows[0]) == 0 {
		return "", result.Err
	}
	return string(result.Rows[0][0]), nil
}
