package main

import (
	"context"
	"fmt"
	"net/url"
	"os"

	"github.com/jackc/pgx/v5/pgconn"
)

// queries measures one way to a database that pgbench has filled.
func (o *options) queries(name string, through func(ctx context.Context, database string) ([]figure, error)) system {
	return system{name, func(ctx context.Context) ([]figure, error) {
		return o.withDatabase(ctx, func(database string) ([]figure, error) {
			fill := command(ctx, "pgbench", "--initialize", "--quiet", database)
			fill.Stderr = nil
			if out, err := fill.CombinedOutput(); err != nil {
				return nil, fmt.Errorf("pgbench: %w: %s", err, out)
			}
			return through(ctx, database)
		})
	}}
}

func (o *options) databaseByCommons(ctx context.Context, database string) ([]figure, error) {
	return o.withGateway(ctx, []string{"--postgres"}, database, func(g *gateway) ([]figure, error) {
		figures, err := o.pgbench(ctx, g.env["PGHOST"]+":"+g.env["PGPORT"], g.env["PGUSER"], g.env["PGPASSWORD"])
		if err != nil {
			return nil, err
		}
		return figures, g.recorded(ctx, "SELECT")
	})
}

func (o *options) databaseByPgBouncer(ctx context.Context, database string) ([]figure, error) {
	to, err := pgconn.ParseConfig(database)
	if err != nil {
		return nil, err
	}
	entry := fmt.Sprintf("host=%s port=%d dbname=%s user=%s", to.Host, to.Port, to.Database, to.User)
	if to.Password != "" {
		entry += " password='" + to.Password + "'"
	}
	bouncer := daemon{program: "pgbouncer", user: "postgres", args: []string{"--quiet"}, settings: "[databases]\nsite = " + entry + `
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = session
`}
	return bouncer.with(ctx, func(address string) ([]figure, error) { return o.pgbench(ctx, address, to.User, "") })
}

func (o *options) pgbench(ctx context.Context, address, user, password string) ([]figure, error) {
	to := url.URL{Scheme: "postgres", User: url.User(user), Host: address, Path: "site", RawQuery: "sslmode=disable"}
	cmd := command(ctx, "pgbench", "--select-only", "--no-vacuum", "--client", "16", "--jobs", "2", "--time", o.seconds(), to.String())
	cmd.Env = append(os.Environ(), "PGPASSWORD="+password)
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("pgbench: %w", err)
	}
	rate, err := numberIn(out, `tps = ([\d.]+)`)
	return []figure{{"queries", rate, "a second"}}, err
}
