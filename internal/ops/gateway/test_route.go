package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

const (
	testTimeout = 5 * time.Second
	testsAtOnce = 16
)

// TestRoute implements govern.RouteTester. It connects to each upstream, and sends no request.
func (g *Gateway) TestRoute(ctx context.Context, r policy.Route, secrets policy.RouteSecrets) ([]string, error) {
	u, err := g.newUpstream(r, secrets)
	if err != nil {
		return nil, err
	}
	var tests []func(context.Context) (problem string, refusal error)
	for _, pattern := range r.Hosts {
		tests = append(tests, func(ctx context.Context) (string, error) { return u.testHost(ctx, pattern), nil })
	}
	if r.HasPostgres {
		tests = append(tests, func(ctx context.Context) (string, error) { return u.testDatabase(ctx, "postgres", false) })
	}
	if r.HasPostgresReads {
		tests = append(tests, func(ctx context.Context) (string, error) { return u.testDatabase(ctx, "postgres_reads", true) })
	}
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	problems := make([]string, len(tests))
	var running errgroup.Group
	running.SetLimit(testsAtOnce)
	for i, test := range tests {
		running.Go(func() (err error) {
			problems[i], err = test(ctx)
			return err
		})
	}
	err = running.Wait()
	return slices.DeleteFunc(slices.Concat(problems, g.switchedOff(r)), func(p string) bool { return p == "" }), err
}

func (g *Gateway) switchedOff(r policy.Route) (problems []string) {
	if len(r.Hosts) > 0 && g.opts.Addresses.HTTP == "" {
		problems = append(problems, "this node has no HTTP gateway: start it with --gateway-http HOST:PORT")
	}
	if (r.HasPostgres || r.HasPostgresReads) && g.opts.Addresses.Postgres == "" {
		problems = append(problems, "this node has no PostgreSQL gateway: start it with --gateway-postgres HOST:PORT")
	}
	return problems
}

func problem(what string, err error) string {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return what + ": " + refusal.Error()
	}
	return what + " " + cause(err)
}

// testHost cannot try a wildcard, and takes a host with no port at either of its two.
func (u *Upstream) testHost(ctx context.Context, pattern string) string {
	host, wild := policy.HostOfPattern(pattern)
	if wild {
		return ""
	}
	conn, err := u.Dial(ctx, "tcp", host.String())
	if err != nil && host.String() != pattern {
		if plain, plainErr := u.Dial(ctx, "tcp", Host{Name: host.Name, Port: 80}.String()); plainErr == nil {
			_ = plain.Close()
			return ""
		}
	}
	if err != nil {
		return problem(pattern, err)
	}
	defer func() { _ = conn.Close() }()
	if !u.Inspect { // its clients check the certificate
		return ""
	}
	config := u.TLS()
	config.ServerName = host.Name
	err = tls.Client(conn, config).HandshakeContext(ctx)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || err != nil && host.Port == 443 {
		return problem(pattern, err)
	}
	return ""
}

func (u *Upstream) testDatabase(ctx context.Context, field string, reading bool) (string, error) {
	if _, err := u.postgresConfig(reading); err != nil {
		return "", err
	}
	conn, err := u.connect(ctx, reading, nil)
	if err != nil {
		return problem("the database in "+field, err), nil
	}
	defer func() { _ = conn.Close(ctx) }()
	if !reading {
		return "", nil
	}
	if err := refuseSuperuser(ctx, conn); errors.Is(err, errSuperuser) {
		return "", api.Invalid(field, "has a role that is, or can become, a superuser, which nothing can keep from writing").
			WithHint("Set the route without it, and you are given the SQL for a role that only reads.")
	}
	table, err := firstValue(ctx, conn, `SELECT c.oid::regclass FROM pg_class c WHERE relkind IN ('r', 'p') AND EXISTS (SELECT FROM pg_roles r
		WHERE pg_has_role(r.oid, 'MEMBER') AND has_table_privilege(r.oid, c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE')) LIMIT 1`)
	switch {
	case err != nil:
		return problem("the database in "+field, err), nil
	case table != "":
		return fmt.Sprintf("the role in %s can write, to the table %q for one, and so could agents with no lease", field, table), nil
	}
	return "", nil
}
